//! Bodies that nobody steers by input: dropped items and creatures.

use glam::{DVec3, Vec3};
use loam_voxel::NodePos;
use serde::{Deserialize, Serialize};

use crate::{
    Aabb, FALL_SPEED_MAX, GRAVITY, SPEED_MAX, Step, Terrain, aabb::snap, collision::Obstacles,
};

/// How fast things bob up through a liquid, in nodes per second.
const FLOAT_SPEED: f32 = 1.0;

/// A box that falls, slides and floats.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LooseBody {
    /// The middle of its underside.
    pub position: DVec3,
    pub velocity: Vec3,
    pub width: f32,
    pub height: f32,
    /// The speed that it loses each second on the ground or in a liquid.
    pub friction: f32,
    pub on_ground: bool,
}

impl LooseBody {
    /// The largest width or height, which bounds the nodes that one step looks at.
    pub const SIZE_MAX: f32 = 16.0;

    pub fn aabb(&self) -> Aabb {
        Aabb::standing(self.position, self.width, self.height)
    }

    /// Whether it is inside the world, of a sane size, and holds no NaN or infinity.
    pub fn is_valid(&self) -> bool {
        self.position.is_finite()
            && NodePos::containing(self.position).is_in_world()
            && self.velocity.is_finite()
            && self.friction >= 0.0
            && [self.width, self.height].iter().all(|size| (0.0..=Self::SIZE_MAX).contains(size))
    }

    pub fn step(&mut self, seconds: f32, terrain: &Terrain) -> Step {
        let mut velocity = self.velocity.clamp(Vec3::splat(-SPEED_MAX), Vec3::splat(SPEED_MAX));
        let is_afloat =
            terrain.liquid_at(self.position + DVec3::Y * f64::from(self.height) / 2.0).is_some();
        if self.on_ground || is_afloat {
            velocity = velocity.move_towards(Vec3::Y * velocity.y, self.friction * seconds);
        }
        velocity.y = if is_afloat {
            (velocity.y + FLOAT_SPEED) / 2.0
        } else {
            (velocity.y - GRAVITY * seconds).max(-FALL_SPEED_MAX)
        };
        let (body, wanted) = (self.aabb(), snap((velocity * seconds).as_dvec3()));
        let slide = |obstacles: &Obstacles| obstacles.slide(&body, wanted);
        let Some(moved) = Obstacles::within(terrain, &body.swept(wanted), slide) else {
            return Step::Held;
        };
        self.position = snap(self.position) + moved;
        self.velocity = Vec3::select(moved.cmpne(wanted), Vec3::ZERO, velocity);
        self.on_ground = wanted.y < 0.0 && moved.y > wanted.y;
        Step::Moved
    }
}
