//! Dropped items, and the other objects that are stored with a block.

use anyhow::{Result, ensure};
use bytes::Buf;
use glam::DVec3;
use loam_protocol::Figure;
use loam_sim::Entity;

use crate::read::{
    binary::{long_bytes, short_text, take},
    inventory,
};

/// The field that keeps what the object's script had saved.
const STATE: &str = "staticdata";
const SCRIPTED: u8 = 7;
const UNITS_A_NODE: f64 = 10_000.0;

pub(crate) fn read(bytes: &mut &[u8]) -> Result<Vec<Entity>> {
    let (version, count) = (bytes.try_get_u8()?, bytes.try_get_u16()?);
    ensure!(version == 0, "its objects have version {version}");
    let mut entities = Vec::new();
    for _ in 0..count {
        let kind = bytes.try_get_u8()?;
        let position = DVec3::from(
            [bytes.try_get_i32()?, bytes.try_get_i32()?, bytes.try_get_i32()?].map(f64::from),
        ) / UNITS_A_NODE;
        let length = bytes.try_get_u16()?;
        let data = take(bytes, length.into())?;
        // What cannot be understood is kept as bytes.
        let understood = (kind == SCRIPTED).then(|| scripted(data, position).ok()).flatten();
        entities.push(
            understood.unwrap_or_else(|| inert(format!("luanti:object_{kind}"), data, position)),
        );
    }
    Ok(entities)
}

fn scripted(mut data: &[u8], position: DVec3) -> Result<Entity> {
    data.try_get_u8()?;
    let (name, state) = (short_text(&mut data)?, long_bytes(&mut data)?);
    let item = (name == "__builtin:item").then(|| lua_string(state, b"itemstring")).flatten();
    Ok(match item.map(|it| inventory::stack(&it)).transpose()?.flatten() {
        Some(stack) => {
            let fields = [(STATE.to_owned(), state.to_vec())].into();
            Entity { kind: name.into(), fields, ..Entity::of_stack(stack, position) }
        }
        None => inert(name, state, position),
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
    let mut value = Vec::new();
    loop {
        match *rest.split_off_first()? {
            b'"' => return Some(value),
            b'\\' => {
                let digits = rest.iter().take(3).take_while(|it| it.is_ascii_digit()).count();
                value.push(match rest.split_off(..digits.max(1))? {
                    b"n" => b'\n',
                    b"r" => b'\r',
                    &[other] if digits == 0 => other,
                    number => str::from_utf8(number).ok()?.parse().ok()?,
                });
            }
            byte => value.push(byte),
        }
    }
}
