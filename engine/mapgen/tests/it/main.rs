//! The generator, through its public interface.

mod dressed;
mod faults;
mod fixture;
mod structures;
mod terrain;
