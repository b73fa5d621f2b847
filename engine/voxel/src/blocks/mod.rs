//! Blocks in memory: their layers, their encoding, patches between them, and the map that holds them.

pub(crate) mod block;
pub(crate) mod codec;
pub(crate) mod layer;
pub(crate) mod map;
pub(crate) mod packed;
pub(crate) mod patch;
