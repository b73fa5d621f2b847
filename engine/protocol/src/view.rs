//! Which blocks a player sees. Client and server must agree on it.

use std::ops::RangeInclusive;

use glam::IVec3;
use loam_voxel::{BLOCK_EDGE, BlockPos, NodePos, Region};
use serde::{Deserialize, Serialize};

/// The view ranges that a client may ask for, in nodes. A server may grant less.
pub const VIEW_RANGES: RangeInclusive<u16> = 32..=512;
/// Blocks further than this below both the player and sea level are buried, and not sent.
const DEPTH_BLOCKS: i32 = 4;

/// A ball of blocks around a player, without its buried part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    pub centre: BlockPos,
    /// In nodes.
    pub range: u16,
}

impl View {
    pub fn contains(self, pos: BlockPos) -> bool {
        self.distance_squared(pos) <= i64::from(self.radius()).pow(2)
            && pos.0.y >= self.centre.0.y.min(0) - DEPTH_BLOCKS
            && pos.is_in_world()
    }

    /// In blocks.
    pub fn distance_squared(self, pos: BlockPos) -> i64 {
        (pos.0 - self.centre.0).as_i64vec3().length_squared()
    }

    pub fn blocks(self) -> impl Iterator<Item = BlockPos> {
        let corner = |sign: i32| {
            NodePos(self.centre.origin().0 + IVec3::splat(sign * self.radius() * BLOCK_EDGE))
        };
        Region::between(corner(-1), corner(1)).blocks().filter(move |&pos| self.contains(pos))
    }

    /// One more than the range, since the player may stand at their block's edge.
    fn radius(self) -> i32 {
        i32::from(self.range) / BLOCK_EDGE + 1
    }
}
