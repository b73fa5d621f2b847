//! Which far tiles there are, and which of them a viewer needs.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::FAR_EDGE;
use crate::Region;

/// In nodes.
pub const FAR_RANGE_MAX: u16 = 16_384;
const LEVEL_MAX: u8 = 8;

/// A tile's cells are `2^level` nodes wide, and it begins at `x`, `z` times its own width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FarPos {
    pub level: u8,
    pub x: i32,
    pub z: i32,
}

/// What one viewer sees of far land.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FarView {
    /// The x and z of the eye.
    pub centre: IVec2,
    /// In nodes.
    pub range: u16,
    /// A cell is at most so many of its widths away before one of half its width takes over.
    pub detail: u16,
}

impl FarPos {
    pub const FINEST: u8 = 1;

    pub fn containing(level: u8, node: IVec2) -> Self {
        let IVec2 { x, y: z } = node >> (i32::from(level) + FAR_EDGE.ilog2() as i32);
        Self { level, x, z }
    }

    /// The tiles of every level that hold a node column.
    pub fn all_containing(node: IVec2) -> impl Iterator<Item = Self> {
        (Self::FINEST..=LEVEL_MAX).map(move |level| Self::containing(level, node))
    }

    /// Whether it has a known level, and lies in the world. The other methods need that.
    pub fn is_valid(self) -> bool {
        let corner = |it: crate::NodePos| Self::containing(self.level, IVec2::new(it.0.x, it.0.z));
        (Self::FINEST..=LEVEL_MAX).contains(&self.level) && {
            let (low, high) = (corner(Region::WORLD.min()), corner(Region::WORLD.max()));
            (low.x..=high.x).contains(&self.x) && (low.z..=high.z).contains(&self.z)
        }
    }

    /// The width of a cell, in nodes.
    pub fn step(self) -> i32 {
        1 << self.level
    }

    /// The width of the tile, in nodes.
    pub fn edge(self) -> i32 {
        self.step() * FAR_EDGE as i32
    }

    /// The x and z of its first node column.
    pub fn origin(self) -> IVec2 {
        IVec2::new(self.x, self.z) * self.edge()
    }

    /// The first node column of a cell, which stands for all of it.
    pub fn column(self, index: usize) -> IVec2 {
        self.origin()
            + IVec2::new((index % FAR_EDGE) as i32, (index / FAR_EDGE) as i32) * self.step()
    }

    /// From a node column to the nearest of its own.
    pub fn distance(self, node: IVec2) -> f32 {
        (node - node.clamp(self.origin(), self.origin() + self.edge() - 1)).as_vec2().length()
    }

    /// Rounds the height of a surface to a quarter of a cell, which is less than a pixel or two. Land stays above
    /// `sea`, which is the y just above the water.
    pub fn rounded(self, high: i32, sea: i32) -> i32 {
        let unit = (self.step() / 4).max(1);
        let rounded = high.saturating_add(unit / 2).div_euclid(unit) * unit;
        if high < sea { rounded.min(sea - 1) } else { rounded.max(sea) }
    }

    fn children(self) -> [Self; 4] {
        [0, 1, 2, 3].map(|n| Self {
            level: self.level - 1,
            x: 2 * self.x + n % 2,
            z: 2 * self.z + n / 2,
        })
    }
}

impl FarView {
    /// The greatest `detail`.
    pub const DETAIL_MAX: u16 = 128;

    /// The coarsest tiles, which together cover the range.
    pub fn roots(self) -> impl Iterator<Item = FarPos> {
        let reaches = |&level: &u8| u32::from(self.detail) << (level + 1) >= self.range.into();
        let level = (FarPos::FINEST..LEVEL_MAX).find(reaches).unwrap_or(LEVEL_MAX);
        let [low, high] = [-1, 1]
            .map(|sign| FarPos::containing(level, self.centre + sign * i32::from(self.range)));
        let square = (low.z..=high.z)
            .flat_map(move |z| (low.x..=high.x).map(move |x| FarPos { level, x, z }));
        square.filter(move |&pos| self.is_in_range(pos))
    }

    /// The tiles that take the place of one that is too coarse. None do for one that is fine enough.
    pub fn finer(self, pos: FarPos) -> impl Iterator<Item = FarPos> {
        let is_split = pos.level > FarPos::FINEST
            && pos.distance(self.centre) < (i32::from(self.detail) * pos.step() / 2) as f32;
        is_split
            .then(|| pos.children())
            .into_iter()
            .flatten()
            .filter(move |&it| self.is_in_range(it))
    }

    /// Whether the viewer can have a use for a tile, give or take a little movement. Others would show them a distant
    /// place from close by.
    pub fn may_need(self, pos: FarPos) -> bool {
        self.is_near(pos, FAR_EDGE as i32)
    }

    /// Whether the viewer can still have a tile. They drop those that they do not need, but not at once.
    pub fn may_hold(self, pos: FarPos) -> bool {
        self.is_near(pos, 2 * FAR_EDGE as i32)
    }

    fn is_near(self, pos: FarPos, margin: i32) -> bool {
        pos.is_valid() && {
            let reach = (2 * i32::from(self.detail) * pos.step()).min(self.range.into());
            pos.distance(self.centre) <= (reach + margin) as f32
        }
    }

    fn is_in_range(self, pos: FarPos) -> bool {
        pos.is_valid() && pos.distance(self.centre) < self.range.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn leaves(view: FarView, pos: FarPos) -> Vec<FarPos> {
        assert!(FarView { detail: FarView::DETAIL_MAX, ..view }.may_need(pos), "{pos:?}");
        let finer = Vec::from_iter(view.finer(pos).flat_map(|it| leaves(view, it)));
        if finer.is_empty() { vec![pos] } else { finer }
    }

    #[test]
    fn heights_round_to_the_nearest_on_both_sides_of_0() {
        let pos = FarPos { level: 5, x: 0, z: 0 };
        assert_eq!([-13, -8, -3, 3, 13].map(|it| pos.rounded(it, 99)), [-16, -8, 0, 0, 16]);
    }

    #[test]
    fn each_place_in_range_is_in_one_tile() {
        let mut rng = fastrand::Rng::with_seed(2);
        for (range, detail) in [(512, 64), (4096, 128), (FAR_RANGE_MAX, 64), (FAR_RANGE_MAX, 128)] {
            let view = FarView {
                centre: IVec2::new(rng.i32(-29_000_000..29_000_000), rng.i32(-99..99)),
                range,
                detail,
            };
            let tiles = Vec::from_iter(view.roots().flat_map(|it| leaves(view, it)));
            assert!(tiles.len() < 400, "{}", tiles.len());
            for _ in 0..500 {
                let offset =
                    glam::Vec2::from_angle(rng.f32() * 7.0) * rng.f32() * f32::from(range - 2);
                let place = view.centre + offset.as_ivec2();
                assert_eq!(tiles.iter().filter(|it| it.distance(place) == 0.0).count(), 1);
            }
            let distant = FarPos::containing(FarPos::FINEST, view.centre + 900);
            for wrong in
                [distant, FarPos { level: 200, x: 0, z: 0 }, FarPos { level: 8, x: i32::MAX, z: 0 }]
            {
                assert!(!view.may_need(wrong));
            }
        }
    }
}
