//! Balls of fire that fly straight, and burn players where they burst. They harm nothing else.

use glam::{DVec3, Vec3};
use loam_physics::{Flight, Look};
use loam_protocol::{EntityId, Text};
use loam_sim::{Ctx, Entity, TICKS_PER_SECOND, World};

use super::hits::Hit;
use crate::{
    creatures::damage_factor,
    game::Rules,
    util::{WorldExt, figure_of, full_name},
};

pub(crate) const KIND: &str = "fireball";
/// In nodes a second: slow enough to be dodged.
const SPEED: f32 = 15.0;
const AGE_MAX: u32 = 5 * TICKS_PER_SECOND;
/// For each point of damage, how large it is drawn, and how far its burst reaches in nodes.
const SCALE: f32 = 0.3;
const REACH: f64 = 0.35;
// Places in its memory.
const SPITTER: usize = 0;
const DAMAGE: usize = 1;

pub(crate) fn spit(world: &mut World, spitter: EntityId, from: DVec3, way: Vec3, damage: f32) {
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
    ball.memory[SPITTER] = spitter.0.cast_signed();
    ball.memory[DAMAGE] = damage as i32;
    if world.entities_mut().spawn(ball).is_ok() {
        world.sound_at("fireball", from);
    }
}

impl Rules {
    pub(crate) fn fly_fireball(&self, ctx: &mut Ctx, id: EntityId) -> Option<()> {
        let Entity { body, memory, age, .. } = *ctx.world.entities().get(id)?;
        let place = body.position;
        let way = (body.velocity / TICKS_PER_SECOND as f32).as_dvec3();
        let spitter = EntityId(memory[SPITTER].cast_unsigned());
        if age.is_multiple_of(2) {
            ctx.world.send_particle("spark", place, place - way, 0.5, 0.5);
        }
        let meets = ctx.world.first_target(place, way, Some(spitter)).is_some()
            || !ctx.world.has_line(place, place + way);
        if !meets && age <= AGE_MAX {
            return None;
        }
        ctx.world.entities_mut().remove(id);
        let reach = f64::from(memory[DAMAGE]) * REACH;
        ctx.world.burst_particles("blast", place, reach as f32 / 2.0, 14);
        ctx.world.sound_at("fire_burst", place);
        for (target, _) in ctx.world.targets_near(place, reach) {
            if ctx.world.player(target).is_some_and(|it| ctx.world.has_line(place, it.body.eye())) {
                let damage = memory[DAMAGE] as f32 * damage_factor(ctx.world);
                let cause = Text::key("death-fireball");
                self.hit(
                    ctx,
                    target,
                    Hit { damage, from: place - way, force: 5.0, cause, by: None },
                );
            }
        }
        Some(())
    }
}
