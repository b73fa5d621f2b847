//! Players' bodies, health and forms.

use glam::Vec3;
use loam_physics::{Look, Mobility, Tuning};
use loam_protocol::{EntityId, Event, PlayerName, Privileges, Text, Vitals};
use loam_sim::{Audience, Cause, HostRequest};
use mlua::{LuaString, Result};

use super::{Api, lines, point};
use crate::play::{locate, shown_position};

/// A reason for disconnecting must fit one packet.
const REASON_CHARS_MAX: usize = 200;

pub(super) fn add(api: &Api) -> Result<()> {
    add_bodies(api)?;
    // Returns the slot in hand, whether they run the server, their health and breath, and their inputs so far.
    api.add_for_world("player_state", |_, world, _, id: u32| {
        let state = |it: &loam_sim::Player| {
            (
                it.selected_slot() + 1,
                it.client.privileges.contains(Privileges::SERVER),
                it.vitals().health,
                it.vitals().breath,
                it.inputs_taken(),
            )
        };
        Ok(world.player(EntityId(id)).map_or((1, false, 0, 0, 0), state))
    })?;
    api.add_for_world("player_connection", |_, world, _, id: u32| {
        let client = world.player(EntityId(id)).map(|it| it.client).unwrap_or_default();
        Ok((
            client.address.map(|it| it.to_canonical().to_string()),
            client.latency_ms,
            client.language.to_string(),
        ))
    })?;
    api.add_for_world("set_vitals", |_, world, _, (id, health, breath): (u32, u16, u16)| {
        let name = world.player(EntityId(id)).map(|it| it.name.to_string()).unwrap_or_default();
        world.set_vitals(
            EntityId(id),
            Vitals { health, breath },
            Text::key("death-other").with("player", name),
        );
        Ok(())
    })?;
    // With no id, to everybody.
    api.add_for_world("tell", |_, world, _, (id, text): (Option<u32>, LuaString)| {
        let audience = id.map_or(Audience::Everyone, |id| Audience::Player(EntityId(id)));
        lines(&text).into_iter().for_each(|line| world.tell(audience, line));
        Ok(())
    })?;
    api.add_for_world("disconnect", |_, world, _, (id, reason): (u32, LuaString)| {
        let reason = loam_protocol::clean_line(&reason.to_string_lossy(), REASON_CHARS_MAX);
        world.request(HostRequest::Disconnect(EntityId(id), Text::Plain(reason)));
        Ok(())
    })
}

fn add_bodies(api: &Api) -> Result<()> {
    api.add_for_world("teleport", |_, world, _, (id, x, y, z): (u32, f64, f64, f64)| {
        let (id, shown) = (EntityId(id), point([x, y, z]));
        let is_there = world.player(id).is_some_and(|it| {
            shown_position(it).abs_diff_eq(shown, 1e-5) && it.body.velocity == Vec3::ZERO
        });
        let (dimension, position) = locate(world, shown);
        Ok(is_there
            || world.within(dimension, |it| it.teleport(id, position, None)).flatten().is_some())
    })?;
    api.add_for_world("push", |_, world, _, (id, x, y, z): (u32, f32, f32, f32)| {
        world.push(EntityId(id), Vec3::new(x, y, z));
        Ok(())
    })?;
    api.add_for_world("turn", |_, world, _, (id, yaw, pitch): (u32, f32, f32)| {
        if let Some(player) = world.player_mut(EntityId(id)) {
            player.look = Look::new(yaw, pitch);
            world.send(
                Audience::Player(EntityId(id)),
                Event::ForcedMove { look: Some(Look::new(yaw, pitch)) },
            );
        }
        Ok(())
    })?;
    // Takes a factor on all speeds, the numbers of `Tuning::of_speeds`, and the body's width, height and eye.
    api.add_for_world(
        "set_movement",
        |_,
         world,
         _,
         (id, speed, speeds, size, may_fly, is_ghost_in_flight): (
            u32,
            f32,
            [f32; 8],
            [f32; 3],
            bool,
            bool,
        )| {
            let size = Some(size.map(|it| (it * 100.0).round() as u16));
            if let Some(body) = world.player_mut(EntityId(id)).map(|it| &mut it.body) {
                body.tuning =
                    Some(Tuning { size, is_ghost_in_flight, ..Tuning::of_speeds(speeds) });
                body.mobility = Mobility {
                    speed_percent: (speed * 100.0).round() as u16,
                    may_fly,
                    is_ghost: false,
                };
            }
            Ok(())
        },
    )?;
    api.add_for_world("set_reach", |_, world, _, (id, reach): (u32, f32)| {
        if let Some(player) = world.player_mut(EntityId(id)) {
            player.abilities.reach = if reach.is_nan() { 0.0 } else { reach.clamp(0.0, 64.0) };
        }
        Ok(())
    })?;
    // Whether they take no damage, whether they dig at once, whether their items are endless, and their reach.
    api.add_for_world("player_abilities", |_, world, _, id: u32| {
        let it = world.player(EntityId(id)).map(|it| it.abilities).unwrap_or_default();
        Ok((it.invulnerable, it.instant_dig, it.endless_items, it.reach))
    })?;
    // With spaces between them.
    api.add_for_world("player_roles", |_, world, _, id: u32| {
        let roles = world.player(EntityId(id)).into_iter().flat_map(|it| &it.rights.roles);
        Ok(Vec::from_iter(roles.map(String::as_str)).join(" "))
    })?;
    api.add_for_world("is_guest", |_, world, _, id: u32| {
        Ok(world.player(EntityId(id)).is_some_and(|it| it.rights.is_guest))
    })?;
    api.add_for_world("bypasses_protection", |_, world, _, id: u32| {
        Ok(world.player(EntityId(id)).is_some_and(|it| it.rights.bypasses_protection()))
    })?;
    // Puts the step's further edits down to that player, or with none to the rules.
    api.add_for_world("act_for", |_, world, state, (name, is_staff): (Option<String>, bool)| {
        state.land.forget_refusals();
        let name = name.and_then(|it| it.parse::<PlayerName>().ok());
        // The engine takes whoever has left for a stranger, which would stop the work of staff halfway.
        let name = name.filter(|it| !is_staff || world.player_named(it).is_some());
        world.set_cause(name.map_or(Cause::Rule, Cause::Player));
        Ok(())
    })?;
    api.add_for_world("spawn_point", |_, world, _, ()| Ok(world.spawn.position.to_array()))
}
