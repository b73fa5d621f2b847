//! A set of node positions.

use loam_voxel::{BLOCK_NODES, BlockPos, NodePos};
use rustc_hash::FxHashMap;

/// The set keeps a bit for each node of each block that it touches.
#[derive(Default)]
pub(crate) struct NodeSet(FxHashMap<BlockPos, Box<[u64; BLOCK_NODES / 64]>>);

impl NodeSet {
    /// Returns whether the position is new.
    pub(crate) fn insert(&mut self, pos: NodePos) -> bool {
        let words = self.0.entry(pos.block()).or_insert_with(|| Box::new([0; _]));
        let (word, bit) = (&mut words[pos.local().index() / 64], 1 << (pos.local().index() % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }

    pub(crate) fn contains(&self, pos: NodePos) -> bool {
        let index = pos.local().index();
        self.0.get(&pos.block()).is_some_and(|words| words[index / 64] >> (index % 64) & 1 == 1)
    }
}
