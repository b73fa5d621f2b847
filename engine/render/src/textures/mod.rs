//! From the server's pictures to textures.

pub(crate) mod atlas;
pub(crate) mod media;
pub(crate) mod mipmap;
pub(crate) mod procedural;
pub(crate) mod tiles;
