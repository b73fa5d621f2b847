//! `undo` and `redo`.

use loam_protocol::Text;

use super::{
    paste,
    recorder::{EditCounts, EditRecorder},
};
use crate::{
    seam::{Ctx, Outcome, Progress},
    state::{Builder, Direction},
};

/// How far one command has got.
#[derive(Default)]
struct Totals {
    edits: u32,
    nodes: u64,
    counts: EditCounts,
}

/// Takes back so many of the builder's last edits, or of their last undos.
pub(crate) fn take_back(ctx: &mut Ctx, direction: Direction, edits: u32) -> Outcome {
    take_back_next(ctx, direction, edits, Totals::default())
}

fn take_back_next(ctx: &mut Ctx, direction: Direction, wanted: u32, totals: Totals) -> Outcome {
    let (opposite, done, nothing) = match direction {
        Direction::Undo => (Direction::Redo, "undo-done", "undo-nothing"),
        Direction::Redo => (Direction::Undo, "redo-done", "redo-nothing"),
    };
    let last = ctx.world.builders().history.last(&Builder::of(ctx.world.cause()), direction);
    let Some((number, record)) = last.filter(|_| totals.edits < wanted) else {
        if totals.edits == 0 {
            return Err(Text::key(nothing));
        }
        let reply =
            Text::key(done).with_count("edits", totals.edits).with_count("count", totals.nodes);
        return Ok(Progress::Done(totals.counts.add_to(reply)));
    };
    if record.dimension != ctx.world.dimension_id()
        && let Some(&(area, _)) = record.pages.last()
    {
        let there = move |ctx: &mut Ctx| take_back_next(ctx, direction, wanted, totals);
        return Ok(Progress::LoadIn(record.dimension, area, Box::new(there)));
    }
    let pages = record.pages.iter().rev().cloned().collect();
    let Totals { edits, nodes, counts } = totals;
    let recorder = EditRecorder::reversing(opposite, counts);
    paste::restore(ctx, pages, recorder, move |ctx, recorder, changed| {
        // The record is forgotten only now, so that an undo which is cut short can be given again.
        ctx.world.parts().builders.history.forget(number);
        let totals = Totals { edits: edits + 1, nodes: nodes + changed, counts: recorder.counts };
        take_back_next(ctx, direction, wanted, totals)
    })
}
