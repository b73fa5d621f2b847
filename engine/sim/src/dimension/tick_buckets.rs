//! Blocks that each have a turn once in so many ticks. A tick sees only those whose turn it is.

use loam_voxel::{BlockPos, BlockSet};
use rustc_hash::FxHashMap;

pub(crate) struct TickBuckets {
    period: u64,
    buckets: FxHashMap<u64, BlockSet>,
    /// Blocks for whose turn there was no time, oldest first.
    late: Vec<BlockPos>,
}

impl TickBuckets {
    pub(crate) fn new(period: u64) -> Self {
        Self { period, buckets: FxHashMap::default(), late: Vec::new() }
    }

    pub(crate) fn add(&mut self, pos: BlockPos) {
        self.buckets.entry(self.bucket_of(pos)).or_default().insert(pos);
    }

    pub(crate) fn remove(&mut self, pos: BlockPos) {
        self.buckets.entry(self.bucket_of(pos)).and_modify(|blocks| _ = blocks.remove(pos));
    }

    pub(crate) fn due(&self, game_time: u64) -> Vec<BlockPos> {
        self.buckets.get(&(game_time % self.period)).into_iter().flat_map(BlockSet::iter).collect()
    }

    /// The block has its turn in the next tick, before those that are due then.
    pub(crate) fn postpone(&mut self, pos: BlockPos) {
        self.late.push(pos);
    }

    pub(crate) fn take_late_and_due(&mut self, game_time: u64) -> Vec<BlockPos> {
        let mut blocks = std::mem::take(&mut self.late);
        blocks.retain(|&pos| self.buckets[&self.bucket_of(pos)].contains(pos));
        let late = BlockSet::from_iter(blocks.iter().copied());
        blocks.extend(self.due(game_time).into_iter().filter(|&pos| !late.contains(pos)));
        blocks
    }

    /// Spreads neighbours over the ticks.
    fn bucket_of(&self, pos: BlockPos) -> u64 {
        pos.0.as_i64vec3().dot([73, 19, 37].into()).cast_unsigned() % self.period
    }
}
