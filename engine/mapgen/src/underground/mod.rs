//! What is carved out of the stone, or put into it: caves, their fixtures, and ores.

pub(crate) mod cave_biomes;
pub(crate) mod caves;
pub(crate) mod fixtures;
pub(crate) mod ores;
