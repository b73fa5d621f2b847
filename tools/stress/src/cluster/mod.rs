//! A network of servers under faults, with the real etcd and a real store, in namespaces of its own.

mod failures;
mod ledger;
mod lobby;
mod machines;
mod services;
mod site;

use std::{
    collections::BTreeMap,
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use loam_client::ClientState;
use serde_json::{Value, json};
use tempfile::TempDir;

use self::{
    failures::Failure,
    machines::{Fault, Machine},
    site::{SERVERS, Site},
};
pub(crate) use self::{machines::isolate, services::Services};
use crate::crash::{BOTS, WORLDS};

/// Short, so that many faults fit into a run, and many of them outlast it.
const LEASE: &str = "cluster.lease_s=3";
const FAULT_MS_MAX: u64 = 7000;
const FAULTS_PER_CHECK: u32 = 10;
const ACTION_PERIOD: Duration = Duration::from_millis(400);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=500))]
    faults: u32,
    /// The seed of the faults and the moves
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Instead, bring about one failure, and check what must follow from it
    #[arg(long, value_enum, value_name = "NAME", conflicts_with = "faults")]
    failure: Option<Failure>,
    /// The size of the world that `--failure owner-killed` has taken over
    #[arg(long, value_name = "MB", default_value_t = 100, requires = "failure")]
    world_mb: u32,
}

pub(crate) fn run(args: &Args) -> Result<Value> {
    isolate()?;
    let (dir, mut rng) = (TempDir::new()?, fastrand::Rng::with_seed(args.seed));
    let outcome = match args.failure {
        Some(failure) => failure.run(dir.path(), args.world_mb, &mut rng),
        None => run_faults(args.faults, dir.path(), &mut rng),
    };
    outcome.map_err(|error| {
        error.context(format!("the data and the logs are kept in {}", dir.keep().display()))
    })
}

fn run_faults(faults: u32, root: &Path, rng: &mut fastrand::Rng) -> Result<Value> {
    let (mut site, started) = (Site::start(root, &[LEASE], |_| Ok(()))?, Instant::now());
    let (mut kinds, mut counts) = (BTreeMap::<String, u32>::new(), Counts::default());
    site.add_bots(rng)?;
    for number in 1..=faults {
        let kind = strike(&mut site, rng)?;
        let survived = endure(&mut site, rng, &mut counts).and_then(|()| {
            if number.is_multiple_of(FAULTS_PER_CHECK) || number == faults {
                site.verify()?;
                eprintln!("{number} of {faults} faults, and nothing is lost");
            }
            Ok(())
        });
        survived.with_context(|| format!("at fault {number}, {kind}"))?;
        *kinds.entry(kind).or_default() += 1;
    }
    Ok(json!({
        "workload": "cluster",
        "faults": faults,
        "kinds": kinds,
        "saves_reported": site.ledgers.iter().map(|it| it.saved()).sum::<usize>(),
        "chest_moves_acknowledged": site.moves().iter().sum::<u64>(),
        "room_changes_asked": counts.room_changes,
        "rooms_taken_over": counts.takeovers,
        "bots_left_in_lobby": counts.left_in_lobby,
        "wall_s": started.elapsed().as_secs_f64(),
    }))
}

#[derive(Default)]
struct Counts {
    room_changes: u32,
    takeovers: u32,
    left_in_lobby: u32,
    /// By world, as of the last fault's end.
    hosts: [Option<usize>; 2],
}

/// Returns what has happened.
fn strike(site: &mut Site, rng: &mut fastrand::Rng) -> Result<String> {
    const FAULTS: [Fault; 5] =
        [Fault::Killed, Fault::Paused, Fault::CutOff, Fault::Partitioned, Fault::Destroyed];
    let (first, fault) = (rng.usize(..3), FAULTS[rng.usize(..3)]);
    let (what, fault, machines): (_, _, Vec<&mut Machine>) = match rng.u32(..10) {
        0 => ("store", fault, vec![&mut site.services.store]),
        1 => (
            "etcd quorum",
            fault,
            site.services
                .etcd
                .iter_mut()
                .enumerate()
                .filter(|it| it.0 != first)
                .map(|it| it.1)
                .collect(),
        ),
        2..=3 => ("etcd member", fault, vec![&mut site.services.etcd[first]]),
        4 => ("server", FAULTS[rng.usize(..5)], vec![&mut site.servers[first]]),
        _ => {
            let host = site.await_host(WORLDS[rng.usize(..WORLDS.len())])?;
            ("server", FAULTS[rng.usize(..5)], vec![&mut site.servers[host]])
        }
    };
    machines.into_iter().try_for_each(|it| it.suffer(fault))?;
    Ok(format!("{what} {fault:?}").to_lowercase())
}

/// Lets the fault last a while, ends it, and waits until all is well.
fn endure(site: &mut Site, rng: &mut fastrand::Rng, counts: &mut Counts) -> Result<()> {
    let (ends_at, mut calls) =
        (Instant::now() + Duration::from_millis(rng.u64(..=FAULT_MS_MAX)), Vec::new());
    while Instant::now() < ends_at {
        // Every server is asked, since one that only believes that it has the world must not answer `saved`.
        let world = rng.usize(..WORLDS.len());
        for server in 0..SERVERS.len() {
            calls.push((world, site.begin_note(server, world)?));
        }
        if rng.u32(..3) == 0 {
            counts.room_changes += 1;
            site.send_bot_to(rng.usize(..BOTS), rng.usize(..WORLDS.len()));
        }
        site.play(ACTION_PERIOD)?;
    }
    let services = &mut site.services;
    site.servers
        .iter_mut()
        .chain(&mut services.etcd)
        .chain([&mut services.store])
        .try_for_each(Machine::recover)?;
    for (world, (note, call)) in calls {
        let reply = site.answer(call)?;
        site.ledgers[world].settle(note, &reply);
    }
    site.await_servers()?;
    for (world, name) in WORLDS.iter().enumerate() {
        site.save_note(world)?;
        let host = site.await_host(name)?;
        counts.takeovers +=
            u32::from(counts.hosts[world].replace(host).is_some_and(|it| it != host));
    }
    site.until("every bot is in a world", |site| {
        for bot in 0..BOTS {
            let client = site.bots[bot].client_mut();
            if client.state() == ClientState::Lobby
                && let Some(refusal) = client.lobby_mut().and_then(|it| it.take_refusal())
            {
                eprintln!(
                    "bot{bot} was left in the lobby: {}",
                    loam_protocol::Translator::new("en").translate(&refusal)
                );
                counts.left_in_lobby += 1;
                site.send_bot_to(bot, 0);
            }
        }
        Ok(site.bots.iter().all(|bot| (0..WORLDS.len()).any(|it| bot.is_in(it))))
    })?;
    site.await_moves()
}
