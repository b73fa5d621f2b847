//! The types that every other crate builds on: positions, nodes, blocks, the map and node
//! definitions.
//!
//! Axes are Luanti's and left-handed: x east, y up, z north. A node's centre lies on whole
//! coordinates, so node 0 spans -0.5 to 0.5.
//!
//! The types that the `Game` seam in `loam-sim` names are offered to other programs. The rest is internal.

mod blocks;
mod definition;
mod far;
mod node;
mod parts;
mod prefetch;
mod rail;
mod registry;
mod shape;
mod space;
mod wiring;

pub use blocks::block::{Block, Tint};
pub use blocks::codec::{BLOCK_ENCODED_BYTES_MAX, DecodeError};
pub use blocks::layer::{Cell, Cells, Layer};
pub use blocks::map::{Change, Cursor, Map, Neighbours, Revision};
pub use blocks::patch::{Patch, PatchError, Runs};
pub use definition::{
    Animation, Blend, Colouring, Footing, LightPassage, Liquid, NodeDef, NodeSounds, Palette,
    Param2Kind, Placement, Terminals, Tile, Waving,
};
pub use far::{FAR_EDGE, FAR_RANGE_MAX, FarCell, FarPos, FarSpan, FarTile, FarView};
pub use node::{ContentId, Light, Node};
pub use parts::{Condition, Geometry, Part, Parts, Sheet};
pub use prefetch::prefetch;
pub use rail::{Course, Drive, Rail, Rolling};
pub use registry::{NODE_TYPES_MAX, NameTable, NodeFlags, NodeRegistry, RegistryError};
pub use shape::{NodeBox, Shape};
pub use space::block_map::{BlockGroup, BlockMap, BlockSet};
pub use space::face::{Face, Faces};
pub use space::position::{
    BLOCK_EDGE, BLOCK_NODES, BlockPos, CHUNK_BLOCKS, CHUNK_EDGE, CHUNK_EDGE_BLOCKS, ChunkPos,
    LocalPos, NodePos, ParsePosError, WORLD_HEIGHT_MAX, WORLD_RADIUS_MAX,
};
pub use space::region::Region;
pub use space::rotation::Rotation;
pub use wiring::Lead;
