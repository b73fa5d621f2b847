//! Land as Luanti's games define it: v7, valleys, carpathian, flat and singlenode terrain, biomes, caves,
//! dungeons, ores, decorations, schematics and L-system trees.
//!
//! A chunk is a pure function of a [`Plan`] and its position. Terrain, biomes and noise caves are those that
//! Luanti makes from the same seed. Whatever is placed by chance is as frequent, but elsewhere.
//!
//! Internal to Loam: any release may change it.

mod biomes;
mod carpathian;
mod caves;
mod chunk;
mod decorations;
mod dungeons;
mod far;
mod ground;
mod mapgen;
mod nodes;
mod noise;
mod ores;
mod schematic;
mod terrain;
mod tree;
mod valleys;
mod volume;

pub use biomes::{BiomeId, Climate};
pub use chunk::{SHELL, pack_chunk};
pub use mapgen::{Mapgen, Notes, Plan};
pub use nodes::NodeTable;
pub use noise::Noise;
pub use schematic::{Placing, Schematic};
pub use tree::Tree;
pub use volume::{Buffers, Volume};
