//! Bodies that no player's input steers: dropped items and creatures.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use loam_voxel::NodePos;
use serde::{Deserialize, Serialize};

use crate::{
    Aabb, FALL_SPEED_MAX, GRAVITY, SPEED_MAX, Step, Terrain, Walls,
    aabb::snap,
    bodies::player::jump_speed,
    collision::{Obstacles, STEP_HEIGHT},
};

/// How fast things bob up through a liquid, in nodes per second.
const FLOAT_SPEED: f32 = 1.0;
const SINK_SPEED: f32 = 3.0;
/// The share of its friction with which a driven body steers in the air.
const AIR_GRIP: f32 = 0.4;

/// A box that falls, slides and floats.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LooseBody {
    /// The middle of the body's underside.
    pub position: DVec3,
    pub velocity: Vec3,
    pub width: f32,
    pub height: f32,
    /// The velocity over the ground, as x and z, that the body tries to reach. A driven body jumps
    /// at obstacles.
    pub drive: Vec2,
    /// How fast the body reaches `drive` on the ground or in a liquid, in nodes per second squared.
    pub friction: f32,
    /// Whether the body rises in a liquid, rather than sinks.
    pub floats: bool,
    pub on_ground: bool,
    pub flight: Flight,
}

/// Whether a body flies. A flying body keeps its velocity, and gravity does not act on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Flight {
    #[default]
    None,
    /// Flies, and collides with nodes.
    AmongNodes,
    /// Flies, and passes through nodes.
    ThroughNodes,
}

impl LooseBody {
    /// The largest width or height, which bounds the nodes that one step looks at.
    const SIZE_MAX: f32 = 16.0;

    pub fn aabb(&self) -> Aabb {
        Aabb::standing(self.position, self.width, self.height)
    }

    /// Whether the body is inside the world, has a sane size, and holds no NaN or infinity.
    pub fn is_valid(&self) -> bool {
        self.position.is_finite()
            && NodePos::containing(self.position).is_in_world()
            && self.velocity.is_finite()
            && self.drive.is_finite()
            && self.friction >= 0.0
            && [self.width, self.height].iter().all(|size| (0.0..=Self::SIZE_MAX).contains(size))
    }

    /// Advances the body by `seconds`.
    pub fn step(&mut self, seconds: f32, terrain: &Terrain) -> Step {
        self.step_within(None, seconds, terrain)
    }

    /// Like [`step`](Self::step), but keeps the body inside a world border.
    pub fn step_within(&mut self, walls: Option<&Walls>, seconds: f32, terrain: &Terrain) -> Step {
        let mut velocity = self.velocity.clamp(Vec3::splat(-SPEED_MAX), Vec3::splat(SPEED_MAX));
        if self.flight != Flight::None {
            return self.fly(snap((velocity * seconds).as_dvec3()), terrain);
        }
        let is_afloat =
            terrain.liquid_at(self.position + DVec3::Y * f64::from(self.height) / 2.0).is_some();
        let is_driven = self.drive != Vec2::ZERO;
        if self.on_ground || is_afloat || is_driven {
            let grip =
                if self.on_ground || is_afloat { self.friction } else { self.friction * AIR_GRIP };
            let across = velocity
                .xz()
                .move_towards(self.drive + terrain.current_at(self.position), grip * seconds);
            velocity = Vec3::new(across.x, velocity.y, across.y);
        }
        let rise_before = velocity.y;
        velocity.y = match is_afloat {
            true => (velocity.y + if self.floats { FLOAT_SPEED } else { -SINK_SPEED }) / 2.0,
            false => (velocity.y - GRAVITY * seconds).max(-FALL_SPEED_MAX),
        };
        let mean = velocity.with_y((rise_before + velocity.y) / 2.0);
        let (body, asked) = (self.aabb(), snap((mean * seconds).as_dvec3()));
        let wanted = walls.map_or(asked, |walls| walls.clip(&body, asked));
        let space = body.swept(wanted).swept(DVec3::Y * if is_driven { STEP_HEIGHT } else { 0.0 });
        let slide = |obstacles: &Obstacles| {
            if is_driven {
                obstacles.slide_or_step(&body, wanted)
            } else {
                obstacles.slide(&body, wanted)
            }
        };
        let Some(moved) = Obstacles::within(terrain, &space, slide) else { return Step::Held };
        self.position = snap(self.position) + moved;
        self.velocity = Vec3::select(moved.cmpne(asked), Vec3::ZERO, velocity);
        self.on_ground = wanted.y < 0.0 && moved.y > wanted.y;
        let is_blocked = moved.xz().length_squared() < wanted.xz().length_squared() / 2.0;
        if is_driven && is_blocked && (self.on_ground || is_afloat) {
            self.velocity.y = jump_speed();
        }
        match self.on_ground && rise_before < 0.0 {
            true => Step::Landed(rise_before * rise_before / (2.0 * GRAVITY)),
            false => Step::Moved,
        }
    }

    fn fly(&mut self, wanted: DVec3, terrain: &Terrain) -> Step {
        let is_free = self.flight == Flight::ThroughNodes || wanted == DVec3::ZERO;
        let moved = if is_free { Some(wanted) } else { terrain.slide(&self.aabb(), wanted) };
        let Some(moved) = moved else { return Step::Held };
        (self.position, self.on_ground) = (snap(self.position) + moved, false);
        self.velocity = Vec3::select(moved.cmpne(wanted), Vec3::ZERO, self.velocity);
        Step::Moved
    }
}
