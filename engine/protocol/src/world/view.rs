//! Which blocks a player sees. Client and server must agree on it.

use std::ops::{Range, RangeInclusive};

use loam_voxel::{BLOCK_EDGE, BlockPos};
use serde::{Deserialize, Serialize};

/// The view ranges that a client may ask for, in nodes. A server may grant less.
pub const VIEW_RANGES: RangeInclusive<u16> = 32..=512;
/// Blocks that are further than this below both the player and y = 0 count as buried, and are not
/// sent.
const DEPTH_BLOCKS: i32 = 4;

/// A sphere of blocks around a player, without its buried part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    pub centre: BlockPos,
    /// The view range, in nodes.
    pub range: u16,
}

impl View {
    pub fn contains(self, pos: BlockPos) -> bool {
        self.distance_squared(pos) <= i64::from(self.radius()).pow(2)
            && pos.0.y >= self.floor()
            && pos.is_in_world()
    }

    /// The squared distance from the centre, in blocks.
    pub fn distance_squared(self, pos: BlockPos) -> i64 {
        (pos.0 - self.centre.0).as_i64vec3().length_squared()
    }

    pub fn blocks(self) -> impl Iterator<Item = BlockPos> {
        self.blocks_beyond(None)
    }

    /// The blocks of this view that `other` does not contain. The cost is proportional to their
    /// number.
    pub fn blocks_beyond(self, other: Option<Self>) -> impl Iterator<Item = BlockPos> {
        let span = move |axis: usize| {
            self.centre.0[axis] - self.radius()..=self.centre.0[axis] + self.radius()
        };
        let rows = span(1).flat_map(move |y| span(2).map(move |z| (y, z)));
        let blocks = rows.flat_map(move |(y, z)| {
            let own = self.row(y, z);
            let shared = other.map(|it| it.row(y, z)).filter(|it| !it.is_empty());
            let shared = shared.unwrap_or(own.end..own.end);
            let parts =
                (own.start..own.end.min(shared.start)).chain(own.start.max(shared.end)..own.end);
            parts.map(move |x| BlockPos::new(x, y, z))
        });
        blocks.filter(|pos| pos.is_in_world())
    }

    /// The range of x that the view holds in one row of blocks.
    fn row(self, y: i32, z: i32) -> Range<i32> {
        let x = self.centre.0.x;
        let left = i64::from(self.radius()).pow(2) - self.distance_squared(BlockPos::new(x, y, z));
        let half = left.checked_isqrt().filter(|_| y >= self.floor());
        half.map_or(x..x, |half| x - half as i32..x + half as i32 + 1)
    }

    fn floor(self) -> i32 {
        self.centre.0.y.min(0) - DEPTH_BLOCKS
    }

    /// The radius in blocks. It is one more than the range, since the player may stand at their
    /// block's edge.
    fn radius(self) -> i32 {
        i32::from(self.range) / BLOCK_EDGE + 1
    }
}

#[cfg(test)]
mod tests {
    use loam_voxel::Region;

    use super::*;

    #[test]
    fn what_one_view_has_beyond_another_is_what_asking_about_each_block_finds() {
        let view = |x, y, z, range| View { centre: BlockPos::new(x, y, z), range };
        let views = [
            view(0, 0, 0, 96),
            view(1, 0, 0, 96),
            view(-1, -1, 2, 96),
            view(0, 3, 0, 32),
            view(40, 0, 0, 64),
            view(0, 1999, 0, 48),
        ];
        for (own, other) in views.iter().flat_map(|&own| views.map(|other| (own, other))) {
            let around = Region::at(own.centre.origin()).grown(160).blocks();
            let plain = around.filter(|&pos| own.contains(pos) && !other.contains(pos));
            assert!(own.blocks_beyond(Some(other)).eq(plain), "{own:?} beyond {other:?}");
        }
    }
}
