//! The generator, through its public interface.

mod continents;
mod dressed;
mod errors;
mod far;
mod fixture;
mod minetest;
mod structures;
mod terrain;
