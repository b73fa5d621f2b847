//! Block meshes: where they are stored, which can be seen, and their draw calls.

pub(crate) mod arena;
pub(crate) mod batches;
pub(crate) mod blocks;
pub(crate) mod cull;
pub(crate) mod far;
pub(crate) mod land_shadows;
pub(crate) mod near_mask;
mod occlusion;
mod visibility;
