//! Positions, regions, faces and rotations.

pub(crate) mod block_map;
pub(crate) mod face;
pub(crate) mod position;
pub(crate) mod region;
pub(crate) mod rotation;
