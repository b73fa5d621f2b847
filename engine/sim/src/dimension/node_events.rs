//! Node events: work that is due in this very tick, first in and first out, one for each place and stage.
//!
//! The game is handed all waiting events of the lowest stage at once, so that it can make their order
//! not matter. Each block has an allowance of work, so that a machine which does too much slows only
//! itself.

use loam_voxel::{BlockPos, BlockSet, ContentId, NodePos};
use rustc_hash::FxHashMap;

use crate::map::TickQueue;

/// Work is in units of about half a microsecond; an event itself is one. While a tick's events cost more than
/// the first, every block's allowance falls towards the least, which holds back the busiest.
const WORK_PER_TICK: u32 = 40_000;
/// Of the events that had to wait, so many get another chance in one tick.
const RETRIES_PER_TICK_MAX: usize = 8192;
const ALLOWANCES: std::ops::RangeInclusive<u32> = 128..=4096;

/// Where the first cause of an event came from. Events from between ticks run first.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Origin {
    BetweenTicks,
    #[default]
    Tick,
}

#[derive(Default)]
pub(crate) struct NodeEvents {
    /// This queue's times stand for an event's [`Origin`].
    pub(super) queue: TickQueue,
    pub(crate) budget: Budget,
    /// The origin of the events under way, and so of all that they cause.
    running: Origin,
}

impl NodeEvents {
    pub(crate) fn begin_tick(&mut self) {
        self.budget.begin_tick();
        // A block's new events must not overtake those that wait for its turn.
        for pos in self.queue.unpark(self.budget.per_block as usize, RETRIES_PER_TICK_MAX) {
            self.budget.use_up(pos);
        }
    }

    pub(crate) fn push(&mut self, pos: NodePos, stage: u8, is_handling_tick: bool) {
        let origin = if is_handling_tick { self.running } else { Origin::BetweenTicks };
        let priority = stage.cast_signed().wrapping_add(i8::MIN);
        self.queue.schedule(pos, ContentId(stage.into()), origin as u64, priority);
    }

    /// Takes all events of the lowest stage that active blocks can afford, and returns that stage and their places.
    pub(crate) fn pop_stage(
        &mut self,
        origin: Origin,
        active: &BlockSet,
    ) -> Option<(u8, Vec<NodePos>)> {
        self.running = origin;
        let admit = |pos| self.budget.try_charge(pos, 1);
        let events = self.queue.pop_line(origin as u64, |pos| active.contains(pos), admit);
        let &(_, ContentId(stage)) = events.first()?;
        Some((stage as u8, events.into_iter().map(|(pos, _)| pos).collect()))
    }
}

/// How much work each block's events may do in a tick.
pub(crate) struct Budget {
    per_block: u32,
    /// What exceeds a tick's allowance is carried into the next.
    spent: FxHashMap<BlockPos, u32>,
    total: u32,
}

impl Default for Budget {
    fn default() -> Self {
        Self { per_block: *ALLOWANCES.end(), spent: FxHashMap::default(), total: 0 }
    }
}

impl Budget {
    fn begin_tick(&mut self) {
        self.spent.retain(|_, spent| {
            *spent = spent.saturating_sub(self.per_block);
            *spent > 0
        });
        let share =
            (f64::from(WORK_PER_TICK) / f64::from(std::mem::take(&mut self.total))).min(1.1);
        self.per_block = ((f64::from(self.per_block) * share) as u32)
            .clamp(*ALLOWANCES.start(), *ALLOWANCES.end());
    }

    /// What a waiting block would have done counts too, so that allowances fall and turns come sooner.
    fn use_up(&mut self, pos: BlockPos) {
        let spent = self.spent.get(&pos).copied().unwrap_or(0);
        self.charge(pos, self.per_block.saturating_sub(spent));
    }

    /// Charges the block if it has any allowance left, and returns whether it had.
    pub(crate) fn try_charge(&mut self, pos: BlockPos, units: u32) -> bool {
        let has_allowance = self.spent.get(&pos).copied().unwrap_or(0) < self.per_block;
        if has_allowance {
            self.charge(pos, units);
        }
        has_allowance
    }

    pub(crate) fn charge(&mut self, pos: BlockPos, units: u32) {
        let spent = self.spent.entry(pos).or_default();
        *spent = spent.saturating_add(units);
        self.total = self.total.saturating_add(units);
    }
}
