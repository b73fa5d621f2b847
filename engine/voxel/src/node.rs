//! What one voxel holds.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// A kind of node: an index into its world's [`NameTable`](crate::NameTable).
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Pod,
    Zeroable,
    Serialize,
    Deserialize,
)]
#[repr(transparent)]
pub struct ContentId(pub u16);

impl ContentId {
    pub const AIR: Self = Self(0);
    /// The placeholder for a node that is not known: not generated, not loaded, or damaged.
    pub const IGNORE: Self = Self(1);
}

/// A node without its light, which follows from its surroundings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Node {
    pub content: ContentId,
    /// Extra state, whose meaning the definition's [`Param2Kind`](crate::Param2Kind) gives.
    pub param2: u8,
}

impl Node {
    pub const AIR: Self = Self::new(ContentId::AIR);
    pub const IGNORE: Self = Self::new(ContentId::IGNORE);

    pub const fn new(content: ContentId) -> Self {
        Self { content, param2: 0 }
    }
}

/// The light at one node: sky light in the low four bits, lamp light in the high four.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(transparent)]
pub struct Light(pub u8);

impl Light {
    /// The sky level of a node that sees the sky straight above. Only this level spreads downwards
    /// without loss.
    pub const SUN_LEVEL: u8 = 15;
    /// The level of the brightest lamp.
    pub const LAMP_LEVEL_MAX: u8 = 14;
    pub const DARK: Self = Self(0);
    pub const SUN: Self = Self(Self::SUN_LEVEL);

    pub const fn new(sky: u8, lamp: u8) -> Self {
        Self(sky & 15 | lamp << 4)
    }

    #[inline]
    pub const fn sky(self) -> u8 {
        self.0 & 15
    }

    #[inline]
    pub const fn lamp(self) -> u8 {
        self.0 >> 4
    }
}
