//! What a community's regions and accounts cost in the tick, and what hidden ores cost in streaming.

use anyhow::{Context, Result, anyhow};
use glam::DVec3;
use loam_host::{ImportedAccount, Settings, WorldSpec};
use loam_protocol::Privileges;
use loam_sim::{DimensionId, Flag, ProtectedRegion, World};
use loam_voxel::{NodePos, Region};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::Room;
use crate::{
    bots::layout::Layout,
    stepped::{SteppedServer, millis},
    usage::{Process, percentile},
};

const LAYOUT: Layout = Layout::Spread;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many regions there are, and how many accounts
    #[arg(long, value_name = "N", default_value_t = 20_000)]
    count: u32,
    /// How many bots play
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u16).range(1..=2000))]
    bots: u16,
    /// How often each case is measured; the best counts
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
}

struct Costs {
    /// The server's CPU time, on all its threads, until every bot has its land.
    joining_s: f64,
    tick_ms_mean: f64,
    tick_ms_p99: f64,
}

pub(crate) fn run(args: &Args) -> Result<Value> {
    let cases = [("plain", false, 0), ("hidden_ores", true, 0), ("community", true, args.count)];
    let mut best = cases.map(|_| [f64::MAX; 3]);
    // By turns, so that a noisy machine slows all alike.
    for _ in 0..args.rounds {
        for (&(_, hides_ores, count), best) in cases.iter().zip(&mut best) {
            let it = measure(args.bots.into(), hides_ores, count)?;
            let found = [it.joining_s, it.tick_ms_mean, it.tick_ms_p99];
            best.iter_mut().zip(found).for_each(|(best, found)| *best = best.min(found));
        }
    }
    let describe = |(&(name, ..), [joining_s, mean, p99]): (&(&str, bool, u32), [f64; 3])| json!({ "case": name, "joining_cpu_s": joining_s, "tick_ms_mean": mean, "tick_ms_p99": p99 });
    Ok(json!({
        "workload": "community",
        "hidden_ores_streaming_ratio": best[1][0] / best[0][0],
        "community_tick_ratio": best[2][1] / best[1][1],
        "cases": Vec::from_iter(cases.iter().zip(best).map(describe)),
    }))
}

fn measure(bots: usize, hides_ores: bool, count: u32) -> Result<Costs> {
    let dir = TempDir::new()?;
    let world = WorldSpec::new(dir.path().join("worlds").join("main"));
    let places = LAYOUT.prepare_land(&world.dir, None, bots)?;
    let account = |index| {
        let name = format!("member{index}").parse()?;
        Ok(ImportedAccount { name, password_entry: String::new(), privileges: Privileges::PLAY })
    };
    let accounts = (0..count).map(account).collect::<Result<_>>()?;
    loam_host::import_accounts(dir.path(), accounts, &[]).map_err(|cause| anyhow!(cause))?;
    let mut settings = Settings { players_max: bots.try_into()?, ..Settings::default() };
    settings.map.hides_ores = hides_ores;
    let mut server = SteppedServer::open(dir.path(), &world, settings)?;
    add_regions(&mut server.host.sim().world, &places, count)?;
    let fork = server.host.fork().context("the room has closed")?.clone();
    let mut room = Room::new(server, fork);

    let before_s = Process::this().cpu_s()?;
    room.fill(LAYOUT, &places)?;
    let joining_s = Process::this().cpu_s()? - before_s - room.bots_cpu.as_secs_f64();
    let ticks = Vec::from_iter((0..200).map(|_| millis(room.tick().cpu)));
    Ok(Costs {
        joining_s,
        tick_ms_mean: ticks.iter().sum::<f64>() / ticks.len() as f64,
        tick_ms_p99: percentile(0.99, ticks.into_iter()).unwrap_or_default(),
    })
}

/// They overlap around the bots, who may build in them.
fn add_regions(world: &mut World, places: &[DVec3], count: u32) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    for (index, &place) in (0..count).zip(places.iter().cycle()) {
        let centre = NodePos::containing(place).offset(random.i32(-40..40), 0, random.i32(-40..40));
        let area = Region::at(centre).grown(8);
        let mut region = ProtectedRegion::new(&format!("r{index}"), DimensionId::OVERWORLD, area);
        region.owners.push(format!("member{index}").parse()?);
        region.flags = region.flags.with(Flag::Build, Some(true));
        world.put_region(region);
    }
    Ok(())
}
