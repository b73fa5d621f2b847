//! `fill` and `replace`: one kind of node over a box, with the game's hooks.

use loam_protocol::Text;
use loam_voxel::{ContentId, Node, Param2Kind, Region};

use super::{
    job::{self, Job, Piece},
    limits::{check_size, is_too_crowded_to_replace},
    recorder::EditRecorder,
};
use crate::seam::{Ctx, Outcome, Progress};

#[derive(Clone, Copy)]
pub(crate) struct Fill {
    /// The only kind that is replaced.
    pub(crate) only: Option<ContentId>,
    pub(crate) content: ContentId,
    /// With no `param2`, a new node keeps the rotation of the old one, if both kinds rotate alike.
    pub(crate) param2: Option<u8>,
}

struct Filling {
    fill: Fill,
    pieces: Vec<Piece>,
    recorder: EditRecorder,
    count: u64,
}

impl Fill {
    pub(crate) fn apply(self, ctx: &mut Ctx, region: Region) -> Outcome {
        check_size(region, self.command())?;
        let pieces = job::pieces(region);
        job::run(ctx, Filling { fill: self, pieces, recorder: EditRecorder::new(), count: 0 })
    }

    fn command(self) -> &'static str {
        if self.only.is_some() { "replace" } else { "fill" }
    }
}

impl Job for Filling {
    fn step_count(&self) -> usize {
        self.pieces.len()
    }

    fn area(&self, step: usize) -> Region {
        self.pieces[step].area
    }

    fn work(&mut self, ctx: &mut Ctx, step: usize) -> usize {
        let (Fill { only, content, param2 }, piece) = (self.fill, self.pieces[step]);
        let turning = |id| ctx.world.registry.nodes.def(id).param2;
        let turns_alike =
            only.map(turning).is_some_and(|it| it != Param2Kind::None && it == turning(content));
        self.recorder.record(ctx, piece.area, |ctx, counts| {
            let mut unchanged = 0;
            for pos in piece.nodes.nodes() {
                let old = only.map(|_| ctx.world.node(pos));
                let nodes = &ctx.world.registry.nodes;
                if old.zip(only).is_some_and(|(old, only)| !nodes.counts_as(old.content, only)) {
                    unchanged += 1;
                    continue;
                }
                if is_too_crowded_to_replace(ctx.world, pos)
                    && ctx.world.node(pos).content != content
                {
                    counts.crowded += 1;
                    continue;
                }
                let kept = old.filter(|_| turns_alike).map(|old| old.param2);
                let node = Node { content, param2: param2.or(kept).unwrap_or(0) };
                let old = ctx.set_node(pos, node);
                self.count += u64::from(old.is_some());
                unchanged += usize::from(old.is_none_or(|old| old == node));
            }
            unchanged
        })
    }

    fn finish(self, ctx: &mut Ctx) -> Outcome {
        let reply = Text::key(format!("{}-done", self.fill.command()));
        Ok(Progress::Done(self.recorder.add_to(ctx.world, reply.with_count("count", self.count))))
    }
}
