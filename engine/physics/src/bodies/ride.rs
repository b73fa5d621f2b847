//! Riding. Rider and mount move as one body, so that the rider's client predicts both.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::{
    Aabb, Body, Buttons, FALL_SPEED_MAX, GRAVITY, INPUT_SECONDS, Input, LooseBody, SPEED_MAX,
    Stance, Step, Terrain, Walls,
    aabb::snap,
    collision::{Obstacles, STEP_HEIGHT},
};

/// The width of a mount with its rider. It must not exceed a mount's own width, or mounting beside
/// a wall would push the body into the wall.
const WIDTH: f32 = 0.8;
/// The height of the rider's head above the seat.
const HEAD_HEIGHT: f32 = 1.2;
pub(crate) const SEATED_EYE_HEIGHT: f32 = 1.0;
const SEAT_MAX: f32 = 3.0;
/// The speed of a hull or wheels on bare ground, in nodes per second.
const STRANDED_SPEED: f32 = 1.2;
/// The speed of legs in a liquid, in nodes per second.
const WADING_SPEED: f32 = 2.5;
const BOB_SPEED: f32 = 1.5;
/// How deep a floating mount lies in a liquid: with a hull, and with legs.
const DRAUGHTS: [f64; 2] = [0.12, 0.8];
/// A mount with legs walks up a whole node, jumps two, and takes `CUSHION_NODES` off a fall.
const STRIDE_HEIGHT: f64 = 1.0625;
const JUMP_HEIGHT: f32 = 2.2;
const CUSHION_NODES: f32 = 2.0;

/// How a mount moves, and where its rider sits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ride {
    pub gear: Gear,
    /// The top speed, in nodes per second.
    pub speed: f32,
    /// The height of the seat above the mount's underside, in nodes.
    pub seat: f32,
}

/// What a mount moves on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Gear {
    /// Floats on liquids, like a boat.
    Hull,
    /// Rolls on [rails](loam_voxel::Rail), like a minecart.
    Wheels,
    /// Walks, jumps and wades, like a horse.
    Legs,
}

impl Ride {
    pub fn is_valid(self) -> bool {
        (0.0..=SPEED_MAX / 4.0).contains(&self.speed) && (0.0..=SEAT_MAX).contains(&self.seat)
    }

    /// The box of the mount with its rider.
    pub fn aabb(self, position: DVec3) -> Aabb {
        Aabb::standing(position, WIDTH, self.seat + HEAD_HEIGHT)
    }
}

impl Body {
    pub(crate) fn step_mounted(&mut self, ride: Ride, input: Input, terrain: &Terrain) -> Step {
        self.stance &= Stance::ON_GROUND;
        if ride.gear == Gear::Wheels
            && let Some(step) = self.roll(ride, input, terrain)
        {
            return step;
        }
        let velocity = self.mounted_velocity(ride, input, terrain);
        let (body, asked) = (ride.aabb(self.position), snap((velocity * INPUT_SECONDS).as_dvec3()));
        let wanted = self.walls.map_or(asked, |walls| walls.clip(&body, asked));
        let ledge = if ride.gear == Gear::Legs { STRIDE_HEIGHT } else { STEP_HEIGHT / 2.0 };
        let slide = |obstacles: &Obstacles| obstacles.slide_or_climb(&body, wanted, ledge);
        let Some(moved) =
            Obstacles::within(terrain, &body.swept(wanted).swept(DVec3::Y * ledge), slide)
        else {
            return Step::Held;
        };
        self.position += moved;
        self.velocity = Vec3::select(moved.cmpne(asked), Vec3::ZERO, velocity);
        let on_ground = wanted.y < 0.0 && moved.y > wanted.y;
        self.stance.set(Stance::ON_GROUND, on_ground);
        self.fallen = if wanted.y < 0.0 { self.fallen - moved.y.min(0.0) as f32 } else { 0.0 };
        match on_ground && self.fallen > 0.0 {
            true => Step::Landed((std::mem::take(&mut self.fallen) - CUSHION_NODES).max(0.0)),
            false => Step::Moved,
        }
    }

    fn mounted_velocity(&self, ride: Ride, input: Input, terrain: &Terrain) -> Vec3 {
        let is_wet = |height: f64| terrain.liquid_at(self.position + DVec3::Y * height).is_some();
        let (on_ground, has_legs) =
            (self.stance.contains(Stance::ON_GROUND), ride.gear == Gear::Legs);
        let draught = DRAUGHTS[usize::from(has_legs)];
        let floats = ride.gear != Gear::Wheels && is_wet(draught - DRAUGHTS[0]);
        let (speed, acceleration) = match ride.gear {
            Gear::Hull if floats => (ride.speed, 6.0),
            Gear::Legs if floats => (WADING_SPEED, 12.0),
            Gear::Legs => (ride.speed, if on_ground { 24.0 } else { 8.0 }),
            _ => (STRANDED_SPEED, if on_ground { 14.0 } else { 0.0 }),
        };
        // A mount faces where its rider looks, and is slow to go any other way.
        let direction_factor = if input.forward > 0 { 1.0 } else { 0.4 };
        let target: Vec2 =
            input.heading() * speed * direction_factor + terrain.current_at(self.position);
        let across = self.velocity.xz().move_towards(target, acceleration * INPUT_SECONDS);
        let jumps = has_legs
            && input.buttons.contains(Buttons::JUMP)
            && (on_ground || floats && !is_wet(draught));
        let rise = match floats {
            _ if jumps => (2.0 * GRAVITY * JUMP_HEIGHT).sqrt(),
            true if self.velocity.y <= BOB_SPEED => {
                if is_wet(draught) {
                    BOB_SPEED
                } else {
                    0.0
                }
            }
            _ => (self.velocity.y - GRAVITY * INPUT_SECONDS).max(-FALL_SPEED_MAX),
        };
        Vec3::new(across.x, rise, across.y).clamp(Vec3::splat(-SPEED_MAX), Vec3::splat(SPEED_MAX))
    }
}

impl LooseBody {
    /// Moves a riderless mount for a number of inputs, exactly as if an idle rider sat in it.
    pub fn coast(&mut self, ride: Ride, walls: Option<Walls>, inputs: u32, terrain: &Terrain) {
        let mut body = Body::at(self.position);
        (body.velocity, body.ride, body.walls) = (self.velocity, Some(ride), walls);
        body.stance.set(Stance::ON_GROUND, self.on_ground);
        for _ in 0..inputs {
            body.step(Input::default(), terrain);
        }
        (self.position, self.velocity) = (body.position, body.velocity);
        self.on_ground = body.stance.contains(Stance::ON_GROUND);
    }
}
