//! Far land: a quadtree of tiles, whose cells each stand for a square of node columns.

mod codec;
mod tree;

pub use self::tree::{FAR_RANGE_MAX, FarPos, FarView};
use crate::ContentId;

/// The cells along a tile's edge.
pub const FAR_EDGE: usize = 64;

/// Its cells are indexed by `z * 64 + x`.
#[derive(Clone, Debug, PartialEq)]
pub struct FarTile {
    pub cells: Box<[FarCell; FAR_EDGE * FAR_EDGE]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FarCell {
    pub ground: FarSpan,
    pub liquid: FarSpan,
    /// Rock or a building, with air under it.
    pub overhang: FarSpan,
    /// The crown of a tree.
    pub canopy: FarSpan,
    /// As one corner of a [`Tint`](crate::Tint).
    pub tint: [u8; 3],
    pub lamp: u8,
}

/// The nodes from `low` up to, but not including, `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FarSpan {
    pub low: i16,
    pub high: i16,
    pub top: ContentId,
    /// What a cliff shows.
    pub side: ContentId,
}

impl FarSpan {
    pub const EMPTY: Self = Self { low: 0, high: 0, top: ContentId::AIR, side: ContentId::AIR };
    /// The `low` of ground that has no underside.
    pub const BOTTOMLESS: i16 = i16::MIN;

    /// Heights beyond an `i16` are cut off.
    pub fn new(low: i32, high: i32, top: ContentId, side: ContentId) -> Self {
        let [low, high] = [low, high].map(|y| y.clamp(i16::MIN.into(), i16::MAX.into()) as i16);
        if low < high { Self { low, high, top, side } } else { Self::EMPTY }
    }

    pub fn is_empty(self) -> bool {
        self.low >= self.high
    }
}

impl FarCell {
    pub const EMPTY: Self = Self {
        ground: FarSpan::EMPTY,
        liquid: FarSpan::EMPTY,
        overhang: FarSpan::EMPTY,
        canopy: FarSpan::EMPTY,
        tint: [128; 3],
        lamp: 0,
    };

    pub fn spans(&self) -> [FarSpan; 4] {
        [self.ground, self.liquid, self.overhang, self.canopy]
    }

    /// The y just above its highest rock or building, if it has any.
    pub fn surface(&self) -> Option<i32> {
        let solid = [self.ground, self.overhang].into_iter().filter(|it| !it.is_empty());
        solid.map(|it| it.high.into()).max()
    }
}

impl FarTile {
    pub fn from_fn(cell: impl FnMut(usize) -> FarCell) -> Self {
        let cells: Box<[FarCell]> = (0..FAR_EDGE * FAR_EDGE).map(cell).collect();
        Self { cells: cells.try_into().expect("there is one for each index") }
    }
}
