//! Makes the land: noise, terrain, biomes, caves, ores and decorations.
//!
//! A chunk is a pure function of the seed, the parameters, the dressing and its position, whatever
//! the order, the thread or the CPU.

mod dressing;
mod error;
mod generator;
mod kernels;
mod noise;
mod params;

pub use dressing::{Biome, Caves, Decoration, Dressing, Fixture, Form, Ore, Site};
pub use error::MapgenError;
pub use generator::{GeneratedChunk, Generator, Spawn};
pub use kernels::Kernels;
pub use noise::{Noise, NoiseParams, OCTAVES_MAX};
pub use params::{Params, TERRAIN_HEIGHT_MAX, Terrain};

/// Changes whenever the same inputs would give other nodes.
pub const GENERATOR_VERSION: u32 = 1;
