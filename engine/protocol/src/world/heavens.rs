//! A game's own sun, moon, stars and clouds.

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// What stands in the [`Sky`](crate::Sky), which says whether it shows at all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heavens {
    pub sun: Orb,
    pub moon: Orb,
    pub star_count: u16,
    pub star_colour: [u8; 4],
    pub star_scale: f32,
    /// From 0 to 1.
    pub stars_by_day: f32,
    /// Pictures on the inside of a box around the eye, in the order of a node's tiles.
    pub skybox: Vec<String>,
    pub cloud_height: f32,
    /// As x and z, in nodes a second.
    pub cloud_velocity: Vec2,
    pub cloud_tint: [u8; 3],
    /// Where the fog begins, as a share of its range.
    pub fog_start: Option<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Orb {
    /// Shown in place of the client's own.
    pub texture: Option<String>,
    /// 0 hides it.
    pub scale: f32,
}

impl Heavens {
    pub const USUAL: Self = Self {
        sun: Orb { texture: None, scale: 1.0 },
        moon: Orb { texture: None, scale: 1.0 },
        star_count: 1398,
        star_colour: [255; 4],
        star_scale: 1.0,
        stars_by_day: 0.0,
        skybox: Vec::new(),
        cloud_height: 190.0,
        cloud_velocity: Vec2::new(-1.2, 0.0),
        cloud_tint: [255; 3],
        fog_start: None,
    };
}

impl Default for Heavens {
    fn default() -> Self {
        Self::USUAL
    }
}
