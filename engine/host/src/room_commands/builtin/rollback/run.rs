//! Carrying out a plan, a block at a time, so that the work is spread over ticks.

use std::collections::VecDeque;

use loam_protocol::Text;
use loam_sim::{BlockSite, Cause, Ctx, NodeRollback, RollbackWriter, World, commands::LIGHT_REACH};

use super::{debts::Debts, plan::Plan};
use crate::{level::Level, room_commands::continuation::Continuation};

pub(super) struct Rollback {
    number: u32,
    unwritten: std::vec::IntoIter<(BlockSite, Vec<NodeRollback>)>,
    unsettled: VecDeque<BlockSite>,
    writer: RollbackWriter,
    debts: Debts,
    changed: usize,
    missed: usize,
    /// Items, from and to players.
    taken_back: u64,
    given_back: u64,
}

impl Rollback {
    pub(super) fn new(Plan { blocks, debts, .. }: Plan, number: u32, world: &World) -> Self {
        let (unsettled, changed, missed, taken_back, given_back) = Default::default();
        Self {
            number,
            unwritten: blocks.into_iter(),
            unsettled,
            writer: RollbackWriter::new(world),
            given_back,
            debts,
            changed,
            missed,
            taken_back,
        }
    }

    pub(super) fn next_step(mut self) -> Continuation {
        if let Some((site, rollbacks)) = self.unwritten.next() {
            self.step(site, move |this, level| this.write(level, site, rollbacks))
        } else if let Some(site) = self.unsettled.pop_front() {
            // What mending changes follows from what is logged, and would from undoing that.
            self.step(site, move |this, level| {
                this.writer.settle_next(&mut level.sim.ctx(Cause::Rule))
            })
        } else {
            self.finish()
        }
    }

    fn step(
        mut self,
        site: BlockSite,
        work: impl FnOnce(&mut Self, &mut Level) + 'static,
    ) -> Continuation {
        let then = move |level: &mut Level, _| {
            work(&mut self, level);
            self.next_step()
        };
        Continuation::Load(site.dimension, site.pos.region().grown(LIGHT_REACH), Box::new(then))
    }

    /// Items change hands in the same step, so that no save point has them twice or not at all.
    fn write(&mut self, level: &mut Level, site: BlockSite, rollbacks: Vec<NodeRollback>) {
        let planned = rollbacks.len();
        let has_spilled = rollbacks.iter().any(|it| {
            it.from.node.content != it.to.node.content && it.to.stacks().next().is_some()
        });
        let write = |ctx: &mut Ctx| {
            let written = self.writer.write(ctx.world, rollbacks);
            if has_spilled {
                self.writer.gather_spills(ctx.world, site.pos.region());
            }
            written
        };
        let written =
            level.sim.ctx(Cause::Rollback(self.number)).within(site.dimension, write).unwrap_or(0);
        if !self.writer.items.is_empty() {
            self.taken_back += self.debts.collect(level, &mut self.writer.items);
            self.given_back += self.debts.repay(level, &mut self.writer.items);
        }
        (self.changed, self.missed) = (self.changed + written, self.missed + planned - written);
        self.unsettled.push_back(site);
    }

    fn finish(self) -> Continuation {
        let sum = |sign: i64| {
            self.writer.items.kinds().map(|(_, count)| (count * sign).max(0)).sum::<i64>()
        };
        let done = Text::key("rollback-done")
            .with("number", self.number)
            .with_count("count", self.changed);
        let done = done
            .with_count("missed", self.missed)
            .with_count("taken", self.taken_back)
            .with_count("given", self.given_back);
        Continuation::Done(Ok(vec![
            done.with_count("made", sum(1)).with_count("destroyed", sum(-1)),
        ]))
    }
}
