//! The words that every other crate speaks: positions, nodes, blocks, the map and node definitions.
//!
//! Axes are Luanti's and left-handed: x east, y up, z north. A node's centre lies on whole
//! coordinates, so node 0 spans -0.5 to 0.5.
//!
//! The types that the `Game` seam in `loam-sim` names are offered to other programs. The rest is internal.

mod block;
mod codec;
mod definition;
mod face;
mod layer;
mod map;
mod node;
mod packed;
mod patch;
mod position;
mod rail;
mod region;
mod registry;
mod rotation;
mod shape;
mod wiring;

pub use block::{Block, Tint};
pub use codec::{BLOCK_ENCODED_BYTES_MAX, DecodeError};
pub use definition::{
    Animation, Blend, LightPassage, Liquid, NodeDef, NodeSounds, Param2Kind, Placement, Terminals,
    Tile, Waving,
};
pub use face::{Face, Faces};
pub use layer::{Cell, Cells, Layer};
pub use map::{Change, Cursor, Map, Revision};
pub use node::{ContentId, Light, Node};
pub use patch::{Patch, PatchError, Runs};
pub use position::{
    BLOCK_EDGE, BLOCK_NODES, BlockPos, CHUNK_BLOCKS, CHUNK_EDGE, CHUNK_EDGE_BLOCKS, ChunkPos,
    LocalPos, NodePos, ParsePosError, WORLD_HEIGHT_MAX, WORLD_RADIUS_MAX,
};
pub use rail::{Course, Drive, Rail};
pub use region::Region;
pub use registry::{NODE_TYPES_MAX, NameTable, NodeFlags, NodeRegistry, RegistryError};
pub use rotation::Rotation;
pub use shape::{NodeBox, Shape};
pub use wiring::Lead;
