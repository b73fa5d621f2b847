//! What a worker needs to know of the map to mesh one block.

use glam::IVec3;
use loam_voxel::{Block, BlockPos, Map, Node, NodePos};

/// Snapshots of a block and the 26 that touch it. Taking them copies no nodes.
#[derive(Clone, Debug)]
pub struct Neighbourhood {
    blocks: Box<[Option<Block>; 27]>,
}

impl Neighbourhood {
    /// Takes the snapshots, or returns `None` if the block itself is not loaded. Neighbours may be
    /// missing.
    pub fn of(map: &Map, pos: BlockPos) -> Option<Self> {
        if !map.contains(pos) {
            return None;
        }
        let mut blocks = Box::new([const { None }; 27]);
        // Look all blocks up before cloning any: an atomic reference count would keep the lookups'
        // cache misses from overlapping.
        let mut found = [None; 27];
        found.iter_mut().zip(pos.neighbourhood()).for_each(|(slot, pos)| *slot = map.block(pos));
        blocks.iter_mut().zip(found).for_each(|(slot, block)| *slot = block.cloned());
        Some(Self { blocks })
    }

    /// The block at `offset`, each coordinate of which is -1, 0 or 1.
    #[inline]
    pub(crate) fn block(&self, offset: IVec3) -> Option<&Block> {
        self.blocks[(offset.y * 9 + offset.z * 3 + offset.x + 13) as usize].as_ref()
    }

    /// The node at `at`, which is relative to the middle block's first node.
    #[inline(always)]
    pub(crate) fn node(&self, at: IVec3) -> Node {
        let at = NodePos(at);
        self.block(at.block().0).map_or(Node::IGNORE, |block| block.node(at.local()))
    }
}
