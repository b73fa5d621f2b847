//! What mods ask of the game that they lie over.

use glam::Vec3;
use loam_physics::Tuning;
use loam_protocol::{EntityId, Text};
use loam_sim::{Blow, Entity};
use mlua::Result;

use super::{
    Api,
    holdings::{StackFields, slot},
    point,
};
use crate::play::{finite, locate};

/// Harm runs that game's hooks, which may call mods. So it is done once the mod's callback has returned.
pub(crate) enum Harm {
    Blow(EntityId, Blow),
    Death(EntityId),
}

pub(super) fn add(api: &Api) -> Result<()> {
    api.add_for_world(
        "strike",
        |_, world, state, (id, damage, from, by): (u32, f32, [f64; 3], Option<u32>)| {
            let by = by.map(EntityId);
            let message = Text::key("death-other");
            let blow = Blow { by, ..Blow::new(damage, locate(world, point(from)).1, message) };
            state.harms.push(Harm::Blow(EntityId(id), blow));
            Ok(())
        },
    )?;
    api.add_for_world("kill", |_, _, state, id: u32| {
        state.harms.push(Harm::Death(EntityId(id)));
        Ok(())
    })?;
    // Leaves one of the engine's dropped items.
    api.add_for_world(
        "drop_stack",
        |_,
         world,
         _,
         (position, velocity, name, count, wear, fields): (
            [f64; 3],
            [f64; 3],
            String,
            u16,
            u16,
            StackFields,
        )| {
            let Some(stack) = slot(name, count, wear, fields) else { return Ok(()) };
            let (dimension, position) = locate(world, finite(point(position)));
            let velocity = finite(point(velocity)).as_vec3().clamp_length_max(50.0);
            world.within(dimension, |world| {
                let is_thrown = velocity.with_y(0.0) != Vec3::ZERO
                    && world
                        .entities_mut()
                        .spawn(Entity::hurled(stack.clone(), position, velocity))
                        .is_ok();
                if !is_thrown {
                    world.spill(position, stack);
                }
            });
            Ok(())
        },
    )?;
    // Takes factors on walking, sneaking, climbing, jumping, gravity, and grip on the ground and in the air.
    api.add_for_world("set_tuning", |_, world, _, (id, factors): (u32, [f32; 7])| {
        let [walk, sneak, climb, jump, gravity, grip, air_grip] =
            factors.map(|it| (it * 100.0).round() as i16);
        let (grip, air_grip) = (grip.max(0), air_grip.max(0));
        let tuning =
            Tuning { walk, sneak, climb, jump, gravity, grip, air_grip, ..Tuning::default() };
        if let Some(player) = world.player_mut(EntityId(id)) {
            player.body.tuning = Some(tuning).filter(|it| *it != Tuning::default());
        }
        Ok(())
    })?;
    api.add_for_world("hide_slots", |_, world, state, id: u32| {
        state.slots.hide(world, EntityId(id));
        Ok(())
    })
}
