//! The map generator: noise, terrain, biomes, caves, ores, decorations and structures.
//!
//! A chunk is a pure function of the seed, the parameters, the dressing and its position, whatever
//! the order, the thread or the CPU.
//!
//! The types that the `Game` seam in `loam-sim` names are offered to other programs. The rest is internal.

mod cache;
mod canvas;
mod column;
mod dressing;
mod error;
mod far;
mod far_clearings;
mod features;
mod generator;
mod noise;
mod params;
mod seeds;
mod spawn;
mod terrain;
mod underground;

pub use dressing::{
    Biome, CaveBiome, Caves, Clearings, Decoration, Dressing, Fixture, Form, Growth, Ore, Site,
    Structure,
};
pub use error::MapgenError;
pub use far::Crown;
pub use far_clearings::{ClearingPreview, Settled};
pub use features::clearings::Clearing;
pub use features::decorations::Feature;
pub use generator::{ChunkGenerator, GeneratedChunk, Generator};
pub use noise::fractal::{Noise, NoiseParams, ease, lattice_value};
pub use noise::kernels::Kernels;
pub use noise::random::Random;
pub use params::{Params, TERRAIN_HEIGHT_MAX, Terrain};
pub use seeds::Seeds;
pub use spawn::Spawn;
pub use terrain::biomes::NO_BIOME;
pub use terrain::islands::ISLAND_LEVEL;

/// The version of the generator that new worlds get. Each world keeps its own; see [`Seeds`].
pub const GENERATOR_VERSION: u32 = 2;
