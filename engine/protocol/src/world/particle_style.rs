//! The finer points of a particle's look and movement.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// See [`Particle::style`](crate::Particle::style). Units are nodes and seconds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ParticleStyle {
    /// If there are any, one of them is picked in place of the particle's texture.
    pub pictures: Vec<ParticlePicture>,
    /// Whether it turns to the eye only about the upright axis.
    pub is_upright: bool,
    /// A lamp level that is added to the light around.
    pub glow: u8,
    /// The share of its velocity that it loses in a second.
    pub drag: Vec3,
    /// The least and the most of an acceleration that changes at random.
    pub jitter: [Vec3; 2],
    /// The share of its speed that it keeps in a collision.
    pub bounce: f32,
    pub ends_on_collision: bool,
    pub spawning: Spawning,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParticlePicture {
    pub texture: String,
    /// If this is not 0, the texture is a column of square frames. A negative length is a share of the particle's life.
    pub loop_s: f32,
    /// At the start of the particle's life, and at the end.
    pub opacity: [f32; 2],
    pub scale: [Vec2; 2],
    /// Whether it adds its light to what is behind it.
    pub is_additive: bool,
}

/// How a spawner varies the particles that it makes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spawning {
    /// How far each way these vary.
    pub acceleration_spread: Vec3,
    pub size_spread: f32,
    pub seconds_spread: f32,
    /// How much the position, the velocity and the size change with each second of the spawner's life.
    pub position_drift: Vec3,
    pub velocity_drift: Vec3,
    pub size_drift: f32,
    /// Particles begin on a shell between these radii.
    pub radii: [Vec3; 2],
    /// Whether positions and velocities turn with the entity that the spawner is attached to.
    pub turns: bool,
    pub attraction: Option<Attraction>,
}

/// Sends particles towards a point, a line or a plane.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attraction {
    /// From the spawner's position.
    pub origin: Vec3,
    /// The direction of a line, or the normal of a plane. It is zero for a point.
    pub axis: Vec3,
    pub is_plane: bool,
    /// The least and the most of the share of the way that a particle goes in a second.
    pub strength: [f32; 2],
    pub ends_on_arrival: bool,
}
