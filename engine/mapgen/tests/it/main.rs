//! The generator, through its public interface.

mod dressed;
mod faults;
mod fixture;
mod minetest;
mod structures;
mod terrain;
