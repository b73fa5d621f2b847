//! Balls of fire that fly straight, and burn players where they burst. They harm nothing else.

use glam::{DVec3, Vec3};
use loam_physics::{Flight, Look};
use loam_protocol::{EntityId, Text};
use loam_sim::{Ctx, Entity, EntityState, TICKS_PER_SECOND, TypedState, World};
use serde::{Deserialize, Serialize};

use super::hits::{Combat, Hit, damage_factor};
use crate::util::{WorldExt, figure_of, full_name};

pub(crate) const KIND: &str = "fireball";
/// In nodes a second: slow enough to be dodged.
const SPEED: f32 = 15.0;
const AGE_MAX: u32 = 5 * TICKS_PER_SECOND;
/// For each point of damage, how large a ball is drawn, and how far its burst reaches in nodes.
const SCALE: f32 = 0.3;
const REACH: f64 = 0.35;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct FireballState {
    /// It is not stored, since after a restart the id is somebody else's.
    #[serde(skip)]
    shooter: EntityId,
    damage: i32,
}

impl TypedState for FireballState {
    fn from_memory([_, damage, ..]: [i32; 8]) -> Self {
        Self { shooter: EntityId::default(), damage }
    }
}

pub(crate) fn spit(world: &mut World, shooter: EntityId, from: DVec3, way: Vec3, damage: f32) {
    let figure = figure_of(KIND);
    let mut ball = Entity {
        think_period: 1,
        look: Look::towards(way),
        ..Entity::new(full_name(KIND), figure, from)
    };
    ball.body.width = 0.2;
    ball.body.height = 0.2;
    ball.body.flight = Flight::ThroughNodes;
    ball.body.velocity = way.normalize_or_zero() * SPEED;
    ball.restyle().scale = damage * SCALE;
    ball.state = EntityState::new(FireballState { shooter, damage: damage as i32 });
    if world.entities_mut().spawn(ball).is_ok() {
        world.sound_at("fireball", from);
    }
}

pub(crate) fn fly(combat: &Combat, ctx: &mut Ctx, id: EntityId) {
    let Some(&Entity { body, ref state, age, .. }) = ctx.world.entities().get(id) else { return };
    let FireballState { shooter, damage } = *state.get::<FireballState>();
    let place = body.position;
    let way = (body.velocity / TICKS_PER_SECOND as f32).as_dvec3();
    if age.is_multiple_of(2) {
        ctx.world.send_particle("spark", place, place - way, 0.5, 0.5);
    }
    let meets = ctx.world.first_target(place, way, Some(shooter)).is_some()
        || !ctx.world.has_line(place, place + way);
    if !meets && age <= AGE_MAX {
        return;
    }
    ctx.world.entities_mut().remove(id);
    let reach = f64::from(damage) * REACH;
    ctx.world.burst_particles("blast", place, reach as f32 / 2.0, 14);
    ctx.world.sound_at("fire_burst", place);
    for (target, _) in ctx.world.targets_near(place, reach) {
        if ctx
            .world
            .player(target)
            .is_some_and(|player| ctx.world.has_line(place, player.body.eye()))
        {
            let damage = damage as f32 * damage_factor(ctx.world);
            let cause = Text::key("death-fireball");
            combat.hit(ctx, target, Hit { damage, from: place - way, force: 5.0, cause, by: None });
        }
    }
}
