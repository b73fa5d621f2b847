//! `pregen`: making land before anybody comes there.

use loam_commands::{SERVER, Tree};
use loam_protocol::Text;
use loam_sim::commands::Call;
use loam_voxel::{NodePos, Region};

use crate::{
    level::{Level, PregenJob},
    room_commands::{
        continuation::{CommandResult, Continuation},
        handler::Handler,
    },
};

/// What a radius covers: from below the sea's floor to above most mountains.
const HEIGHTS: [i32; 2] = [-64, 207];
/// About a day's work.
const CHUNKS_MAX: u64 = 2_000_000;

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(SERVER, "pregen", |level, _| report(level));
    tree.add(SERVER, "pregen stop", |level, _| {
        level.pregen.set_job(&mut level.sim.world, None);
        report(level)
    });
    tree.add(SERVER, "pregen <radius:1..30000>", |level, call| {
        let around = Region::at(NodePos::containing(call.origin)).grown(call.get("radius")?);
        let at = |corner: NodePos, y| NodePos(corner.0.with_y(y));
        begin(
            level,
            call,
            Region::between(at(around.min(), HEIGHTS[0]), at(around.max(), HEIGHTS[1])),
        )
    });
    tree.add(SERVER, "pregen <from:position> <to:position>", |level, call| {
        begin(level, call, level.sim.world.box_of(call)?)
    });
}

fn begin(level: &mut Level, call: &Call, area: Region) -> CommandResult {
    let job = PregenJob::new(call.dimension, area);
    if level.saver().store().is_throwaway() {
        return Err(Text::key("save-throwaway"));
    }
    if level.pregen.job().is_some() {
        return Err(Text::key("pregen-busy"));
    }
    if job.total() > CHUNKS_MAX {
        return Err(Text::key("pregen-too-large")
            .with_count("count", job.total())
            .with_count("max", CHUNKS_MAX));
    }
    level.pregen.set_job(&mut level.sim.world, Some(job));
    report(level)
}

fn report(level: &Level) -> CommandResult {
    Continuation::reply(level.pregen.job().map_or(Text::key("pregen-idle"), |job| {
        let seconds = (job.total() - job.done) / u64::from(loam_sim::TICKS_PER_SECOND);
        Text::key("pregen-running")
            .with_count("done", job.done)
            .with_count("count", job.total())
            .with("time", crate::durations::roughly(seconds.max(1)))
    }))
}
