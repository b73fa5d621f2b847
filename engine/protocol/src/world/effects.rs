//! Sounds and particles.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use loam_voxel::{ContentId, Face, Node, NodePos};
use serde::{Deserialize, Serialize};

use crate::{EntityId, ParticleStyle};

/// Identifies a playing sound, so that it can be faded or stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SoundId(pub u32);

/// A sound for clients to play.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sound {
    /// The sound's name. One of the media files `NAME.wav`, `NAME.1.wav`, `NAME.2.wav` and so on
    /// (or `.ogg`) is picked. Its caption has the key `sound-NAME`.
    pub name: String,
    pub place: SoundPlace,
    /// A factor on the file's own loudness.
    pub gain: f32,
    /// A factor on the file's own speed.
    pub pitch: f32,
    pub looped: bool,
    pub fade_in_s: f32,
    /// Whether the music volume applies, rather than that of effects.
    pub is_music: bool,
}

impl Sound {
    /// Beyond this many nodes a positional sound is not heard, and not sent.
    pub const RANGE: f64 = 32.0;

    pub fn new(name: impl Into<String>, place: SoundPlace) -> Self {
        Self {
            name: name.into(),
            place,
            gain: 1.0,
            pitch: 1.0,
            looped: false,
            fade_in_s: 0.0,
            is_music: false,
        }
    }
}

/// Where a sound comes from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum SoundPlace {
    /// From no position, as if in the listener's head.
    Local,
    At(DVec3),
    On(EntityId),
}

/// A small picture that faces the camera. Units are nodes and seconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Particle {
    pub texture: ParticleTexture,
    pub position: DVec3,
    pub velocity: Vec3,
    pub acceleration: Vec3,
    pub size: f32,
    pub seconds: f32,
    /// Whether solid nodes stop the particle.
    pub collides: bool,
    /// Whether the particle is fully bright even in the dark.
    pub glows: bool,
    /// Whether the particle vanishes under any cover, as rain does.
    pub needs_sky: bool,
    pub style: Option<Arc<ParticleStyle>>,
}

impl Particle {
    pub fn new(texture: ParticleTexture, position: DVec3) -> Self {
        Self {
            texture,
            position,
            velocity: Vec3::ZERO,
            acceleration: Vec3::ZERO,
            size: 0.25,
            seconds: 1.5,
            collides: false,
            glows: false,
            needs_sky: false,
            style: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ParticleTexture {
    /// A media file.
    Picture(String),
    /// A random scrap of the node's texture.
    Debris(ContentId),
}

/// Identifies a running [`ParticleSpawner`], so that it can be removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SpawnerId(pub u32);

/// Makes particles on the client, so that one message gives a whole fire's smoke.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParticleSpawner {
    /// The average particle. If `attached` is set, its position is relative to that entity.
    pub particle: Particle,
    /// How far each way the position and the velocity vary.
    pub position_spread: Vec3,
    pub velocity_spread: Vec3,
    pub per_second: f32,
    /// How long the spawner runs. With `None`, it runs until it is removed.
    pub seconds: Option<f32>,
    pub attached: Option<EntityId>,
}

/// The animation of a node that slides to the next position. The node is shown waiting at `to` for
/// as long as a placeholder is there: a solid node with no shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slide {
    pub node: Node,
    pub to: NodePos,
    pub way: Face,
    pub ms: u16,
}
