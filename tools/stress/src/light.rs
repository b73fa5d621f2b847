//! Placing and removing a lamp in a dark room, 33 nodes each way inside.

use anyhow::{Context, Result, ensure};
use loam_sim::{Cause, Ctx};
use loam_voxel::{Node, NodePos, Region};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{land, usage::Stopwatch};

const EDITS: u32 = 1000;
const CENTRE: NodePos = NodePos::new(0, 0, 0);
/// Five steps from the lamp.
const PROBE: NodePos = NodePos::new(2, -2, 1);

pub(crate) fn run() -> Result<Value> {
    let (dir, inside) = (TempDir::new()?, Region::at(CENTRE).grown(16));
    let mut world = land::open(dir.path(), 1)?;
    world.load(inside.grown(1), |_| {});
    let mut ctx = world.sim().ctx(Cause::Console);
    let node = |name| {
        ctx.world.content_id(name).map(Node::new).with_context(|| format!("the game has no {name}"))
    };
    let (stone, lamp) = (node("loam:stone")?, node("loam:lamp")?);
    for pos in inside.grown(1).nodes() {
        ctx.set_node(pos, if inside.contains(pos) { Node::AIR } else { stone });
    }
    edit(&mut ctx, Node::AIR, 0)?;

    let stopwatch = Stopwatch::start();
    for _ in 0..EDITS / 2 {
        edit(&mut ctx, lamp, 9)?;
        edit(&mut ctx, Node::AIR, 0)?;
    }
    let (cpu_s, wall_s) = stopwatch.read();
    let us_per_edit = |seconds: f64| seconds * 1e6 / f64::from(EDITS);
    Ok(
        json!({ "workload": "light", "edits": EDITS, "cpu_us_per_edit": us_per_edit(cpu_s), "wall_us_per_edit": us_per_edit(wall_s) }),
    )
}

/// Reading the light makes each edit be relit by itself.
fn edit(ctx: &mut Ctx, node: Node, expected: u8) -> Result<()> {
    ctx.set_node(CENTRE, node);
    let found = ctx.world.light(PROBE).map(|light| light.lamp().max(light.sky()));
    ensure!(found == Some(expected), "the light at {PROBE} is {found:?}, not {expected}");
    Ok(())
}
