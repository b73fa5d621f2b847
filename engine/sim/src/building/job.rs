//! Long work as a row of short steps, between which the host loads land and lets ticks pass.

use glam::IVec3;
use loam_protocol::Text;
use loam_voxel::{NodePos, Region};

use super::selection::building_player;
use crate::seam::{Ctx, LIGHT_REACH, Outcome, Progress};

/// Land is loaded a tile of this many nodes each way at a time, which bounds its memory.
const TILE_EDGE: i32 = 256;
/// So many nodes can be looked at in the time of one edit.
const LOOKS_PER_EDIT: usize = 4;
/// A job of so many steps or more tells its player how far it has got.
const TOLD_STEPS_MIN: usize = 100;

pub(super) trait Job: 'static {
    fn step_count(&self) -> usize;

    /// What must be loaded for that step.
    fn area(&self, step: usize) -> Region;

    /// Returns how many nodes it has looked at without changing them.
    fn work(&mut self, ctx: &mut Ctx, step: usize) -> usize;

    fn finish(self, ctx: &mut Ctx) -> Outcome;
}

/// The part of a box that lies in one block.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) nodes: Region,
    /// What is loaded for it. It is the same for many pieces in a row.
    pub(super) area: Region,
}

pub(super) fn pieces(region: Region) -> Vec<Piece> {
    let tile_of = |pos: NodePos| NodePos(pos.0.div_euclid(IVec3::splat(TILE_EDGE)));
    let tiles = Region::between(tile_of(region.min()), tile_of(region.max())).nodes();
    let tiles = tiles.map(|tile| tile.0 * TILE_EDGE).filter_map(|corner| {
        Region::between(NodePos(corner), NodePos(corner + (TILE_EDGE - 1))).intersection(region)
    });
    let cut = |tile: Region| {
        let area = tile.grown(LIGHT_REACH);
        tile.blocks()
            .filter_map(move |pos| Some(Piece { nodes: pos.region().intersection(tile)?, area }))
    };
    tiles.flat_map(cut).collect()
}

pub(super) fn run(ctx: &mut Ctx, job: impl Job) -> Outcome {
    run_from(ctx, job, 0)
}

fn run_from(ctx: &mut Ctx, mut job: impl Job, step: usize) -> Outcome {
    let count = job.step_count();
    if step == count {
        return job.finish(ctx);
    }
    let area = job.area(step);
    let then = move |ctx: &mut Ctx| {
        let looks = job.work(ctx, step);
        ctx.world.count_work(looks / LOOKS_PER_EDIT);
        let [before, tenths] = [step, step + 1].map(|done| done * 10 / count);
        if count >= TOLD_STEPS_MIN
            && tenths > before
            && let Some(id) = building_player(ctx.world)
        {
            ctx.world.hint(id, Text::key("edit-progress").with("percent", tenths * 10));
        }
        run_from(ctx, job, step + 1)
    };
    Ok(Progress::Load(area, Box::new(then)))
}
