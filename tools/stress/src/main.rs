//! `loam-stress`: workloads that measure Loam. Each checks that its work really happened.

mod arena;
mod bots;
mod circuits;
mod cluster;
mod crash;
mod damage;
mod far;
mod land;
mod light;
mod mesh;
mod pilot;
mod render;
mod scaling;
mod server;
mod spikes;
mod startup;
mod stepped;
mod suite;
mod usage;

use std::{
    io::{self, IsTerminal, Write},
    process::ExitCode,
};

use anyhow::Result;
use clap::{Parser, Subcommand};
use serde_json::Value;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Measures Loam on Linux. CPU time is user plus system time, over all threads.
#[derive(Parser)]
#[command(version)]
struct Cli {
    /// Print one line of JSON instead of a table
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    workload: Workload,
}

#[derive(Subcommand)]
enum Workload {
    /// Generates, lights and saves 75 chunks of seed 42
    Mapgen(land::MapgenArgs),
    /// Loads those chunks from disk
    Load(land::Scale),
    /// Places and removes a lamp in a dark room
    Light,
    /// Meshes the surface blocks of those chunks
    Mesh,
    /// Steps walkers on a walled floor
    Entities(arena::EntitiesArgs),
    /// Lets 512 springs run down staircases until they settle
    Liquid,
    /// Runs clocks that switch many wires
    Circuits(circuits::Args),
    /// Flies a fixed path over a new world, drawing off screen
    Render(render::Args),
    /// Makes, sends and meshes the far land of a new world
    Far(far::Args),
    /// Plays on a server with many real clients
    Bots(bots::Args),
    /// Measures how much of the tick only one thread can do, and projects a room on 16 cores
    Scaling(scaling::Args),
    /// Measures what many regions and accounts cost in the tick, and hidden ores in streaming
    Community(scaling::community::Args),
    /// Does each thing that could stall a tick, and reports the worst tick
    Spikes(spikes::Args),
    /// Kills a server at random moments while bots move items, and checks its worlds after each kill
    Crash(crash::Args),
    /// Kills, pauses and cuts off the servers of a network, etcd and the store while bots play, and checks the worlds
    Cluster(cluster::Args),
    /// Damages one file of a world, the accounts or a backup at a time, and checks that none is lost in silence
    Damage(damage::Args),
    /// Starts a server, and leaves it idle
    Startup,
    /// Opens ten empty rooms, and waits until they are suspended
    Rooms,
    /// Runs them all, beside Luanti if it is installed, and compares them with the goals
    All(suite::Args),
}

fn main() -> ExitCode {
    let log =
        tracing_subscriber::fmt().with_writer(io::stderr).with_ansi(io::stderr().is_terminal());
    log.with_max_level(tracing_subscriber::filter::LevelFilter::WARN).init();
    loam_cli::run(run)
}

fn run(cli: Cli) -> Result<()> {
    usage::check_system()?;
    let mut metrics = match cli.workload {
        Workload::Mapgen(args) => land::mapgen(&args)?,
        Workload::Load(scale) => land::load(&scale)?,
        Workload::Startup => startup::run()?,
        Workload::Rooms => startup::rooms()?,
        Workload::All(args) => return suite::run(&args, cli.json),
        Workload::Light => light::run()?,
        Workload::Mesh => mesh::run()?,
        Workload::Entities(args) => arena::entities(&args)?,
        Workload::Liquid => arena::liquid()?,
        Workload::Circuits(args) => circuits::run(&args)?,
        Workload::Render(args) => render::run(&args)?,
        Workload::Far(args) => far::run(&args)?,
        Workload::Crash(args) => crash::run(&args)?,
        Workload::Cluster(args) => cluster::run(&args)?,
        Workload::Damage(args) => damage::run(&args)?,
        Workload::Scaling(args) => scaling::run(&args)?,
        Workload::Community(args) => scaling::community::run(&args)?,
        Workload::Spikes(args) => spikes::run(&args)?,
        Workload::Bots(args) => bots::run(&args)?,
    };
    round(&mut metrics);
    print(&metrics, cli.json)
}

/// Rounds to three decimals.
fn round(value: &mut Value) {
    match value {
        Value::Object(values) => values.values_mut().for_each(round),
        Value::Array(values) => values.iter_mut().for_each(round),
        _ if value.is_f64() => *value = value.as_f64().map(|it| (it * 1e3).round() / 1e3).into(),
        _ => {}
    }
}

fn print(metrics: &Value, is_json: bool) -> Result<()> {
    let mut output = io::stdout().lock();
    if is_json {
        return Ok(writeln!(output, "{metrics}")?);
    }
    for (key, value) in metrics.as_object().into_iter().flatten() {
        writeln!(
            output,
            "{key:<30} {}",
            value.as_str().map_or_else(|| value.to_string(), str::to_owned)
        )?;
    }
    Ok(())
}
