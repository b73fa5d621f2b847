//! Collision, rays, player movement and the rules of placing a node.
//!
//! Client and server run this same code: one to predict, the other to decide.
//!
//! The types that the `Game` seam in `loam-sim` names are offered to other programs. The rest is internal.

mod aabb;
mod bodies;
mod collision;
mod input;
mod path;
mod placement;
mod ray;
mod terrain;
mod walls;

pub use aabb::Aabb;
pub use bodies::loose::{Flight, LooseBody};
pub use bodies::player::{Body, Mobility, Stance, Step, Tuning};
pub use bodies::ride::{Gear, Ride};
pub use collision::{Contact, Sweep};
pub use input::{Buttons, INPUT_SECONDS, INPUTS_PER_SECOND, Input, Look};
pub use placement::{Aim, plan_placement};
pub use ray::Hit;
pub use terrain::Terrain;
pub use walls::Walls;

/// The acceleration of a fall, in nodes per second squared.
pub const GRAVITY: f32 = 32.0;
/// The terminal velocity, in nodes per second.
const FALL_SPEED_MAX: f32 = 78.0;
/// The highest speed along an axis, which bounds the nodes that one step looks at.
const SPEED_MAX: f32 = 120.0;
