//! The generator, through its public interface.

mod dressed;
mod errors;
mod fixture;
mod minetest;
mod structures;
mod terrain;
