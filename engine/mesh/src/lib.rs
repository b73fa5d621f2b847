//! Turns blocks into quads. Knows no GPU, so it runs on any worker thread.
//!
//! Build one [`MeshTable`] for a set of definitions. Then take a [`Neighbourhood`] on the thread
//! that owns the map, and hand it to a [`Mesher`] anywhere.
//!
//! Internal to Loam: any release may change it.

mod cubes;
mod details;
mod far;
mod geometry;
mod greedy;
mod hues;
mod liquid;
mod mesher;
mod neighbourhood;
mod padded;
mod parts;
mod quad;
mod sample;
mod shade;
mod shapes;
mod sight;
mod table;
#[cfg(test)]
mod tests;

pub use far::{FarMesh, FarSurface};
pub use geometry::{ShapeQuad, box_quads};
pub use hues::has_coloured_lamps;
pub use mesher::{BLOCK_QUADS_MAX, BlockMesh, Group, Mesher};
pub use neighbourhood::Neighbourhood;
pub use parts::MeshLookup;
pub use quad::Quad;
pub use shapes::SHAPE_BOXES_MAX;
pub use sight::Sight;
pub use table::{Material, MaterialId, MeshTable, Paint};
