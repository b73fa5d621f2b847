//! The animation state of a body: walking, swinging and being hurt.

use std::f32::consts::{PI, TAU};

use glam::DVec3;
use loam_physics::Look;

/// The length of two steps.
const STRIDE_NODES: f32 = 3.4;
const WALK_SPEED: f32 = 4.3;
const SWING_SECONDS: f32 = 0.3;
const HURT_SECONDS: f32 = 0.4;

/// Where a body is in its animations.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gait {
    /// From 0 to 1 over two steps.
    pub walk_phase: f32,
    /// 0 at rest, 1 at a walk or faster.
    pub walk_weight: f32,
    /// From 0 to 1 over one swing of the arm.
    pub swing: Option<f32>,
    /// 1 when hit, fading to 0.
    pub hurt: f32,
    /// The yaw towards which the body last moved, eased.
    pub heading: f32,
}

impl Gait {
    /// Returns whether a foot came down.
    pub(crate) fn advance(&mut self, seconds: f32, walked_nodes: f32, is_swinging: bool) -> bool {
        let before = self.walk_phase;
        // `fract` would be a call into the C library.
        let phase = before + walked_nodes / STRIDE_NODES;
        self.walk_phase = phase - phase as u32 as f32;
        let weight = (walked_nodes / seconds.max(1e-4) / WALK_SPEED).min(1.0);
        self.walk_weight += (weight - self.walk_weight) * (seconds * 10.0).min(1.0);
        let swing =
            self.swing.map(|swing| swing + seconds / SWING_SECONDS).filter(|&swing| swing < 1.0);
        self.swing = swing.or(is_swinging.then_some(0.0));
        self.hurt = (self.hurt - seconds / HURT_SECONDS).max(0.0);
        (before < 0.5) != (self.walk_phase < 0.5)
    }

    pub(crate) fn turn_towards(&mut self, moved: DVec3, seconds: f32) {
        if moved.with_y(0.0).length_squared() > 1e-6 {
            let turn = shortest_turn(self.heading, Look::towards(moved.as_vec3()).yaw());
            // What rolls back the way it came does not turn round.
            let turn = turn - PI * (turn / PI).round();
            self.heading += turn * (seconds * 25.0).min(1.0);
        }
    }

    pub(super) fn is_at_rest(&self) -> bool {
        self.walk_weight < 0.005 && self.swing.is_none() && self.hurt == 0.0
    }
}

/// The turn from one yaw to another in radians, from -π to π.
fn shortest_turn(from: f32, to: f32) -> f32 {
    (to - from + PI).rem_euclid(TAU) - PI
}
