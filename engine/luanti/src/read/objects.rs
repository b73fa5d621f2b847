//! Dropped items, and the other objects that are stored with a block.

use anyhow::{Result, ensure};
use bytes::Buf;
use glam::DVec3;
use loam_protocol::Figure;
use loam_sim::Entity;

use crate::{
    LuaEntity,
    read::{
        binary::{long_bytes, short_bytes, short_text},
        inventory, lua_table,
    },
    target::Target,
};

/// The field that keeps what the object's script had saved.
const STATE: &str = "staticdata";
const SCRIPTED: u8 = 7;
const UNITS_A_NODE: f64 = 10_000.0;
const UNITS_A_DEGREE: f64 = 1000.0;

pub(crate) struct Object {
    kind: u8,
    position: DVec3,
    data: Vec<u8>,
}

pub(crate) fn read(bytes: &mut &[u8]) -> Result<Vec<Object>> {
    let (version, count) = (bytes.try_get_u8()?, bytes.try_get_u16()?);
    ensure!(version == 0, "its objects have version {version}");
    let object = |_| {
        let (kind, position) = (bytes.try_get_u8()?, vector(bytes)?);
        Ok(Object { kind, position, data: short_bytes(bytes)?.to_vec() })
    };
    (0..count).map(object).collect()
}

impl Object {
    /// `saved_at` is the game time in ticks.
    pub(crate) fn into_entity(self, target: Target, saved_at: u64) -> Entity {
        let Self { kind, position, data } = self;
        let scripted = (kind == SCRIPTED).then(|| scripted(&data, position).ok()).flatten();
        let understood = scripted.and_then(|it| match target {
            Target::StandIns => stand_in(it).ok(),
            Target::Lua(game) => Some(game.entity(it, saved_at)),
        });
        // What cannot be understood is kept as bytes.
        understood.unwrap_or_else(|| inert(format!("luanti:object_{kind}"), &data, position))
    }
}

fn vector(bytes: &mut &[u8]) -> Result<DVec3> {
    let parts = [bytes.try_get_i32()?, bytes.try_get_i32()?, bytes.try_get_i32()?];
    Ok(DVec3::from(parts.map(f64::from)) / UNITS_A_NODE)
}

fn scripted(mut data: &[u8], position: DVec3) -> Result<LuaEntity> {
    data.try_get_u8()?;
    let (name, staticdata) = (short_text(&mut data)?, long_bytes(&mut data)?.to_vec());
    let mut entity = LuaEntity { name, staticdata, position, health: 1, ..LuaEntity::default() };
    // Each version has added to the end, so an older record merely stops sooner.
    _ = read_body(data, &mut entity);
    Ok(entity)
}

fn read_body(mut data: &[u8], entity: &mut LuaEntity) -> Result<()> {
    let angle = |data: &mut &[u8]| {
        data.try_get_i32().map(|it| (f64::from(it) / UNITS_A_DEGREE).to_radians())
    };
    entity.health = data.try_get_u16()?;
    entity.velocity = vector(&mut data)?.to_array();
    entity.rotation[1] = angle(&mut data)?;
    let version = data.try_get_u8()?;
    (entity.rotation[0], entity.rotation[2]) = (angle(&mut data)?, angle(&mut data)?);
    entity.guid = data.first_chunk().copied().filter(|_| version >= 2);
    Ok(())
}

fn stand_in(LuaEntity { name, staticdata, position, .. }: LuaEntity) -> Result<Entity> {
    let item = (name == "__builtin:item").then(|| lua_string(&staticdata, b"itemstring")).flatten();
    Ok(match item.map(|it| inventory::stack(&it, Target::StandIns)).transpose()?.flatten() {
        Some(stack) => {
            let fields = [(STATE.to_owned(), staticdata)].into();
            Entity { kind: name.into(), fields, ..Entity::of_stack(stack, position) }
        }
        None => inert(name, &staticdata, position),
    })
}

fn inert(name: String, state: &[u8], position: DVec3) -> Entity {
    let mut entity = Entity::new(name.clone(), Figure::Item(name), position);
    (entity.body.width, entity.body.height) = (0.5, 0.5);
    entity.fields.insert(STATE.to_owned(), state.to_vec());
    entity
}

/// The quoted value of a key in a table that Lua has written out. Very old items are the bare value.
fn lua_string(table: &[u8], key: &[u8]) -> Option<Vec<u8>> {
    if !table.starts_with(b"return") && !table.starts_with(b"local") {
        return Some(table.to_vec());
    }
    let after = |text: &[u8], mark: &[u8]| {
        Some(text.windows(mark.len()).position(|it| it == mark)? + mark.len())
    };
    let mut rest = table;
    for mark in [key, b"=", b"\""] {
        rest = &rest[after(rest, mark)?..];
    }
    lua_table::string(&mut rest).ok()
}
