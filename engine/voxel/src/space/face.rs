//! The six sides of a node or a block.

use glam::IVec3;
use serde::{Deserialize, Serialize};

/// One side of a node or a block. The variants are in Luanti's order, which tiles and a
/// wall-mounted `param2` also use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Face {
    /// +y
    Up,
    /// -y
    Down,
    /// +x
    East,
    /// -x
    West,
    /// +z
    North,
    /// -z
    South,
}

impl Face {
    pub const ALL: [Self; 6] =
        [Self::Up, Self::Down, Self::East, Self::West, Self::North, Self::South];
    /// The four upright sides, a quarter turn apart. They match `param2` 0 to 3 of a node that
    /// faces a direction.
    pub const SIDES: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];

    #[inline]
    pub const fn normal(self) -> IVec3 {
        [IVec3::Y, IVec3::NEG_Y, IVec3::X, IVec3::NEG_X, IVec3::Z, IVec3::NEG_Z][self as usize]
    }

    #[inline]
    pub const fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// The axis of the face's normal: 0 for x, 1 for y, 2 for z.
    #[inline]
    pub const fn axis(self) -> usize {
        [1, 0, 2][self as usize / 2]
    }

    #[inline]
    pub const fn is_positive(self) -> bool {
        self as usize & 1 == 0
    }

    pub const fn on_axis(axis: usize, positive: bool) -> Self {
        Self::ALL[[2, 0, 4][axis] + !positive as usize]
    }
}

/// A set of faces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Faces(u8);

impl Faces {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(0b11_1111);

    /// Bit `n` is `Face::ALL[n]`; higher bits are dropped.
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits & Self::ALL.0)
    }

    pub const fn bits(self) -> u8 {
        self.0
    }

    #[inline]
    pub const fn contains(self, face: Face) -> bool {
        self.0 >> face as u8 & 1 != 0
    }

    #[must_use]
    pub const fn with(self, face: Face) -> Self {
        Self(self.0 | 1 << face as u8)
    }

    #[must_use]
    pub const fn without(self, face: Face) -> Self {
        Self(self.0 & !(1 << face as u8))
    }

    pub fn iter(self) -> impl Iterator<Item = Face> {
        Face::ALL.into_iter().filter(move |&face| self.contains(face))
    }
}

impl FromIterator<Face> for Faces {
    fn from_iter<I: IntoIterator<Item = Face>>(faces: I) -> Self {
        faces.into_iter().fold(Self::NONE, Self::with)
    }
}
