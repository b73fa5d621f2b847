//! Work that is due at a place and a time. It is saved with its block, and waits while that is inactive.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap, VecDeque, hash_map::Entry},
};

use loam_voxel::{BlockPos, ContentId, LocalPos, NodePos};
use rustc_hash::FxHashMap;

/// About as many as can run in a tick.
const WOKEN_TICKS_MAX: usize = 8192;

/// Ticks run in the order of these fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScheduledTick {
    pub(crate) due: u64,
    pub(crate) priority: i8,
    pub(crate) order: u64,
    pub(crate) at: LocalPos,
    pub(crate) kind: ContentId,
}

#[derive(Default)]
pub(crate) struct TickQueue {
    /// The ticks that count: one for each place and kind.
    pending: FxHashMap<BlockPos, Pending>,
    /// Queues by time and priority. They may hold ticks that are no longer pending, and lack those of blocks
    /// that were found inactive.
    lines: BTreeMap<(u64, i8), Line>,
    /// Ticks that were due and had to wait, by block. They are in no line, so waiting costs nothing.
    parked: FxHashMap<BlockPos, BinaryHeap<Reverse<ScheduledTick>>>,
    /// The blocks with parked ticks, in the order of their turns.
    turns: VecDeque<BlockPos>,
    /// Active blocks whose ticks are not in the lines yet.
    waking: VecDeque<BlockPos>,
    last_order: u64,
    /// How many ticks were scheduled since the touched blocks were last taken.
    new_count: usize,
    /// Blocks whose ticks differ from the saved ones.
    touched: Vec<BlockPos>,
}

#[derive(Default)]
struct Pending {
    ticks: FxHashMap<(LocalPos, ContentId), ScheduledTick>,
    is_touched: bool,
}

#[derive(Default)]
struct Line {
    ticks: VecDeque<(ScheduledTick, BlockPos)>,
    /// New ticks come in order; those of a block that wakes do not.
    is_unsorted: bool,
}

impl TickQueue {
    /// Does nothing if that place has a tick of that kind already.
    pub(crate) fn schedule(&mut self, pos: NodePos, kind: ContentId, due: u64, priority: i8) {
        let (block, at) = (pos.block(), pos.local());
        let Pending { ticks, is_touched } = self.pending.entry(block).or_default();
        ticks.entry((at, kind)).or_insert_with(|| {
            self.last_order += 1;
            self.new_count += 1;
            let tick = ScheduledTick { due, priority, order: self.last_order, at, kind };
            self.lines.entry((due, priority)).or_default().ticks.push_back((tick, block));
            self.touched.extend((!std::mem::replace(is_touched, true)).then_some(block));
            tick
        });
    }

    pub(crate) fn new_count(&self) -> usize {
        self.new_count
    }

    /// The time and the priority of the place's tick.
    pub(crate) fn pending_at(&self, pos: NodePos, kind: ContentId) -> Option<(u64, i8)> {
        let tick = self.pending.get(&pos.block())?.ticks.get(&(pos.local(), kind))?;
        Some((tick.due, tick.priority))
    }

    pub(crate) fn pop_due(
        &mut self,
        now: u64,
        is_active: impl Fn(BlockPos) -> bool,
    ) -> Option<(NodePos, ContentId)> {
        self.pop_up_to((now, i8::MAX), is_active, |_| true).map(|(_, pos, kind)| (pos, kind))
    }

    /// Takes all ticks that are due and share the first time and priority. Those that `admit`
    /// refuses are parked.
    pub(crate) fn pop_line(
        &mut self,
        now: u64,
        is_active: impl Fn(BlockPos) -> bool,
        mut admit: impl FnMut(BlockPos) -> bool,
    ) -> Vec<(NodePos, ContentId)> {
        let (mut last, mut line) = ((now, i8::MAX), Vec::new());
        while let Some((key, pos, kind)) = self.pop_up_to(last, &is_active, &mut admit) {
            last = key;
            line.push((pos, kind));
        }
        line
    }

    #[inline]
    fn pop_up_to(
        &mut self,
        last: (u64, i8),
        is_active: impl Fn(BlockPos) -> bool,
        mut admit: impl FnMut(BlockPos) -> bool,
    ) -> Option<((u64, i8), NodePos, ContentId)> {
        loop {
            let mut first = self.lines.first_entry().filter(|line| *line.key() <= last)?;
            let line = first.get_mut();
            if std::mem::take(&mut line.is_unsorted) {
                line.ticks.make_contiguous().sort_by_key(|&(tick, block)| (tick, block.sort_key()));
            }
            let Some((tick, block)) = line.ticks.pop_front() else {
                first.remove();
                continue;
            };
            let key = (tick.at, tick.kind);
            if let Some(Pending { ticks, is_touched }) = self.pending.get_mut(&block)
                && let Entry::Occupied(pending) = ticks.entry(key)
                && *pending.get() == tick
                && is_active(block)
            {
                if !admit(block) {
                    let parked = self.parked.entry(block).or_insert_with(|| {
                        self.turns.push_back(block);
                        BinaryHeap::new()
                    });
                    parked.push(Reverse(tick));
                    continue;
                }
                pending.remove();
                self.touched.extend((!std::mem::replace(is_touched, true)).then_some(block));
                return Some(((tick.due, tick.priority), block.node(tick.at), tick.kind));
            }
        }
    }

    /// Queues each block's first `per_block` parked ticks again, until there are `total` of them.
    /// Returns the blocks whose turn has not come.
    pub(crate) fn unpark(&mut self, per_block: usize, total: usize) -> Vec<BlockPos> {
        let (mut count, mut unserved) = (0, self.turns.len());
        while unserved > 0
            && count < total
            && let Some(block) = self.turns.pop_front()
        {
            unserved -= 1;
            let mut parked = self.parked.remove(&block).unwrap_or_default();
            for Reverse(tick) in std::iter::from_fn(|| parked.pop()).take(per_block) {
                requeue(&mut self.lines, tick, block);
                count += 1;
            }
            if !parked.is_empty() {
                self.parked.insert(block, parked);
                self.turns.push_back(block);
            }
        }
        self.turns.iter().take(unserved).copied().collect()
    }

    /// Queues the ticks of blocks that have become active. Of very many, the rest follow in later calls.
    pub(crate) fn wake(&mut self, blocks: &[BlockPos]) {
        self.waking.extend(blocks.iter().filter(|block| self.pending.contains_key(block)));
        let mut count = 0;
        while count < WOKEN_TICKS_MAX
            && let Some(block) = self.waking.pop_front()
        {
            for &tick in self.pending.get(&block).into_iter().flat_map(|it| it.ticks.values()) {
                requeue(&mut self.lines, tick, block);
                count += 1;
            }
        }
    }

    pub(crate) fn load(&mut self, block: BlockPos, ticks: Vec<ScheduledTick>) {
        for tick in ticks {
            self.last_order = self.last_order.max(tick.order);
            self.pending.entry(block).or_default().ticks.insert((tick.at, tick.kind), tick);
        }
    }

    pub(crate) fn to_save(&self, block: BlockPos) -> Vec<ScheduledTick> {
        let mut ticks: Vec<_> = self
            .pending
            .get(&block)
            .into_iter()
            .flat_map(|it| it.ticks.values().copied())
            .collect();
        ticks.sort_unstable();
        ticks
    }

    pub(crate) fn take_touched(&mut self) -> Vec<BlockPos> {
        self.new_count = 0;
        for block in &self.touched {
            match self.pending.get_mut(block) {
                Some(pending) if !pending.ticks.is_empty() => pending.is_touched = false,
                _ => _ = self.pending.remove(block),
            }
        }
        std::mem::take(&mut self.touched)
    }

    pub(crate) fn unload(&mut self, block: BlockPos) {
        self.pending.remove(&block);
    }
}

fn requeue(lines: &mut BTreeMap<(u64, i8), Line>, tick: ScheduledTick, block: BlockPos) {
    let line = lines.entry((tick.due, tick.priority)).or_default();
    line.ticks.push_back((tick, block));
    line.is_unsorted = true;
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
        restarted.wake(&[block]);
        restarted.wake(&[block]);
        assert_eq!(run(&mut restarted, 1), [20]);
    }

    #[test]
    fn parked_ticks_keep_their_order_and_blocks_take_turns() {
        let mut queue = TickQueue::default();
        for x in [0, 16, 1, 17, 2, 18, 32] {
            queue.schedule(NodePos::new(x, 0, 0), ContentId::AIR, 0, 0);
        }
        assert_eq!(queue.pop_line(0, |_| true, |_| false), []);
        assert_eq!(queue.to_save(BlockPos::new(1, 0, 0)).len(), 3);
        let mut turn = || {
            let unserved = Vec::from_iter(queue.unpark(2, 3).iter().map(|it| it.0.x));
            let line = queue.pop_line(0, |_| true, |_| true);
            (Vec::from_iter(line.iter().map(|(pos, _)| pos.0.x)), unserved)
        };
        assert_eq!(turn(), (vec![0, 16, 1, 17], vec![2]));
        assert_eq!(turn(), (vec![2, 18, 32], vec![]));
        assert_eq!(turn(), (vec![], vec![]));
    }
}
