//! `loam-server`: runs a world for others. Standard input is its console.

mod config;
mod console;

use std::{
    io::{self, IsTerminal, Write},
    net::SocketAddr,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use anyhow::{Context, Result};
use clap::Parser;
use loam_host::{Report, Server, Settings, WorldSpec};
use loam_net::{QuicListener, ServerKey};
use loam_protocol::TO_SERVER_BYTES_MAX;
use loam_store::Seed;
use loam_survival::Survival;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The dedicated Loam server. Type `help` into it for the console's commands.
#[derive(Parser)]
#[command(version)]
struct Args {
    /// Holds server.toml, the server's key, accounts and worlds/ [default: the --world folder, or ./loam-data]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The world's folder, which is made if it is missing [default: DATA/worlds/main]
    #[arg(long, value_name = "DIR")]
    world: Option<PathBuf>,
    /// For a new world: a number, or any text [default: random]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<Seed>,
    /// How the game is played [default: the world's own]
    #[arg(long, value_name = "NAME")]
    mode: Option<String>,
    /// The settings [default: DATA/server.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Listen on this address alone [default: every IPv4 and IPv6 address]
    #[arg(long, value_name = "ADDR:PORT")]
    listen: Option<SocketAddr>,
    /// The UDP port; 0 picks a free one [default: 30100]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Overrides a setting, as in --set tick.frozen=true
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<config::Override>,
}

fn main() -> ExitCode {
    let args = Args::parse();
    tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .with_target(false)
        .init();
    run(args).map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run(args: Args) -> Result<()> {
    let data = args.data.or(args.world.clone()).unwrap_or_else(|| "loam-data".into());
    let dir = args.world.unwrap_or_else(|| data.join("worlds").join("main"));
    let world = WorldSpec { seed: args.seed, mode: args.mode, ..WorldSpec::new(dir) };
    let mut settings = config::load(args.config.as_deref(), &data, &args.overrides)?;
    settings.listen = args.listen.or(settings.listen);
    if let Some(port) = args.port {
        settings.port = port;
        settings.listen.iter_mut().for_each(|address| address.set_port(port));
    }
    settings.data = Some(data.clone());
    world.check(&Survival)?;

    let listener = listen(&data, &settings)?;
    let address = listener.address();
    let server = Server::start(Arc::new(Survival), world, settings, Box::new(listener));
    let console = server.console();
    ctrlc::set_handler(move || console.interrupt()).context("cannot catch signals")?;
    console::forward_stdin(server.console())?;
    loop {
        // Nobody may be reading the answers; that is no reason to stop.
        _ = match server.wait() {
            Report::Ready => writeln!(io::stdout(), "listening on {address}"),
            Report::Reply(line) => writeln!(io::stdout(), "{line}"),
            Report::Stopped => break,
        };
    }
    server.stop()?;
    tracing::info!("the server has stopped cleanly");
    Ok(())
}

fn listen(data: &Path, settings: &Settings) -> Result<QuicListener> {
    std::fs::create_dir_all(data).with_context(|| data.display().to_string())?;
    let key = ServerKey::load_or_create(&data.join("server.key"))?;
    tracing::info!("this server's key is {}", key.fingerprint());
    Ok(match settings.listen {
        Some(address) => QuicListener::bind(address, &key, TO_SERVER_BYTES_MAX)?,
        None => QuicListener::bind_everywhere(settings.port, &key, TO_SERVER_BYTES_MAX)?,
    })
}
