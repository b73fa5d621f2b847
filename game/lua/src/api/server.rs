//! The world's rows and clock, and what a game asks of the server.

use std::time::Duration;

use loam_sim::{HostRequest, Rows, World};
use mlua::{BString, Error, ExternalResult, LuaString, Result};

use super::{Api, State};

/// The rows are held in memory. Mods may add so much to them while a world is open.
const ROW_GROWTH_BYTES_MAX: usize = 1 << 30;
/// What a row costs beside its key and its value.
const ROW_OVERHEAD_BYTES: usize = 96;

fn rows<'a>(world: &'a mut Option<&mut World>, state: &'a mut State) -> &'a mut Rows {
    world.as_deref_mut().map_or(&mut state.rows, |world| &mut world.rows)
}

pub(super) fn add(api: &Api) -> Result<()> {
    api.add_for_state("get_row", |lua, world, state, key: LuaString| {
        rows(world, state).get(&key.as_bytes()).map(|value| lua.create_string(value)).transpose()
    })?;
    api.add_for_state("set_row", |_, world, state, (key, value): (LuaString, Option<LuaString>)| {
        let (key, value) = (key.as_bytes(), value.as_ref().map(LuaString::as_bytes));
        let size = |value: Option<&[u8]>| value.map_or(0, |it| it.len() + key.len() + ROW_OVERHEAD_BYTES);
        let total = (state.row_bytes + size(value.as_deref())).saturating_sub(size(rows(world, state).get(&key)));
        if total > ROW_GROWTH_BYTES_MAX {
            return Err(Error::runtime(format!("mod storage has grown by {ROW_GROWTH_BYTES_MAX} bytes since the world was opened")));
        }
        state.row_bytes = total;
        rows(world, state).set(&key, value.as_deref());
        Ok(())
    })?;
    // By the rest of their keys.
    api.add_for_state("get_rows", |lua, world, state, prefix: BString| {
        let found = rows(world, state).with_prefix(&prefix);
        lua.create_table_from(
            found.map(|(key, value)| (BString::from(&key[prefix.len()..]), BString::from(value))),
        )
    })?;
    api.add_for_world("set_day_time", |_, world, _, ticks: u32| {
        world.set_day_time(ticks);
        Ok(())
    })?;
    api.add_for_world("charge", |_, world, _, (name, seconds): (LuaString, f64)| {
        world.charge_function(
            &name.to_string_lossy(),
            Duration::try_from_secs_f64(seconds).unwrap_or_default(),
        );
        Ok(())
    })?;
    api.add_for_world("stop", |_, world, _, ()| {
        world.request(HostRequest::Stop);
        Ok(())
    })?;
    api.add_for_world("set_banned", |_, world, _, (name, is_banned): (String, bool)| {
        let name = name.parse().into_lua_err()?;
        world.request(if is_banned { HostRequest::Ban(name) } else { HostRequest::Unban(name) });
        Ok(())
    })
}
