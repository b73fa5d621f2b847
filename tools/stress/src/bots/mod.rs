//! Many real clients on one server.

mod bot;
mod layout;
mod server;

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use anyhow::{Result, bail, ensure};
use loam_client::{Client, Options, Traffic};
use loam_net::{Address, Dialer, KnownServers, Trust};
use loam_protocol::{DEFAULT_PORT, TO_CLIENT_BYTES_MAX};
use serde_json::{Value, json};
use tempfile::TempDir;

use self::{bot::Bot, layout::Layout, server::OwnServer};
use crate::usage::{MIB, Stopwatch};

/// Each frame holds three inputs, which is one datagram.
const FRAME: Duration = Duration::from_millis(50);
/// More handshakes at once overflow a socket's buffer.
const JOINING_MAX: usize = 16;
/// The run fails if nobody joins for this long.
const JOIN_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u16).range(1..=5000))]
    bots: u16,
    #[arg(long, value_enum, default_value_t = Layout::Spread)]
    layout: Layout,
    /// How long to measure, once all have joined
    #[arg(long, value_name = "S", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=86_400))]
    seconds: u32,
    /// Join this server of yours instead of starting one; its own figures are then null
    #[arg(long, value_name = "HOST[:PORT]", value_parser = |text: &str| Address::parse(text, DEFAULT_PORT))]
    connect: Option<Address>,
}

struct Swarm {
    bots: Vec<Bot>,
    started: Instant,
    next_frame: Duration,
}

impl Swarm {
    fn frame(&mut self) {
        std::thread::sleep(self.next_frame.saturating_sub(self.started.elapsed()));
        self.next_frame = (self.next_frame + FRAME).max(self.started.elapsed());
        for bot in &mut self.bots {
            bot.step(&|| self.started.elapsed());
        }
    }

    fn sum(&self, figure: impl Fn(&Bot) -> f64) -> f64 {
        self.bots.iter().map(figure).sum()
    }
}

pub(crate) fn run(args: &Args) -> Result<Value> {
    let (dir, dialer) = (TempDir::new()?, Dialer::new(TO_CLIENT_BYTES_MAX)?);
    let (mut server, places, address) = match &args.connect {
        Some(address) => (None, Vec::new(), address.clone()),
        None => {
            let world = dir.path().join("main");
            let places = args.layout.prepare_land(&world, args.bots.into())?;
            let (server, address) = OwnServer::start(&world, args.bots)?;
            (Some(server), places, address)
        }
    };
    let trust = Trust::FirstUse(KnownServers(dir.path().join("known.toml")));
    // On someone's own server, two runs must not clash.
    let prefix =
        if server.is_some() { "bot".to_owned() } else { format!("bot{}_", std::process::id()) };

    eprintln!("joining {address}");
    let mut swarm = Swarm { bots: Vec::new(), started: Instant::now(), next_frame: Duration::ZERO };
    let (mut joined, mut joined_at) = (0, Instant::now());
    while joined < usize::from(args.bots) {
        for index in swarm.bots.len()..usize::from(args.bots).min(joined + JOINING_MAX) {
            let options =
                Options::headless(format!("{prefix}{index}").parse()?, args.layout.view_range());
            let client = Client::new(dialer.connect(&address, &trust), options);
            swarm.bots.push(Bot::new(
                client,
                index as u64,
                places.get(index).copied(),
                args.layout.heading(index),
            ));
        }
        swarm.frame();
        for (index, bot) in swarm.bots.iter_mut().enumerate() {
            if let Some(reason) = bot.take_ending() {
                bail!("{prefix}{index} could not join: {reason}");
            }
            if let Some((server, place)) = server.as_mut().zip(bot.take_place_to_ask_for()) {
                server.set_up(&format!("{prefix}{index}"), place)?;
            }
        }
        let arrived = swarm.bots.iter().filter(|bot| bot.has_arrived()).count();
        if std::mem::replace(&mut joined, arrived) != arrived {
            joined_at = Instant::now();
        }
        ensure!(joined_at.elapsed() < JOIN_TIMEOUT, "only {joined} bots have joined");
    }
    measure(args, &mut swarm, server)
}

fn measure(args: &Args, swarm: &mut Swarm, mut server: Option<OwnServer>) -> Result<Value> {
    eprintln!("all {} have joined; measuring for {} s", args.bots, args.seconds);
    let other_bytes = |bot: &Bot| {
        let traffic = bot.client.traffic();
        (traffic.received_bytes()
            - traffic.received.get(Traffic::BLOCKS).map_or(0, |count| count.bytes)) as f64
    };
    swarm.bots.iter_mut().for_each(Bot::begin_measuring);
    server.as_mut().map(OwnServer::begin_measuring).transpose()?;
    let (other_bytes_before, stopwatch) = (swarm.sum(other_bytes), Stopwatch::start());
    while stopwatch.read().1 < f64::from(args.seconds) {
        swarm.frame();
    }
    let ((cpu_s, wall_s), since_connecting_s) =
        (stopwatch.read(), swarm.started.elapsed().as_secs_f64());
    let server = server.map(OwnServer::finish).transpose()?;

    for reason in swarm.bots.iter_mut().filter_map(Bot::take_ending).collect::<BTreeSet<_>>() {
        eprintln!("a bot was disconnected: {reason}");
    }
    let worlds =
        swarm.bots.iter().map(|bot| bot.worlds_seen.clone()).reduce(|all, own| &all & &own);
    let (count, ticks) = (f64::from(args.bots), server.as_ref().map(|server| &server.stats.ticks));
    Ok(json!({
        "workload": "bots",
        "bots_connected": swarm.bots.iter().filter(|bot| bot.is_in_room()).count(),
        "tick_ms_p50": ticks.map(|it| it.tick_ms_p50),
        "tick_ms_p99": ticks.map(|it| it.tick_ms_p99),
        "tick_ms_max": ticks.map(|it| it.tick_ms_max),
        "ticks_per_s": ticks.map(|it| it.ticks_per_s),
        "server_cpu": server.as_ref().map(|server| server.cpu_s / wall_s),
        "bots_cpu": cpu_s / wall_s,
        "server_rss_mib": server.as_ref().map(|server| server.peak_rss_bytes / MIB),
        "blocks_per_s": swarm.sum(|bot| bot.client.traffic().blocks as f64) / since_connecting_s,
        "blocks_per_bot_min": swarm.bots.iter().map(|bot| bot.client.traffic().blocks).min(),
        "nodes_walked_per_bot": swarm.sum(|bot| bot.nodes_walked) / count,
        "edits_acked": swarm.bots.iter().map(|bot| bot.edits_acked).sum::<u64>(),
        "other_bytes_per_bot_s": (swarm.sum(other_bytes) - other_bytes_before) / count / wall_s,
        "worlds_seen": worlds,
    }))
}
