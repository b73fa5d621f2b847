//! Killing a server at random moments, and checking what it leaves.
//!
//! Each of two worlds has two far-apart sites and a third in its underworld, with a chest for each bot.
//! Bots move items in and out of them, while the console takes them from site to site, into portals and
//! from world to world, so that land is unloaded, and writes a count into four blocks at once.

mod chest_bot;
mod server_run;
mod verify;

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use loam_mapgen::Terrain;
use loam_net::Dialer;
use loam_protocol::TO_CLIENT_BYTES_MAX;
use loam_sim::DimensionId;
use loam_store::{Seed, Store, WorldConfig};
use loam_voxel::{NodePos, Region};
use serde_json::{Value, json};
use tempfile::TempDir;

use self::server_run::ServerRun;
pub(crate) use self::{chest_bot::ChestBot, verify::WorldModel};
use crate::server::ServerProcess;

pub(crate) const WORLDS: [&str; 2] = ["main", "other"];
pub(crate) const BOTS: usize = 4;
/// The x of each site.
const SITES: [i32; 2] = [-160, 160];
const UNDERWORLD: DimensionId = DimensionId(1);
/// A portal in a room of the underworld's roof, and the exit that the game builds for it.
const PORTALS: [NodePos; 2] = [NodePos::new(5, 100, 10), NodePos::new(40, 9, 80)];
/// Each bot is given so many of each item in each world.
const KIT_COUNT: u64 = 64;
/// Flat land, and nothing in a bot's hands but what it is given.
const LUANTI_SETTINGS: &str =
    "mg_name = flat\nmg_flags = nocaves, nodungeons, nodecorations, noores\n";
/// Saves and unloading follow each other closely, so that a kill often meets one.
const SETTINGS: [&str; 4] =
    ["tick.rate=100", "save.interval_ms=20", "map.unload_after_s=0", "map.threads=1"];
/// A server lives for up to so long once all bots are in.
const RUN_MS_MAX: u64 = 1500;
/// One kill in so many comes while the server starts, and recovers from the last.
const EARLY_KILLS_ONE_IN: u32 = 8;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    kills: u32,
    /// The seed of the moments and the moves
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Play Minetest Game, or a game with its chests and items, by its folder or its name [default: the bundled game]
    #[arg(long, value_name = "NAME|DIR")]
    game: Option<String>,
}

/// What the run needs of a game.
pub(crate) struct Kit {
    chest: &'static str,
    mark_node: &'static str,
    /// None of them can be placed or eaten.
    items: [&'static str; 2],
    /// A Luanti game has no underworld, and moves nothing until a stack is put down.
    is_luanti: bool,
}

pub(crate) const BUNDLED: Kit = Kit {
    chest: "loam:chest",
    mark_node: "loam:stone",
    items: ["loam:stick", "loam:coal"],
    is_luanti: false,
};
const LUANTI: Kit = Kit {
    chest: "default:chest",
    mark_node: "default:stone",
    items: ["default:stick", "default:coal_lump"],
    is_luanti: true,
};

/// What has happened over all of a run.
#[derive(Default)]
struct Totals {
    early_kills: u32,
    saves_reported: u64,
    travels: u64,
    portal_passages: u64,
    blocks_unloaded: u64,
}

pub(crate) fn run(args: &Args) -> Result<Value> {
    let dir = TempDir::new()?;
    kill_repeatedly(args, dir.path()).map_err(|error| {
        error.context(format!("the server's data is kept in {}", dir.keep().display()))
    })
}

/// Makes a single server's data folder with the bundled game's two worlds, ready for the bots.
pub(crate) fn prepare(data: &Path) -> Result<()> {
    let (kit, dialer) = (create_worlds(data, None)?, Dialer::new(TO_CLIENT_BYTES_MAX)?);
    let server = ServerProcess::start(data, &SETTINGS.map(str::to_owned))?;
    ServerRun::begin(
        server,
        &dialer,
        (data, kit),
        &mut Default::default(),
        &mut Totals::default(),
        fastrand::Rng::with_seed(0),
    )?
    .set_up()
}

fn create_worlds(data: &Path, game: Option<&String>) -> Result<&'static Kit> {
    let mut config = WorldConfig::new(Seed(42), "survival");
    config.generator.params.terrain = Terrain::Flat;
    config.game = game.cloned();
    let kit = if game.is_some() { &LUANTI } else { &BUNDLED };
    for dir in (0..WORLDS.len()).map(|world| world_dir(data, world)) {
        Store::create(&dir, &config)?;
        if kit.is_luanti {
            std::fs::create_dir(dir.join("luanti"))?;
            std::fs::write(dir.join("luanti/minetest.conf"), LUANTI_SETTINGS)?;
        }
    }
    Ok(kit)
}

fn kill_repeatedly(args: &Args, data: &Path) -> Result<Value> {
    let kit = create_worlds(data, args.game.as_ref())?;
    let settings = SETTINGS.map(str::to_owned);
    let dialer = Dialer::new(TO_CLIENT_BYTES_MAX)?;
    let (mut rng, started) = (fastrand::Rng::with_seed(args.seed), Instant::now());
    let (mut models, mut totals) = (<[WorldModel; 2]>::default(), Totals::default());
    let mut start_took = Duration::ZERO;
    for kill in 0..=args.kills {
        if kill > 1 && rng.u32(..EARLY_KILLS_ONE_IN) == 0 {
            ServerProcess::start_and_kill(data, &settings, start_took.mul_f64(rng.f64()))?;
            totals.early_kills += 1;
        } else {
            let starting = Instant::now();
            let server = ServerProcess::start(data, &settings)?;
            start_took = starting.elapsed();
            let run = ServerRun::begin(
                server,
                &dialer,
                (data, kit),
                &mut models,
                &mut totals,
                rng.fork(),
            );
            let span = Duration::from_millis(rng.u64(..=RUN_MS_MAX));
            run.and_then(|run| if kill == 0 { run.set_up() } else { run.play_and_kill(span) })
                .with_context(|| format!("before kill {kill}"))?;
        }
        for (world, model) in models.iter_mut().enumerate() {
            let verified = model.verify(&world_dir(data, world), kit);
            verified
                .with_context(|| format!("after kill {kill}, in the world {}", WORLDS[world]))?;
        }
        if kill > 0 && kill.is_multiple_of(50) {
            eprintln!("{kill} of {} kills, and nothing is lost", args.kills);
        }
    }
    Ok(json!({
        "workload": "crash",
        "kills": args.kills,
        "kills_while_starting": totals.early_kills,
        "saves_reported": totals.saves_reported,
        "chest_moves_stored": models.iter().flat_map(|model| model.saved.moves).sum::<u64>(),
        "marks_stored": models.iter().map(|model| model.saved.marks).sum::<u64>(),
        "travels": totals.travels,
        "portal_passages": totals.portal_passages,
        "blocks_unloaded": totals.blocks_unloaded,
        "wall_s": started.elapsed().as_secs_f64(),
    }))
}

fn world_dir(data: &Path, world: usize) -> PathBuf {
    data.join("worlds").join(WORLDS[world])
}

pub(crate) fn bot_name(bot: usize) -> String {
    format!("bot{bot}")
}

/// A bot's chest: on the flat ground, two nodes north of where the bot stands.
fn chest(site: i32, bot: usize) -> NodePos {
    NodePos::new(site + 6 * bot as i32, 9, 2)
}

/// A bot's chest in the underworld, in reach of the portal there.
fn underworld_chest(bot: usize) -> NodePos {
    PORTALS[0].offset(bot as i32 - 1, 0, 3)
}

/// One node in each of four blocks, far from everybody.
pub(crate) fn mark() -> Region {
    Region::between(NodePos::new(15, 20, 159), NodePos::new(16, 20, 160))
}
