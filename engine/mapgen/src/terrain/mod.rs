//! The bare land: where there is stone, which biome covers it, and its soil and sea.

pub(crate) mod biomes;
mod continents;
pub(crate) mod ground;
mod hills;
pub(crate) mod islands;
pub(crate) mod relief;
pub(crate) mod roof;
pub(crate) mod surface;
