//! Players' bodies, health and forms.

use glam::Vec3;
use loam_physics::{Look, Tuning};
use loam_protocol::{EntityId, Event, Privileges, Text, Vitals};
use loam_sim::{Audience, HostRequest};
use mlua::{LuaSerdeExt, LuaString, Result, Table, Value, serde::SerializeOptions};

use super::{Api, holdings::owner, lines, point};
use crate::play::{Formspec, Lifted, ShownList};

/// A reason for disconnecting must fit one packet.
const REASON_CHARS_MAX: usize = 200;

pub(super) fn add(api: &Api) -> Result<()> {
    add_bodies(api)?;
    add_forms(api)?;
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
        Ok((client.address.map(|it| it.to_canonical().to_string()), client.latency_ms))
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
        let (id, position) = (EntityId(id), point([x, y, z]));
        let is_there = world.player(id).is_some_and(|it| {
            it.body.position.abs_diff_eq(position, 1e-5) && it.body.velocity == Vec3::ZERO
        });
        Ok(is_there || world.teleport(id, position, None).is_some())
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
    // Takes the factors on speed, walking, sneaking, climbing, jumping, gravity, and grip on the ground and in the air.
    api.add_for_world(
        "set_movement",
        |_, world, _, (id, factors, may_fly, is_ghost): (u32, [f32; 8], bool, bool)| {
            let [speed, walk, sneak, climb, jump, gravity, grip, air_grip] =
                factors.map(|it| (it * 100.0).round() as i16);
            let tuning = Tuning {
                walk,
                sneak,
                climb,
                jump,
                gravity,
                grip: grip.max(0),
                air_grip: air_grip.max(0),
            };
            if let Some(body) = world.player_mut(EntityId(id)).map(|it| &mut it.body) {
                body.tuning = Some(tuning).filter(|&it| it != Tuning::default());
                (body.mobility.speed_percent, body.mobility.may_fly, body.mobility.is_ghost) =
                    (speed.max(0) as u16, may_fly, is_ghost);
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
    // What Loam's command `ability` has given: whether they take no damage, and whether they dig at once.
    api.add_for_world("player_abilities", |_, world, _, id: u32| {
        Ok(world
            .player(EntityId(id))
            .map_or((false, false), |it| (it.abilities.invulnerable, it.abilities.instant_dig)))
    })?;
    api.add_for_world("spawn_point", |_, world, _, ()| Ok(world.spawn.position.to_array()))
}

fn add_forms(api: &Api) -> Result<()> {
    // With no name, it is the form of the player's inventory. Returns what is in it.
    api.add_for_world(
        "show_form",
        |lua, world, _, (id, name, text): (u32, Option<LuaString>, LuaString)| -> Result<Value> {
            let (form, spec) = Formspec::parse(
                &name.as_ref().map(LuaString::to_string_lossy).unwrap_or_default(),
                &text.to_string_lossy(),
            );
            match name {
                Some(_) => world.show_form(EntityId(id), form, None),
                None => world.set_inventory_form(EntityId(id), form),
            }
            lua.to_value_with(
                &spec,
                SerializeOptions::new().serialize_none_to_null(false).set_array_metatable(false),
            )
        },
    )?;
    api.add_for_world("close_form", |_, world, _, (id, tells_client): (u32, bool)| {
        if tells_client {
            world.close_form(EntityId(id))
        } else {
            world.put_form_away(EntityId(id))
        }
        Ok(())
    })?;
    api.add_for_world(
        "show_slots",
        |_, world, state, (id, lists, lifted): (u32, Vec<Table>, Option<Table>)| {
            let owner_of = |table: &Table| {
                table.raw_get("owner").map(|[kind, a, b, c]: [i32; 4]| owner(kind as u8, a, b, c))
            };
            let list = |it: &Table| {
                Ok(ShownList {
                    grid: it.raw_get("grid")?,
                    owner: owner_of(it)?,
                    list: it.raw_get("name")?,
                    first: it.raw_get("first")?,
                    count: it.raw_get("count")?,
                })
            };
            let lift = |it: &Table| -> Result<_> {
                Ok(Lifted {
                    owner: owner_of(it)?,
                    list: it.raw_get("name")?,
                    index: it.raw_get::<usize>("index")?.wrapping_sub(1),
                    count: it.raw_get("count")?,
                })
            };
            state.slots.set(
                world,
                EntityId(id),
                lists.iter().map(list).collect::<Result<_>>()?,
                lifted.as_ref().map(lift).transpose()?,
            );
            Ok(())
        },
    )
}
