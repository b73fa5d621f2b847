//! Players' forms, and the slots in them.

use std::sync::Arc;

use loam_items::Stack;
use loam_protocol::{Canvas, EntityId, Event};
use mlua::{
    AnyUserData, Function, LuaSerdeExt, LuaString, Result, Table, UserData, Value,
    serde::SerializeOptions,
};

use super::{Api, holdings::owner, in_world, looks::checked};
use crate::{
    look::{Formspec, Lookup},
    play::{Lifted, ShownList},
};

/// What it takes to read a player's answer to a form.
struct Shown(Formspec, Arc<Canvas>);

impl UserData for Shown {}

/// Two functions of `lua/`, which run no mod's code and leave the world alone.
struct LuaLookup<'a> {
    lua: &'a mlua::Lua,
    translate: Function,
    stack: Function,
}

impl Lookup for LuaLookup<'_> {
    fn translate(&mut self, text: String) -> String {
        self.translate.call::<LuaString>(text.as_str()).map_or(text, |it| it.to_string_lossy())
    }

    fn stack(&mut self, item: &str) -> Option<Stack> {
        self.lua.from_value(self.stack.call(item).ok()?).ok()
    }
}

const OPTIONS: SerializeOptions =
    SerializeOptions::new().serialize_none_to_null(false).set_array_metatable(false);

pub(super) fn add(api: &Api) -> Result<()> {
    // With no name, it is the form of the player's inventory. Returns its lists, and what `read_submission` takes.
    api.add(
        "show_form",
        |lua,
         _,
         (id, name, text, prefix, translate, stack): (
            u32,
            Option<LuaString>,
            LuaString,
            LuaString,
            Function,
            Function,
        )| {
            let own_name = name.as_ref().map(LuaString::to_string_lossy).unwrap_or_default();
            let (form, spec) = Formspec::parse(
                &own_name,
                &text.to_string_lossy(),
                &prefix.to_string_lossy(),
                &mut LuaLookup { lua, translate, stack },
            );
            checked(Event::InventoryForm(form.clone()))?;
            let canvas = form.canvas().cloned().unwrap_or_default();
            in_world(|world, state| match name {
                Some(_) => state.slots.open(world, EntityId(id), form),
                None => world.set_inventory_form(EntityId(id), form),
            });
            Ok((lua.to_value_with(&spec, OPTIONS)?, Shown(spec, canvas)))
        },
    )?;
    // Returns the fields and whether the form closes, or nil if it offers no such thing.
    api.add("read_submission", |lua, _, (shown, used, sent): (AnyUserData, String, Value)| {
        let (shown, sent) =
            (shown.borrow::<Shown>()?, lua.from_value::<Vec<(String, String)>>(sent)?);
        lua.to_value_with(
            &shown.1.accept(&used, &sent).and_then(|sent| shown.0.submit(&used, &sent)),
            OPTIONS,
        )
    })?;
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
        |_, _, state, (id, lists, lifted): (u32, Vec<Table>, Option<Table>)| {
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
                EntityId(id),
                lists.iter().map(list).collect::<Result<_>>()?,
                lifted.as_ref().map(lift).transpose()?,
            );
            Ok(())
        },
    )
}
