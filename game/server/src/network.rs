//! Joining a network of servers, founding one from a single server's data, and the way back.

use std::{net::SocketAddr, path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};
use loam_cluster::{Cluster, Config, Converted};
use loam_host::{Membership, Settings, WorldSpec};
use loam_sim::GameFactory;

pub(crate) fn import(config: Config, first_world: &Path) -> Result<()> {
    let done = Cluster::import(config, first_world)?;
    println!("the network has {}; start this server without --to-network", contents(&done));
    Ok(())
}

pub(crate) fn export(config: Config, first_world: &Path) -> Result<()> {
    let data = config.data.clone();
    let done = Cluster::convert_to_single(config, first_world)?;
    for (world, server) in &done.left_out {
        tracing::warn!(
            "the world {world} is not in the store; copy its folder from the server {server}"
        );
    }
    for error in &done.errors {
        tracing::error!("{error}; this server's own copy stays, if it has one");
    }
    println!(
        "{} has {}, and main is in {}; start it without the settings of [cluster]",
        data.display(),
        contents(&done),
        first_world.display()
    );
    Ok(())
}

fn contents(done: &Converted) -> String {
    let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    format!("{} and {}", counted(done.records, "record"), counted(done.worlds, "world"))
}

/// Also returns the first world, which is the network's.
pub(crate) fn join(
    config: Config,
    asked: WorldSpec,
    games: &dyn GameFactory,
) -> Result<(Arc<Cluster>, WorldSpec)> {
    let dir = config.data.join("worlds").join("main");
    if asked.dir != dir {
        tracing::warn!(
            "{} is not used in a network, whose first world is kept in {}",
            asked.dir.display(),
            dir.display()
        );
    }
    let world = WorldSpec { dir, ..asked };
    // A game that is misspelt must not become the network's.
    if world.game.is_some() {
        world.check(games)?;
    }
    let cluster = Cluster::join(config, world.game.clone())?;
    let game = cluster.game().map(str::to_owned);
    let own = game.as_deref().unwrap_or("the bundled game");
    ensure!(
        world.game.is_none() || world.game == game,
        "this network plays {own}; leave out --game"
    );
    Ok((cluster, WorldSpec { game, ..world }))
}

/// `bound` is where the server listens.
pub(crate) fn membership(
    cluster: Arc<Cluster>,
    settings: &Settings,
    bound: SocketAddr,
) -> Result<Membership> {
    let ip = || Some(bound.ip()).filter(|it| !it.is_unspecified()).or_else(|| cluster.own_ip());
    let address = settings
        .cluster
        .address
        .clone()
        .or_else(|| Some(SocketAddr::new(ip()?, bound.port()).to_string()));
    let address = address.context("this machine's address is not known; set cluster.address")?;
    tracing::info!("this server is {cluster:?}, and players are sent to it at {address}");
    Ok(Membership { cluster, address })
}
