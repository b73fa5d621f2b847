//! Making, finding, saving and showing Lua entities.

use loam_physics::Aabb;
use loam_protocol::{EntityId, Figure};
use mlua::{BString, Result, Table};

use super::{Api, point};
use crate::play::{Saved, Shape};

pub(super) fn add(api: &Api) -> Result<()> {
    api.add_for_world(
        "spawn_object",
        |_, world, state, (kind, x, y, z): (String, f64, f64, f64)| {
            Ok(state.objects.spawn(world, &kind, point([x, y, z])).map(|id| id.0))
        },
    )?;
    api.add_for_world("activate_object", |lua, world, state, id: u32| {
        let Some((name, saved)) = state.objects.activate(world, EntityId(id)) else {
            return Ok(None);
        };
        let table = lua.create_table()?;
        table.raw_set("name", name)?;
        table.raw_set("is_transient", saved.is_transient)?;
        table.raw_set("rotation", saved.rotation)?;
        table.raw_set("hp", saved.health)?;
        table.raw_set("guid", saved.guid)?;
        table.raw_set("saved_at", saved.saved_at)?;
        table.raw_set("staticdata", BString::from(saved.staticdata))?;
        Ok(Some(table))
    })?;
    // With no `staticdata`, the object is not to be kept.
    api.add_for_world(
        "save_object",
        |_,
         world,
         state,
         (id, staticdata, health, guid, rotation): (
            u32,
            Option<BString>,
            u16,
            String,
            [f64; 3],
        )| {
            let Some(object) = state.objects.get_mut(EntityId(id)) else { return Ok(()) };
            let saved = Saved {
                is_lua: true,
                is_transient: staticdata.is_none(),
                feet_height: object.feet_height(),
                velocity: object.velocity.to_array(),
                saved_at: world.game_time(),
                staticdata: staticdata.map(Vec::from).unwrap_or_default(),
                rotation,
                health,
                guid,
            };
            world
                .entities_mut()
                .update(EntityId(id), |entity| entity.state = loam_sim::EntityState::new(saved));
            Ok(())
        },
    )?;
    api.add_for_world("deactivate_object", |_, world, state, (id, is_removed): (u32, bool)| {
        state.objects.deactivate(EntityId(id));
        if is_removed {
            world.entities_mut().remove(EntityId(id));
        }
        world.entities_mut().update(EntityId(id), |entity| {
            let appearance = entity.restyle();
            (appearance.figure, appearance.size, appearance.name_tag) =
                (Figure::Hidden, None, None);
        });
        Ok(())
    })?;
    api.add_for_world(
        "set_shape",
        |_,
         world,
         state,
         (id, collision, selection, is_physical, meets_objects, step_height): (
            u32,
            [f64; 6],
            [f64; 6],
            bool,
            bool,
            f64,
        )| {
            let [collision, selection] = [collision, selection]
                .map(|[x, y, z, x2, y2, z2]| [point([x, y, z]), point([x2, y2, z2])]);
            state.objects.set_shape(
                world,
                EntityId(id),
                Shape { collision, selection, is_physical, meets_objects, step_height },
            );
            Ok(())
        },
    )?;
    api.add_for_world("set_parent", |_, _, state, (id, parent): (u32, Option<u32>)| {
        if let Some(object) = state.objects.get_mut(EntityId(id)) {
            object.parent = parent.map(EntityId);
        }
        Ok(())
    })?;
    // With a radius, only those within it of the box's middle.
    api.add_for_world(
        "find_objects",
        |_,
         world,
         state,
         (x, y, z, x2, y2, z2, radius): (f64, f64, f64, f64, f64, f64, Option<f64>)| {
            let space = Aabb { min: point([x, y, z]), max: point([x2, y2, z2]) };
            let is_near = |at: glam::DVec3| {
                radius.is_none_or(|radius| {
                    radius.is_infinite() || at.distance((space.min + space.max) / 2.0) <= radius
                })
            };
            Ok(Vec::from_iter(
                state
                    .objects
                    .within(world, space)
                    .into_iter()
                    .filter(|&(_, at)| is_near(at))
                    .map(|(id, _)| id.0),
            ))
        },
    )?;
    api.add_for_world("move_objects", |_, world, state, seconds: f64| {
        Ok(Vec::from_iter(state.objects.step(world, seconds).into_iter().map(|id| id.0)))
    })?;
    // By id, whether the engine still has each.
    api.add_for_world("stray_objects", |lua, world, state, ()| -> Result<Table> {
        lua.create_table_from(
            state.objects.strays(world).into_iter().map(|(id, is_there)| (id.0, is_there)),
        )
    })
}
