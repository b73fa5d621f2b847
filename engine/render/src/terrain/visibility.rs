//! Which faces of each block can be seen from which others, stored for fast culling.

use glam::IVec3;
use loam_mesh::Sight;
use loam_voxel::BlockPos;
use rustc_hash::FxHashMap;

/// What culling needs to know of one block.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct BlockVisibility {
    pub(crate) sight: Sight,
    pub(crate) has_quads: bool,
}

impl BlockVisibility {
    pub(crate) const NOTHING: Self = Self { sight: Sight::OPEN, has_quads: false };
}

/// Blocks are stored in cubes of 4x4x4, so that culling fetches neighbours together. Open sky takes
/// no room.
#[derive(Default)]
pub(crate) struct VisibilityMap {
    cubes: FxHashMap<BlockPos, Box<[BlockVisibility; 64]>>,
    revision: u64,
}

impl VisibilityMap {
    pub(crate) fn set(&mut self, pos: BlockPos, block: BlockVisibility) {
        if self.get(pos) == block {
            return;
        }
        self.revision += 1;
        let (cube, index) = Self::locate(pos);
        let blocks =
            self.cubes.entry(cube).or_insert_with(|| Box::new([BlockVisibility::NOTHING; 64]));
        blocks[index] = block;
        if blocks.iter().all(|&other| other == BlockVisibility::NOTHING) {
            self.cubes.remove(&cube);
        }
    }

    /// It rises with each change.
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    #[inline]
    pub(crate) fn get(&self, pos: BlockPos) -> BlockVisibility {
        let (cube, index) = Self::locate(pos);
        self.cubes.get(&cube).map_or(BlockVisibility::NOTHING, |blocks| blocks[index])
    }

    #[inline]
    fn locate(pos: BlockPos) -> (BlockPos, usize) {
        (BlockPos(pos.0 >> 2), (pos.0 & 3).dot(IVec3::new(1, 16, 4)) as usize)
    }
}
