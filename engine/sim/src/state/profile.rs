//! Putting a world's time down to the blocks and the kinds of entity that take it.

use std::time::Duration;

use loam_voxel::BlockPos;
use rustc_hash::FxHashMap;

/// Past this many blocks, or kinds, newcomers are not counted.
const COUNTED_MAX: usize = 1 << 18;

/// A profile reads its clock twice for each piece of work, which makes a tick somewhat slower.
pub struct Profile {
    clock: Box<dyn Fn() -> Duration + Send + Sync>,
    blocks: FxHashMap<BlockPos, Cost>,
    kinds: FxHashMap<String, Cost>,
    functions: FxHashMap<String, Duration>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Cost {
    pub time: Duration,
    pub calls: u64,
}

impl Profile {
    pub(crate) fn new(clock: Box<dyn Fn() -> Duration + Send + Sync>) -> Self {
        Self {
            clock,
            blocks: FxHashMap::default(),
            kinds: FxHashMap::default(),
            functions: FxHashMap::default(),
        }
    }

    /// The cost of each block's node ticks, fluids, timers and entities, the highest first.
    pub fn blocks(&self) -> Vec<(BlockPos, Cost)> {
        ranked(self.blocks.iter().map(|(&pos, &cost)| (pos, cost)))
    }

    /// The cost of each kind's movement and AI, the highest first.
    pub fn entity_kinds(&self) -> Vec<(&str, Cost)> {
        ranked(self.kinds.iter().map(|(kind, &cost)| (kind.as_str(), cost)))
    }

    /// The time of each function, a world's or a game's own.
    pub fn functions(&self) -> impl Iterator<Item = (&str, Duration)> {
        self.functions.iter().map(|(name, &time)| (name.as_str(), time))
    }

    pub(crate) fn add_function(&mut self, name: &str, time: Duration) {
        if let Some(total) = self.functions.get_mut(name) {
            *total += time;
        } else if self.functions.len() < COUNTED_MAX {
            self.functions.insert(name.to_owned(), time);
        }
    }

    pub(crate) fn now(&self) -> Duration {
        (self.clock)()
    }

    pub(crate) fn charge(&mut self, since: Duration, block: BlockPos, kind: Option<&str>) {
        self.add(self.now().saturating_sub(since), block, kind);
    }

    pub(crate) fn add(&mut self, time: Duration, block: BlockPos, kind: Option<&str>) {
        let add = |cost: &mut Cost| *cost = Cost { time: cost.time + time, calls: cost.calls + 1 };
        if self.blocks.len() < COUNTED_MAX || self.blocks.contains_key(&block) {
            add(self.blocks.entry(block).or_default());
        }
        if let Some(kind) = kind {
            if self.kinds.len() < COUNTED_MAX && !self.kinds.contains_key(kind) {
                self.kinds.insert(kind.to_owned(), Cost::default());
            }
            self.kinds.get_mut(kind).into_iter().for_each(add);
        }
    }
}

fn ranked<K>(costs: impl Iterator<Item = (K, Cost)>) -> Vec<(K, Cost)> {
    let mut costs = Vec::from_iter(costs);
    costs.sort_by_key(|&(_, cost)| std::cmp::Reverse(cost));
    costs
}
