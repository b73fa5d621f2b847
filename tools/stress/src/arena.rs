//! Walkers on a floor, and water down staircases: each in a walled box of 256x256 nodes.

use std::f32::consts::TAU;

use anyhow::{Context, Result, ensure};
use glam::{DVec3, Vec2};
use loam_host::{OfflineWorld, WorldSpec};
use loam_physics::Look;
use loam_protocol::Figure;
use loam_sim::{Cause, DimensionId, Entity, Pace, Sim, TICKS_PER_SECOND};
use loam_survival::Survival;
use loam_voxel::{BLOCK_EDGE, Node, NodePos, Region};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::usage::{MIB, Process, Stopwatch};

const WARM_UP_STEPS: u32 = 20;
const STEPS: u32 = 100;
const WALK_SPEED: f32 = 2.0;
/// The water has settled once nothing has changed for this many ticks.
const QUIET_TICKS: u32 = 10;

#[derive(clap::Args)]
pub(crate) struct EntitiesArgs {
    /// How many walkers
    #[arg(long, value_name = "N", default_value_t = 5000, value_parser = clap::value_parser!(u32).range(1..=60_000))]
    entities: u32,
}

/// An active box of stone and air, in otherwise flat land.
pub(crate) fn build(
    dir: &TempDir,
    space: Region,
    is_solid: impl Fn(i32, i32, i32) -> bool,
) -> Result<OfflineWorld> {
    let spec =
        WorldSpec { terrain: Some(loam_mapgen::Terrain::Flat), ..WorldSpec::new(dir.path()) };
    let mut world = OfflineWorld::open(&Survival, &spec, 0)?;
    world.load(space.grown(BLOCK_EDGE), |_| {});
    let sim = world.sim();
    let stone = Node::new(sim.world.content_id("loam:stone").context("the game has no stone")?);
    for pos in space.nodes() {
        sim.world
            .set_node(pos, if is_solid(pos.0.x, pos.0.y, pos.0.z) { stone } else { Node::AIR });
    }
    sim.dimension_mut(DimensionId::OVERWORLD).force_load(space);
    tick(sim);
    Ok(world)
}

/// A whole tick, with its light and the journals that the host would read. Returns its edits.
pub(crate) fn tick(sim: &mut Sim) -> usize {
    sim.tick(Pace::default());
    let dimension = sim.dimension_mut(DimensionId::OVERWORLD);
    dimension.take_changes();
    dimension.take_touches();
    dimension.take_entity_changes();
    dimension.take_edits().len()
}

/// They walk at 2 nodes a second, and turn every 1 to 3 seconds.
pub(crate) fn entities(args: &EntitiesArgs) -> Result<Value> {
    let dir = TempDir::new()?;
    let space = Region::between(NodePos::new(-128, 0, -128), NodePos::new(127, 15, 127));
    let mut world = build(&dir, space, |x, y, z| {
        y == 0 || [x, z].iter().any(|along| [-128, 127].contains(along))
    })?;
    let sim = world.sim();
    let mut rng = fastrand::Rng::with_seed(42);
    let mut walkers = Vec::new();
    for _ in 0..args.entities {
        let start = DVec3::new(rng.f64() * 248.0 - 124.0, 1.0, rng.f64() * 248.0 - 124.0);
        let mut walker = Entity::new("walker", Figure::Hidden, start);
        walker.body.height = 1.7;
        walkers.push((sim.world.entities_mut().spawn(walker)?, 0, start));
    }
    let mut stopwatch = Stopwatch::start();
    for step in 0..WARM_UP_STEPS + STEPS {
        if step == WARM_UP_STEPS {
            stopwatch = Stopwatch::start();
        }
        for (id, turns_at, _) in walkers.iter_mut().filter(|(_, turns_at, _)| *turns_at <= step) {
            let yaw = rng.f32() * TAU;
            *turns_at = step + rng.u32(TICKS_PER_SECOND..=3 * TICKS_PER_SECOND);
            let drive = Vec2::from_angle(yaw).perp() * WALK_SPEED;
            sim.world.entities_mut().update(*id, |walker| {
                (walker.body.drive, walker.look) = (drive, Look::new(yaw, 0.0))
            });
        }
        tick(sim);
    }
    let ((cpu_s, wall_s), mut strayed) = (stopwatch.read(), 0.0);
    for (id, _, start) in walkers {
        let end = sim
            .world
            .position_of(id)
            .filter(|end| (0.4..4.0).contains(&end.y))
            .context("a walker left the floor")?;
        strayed += end.distance(start) / f64::from(args.entities);
    }
    ensure!(strayed > 2.0, "the walkers hardly moved");
    Ok(json!({
        "workload": "entities",
        "entities": args.entities,
        "collide": false,
        "cpu_ms_per_step": cpu_s * 1e3 / f64::from(STEPS),
        "wall_ms_per_step": wall_s * 1e3 / f64::from(STEPS),
        "rss_mib": Process::this().rss_bytes()? / MIB,
    }))
}

/// Eight staircases of eight steps, with a source every 4 nodes along the top of each.
pub(crate) fn liquid() -> Result<Value> {
    let dir = TempDir::new()?;
    let space = Region::between(NodePos::new(-1, 0, -1), NodePos::new(256, 15, 256));
    let mut world = build(&dir, space, |x, y, z| {
        !(0..256).contains(&x) || !(0..256).contains(&z) || y <= 7 - x % 32 / 4
    })?;
    let sim = world.sim();
    let id = |name| sim.world.content_id(name).context("the game has no water");
    let (source, flowing) = (id("loam:water_source")?, id("loam:water_flowing")?);
    for (x, z) in (1..256).step_by(32).flat_map(|x| (1..256).step_by(4).map(move |z| (x, z))) {
        sim.ctx(Cause::Console).set_node(NodePos::new(x, 8, z), Node::new(source));
    }
    tick(sim);

    let stopwatch = Stopwatch::start();
    let mut updates = 0;
    let mut ticks = 0;
    let mut settled_at = 0;
    while ticks < settled_at + QUIET_TICKS {
        let edits = tick(sim);
        (updates, ticks) = (updates + edits, ticks + 1);
        settled_at = if edits > 0 { ticks } else { settled_at };
    }
    let (cpu_s, _) = stopwatch.read();
    let flowing_nodes = space.nodes().filter(|&pos| sim.world.node(pos).content == flowing).count();
    ensure!(flowing_nodes > 0 && updates >= flowing_nodes, "the water did not flow");
    Ok(json!({
        "workload": "liquid",
        "node_updates": updates,
        "flowing_nodes": flowing_nodes,
        "steps_to_settle": settled_at,
        "cpu_ms_to_settle": cpu_s * 1e3,
        "updates_per_cpu_s": updates as f64 / cpu_s,
    }))
}
