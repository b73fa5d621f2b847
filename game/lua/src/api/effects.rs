//! Sounds and particles, which `lua/` has already put into the engine's terms.

use loam_protocol::{EntityId, Event, Particle, ParticleSpawner, Sound, SoundId, SpawnerId};
use loam_sim::Audience;
use mlua::{LuaSerdeExt, Result, Value};

use super::{Api, looks::checked};

pub(super) fn add(api: &Api) -> Result<()> {
    // Returns the sound's id for each listener.
    api.add_for_world("play_sound", |lua, world, _, (sound, listeners): (Value, Vec<u32>)| {
        let sound: Sound = lua.from_value(sound)?;
        Ok(Vec::from_iter(
            listeners.into_iter().map(|id| world.play_sound(Some(EntityId(id)), sound.clone()).0),
        ))
    })?;
    api.add_for_world(
        "fade_sound",
        |_, world, _, (listener, sound, gain, seconds): (u32, u32, f32, f32)| {
            world.fade_sound(Some(EntityId(listener)), SoundId(sound), gain, seconds);
            Ok(())
        },
    )?;
    api.add_for_world("add_particle", |lua, world, _, (only, particle): (Option<u32>, Value)| {
        let particle: Particle = lua.from_value(particle)?;
        checked(Event::Particle(particle.clone()))?;
        match only {
            Some(id) => world.send(Audience::Player(EntityId(id)), Event::Particle(particle)),
            None => world.add_particle(particle),
        }
        Ok(())
    })?;
    api.add_for_world("add_spawner", |lua, world, _, (only, spawner): (Option<u32>, Value)| {
        let spawner: ParticleSpawner = lua.from_value(spawner)?;
        checked(Event::AddSpawner(SpawnerId(0), spawner.clone()))?;
        Ok(world.add_spawner(only.map(EntityId), spawner).0)
    })?;
    api.add_for_world("remove_spawner", |_, world, _, (only, spawner): (Option<u32>, u32)| {
        match only {
            Some(id) => {
                world.send(Audience::Player(EntityId(id)), Event::RemoveSpawner(SpawnerId(spawner)))
            }
            None => world.remove_spawner(SpawnerId(spawner)),
        }
        Ok(())
    })
}
