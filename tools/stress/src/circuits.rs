//! Clocks that switch long wires as fast as circuits go.

use anyhow::{Context, Result, ensure};
use loam_sim::Cause;
use loam_voxel::{Face, Node, NodePos, Region};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    arena::{build, tick},
    usage::Stopwatch,
};

/// Each clock is an inverter that switches itself through this many wires: a loop, and a tail.
#[rustfmt::skip]
const WIRES: [[i32; 2]; 16] = [
    [1, 0], [2, 0], [2, 1], [2, 2], [0, 2], [1, 2], [3, 2], [4, 2], [5, 2], [6, 2], [7, 2], [8, 2], [9, 2], [10, 2],
    [11, 2], [12, 2],
];
/// The ground that one clock takes up, along x and z.
const PLOT: [i32; 2] = [15, 5];
const WARM_UP_TICKS: u32 = 20;
const TICKS: u32 = 200;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many, at least. Each changes every other tick, unless its machine is held back
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(1..=200_000))]
    wires: u32,
}

pub(crate) fn run(args: &Args) -> Result<Value> {
    let clocks = args.wires.div_ceil(WIRES.len() as u32) as i32;
    let across = (clocks / 3).isqrt().max(1);
    let corner = |clock: i32| NodePos::new(clock % across * PLOT[0], 1, clock / across * PLOT[1]);
    let far = NodePos::new(across * PLOT[0], 15, corner(clocks).0.z + PLOT[1]);
    let dir = TempDir::new()?;
    let space = Region::between(NodePos::new(-1, 0, -1), far);
    let mut world = build(&dir, space, |_, y, _| y == 0)?;
    let sim = world.sim();
    let node = |name| sim.world.content_id(name).map(Node::new).context("the game has no circuits");
    let (stone, wire) = (node("loam:stone")?, node("loam:wire")?);
    let inverter = Node { param2: Face::South as u8, ..node("loam:inverter")? };
    let wires_of = |clock| WIRES.map(|[x, z]| corner(clock).offset(x, 0, z));
    for clock in 0..clocks {
        let mut ctx = sim.ctx(Cause::Console);
        ctx.set_node(corner(clock), stone);
        ctx.set_node(corner(clock).offset(0, 0, 1), inverter);
        for pos in wires_of(clock) {
            _ = ctx.set_node(pos, wire);
        }
    }
    for _ in 0..WARM_UP_TICKS {
        _ = tick(sim);
    }

    let (mut tick_ms, mut switched) = (Vec::new(), 0);
    let wires: Vec<_> = (0..clocks).flat_map(wires_of).collect();
    for _ in 0..TICKS {
        let before: Vec<_> = wires.iter().map(|&pos| sim.world.node(pos)).collect();
        let stopwatch = Stopwatch::start();
        tick(sim);
        tick_ms.push(stopwatch.read().1 * 1e3);
        switched +=
            wires.iter().zip(before).filter(|&(&pos, old)| sim.world.node(pos) != old).count();
    }
    ensure!(switched > 0, "the clocks did not run");
    Ok(json!({
        "workload": "circuits",
        "wires": wires.len(),
        "share_of_full_speed": switched as f64 / (wires.len() as f64 * f64::from(TICKS / 2)),
        "tick_ms_mean": tick_ms.iter().sum::<f64>() / f64::from(TICKS),
        "tick_ms_p99": crate::usage::percentile(0.99, tick_ms.iter().copied()),
    }))
}
