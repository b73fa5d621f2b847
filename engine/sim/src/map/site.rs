//! Naming a dimension, and a block in one.

use loam_voxel::BlockPos;

/// An index into [`Content::dimensions`](crate::Content::dimensions), counted from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DimensionId(pub u16);

impl DimensionId {
    /// The dimension that every world has. Players begin and respawn there.
    pub const OVERWORLD: Self = Self(0);

    /// The dimension's index in lists that have the overworld first.
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// That block of this dimension.
    pub fn site(self, pos: BlockPos) -> BlockSite {
        BlockSite { dimension: self, pos }
    }
}

/// A block of a whole world. A bare position stands for one in the overworld.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockSite {
    pub dimension: DimensionId,
    pub pos: BlockPos,
}

impl From<BlockPos> for BlockSite {
    fn from(pos: BlockPos) -> Self {
        DimensionId::OVERWORLD.site(pos)
    }
}
