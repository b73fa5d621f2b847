//! An inclusive box of nodes.

use std::fmt;

use glam::IVec3;
use serde::{Deserialize, Serialize};

use crate::{BlockPos, ChunkPos, NodePos, space::position::cells_between};

/// A box of at least one node; both corners belong to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Region {
    pub(crate) min: NodePos,
    pub(crate) max: NodePos,
}

impl Region {
    /// The region between two opposite corners, given in any order.
    #[inline]
    pub fn between(a: NodePos, b: NodePos) -> Self {
        Self { min: NodePos(a.0.min(b.0)), max: NodePos(a.0.max(b.0)) }
    }

    /// The region of a single node.
    pub fn at(pos: NodePos) -> Self {
        Self { min: pos, max: pos }
    }

    pub fn min(self) -> NodePos {
        self.min
    }

    pub fn max(self) -> NodePos {
        self.max
    }

    #[inline]
    pub fn contains(self, pos: NodePos) -> bool {
        pos.0.cmpge(self.min.0).all() && pos.0.cmple(self.max.0).all()
    }

    /// The region grown by `nodes` on every side, but not past the edge of the world.
    #[inline]
    pub fn grown(self, nodes: i32) -> Self {
        let clamp = |corner: IVec3| NodePos(corner.clamp(Self::WORLD.min.0, Self::WORLD.max.0));
        let by = IVec3::splat(nodes);
        Self::between(clamp(self.min.0.saturating_sub(by)), clamp(self.max.0.saturating_add(by)))
    }

    #[inline]
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (min, max) = (self.min.0.max(other.min.0), self.max.0.min(other.max.0));
        min.cmple(max).all().then_some(Self { min: NodePos(min), max: NodePos(max) })
    }

    /// The number of nodes. Like the other counts, it saturates instead of overflowing.
    pub fn node_count(self) -> u64 {
        count(self.min.0, self.max.0)
    }

    pub fn block_count(self) -> u64 {
        count(self.min.block().0, self.max.block().0)
    }

    pub fn chunk_count(self) -> u64 {
        count(self.min.chunk().0, self.max.chunk().0)
    }

    /// Every node of the region. In this and the other iterators x varies fastest, then z, then y.
    #[inline]
    pub fn nodes(self) -> impl Iterator<Item = NodePos> + Clone {
        cells_between(self.min.0, self.max.0).map(NodePos)
    }

    /// Every block that holds a node of the region.
    #[inline]
    pub fn blocks(self) -> impl Iterator<Item = BlockPos> + Clone {
        cells_between(self.min.block().0, self.max.block().0).map(BlockPos)
    }

    /// Every chunk that holds a node of the region.
    pub fn chunks(self) -> impl Iterator<Item = ChunkPos> + Clone {
        cells_between(self.min.chunk().0, self.max.chunk().0).map(ChunkPos)
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {}", self.min, self.max)
    }
}

fn count(min: IVec3, max: IVec3) -> u64 {
    (0..3).fold(1, |cells, axis| cells.saturating_mul(u64::from(max[axis].abs_diff(min[axis])) + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_match_the_iterators_and_never_overflow() {
        let region = Region::between(NodePos::new(20, -1, 50), NodePos::new(-33, 3, 40));
        assert_eq!(region.node_count(), region.nodes().count() as u64);
        assert_eq!(region.block_count(), region.blocks().count() as u64);
        assert_eq!(region.chunk_count(), 4);
        assert_eq!(Region::WORLD.node_count(), u64::MAX);
        assert_eq!(Region::WORLD.grown(5), Region::WORLD);
    }
}
