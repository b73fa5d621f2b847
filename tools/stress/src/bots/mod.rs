//! Many real clients on one server.

pub(crate) mod bot;
pub(crate) mod layout;
mod link;
mod swarm;

use std::{collections::BTreeSet, path::Path};

use anyhow::{Result, ensure};
use glam::DVec3;
use loam_net::{Address, KnownServers};
use loam_protocol::DEFAULT_PORT;
use serde_json::{Value, json};
use tempfile::TempDir;

use self::{
    bot::Bot,
    layout::Layout,
    link::{Connector, LinkArgs},
    swarm::Swarm,
};
use crate::{
    cluster::{self, Services},
    server::{ServerMetrics, ServerProcess},
    usage::{MIB, Stopwatch},
};

/// The server's memory is read this often.
const MEMORY_PERIOD_S: f64 = 60.0;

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
    /// Join this server of yours instead of starting one; its own statistics are then null. Cannot be
    /// used with --game, --command, --rooms, --servers or --profile
    #[arg(long, value_name = "HOST[:PORT]", value_parser = |text: &str| Address::parse(text, DEFAULT_PORT))]
    connect: Option<Address>,
    /// Play this Luanti game, by its folder or its name [default: the bundled game]
    #[arg(long, value_name = "NAME|DIR", conflicts_with = "connect")]
    game: Option<String>,
    /// A console command to run before the bots join; can be given again
    #[arg(long = "command", value_name = "LINE", conflicts_with = "connect")]
    commands: Vec<String>,
    /// Share the bots among so many rooms, each with a world of its own; tick statistics are the
    /// worst room's
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with = "connect", value_parser = clap::value_parser!(u16).range(1..=100))]
    rooms: u16,
    /// Share the rooms among so many servers of a network, with etcd and a store of its own; CPU time and
    /// memory are the sum of the servers'. Cannot be used with --profile, --latency, --loss or --bandwidth
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with_all = ["connect", "profile", "latency", "loss", "bandwidth"], value_parser = clap::value_parser!(u16).range(1..=100))]
    servers: u16,
    /// So many of the bots stop reading and sending once all have joined; they are left out of the
    /// statistics
    #[arg(long, value_name = "N", default_value_t = 0)]
    stalled: u16,
    /// Each bot leaves after so many seconds, and another joins; also prints the server's memory by minute
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u32).range(5..))]
    churn: Option<u32>,
    /// Each bot asks for far land to so many nodes
    #[arg(long, value_name = "NODES", default_value_t = 0)]
    far_range: u16,
    #[command(flatten)]
    link: LinkArgs,
    /// Also print how long each tick took, as `tick_ms`
    #[arg(long)]
    timeline: bool,
    /// Profile the first room while measuring, and write the trace to this new file
    #[arg(long, value_name = "FILE", conflicts_with = "connect")]
    profile: Option<std::path::PathBuf>,
}

/// The first room is the server's main room.
fn room_name(room: usize) -> String {
    if room == 0 { "main".to_owned() } else { format!("room{room}") }
}

/// The rooms of one of the run's servers.
fn rooms_of(args: &Args, server: usize) -> Vec<String> {
    (server..args.rooms.into()).step_by(args.servers.into()).map(room_name).collect()
}

/// Also returns the places of one room's bots. Every room has the same land.
fn start_servers(
    args: &Args,
    root: &Path,
    services: Option<&Services>,
) -> Result<(Vec<ServerProcess>, Vec<DVec3>)> {
    let name = |server: usize| format!("server{server}");
    let world = |room| root.join(name(0)).join("worlds").join(room_name(room));
    let rooms = usize::from(args.rooms);
    let mut places = Vec::new();
    for room in 0..rooms {
        places = args.layout.prepare_land(
            &world(room),
            args.game.as_deref(),
            args.bots.div_ceil(args.rooms).into(),
        )?;
    }
    services.map(|it| it.convert(&root.join(name(0)), &name(0), "--to-network")).transpose()?;
    let start = |server| {
        let own = [format!("players_max={}", 2 * args.bots), format!("rooms.max={rooms}")];
        let settings =
            own.into_iter().chain(services.into_iter().flat_map(|it| it.settings(&name(server))));
        ServerProcess::start(&root.join(name(server)), &Vec::from_iter(settings))
    };
    let mut servers: Vec<_> = (0..args.servers.into()).map(start).collect::<Result<_>>()?;
    for room in 1..rooms {
        servers[0].ask(&format!("room create {}", room_name(room)), "arrived")?;
    }
    for server in (0..servers.len()).filter(|_| services.is_some()) {
        for room in rooms_of(args, server) {
            servers[0].ask(&format!("cluster move {room} {}", name(server)), "the room")?;
        }
    }
    args.commands.iter().try_for_each(|line| servers[0].tell(line))?;
    Ok((servers, places))
}

pub(crate) fn run(args: &Args) -> Result<Value> {
    ensure!(
        args.stalled < args.bots && args.rooms <= args.bots && args.servers <= args.rooms,
        "--stalled must be below --bots, --rooms not above it, and --servers not above --rooms"
    );
    let is_network = args.servers > 1;
    is_network.then(cluster::isolate).transpose()?;
    let dir = TempDir::new()?;
    let services = is_network.then(|| Services::start(dir.path())).transpose()?;
    let (servers, places, address) = match &args.connect {
        Some(address) => (Vec::new(), Vec::new(), address.clone()),
        None => {
            let (servers, places) = start_servers(args, dir.path(), services.as_ref())?;
            let address = servers[0].address.clone();
            (servers, places, address)
        }
    };
    // Real players do not take the server's cores from it. The bots' work stays the same, and is reported.
    if !servers.is_empty() {
        loam_jobs::lower_thread_priority();
    }
    eprintln!("joining {address}");
    let connector =
        Connector::new(&args.link, address, KnownServers(dir.path().join("known.toml")))?;
    measure(args, &mut Swarm::join_all(args, connector, servers, places)?, services.as_ref())
}

fn measure(args: &Args, swarm: &mut Swarm, services: Option<&Services>) -> Result<Value> {
    eprintln!("all {} have joined; measuring for {} s", args.bots, args.seconds);
    for bot in &mut swarm.bots {
        bot.begin_measuring();
    }
    let _stalled = swarm.bots.split_off(usize::from(args.bots - args.stalled));
    for (index, server) in swarm.servers.iter_mut().enumerate() {
        server.begin_measuring(&rooms_of(args, index), args.profile.is_some())?;
    }
    let load_before = services.map(Services::load).transpose()?;
    let other_bytes_before = swarm.sum(Bot::other_bytes);
    let (kinds_before, stopwatch) = (swarm.bytes_by_kind(), Stopwatch::start());
    let mut memory = Vec::new();
    while let wall_s = stopwatch.read().1
        && wall_s < f64::from(args.seconds)
    {
        swarm.frame()?;
        let due =
            args.churn.map_or(0.0, |period_s| wall_s * f64::from(args.bots) / f64::from(period_s));
        if due >= (swarm.replaced + 1) as f64 {
            swarm.replace_oldest()?;
        }
        if let Some(server) =
            swarm.servers.first().filter(|_| wall_s >= memory.len() as f64 * MEMORY_PERIOD_S)
        {
            memory.push((server.process().rss_bytes()? / MIB).round());
        }
    }
    let (cpu_s, wall_s) = stopwatch.read();
    let since_connecting_s = swarm.started.elapsed().as_secs_f64();
    let load = services.map(Services::load).transpose()?;
    let end = |(index, server): (_, &mut ServerProcess)| {
        server.end_measuring(&rooms_of(args, index), args.profile.as_deref())
    };
    let measured: Vec<_> = swarm.servers.iter_mut().enumerate().map(end).collect::<Result<_>>()?;
    let server = measured.into_iter().reduce(ServerMetrics::merge);
    swarm.servers.drain(..).try_for_each(ServerProcess::stop)?;

    for reason in
        swarm.bots.iter_mut().filter_map(Bot::take_disconnect_reason).collect::<BTreeSet<_>>()
    {
        eprintln!("a bot was disconnected: {reason}");
    }
    let worlds =
        swarm.bots.iter().map(|bot| bot.worlds_seen.clone()).reduce(|all, own| &all & &own);
    let count = swarm.bots.len() as f64;
    let mut bytes_by_kind = swarm.bytes_by_kind();
    for (kind, bytes) in &mut bytes_by_kind {
        // A bot that has been replaced takes its counts with it.
        *bytes =
            ((*bytes - kinds_before.get(kind).unwrap_or(&0.0)).max(0.0) / count / wall_s).round();
    }
    bytes_by_kind.retain(|_, bytes| *bytes > 0.0);
    let ticks = server.as_ref().map(|server| &server.stats.ticks);
    let mut metrics = json!({
        "workload": "bots",
        "bots_connected": swarm.bots.iter().filter(|bot| bot.is_in_room()).count(),
        "tick_ms_p50": ticks.map(|ticks| ticks.tick_ms_p50),
        "tick_ms_p99": ticks.map(|ticks| ticks.tick_ms_p99),
        "tick_ms_max": ticks.map(|ticks| ticks.tick_ms_max),
        "ticks_per_s": ticks.map(|ticks| ticks.ticks_per_s),
        "server_cpu": server.as_ref().map(|server| server.cpu_s / wall_s),
        "bots_cpu": cpu_s / wall_s,
        "server_rss_mib": server.as_ref().map(|server| server.peak_rss_bytes / MIB),
        "blocks_per_s": swarm.sum(|bot| bot.blocks() as f64) / since_connecting_s,
        "blocks_per_bot_min": swarm.bots.iter().map(Bot::blocks).min(),
        "nodes_walked_per_bot": swarm.sum(|bot| bot.nodes_walked) / count,
        "edits_acked": swarm.bots.iter().map(|bot| bot.edits_acked).sum::<u64>(),
        "edits_acked_per_bot": swarm.sum(|bot| bot.edits_acked as f64) / count,
        "other_bytes_per_bot_s": (swarm.sum(Bot::other_bytes) - other_bytes_before) / count / wall_s,
        "corrections_per_bot_s": swarm.sum(|bot| bot.corrections() as f64) / count / wall_s,
        "waited_s_max": swarm.bots.iter().map(Bot::waited).max().map(|waited| waited.as_secs_f64()),
        "entities": server.as_ref().map(|server| server.stats.entities),
        "overload": server.as_ref().map(|server| server.stats.overload),
        "overload_max": server.as_ref().map(|server| server.stats.overload_max as u8),
        "phase_ms": server.as_ref().map(|server| &server.stats.phase_ms),
        "bytes_per_bot_s": bytes_by_kind,
        "worlds_seen": worlds,
    });
    if args.churn.is_some() {
        metrics["bots_replaced"] = swarm.replaced.into();
        metrics["server_rss_mib_by_minute"] = memory.into();
    }
    for ((key, before), (_, after)) in
        load_before.into_iter().flatten().zip(load.into_iter().flatten())
    {
        metrics[key] = ((after - before) / wall_s).into();
    }
    if args.timeline {
        metrics["tick_ms"] = server.map(|server| server.tick_ms).into();
    }
    Ok(metrics)
}
