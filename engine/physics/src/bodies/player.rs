//! Player movement: how a body responds to one input.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use loam_voxel::NodePos;
use serde::{Deserialize, Serialize};

use crate::{
    Aabb, Buttons, FALL_SPEED_MAX, GRAVITY, INPUT_SECONDS, Input, Ride, SPEED_MAX, Terrain, Walls,
    aabb::snap,
    bodies::ride::SEATED_EYE_HEIGHT,
    collision::{Obstacles, STEP_HEIGHT},
};

const WIDTH: f32 = 0.6;
const HEIGHT: f32 = 1.8;
const HEIGHT_SNEAKING: f32 = 1.5;
/// In hundredths of a node.
const SIZE_MAX: u16 = 800;
/// A slower landing does not bounce.
const BOUNCE_SPEED_MIN: f32 = 3.0;
const EYE_HEIGHT: f64 = 1.62;
const EYE_HEIGHT_SNEAKING: f64 = 1.27;

// Speeds are in nodes per second; each pair is normal and sprinting.
const WALK_SPEEDS: [f32; 2] = [4.3, 5.8];
const SWIM_SPEEDS: [f32; 2] = [2.4, 4.0];
const FLY_SPEEDS: [f32; 2] = [11.0, 22.0];
const SNEAK_SPEED: f32 = 1.3;
const CLIMB_SPEED: f32 = 3.0;
const SINK_SPEED: f32 = 0.8;
/// Flying up and down is slower than across, so that a player can stop at the intended height.
const FLY_RISE_SHARE: f32 = 0.7;
const GROUND_ACCELERATION: f32 = 40.0;
const AIR_ACCELERATION: f32 = 12.0;
const LIQUID_ACCELERATION: f32 = 16.0;
const FLY_ACCELERATION: f32 = 60.0;
/// The share of any excess speed that a liquid takes in one input.
const LIQUID_DRAG: f32 = 0.15;
const JUMP_HEIGHT: f32 = 1.25;
/// A jump counts this many inputs early or late: 0.1 s.
const JUMP_GRACE_INPUTS: u8 = 6;
/// A body swims once the liquid is this far above its feet, which keeps a floating player's eyes
/// above the surface.
const SWIM_DEPTH: f64 = 0.7;

/// All the state that a player's movement depends on. The server's copy is authoritative, and
/// clients replay inputs over it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Body {
    /// The middle of the soles.
    pub position: DVec3,
    pub velocity: Vec3,
    pub stance: Stance,
    pub mobility: Mobility,
    /// The game's factors on how the body moves. They are not saved.
    pub tuning: Option<Tuning>,
    /// The mount, if the player rides one. `position` is then the mount's.
    pub ride: Option<Ride>,
    /// How far the body has dropped since it last stood, swam, climbed or flew.
    pub fallen: f32,
    /// The world border, if there is one and it applies to this body.
    pub walls: Option<Walls>,
    /// Inputs left in which a jump still works after leaving the ground.
    late_jump: u8,
    /// Inputs left in which a jump pressed in the air fires on landing.
    early_jump: u8,
}

bitflags::bitflags! {
    /// What a body is doing at the moment.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Stance: u8 {
        const ON_GROUND = 1;
        const SNEAKING = 1 << 1;
        const SPRINTING = 1 << 2;
        const FLYING = 1 << 3;
        const SWIMMING = 1 << 4;
        const CLIMBING = 1 << 5;
        const AGAINST_WALL = 1 << 6;
    }
}

/// The ways in which the game lets a body move.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mobility {
    pub may_fly: bool,
    /// Whether the body always flies, and passes through nodes.
    pub is_ghost: bool,
    /// A factor on every speed, in hundredths.
    pub speed_percent: u16,
}

impl Default for Mobility {
    fn default() -> Self {
        Self { may_fly: false, is_ghost: false, speed_percent: 100 }
    }
}

/// Factors on a player's movement, in hundredths, beside [`Mobility::speed_percent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tuning {
    pub walk: i16,
    pub sneak: i16,
    pub climb: i16,
    /// On the speed with which a jump begins.
    pub jump: i16,
    pub gravity: i16,
    /// On acceleration, on the ground and in the air.
    pub grip: i16,
    pub air_grip: i16,
    /// On what sprinting adds to the speed on the ground.
    pub sprint: i16,
    /// The body's width, its height and the height of its eye, in hundredths of a node. Sneaking then changes none.
    pub size: Option<[u16; 3]>,
    /// Whether the body passes through nodes while it flies.
    pub is_ghost_in_flight: bool,
}

impl Tuning {
    /// The tuning that gives these speeds and accelerations, in the order of the fields. The last is the sprinting speed.
    pub fn of_speeds(
        [walk, sneak, climb, jump, gravity, grip, air_grip, sprint]: [f32; 8],
    ) -> Self {
        let factor = |wanted: f32, usual: f32| (wanted / usual * 100.0).round() as i16;
        Self {
            walk: factor(walk, WALK_SPEEDS[0]),
            sneak: factor(sneak, SNEAK_SPEED),
            climb: factor(climb, CLIMB_SPEED),
            jump: factor(jump, jump_speed()),
            gravity: factor(gravity, GRAVITY),
            grip: factor(grip, GROUND_ACCELERATION).max(0),
            air_grip: factor(air_grip, AIR_ACCELERATION).max(0),
            sprint: factor(sprint / walk - 1.0, WALK_SPEEDS[1] / WALK_SPEEDS[0] - 1.0),
            ..Self::default()
        }
    }
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            walk: 100,
            sneak: 100,
            climb: 100,
            jump: 100,
            gravity: 100,
            grip: 100,
            air_grip: 100,
            sprint: 100,
            size: None,
            is_ghost_in_flight: false,
        }
    }
}

/// The outcome of one step of a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// The land around is not loaded. The body is unchanged, its speed and its fall included.
    Held,
    Moved,
    /// The body hit the ground after dropping this many nodes.
    Landed(f32),
}

impl Body {
    pub fn at(position: DVec3) -> Self {
        Self { position: snap(position), ..Self::default() }
    }

    pub fn aabb(&self) -> Aabb {
        self.ride.map_or_else(
            || self.on_foot(self.stance.contains(Stance::SNEAKING)),
            |ride| ride.aabb(self.position),
        )
    }

    fn size(&self) -> Option<[f32; 3]> {
        // Lengths that are multiples of a power of two keep collision exact.
        Some(self.tuning?.size?.map(|it| (f32::from(it.clamp(1, SIZE_MAX)) * 1.28).round() / 128.0))
    }

    fn on_foot(&self, is_sneaking: bool) -> Aabb {
        let [width, height, _] =
            self.size().unwrap_or([WIDTH, if is_sneaking { HEIGHT_SNEAKING } else { HEIGHT }, 0.0]);
        Aabb::standing(self.position, width, height)
    }

    pub fn eye(&self) -> DVec3 {
        let sneaking = self.stance.contains(Stance::SNEAKING);
        let usual = if sneaking { EYE_HEIGHT_SNEAKING } else { EYE_HEIGHT };
        let standing = self.size().map_or(usual, |[.., eye]| eye.into());
        let seated = self.ride.map(|ride| f64::from(ride.seat + SEATED_EYE_HEIGHT));
        self.position + DVec3::Y * seated.unwrap_or(standing)
    }

    /// Whether the body is inside the world, and holds no NaN or infinity.
    pub fn is_valid(&self) -> bool {
        self.position.is_finite()
            && NodePos::containing(self.position).is_in_world()
            && self.velocity.is_finite()
            && self.fallen.is_finite()
            && self.walls.is_none_or(|walls| walls.is_finite())
            && self.ride.is_none_or(Ride::is_valid)
    }

    /// Advances by one sixtieth of a second.
    pub fn step(&mut self, input: Input, terrain: &Terrain) -> Step {
        let mut next = *self;
        next.position = snap(next.position);
        if let Some(walls) = &mut next.walls {
            walls.advance(1.0);
        }
        if let Some(ride) = self.ride {
            let step = next.step_mounted(ride, input, terrain);
            *self = if step == Step::Held { *self } else { next };
            return step;
        }
        next.update_stance(input, terrain);
        let wanted = snap((next.accelerate(input, terrain) * INPUT_SECONDS).as_dvec3());
        let upright = next.on_foot(false).swept(wanted);
        let (space, falling) = (upright.swept(DVec3::Y * STEP_HEIGHT), -next.velocity.y);
        match Obstacles::within(terrain, &space, |obstacles| next.travel(input, wanted, obstacles))
        {
            Some(step) => {
                if falling > BOUNCE_SPEED_MIN
                    && next.stance & (Stance::ON_GROUND | Stance::SNEAKING) == Stance::ON_GROUND
                {
                    next.velocity.y += falling
                        * f32::from(terrain.footing_at(next.position - DVec3::Y * 0.05).bounce)
                        / 100.0;
                }
                *self = next;
                step
            }
            None => Step::Held,
        }
    }

    fn factor(&self, pick: fn(Tuning) -> i16) -> f32 {
        self.tuning.map_or(1.0, |tuning| f32::from(pick(tuning)) / 100.0)
    }

    fn update_stance(&mut self, input: Input, terrain: &Terrain) {
        let flying =
            self.mobility.is_ghost || self.mobility.may_fly && input.buttons.contains(Buttons::FLY);
        let swimming =
            !flying && terrain.liquid_at(self.position + DVec3::Y * SWIM_DEPTH).is_some();
        let climbing = !flying && terrain.is_climbable(&Aabb::standing(self.position, 0.4, 1.0));
        let sprinting = input.buttons.contains(Buttons::SPRINT)
            && (flying || self.factor(|it| it.sprint) != 0.0)
            && (flying || input.forward > 0 && !self.stance.contains(Stance::SNEAKING));
        self.stance.set(Stance::FLYING, flying);
        self.stance.set(Stance::SWIMMING, swimming);
        self.stance.set(Stance::CLIMBING, climbing && !swimming);
        self.stance.set(Stance::SPRINTING, sprinting);
    }

    /// Returns the mean velocity over the input, which makes a jump's arc exact.
    fn accelerate(&mut self, input: Input, terrain: &Terrain) -> Vec3 {
        let held = |button| f32::from(input.buttons.contains(button));
        let rise = held(Buttons::JUMP) - held(Buttons::SNEAK);
        let pace = |speeds: [f32; 2]| speeds[usize::from(self.stance.contains(Stance::SPRINTING))];
        let factor = f32::from(self.mobility.speed_percent) / 100.0;
        let [under, within] =
            [-0.05, 0.1].map(|height| terrain.footing_at(self.position + DVec3::Y * height));
        let on_ground = self.stance.contains(Stance::ON_GROUND);
        let mut fall_gain = 0.0;
        if self.stance.contains(Stance::FLYING) {
            let speed = pace(FLY_SPEEDS) * factor;
            self.steer(input.heading() * speed, FLY_ACCELERATION);
            self.steer_up(rise * speed * FLY_RISE_SHARE, FLY_ACCELERATION);
        } else if self.stance.contains(Stance::SWIMMING) {
            let liquid = terrain.liquid_at(self.position + DVec3::Y * SWIM_DEPTH);
            let viscosity =
                liquid.and_then(|def| def.liquid.as_ref()).map_or(0, |liquid| liquid.viscosity);
            let speed = pace(SWIM_SPEEDS) * factor / (1.0 + f32::from(viscosity) / 5.0);
            self.swim(input, rise, speed, terrain);
        } else {
            let sneaking = self.stance.contains(Stance::SNEAKING);
            let speed = if sneaking {
                SNEAK_SPEED * self.factor(|it| it.sneak)
            } else {
                let gain = (WALK_SPEEDS[1] - WALK_SPEEDS[0]) * (self.factor(|it| it.sprint) - 1.0);
                pace([WALK_SPEEDS[0], WALK_SPEEDS[1] + gain]) * self.factor(|it| it.walk)
            } * factor
                * (f32::from(within.pace) / 100.0);
            let climbing = self.stance.contains(Stance::CLIMBING);
            let grip = if on_ground || climbing {
                GROUND_ACCELERATION * self.factor(|it| it.grip) * (f32::from(under.grip) / 100.0)
            } else {
                AIR_ACCELERATION * self.factor(|it| it.air_grip)
            };
            self.steer(input.heading() * speed + terrain.current_at(self.position), grip);
            if climbing {
                self.climb(input, rise);
            } else {
                fall_gain =
                    self.jump_and_fall(input, under.allows_jumping && within.allows_jumping);
                if within.pace < 100 {
                    self.velocity.y = self.velocity.y.max(-speed);
                }
            }
        }
        self.velocity = self.velocity.clamp(Vec3::splat(-SPEED_MAX), Vec3::splat(SPEED_MAX));
        self.velocity + Vec3::Y * fall_gain / 2.0
    }

    fn steer(&mut self, target: Vec2, acceleration: f32) {
        let across = self.velocity.xz().move_towards(target, acceleration * INPUT_SECONDS);
        self.velocity = Vec3::new(across.x, self.velocity.y, across.y);
    }

    fn steer_up(&mut self, target: f32, acceleration: f32) {
        let reach = acceleration * INPUT_SECONDS;
        self.velocity.y += (target - self.velocity.y).clamp(-reach, reach);
    }

    fn swim(&mut self, input: Input, rise: f32, speed: f32, terrain: &Terrain) {
        self.velocity =
            self.velocity.lerp(self.velocity.clamp_length_max(speed * 1.5), LIQUID_DRAG);
        self.steer(
            input.heading() * speed + terrain.current_at(self.position),
            LIQUID_ACCELERATION,
        );
        let is_at_surface = terrain.liquid_at(self.position + DVec3::Y * 1.2).is_none();
        if rise > 0.0 && is_at_surface && self.stance.contains(Stance::AGAINST_WALL) {
            self.velocity.y = jump_speed();
        } else if rise != 0.0 {
            self.steer_up(rise * speed, LIQUID_ACCELERATION);
        } else if self.stance.contains(Stance::SPRINTING) {
            self.steer_up(input.look.direction().y * speed, LIQUID_ACCELERATION);
        } else {
            self.steer_up(-SINK_SPEED, LIQUID_ACCELERATION);
        }
    }

    /// Jumping or pushing against the wall climbs, sneaking holds on, and otherwise the body slides
    /// down.
    fn climb(&mut self, input: Input, rise: f32) {
        let is_pushing = self.stance.contains(Stance::AGAINST_WALL) && input.forward > 0;
        self.velocity.y = match rise {
            _ if rise > 0.0 || is_pushing => CLIMB_SPEED,
            _ if rise < 0.0 && !self.stance.contains(Stance::ON_GROUND) => 0.0,
            _ => -CLIMB_SPEED,
        } * self.factor(|it| it.climb);
    }

    /// Returns the speed that gravity added.
    fn jump_and_fall(&mut self, input: Input, can_jump: bool) -> f32 {
        let grace = |holds: bool, left: u8| {
            if holds { JUMP_GRACE_INPUTS + 1 } else { left.saturating_sub(1) }
        };
        self.late_jump = grace(self.stance.contains(Stance::ON_GROUND), self.late_jump);
        self.early_jump = grace(input.buttons.contains(Buttons::JUMP), self.early_jump);
        if can_jump && self.late_jump > 0 && self.early_jump > 0 {
            (self.late_jump, self.early_jump) = (0, 0);
            self.velocity.y = self.velocity.y.max(jump_speed() * self.factor(|it| it.jump));
        }
        let before = self.velocity.y;
        self.velocity.y =
            (before - GRAVITY * self.factor(|it| it.gravity) * INPUT_SECONDS).max(-FALL_SPEED_MAX);
        before - self.velocity.y
    }

    fn travel(&mut self, input: Input, mut wanted: DVec3, obstacles: &Obstacles) -> Step {
        let is_afloat = self.stance.intersects(Stance::FLYING | Stance::SWIMMING);
        let has_low_ceiling = self.stance.contains(Stance::SNEAKING)
            && obstacles.overlap(&self.on_foot(false))
            && !obstacles.overlap(&self.aabb());
        let wants_to_sneak = input.buttons.contains(Buttons::SNEAK) && !is_afloat;
        self.stance.set(Stance::SNEAKING, wants_to_sneak || has_low_ceiling);

        let (body, asked) = (self.aabb(), wanted);
        wanted = self.walls.map_or(wanted, |walls| walls.clip(&body, wanted));
        if wants_to_sneak && wanted.y <= 0.0 {
            wanted = obstacles.keep_on_edge(&body, wanted);
        }
        let is_ghost = self.mobility.is_ghost
            || self.stance.contains(Stance::FLYING)
                && self.tuning.is_some_and(|it| it.is_ghost_in_flight);
        let passes = is_ghost && NodePos::containing(self.position + wanted).is_in_world();
        let moved = if passes { wanted } else { obstacles.slide_or_step(&body, wanted) };
        self.position += moved;
        self.velocity = Vec3::select(moved.cmpne(asked), Vec3::ZERO, self.velocity);
        let on_ground = wanted.y < 0.0 && moved.y > wanted.y;
        self.stance.set(Stance::ON_GROUND, on_ground);
        self.stance.set(Stance::AGAINST_WALL, moved.xz() != wanted.xz());

        let is_falling = !is_afloat && !self.stance.contains(Stance::CLIMBING) && wanted.y < 0.0;
        self.fallen = if is_falling { self.fallen - moved.y.min(0.0) as f32 } else { 0.0 };
        if on_ground && self.fallen > 0.0 {
            return Step::Landed(std::mem::take(&mut self.fallen));
        }
        Step::Moved
    }
}

pub(crate) fn jump_speed() -> f32 {
    (2.0 * GRAVITY * JUMP_HEIGHT).sqrt()
}
