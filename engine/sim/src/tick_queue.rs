//! Work that is due at a place and a time. It is saved with its block, and waits while that is inactive.

use std::{cmp::Reverse, collections::BinaryHeap};

use loam_voxel::{BlockPos, ContentId, LocalPos, NodePos};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

/// Runs in the order of these fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ScheduledTick {
    due: u64,
    priority: i8,
    order: u64,
    at: LocalPos,
    kind: ContentId,
}

#[derive(Default)]
pub(crate) struct TickQueue {
    /// The truth: one tick for each place and kind.
    pending: FxHashMap<BlockPos, FxHashMap<(LocalPos, ContentId), ScheduledTick>>,
    /// May hold ticks that are no longer pending, and lacks those of blocks that were found inactive.
    line: BinaryHeap<Reverse<(ScheduledTick, [i32; 3])>>,
    last_order: u64,
    /// Blocks whose ticks differ from the saved ones.
    pub(crate) touched: FxHashSet<BlockPos>,
}

impl TickQueue {
    /// Does nothing if that place has a tick of that kind already.
    pub(crate) fn schedule(&mut self, pos: NodePos, kind: ContentId, due: u64, priority: i8) {
        let (block, at) = (pos.block(), pos.local());
        self.pending.entry(block).or_default().entry((at, kind)).or_insert_with(|| {
            self.last_order += 1;
            let tick = ScheduledTick { due, priority, order: self.last_order, at, kind };
            self.line.push(Reverse((tick, block.0.to_array())));
            self.touched.insert(block);
            tick
        });
    }

    pub(crate) fn pop_due(
        &mut self,
        now: u64,
        is_active: impl Fn(BlockPos) -> bool,
    ) -> Option<(NodePos, ContentId)> {
        while self.line.peek()?.0.0.due <= now {
            let Reverse((tick, block)) = self.line.pop()?;
            let (block, key) = (BlockPos(block.into()), (tick.at, tick.kind));
            let Some(ticks) = self
                .pending
                .get_mut(&block)
                .filter(|it| it.get(&key) == Some(&tick) && is_active(block))
            else {
                continue;
            };
            ticks.remove(&key);
            if ticks.is_empty() {
                self.pending.remove(&block);
            }
            self.touched.insert(block);
            return Some((block.node(tick.at), tick.kind));
        }
        None
    }

    /// For a block that has become active.
    pub(crate) fn wake(&mut self, block: BlockPos) {
        let ticks = self.pending.get(&block).into_iter().flat_map(|ticks| ticks.values());
        self.line.extend(ticks.map(|&tick| Reverse((tick, block.0.to_array()))));
    }

    pub(crate) fn load(&mut self, block: BlockPos, ticks: Vec<ScheduledTick>) {
        for tick in ticks {
            self.last_order = self.last_order.max(tick.order);
            self.pending.entry(block).or_default().insert((tick.at, tick.kind), tick);
        }
    }

    pub(crate) fn to_save(&self, block: BlockPos) -> Vec<ScheduledTick> {
        let mut ticks: Vec<_> =
            self.pending.get(&block).into_iter().flat_map(|it| it.values().copied()).collect();
        ticks.sort_unstable();
        ticks
    }

    pub(crate) fn unload(&mut self, block: BlockPos) {
        self.pending.remove(&block);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_run_by_time_priority_and_order_once_each_and_wait_for_their_block() {
        let (mut queue, kind) = (TickQueue::default(), ContentId(2));
        for (x, due, priority) in
            [(0, 5, 0), (1, 4, 0), (2, 5, -1), (3, 5, 0), (1, 1, 0), (20, 2, 0), (4, 6, 0)]
        {
            queue.schedule(NodePos::new(x, 0, 0), kind, due, priority);
        }
        let run = |queue: &mut TickQueue, active: i32| {
            std::iter::from_fn(|| queue.pop_due(5, |block| block.0.x <= active))
                .map(|(pos, _)| pos.0.x)
                .collect::<Vec<_>>()
        };
        assert_eq!(run(&mut queue, 0), [1, 2, 0, 3]);
        let (block, mut restarted) = (BlockPos::new(1, 0, 0), TickQueue::default());
        restarted.load(block, queue.to_save(block));
        restarted.wake(block);
        restarted.wake(block);
        assert_eq!(run(&mut restarted, 1), [20]);
    }
}
