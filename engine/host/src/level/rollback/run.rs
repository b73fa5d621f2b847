//! Carrying out a plan, a block at a time, so that the work is spread over ticks.

use loam_protocol::Text;
use loam_sim::{BlockSite, Cause, Reversal, Reversing, commands::LIGHT_REACH};
use loam_voxel::{Node, NodePos};

use super::{Debts, Plan};
use crate::level::{Level, runner::Flow};

pub(super) struct Rollback {
    number: u32,
    unwritten: std::vec::IntoIter<(BlockSite, Vec<Reversal>)>,
    /// The places that have been written, each with the node that it had.
    unsettled: Vec<(BlockSite, Vec<(NodePos, Node)>)>,
    reversing: Reversing,
    debts: Debts,
    changed: usize,
    missed: usize,
    /// Items, from players.
    taken_back: u64,
}

impl Rollback {
    pub(super) fn new(Plan { blocks, debts, .. }: Plan, number: u32) -> Self {
        let (unsettled, reversing, changed, missed, taken_back) = Default::default();
        Self {
            number,
            unwritten: blocks.into_iter(),
            unsettled,
            reversing,
            debts,
            changed,
            missed,
            taken_back,
        }
    }

    pub(super) fn go_on(mut self, level: &mut Level) -> Flow {
        if let Some((site, reversals)) = self.unwritten.next() {
            self.step(site, move |this, level| this.write(level, site, reversals))
        } else if let Some((site, places)) = self.unsettled.pop() {
            // What mending changes follows from what is logged, and would from undoing that.
            self.step(site, move |this, level| {
                this.reversing.settle(&mut level.sim.ctx(Cause::Rule), &places)
            })
        } else {
            self.finish(level)
        }
    }

    fn step(mut self, site: BlockSite, work: impl FnOnce(&mut Self, &mut Level) + 'static) -> Flow {
        let then = move |level: &mut Level, _| {
            work(&mut self, level);
            self.go_on(level)
        };
        Flow::Load(site.pos.region().grown(LIGHT_REACH), Box::new(then)).kept_in(site.dimension)
    }

    /// Items are taken back in the same step, so that no save point has them twice.
    fn write(&mut self, level: &mut Level, site: BlockSite, reversals: Vec<Reversal>) {
        let (world, mut places) = (&mut level.sim.world, Vec::new());
        world.set_cause(Cause::Rollback(self.number));
        let has_spilled = reversals.iter().any(|it| {
            it.from.node.content != it.to.node.content && it.to.stacks().next().is_some()
        });
        for reversal in reversals {
            let pos = reversal.pos;
            match self.reversing.write(world, reversal) {
                Some(old) => places.push((pos, old)),
                None => self.missed += 1,
            }
        }
        if has_spilled {
            self.reversing.gather_spills(world, site.pos.region());
        }
        if !self.reversing.items.is_empty() {
            self.taken_back += self.debts.collect(level, &mut self.reversing.items);
        }
        self.changed += places.len();
        self.unsettled.push((site, places));
    }

    fn finish(mut self, level: &mut Level) -> Flow {
        let given_back = self.debts.repay(level, &mut self.reversing.items);
        let sum = |sign: i64| {
            self.reversing.items.kinds().map(|(_, count)| (count * sign).max(0)).sum::<i64>()
        };
        let done = Text::key("rollback-done")
            .with("number", self.number)
            .with_count("count", self.changed);
        let done = done
            .with_count("missed", self.missed)
            .with_count("taken", self.taken_back)
            .with_count("given", given_back);
        Flow::Done(Ok(vec![done.with_count("made", sum(1)).with_count("destroyed", sum(-1))]))
    }
}
