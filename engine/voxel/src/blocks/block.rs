//! 16x16x16 nodes: the unit of storage, streaming and meshing.

use serde::{Deserialize, Serialize};

use crate::{ContentId, Faces, Layer, Light, LocalPos, Node};

/// A block's nodes and light, held as separate arrays rather than as one array of nodes. Cloning a
/// block is cheap, and gives a snapshot.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub content: Layer<ContentId>,
    pub param2: Layer<u8>,
    pub light: Layer<Light>,
    pub tint: Tint,
    /// Faces across which light has not yet been reconciled with the neighbour.
    pub unsettled: Faces,
    /// Whether a missing block above is taken to be dark rather than open sky.
    pub underground: bool,
}

impl Block {
    /// An unlit block that is full of one kind of node.
    pub const fn filled(node: Node) -> Self {
        Self {
            content: Layer::uniform(node.content),
            param2: Layer::uniform(node.param2),
            light: Layer::uniform(Light::DARK),
            tint: Tint::NEUTRAL,
            unsettled: Faces::NONE,
            underground: false,
        }
    }

    #[inline]
    pub fn node(&self, at: LocalPos) -> Node {
        Node { content: self.content.get(at), param2: self.param2.get(at) }
    }

    /// Sets a node without changing any light.
    pub fn set_node(&mut self, at: LocalPos, node: Node) {
        self.content.set(at, node.content);
        self.param2.set(at, node.param2);
    }

    /// Compresses an edited block's layers again, to save memory.
    pub fn pack(&mut self) {
        self.content.pack();
        self.param2.pack();
        self.light.pack();
    }

    /// Whether [`pack`](Self::pack) might shrink the block.
    pub fn is_unpacked(&self) -> bool {
        self.content.may_shrink() || self.param2.may_shrink() || self.light.may_shrink()
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + self.content.heap_bytes()
            + self.param2.heap_bytes()
            + self.light.heap_bytes()
    }
}

/// The colour that the climate gives to foliage, at a block's four upright edges.
///
/// The order is (x, z) = (0, 0), (16, 0), (0, 16), (16, 16), so neighbours share edges and blend.
/// Each colour is red, green and blue factors on sRGB values, where 128 changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tint(pub [[u8; 3]; 4]);

impl Tint {
    pub const NEUTRAL: Self = Self([[128; 3]; 4]);
}
