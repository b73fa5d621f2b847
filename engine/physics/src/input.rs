//! What a player is doing during one sixtieth of a second.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// The rate of inputs, which depends on neither the tick rate nor the frame rate.
pub const INPUTS_PER_SECOND: u32 = 60;
pub const INPUT_SECONDS: f32 = 1.0 / INPUTS_PER_SECOND as f32;

/// A player's controls during one input. All are integers, so that every value is valid and none is
/// NaN.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// 127 is full speed ahead.
    pub forward: i8,
    /// 127 is full speed to the right.
    pub right: i8,
    pub look: Look,
    pub buttons: Buttons,
}

impl Input {
    /// The wanted direction over the ground as (x, z), no longer than 1.
    pub(crate) fn heading(self) -> Vec2 {
        let stick =
            (Vec2::new(self.right.into(), self.forward.into()) / 127.0).clamp_length_max(1.0);
        Vec2::from_angle(self.look.yaw()).rotate(stick)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Buttons: u8 {
        const JUMP = 1;
        const SNEAK = 1 << 1;
        const SPRINT = 1 << 2;
        /// Held for as long as the player wants to fly.
        const FLY = 1 << 3;
        /// The arm is swinging. This only affects how other players see the player.
        const SWING = 1 << 4;
        /// The dig and place keys are held. These are only for the game to read.
        const DIG = 1 << 5;
        const PLACE = 1 << 6;
    }
}

/// Where a head points. Yaw 0 faces +z and grows to the left; pitch grows upwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Look {
    yaw: u16,
    pitch: i16,
}

impl Look {
    /// Makes a look from angles in radians. The pitch is clamped to straight up and straight down.
    pub fn new(yaw: f32, pitch: f32) -> Self {
        Self {
            yaw: (yaw / TAU * 65_536.0).round() as i64 as u16,
            pitch: (pitch / FRAC_PI_2 * 32_767.0).round() as i16,
        }
    }

    /// The yaw in 65,536ths of a turn, and the pitch in 32,767ths of a right angle.
    pub fn to_units(self) -> (u16, i16) {
        (self.yaw, self.pitch)
    }

    pub fn from_units((yaw, pitch): (u16, i16)) -> Self {
        Self { yaw, pitch }
    }

    pub fn towards(direction: Vec3) -> Self {
        let across = direction.with_y(0.0).length();
        Self::new((-direction.x).atan2(direction.z), direction.y.atan2(across))
    }

    /// The yaw in radians.
    pub fn yaw(self) -> f32 {
        f32::from(self.yaw) / 65_536.0 * TAU
    }

    /// The pitch in radians.
    pub fn pitch(self) -> f32 {
        f32::from(self.pitch) / 32_767.0 * FRAC_PI_2
    }

    /// The unit vector along which the head points.
    pub fn direction(self) -> Vec3 {
        let ((yaw_sin, yaw_cos), (pitch_sin, pitch_cos)) =
            (self.yaw().sin_cos(), self.pitch().sin_cos());
        Vec3::new(-yaw_sin * pitch_cos, pitch_sin, yaw_cos * pitch_cos)
    }
}
