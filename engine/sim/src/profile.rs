//! Putting a world's time down to the blocks and the kinds of entity that take it.

use std::time::Duration;

use loam_voxel::BlockPos;
use rustc_hash::FxHashMap;

use crate::{Ctx, Sim};

/// Past this many blocks, or kinds, newcomers are not counted.
const COUNTED_MAX: usize = 1 << 18;

/// It reads its clock twice for each piece of work, which makes a tick somewhat slower.
pub struct Profile {
    clock: Box<dyn Fn() -> Duration>,
    blocks: FxHashMap<BlockPos, Cost>,
    kinds: FxHashMap<String, Cost>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Cost {
    pub time: Duration,
    pub calls: u64,
}

impl Profile {
    /// Their node ticks, fluids, timers and entities. The costliest first.
    pub fn blocks(&self) -> Vec<(BlockPos, Cost)> {
        ranked(self.blocks.iter().map(|(&pos, &cost)| (pos, cost)))
    }

    /// Their movement and their thoughts. The costliest first.
    pub fn entity_kinds(&self) -> Vec<(&str, Cost)> {
        ranked(self.kinds.iter().map(|(kind, &cost)| (kind.as_str(), cost)))
    }

    pub(crate) fn now(&self) -> Duration {
        (self.clock)()
    }

    pub(crate) fn charge(&mut self, since: Duration, block: BlockPos, kind: Option<&str>) {
        let time = self.now().saturating_sub(since);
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

impl Sim {
    /// `clock` gives the time since any fixed moment.
    pub fn start_profile(&mut self, clock: Box<dyn Fn() -> Duration>) {
        self.world.profile =
            Some(Profile { clock, blocks: FxHashMap::default(), kinds: FxHashMap::default() });
    }

    pub fn stop_profile(&mut self) -> Option<Profile> {
        self.world.profile.take()
    }
}

impl Ctx<'_> {
    #[inline]
    pub(crate) fn charged_to(
        &mut self,
        block: BlockPos,
        kind: Option<&str>,
        work: impl FnOnce(&mut Self),
    ) {
        let since = self.world.profile.as_ref().map(Profile::now);
        work(self);
        if let Some((profile, since)) = self.world.profile.as_mut().zip(since) {
            profile.charge(since, block, kind);
        }
    }
}
