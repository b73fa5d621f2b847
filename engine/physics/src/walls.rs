//! The four walls of a world border.

use glam::{DVec2, DVec3, Vec3Swizzles};
use loam_voxel::NodePos;
use serde::{Deserialize, Serialize};

use crate::{Aabb, aabb::snap};

/// A wall no longer stops a body that is this many nodes outside it. That body can move in any
/// direction.
const ESCAPE_NODES: f64 = 1.0;

/// A world border: a square of upright walls that may be growing or shrinking.
///
/// A [`Body`](crate::Body) carries its own copy and advances it with each input. So client and
/// server agree on where a wall stood at that input, however late the input arrives.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Walls {
    /// The centre, as x and z.
    pub centre: DVec2,
    /// The present distance from the centre to each wall.
    pub radius: f64,
    /// The radius at which the walls will stop.
    pub goal: f64,
    /// How far each wall moves in one input.
    pub stride: f64,
}

impl Walls {
    /// Moves the walls on by a number of inputs.
    pub fn advance(&mut self, inputs: f64) {
        let reach = (self.stride * inputs).abs();
        let left = self.goal - self.radius;
        self.radius =
            if left.abs() <= reach { self.goal } else { self.radius + reach.copysign(left) };
    }

    /// The distance from `point` to the nearest wall, along x or z. It is negative outside.
    pub fn clearance(&self, point: DVec3) -> f64 {
        self.radius - (point.xz() - self.centre).abs().max_element()
    }

    /// Whether a node is inside the walls. One that a wall cuts in half counts as inside.
    pub fn contains(&self, pos: NodePos) -> bool {
        self.clearance(pos.centre()) >= 0.0
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.centre.is_finite() && (self.radius + self.goal + self.stride).is_finite()
    }

    /// Shortens `wanted` so that `body` does not pass through a wall from the inside.
    pub(crate) fn clip(&self, body: &Aabb, mut wanted: DVec3) -> DVec3 {
        let centre = DVec3::new(self.centre.x, 0.0, self.centre.y);
        let (low, high) = (snap(centre - self.radius), snap(centre + self.radius));
        for axis in [0, 2] {
            let (ahead, behind) = (high[axis] - body.max[axis], body.min[axis] - low[axis]);
            let room = if wanted[axis] > 0.0 { ahead } else { behind };
            if room > -ESCAPE_NODES {
                wanted[axis] = wanted[axis].clamp(-room.max(0.0), room.max(0.0));
            }
        }
        wanted
    }
}
