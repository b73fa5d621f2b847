//! Luanti's item strings and inventories, whose text is bytes.

use anyhow::{Context, Result, bail, ensure};
use base64ct::{Base64Unpadded, Encoding};
use loam_items::{Inventory, Slot, Stack};
use loam_sim::{CONTENTS_FIELD, Fields, pack_contents};

use crate::{read::lua_table, target::Target};

const BOX_BYTES_MAX: usize = 1 << 20;
/// An inventory with more slots counts as damaged.
pub(crate) const SLOTS_MAX: usize = 65_536;

/// Takes one word off the front. It may be quoted as in JSON, except that `\u00XX` is one byte.
fn word(text: &mut &[u8]) -> Result<Vec<u8>> {
    *text = text.trim_ascii_start();
    let Some(mut rest) = text.strip_prefix(b"\"") else {
        let end = text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len());
        return Ok(text.split_off(..end).unwrap_or_default().to_vec());
    };
    let mut word = Vec::new();
    loop {
        let mut next = || rest.split_off_first().copied().context("a quotation does not end");
        word.push(match next()? {
            b'"' => break,
            b'\\' => match next()? {
                b'u' => {
                    u16::from_str_radix(str::from_utf8(&[next()?, next()?, next()?, next()?])?, 16)?
                        as u8
                }
                b'b' => 8,
                b'f' => 12,
                b'n' => b'\n',
                b'r' => b'\r',
                b't' => b'\t',
                other => other,
            },
            byte => byte,
        });
    }
    *text = rest;
    Ok(word)
}

pub(crate) fn stack(text: &[u8], target: Target) -> Result<Slot> {
    let slot = plain_stack(text, target)?;
    if target.is_lua() {
        return Ok(slot);
    }
    Ok(slot.map(|mut stack| {
        let contents =
            box_contents(&stack).map(|it| (CONTENTS_FIELD.to_owned(), pack_contents(it)));
        stack.fields.extend(contents);
        stack
    }))
}

/// VoxeLibre keeps what a carried box holds as a list of item strings, which may be compressed.
fn box_contents(stack: &Stack) -> Option<Vec<Stack>> {
    if !stack.name.contains("shulker_box") {
        return None;
    }
    let unpack = |text: &Vec<u8>| {
        let packed =
            Base64Unpadded::decode_vec(str::from_utf8(text).ok()?.trim_end_matches('=')).ok()?;
        zstd::bulk::decompress(&packed, BOX_BYTES_MAX).ok()
    };
    let plain = || ["inv", ""].iter().find_map(|&key| stack.fields.get(key).cloned());
    let list =
        lua_table::parse(&stack.fields.get("compressed").and_then(unpack).or_else(plain)?).ok()?;
    let slots = list
        .as_object()?
        .values()
        .map(|it| plain_stack(it.as_str()?.as_bytes(), Target::StandIns).ok());
    Some(slots.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
}

fn plain_stack(mut text: &[u8], target: Target) -> Result<Slot> {
    let name = String::from_utf8_lossy(&word(&mut text)?).into_owned();
    let mut number = |usual: u16| -> Result<u16> {
        let word = word(&mut text)?;
        let number = if word.is_empty() { usual.into() } else { str::from_utf8(&word)?.parse()? };
        Ok(<u16 as TryFrom<u64>>::try_from(number).unwrap_or(u16::MAX))
    };
    let (count, wear) = (number(1)?, number(0)?);
    let (mut stack, fields) = (Stack { wear, ..Stack::new(name, count) }, word(&mut text)?);
    match fields.strip_prefix(&[1]) {
        Some(pairs) => {
            for pair in pairs.split(|&byte| byte == 3) {
                if let Some(middle) = pair.iter().position(|&byte| byte == 2) {
                    stack
                        .fields
                        .insert(target.field_key(&pair[..middle]), pair[middle + 1..].to_vec());
                }
            }
        }
        None if fields.is_empty() => {}
        None => _ = stack.fields.insert(String::new(), fields),
    }
    Ok(Some(stack).filter(|it| !it.name.is_empty() && it.count > 0))
}

pub(crate) fn slot_count(inventory: &Inventory) -> usize {
    inventory.lists().map(|(_, slots)| slots.len()).sum()
}

pub(crate) fn stacks(inventory: &Inventory) -> impl Iterator<Item = &Stack> {
    inventory.lists().flat_map(|(_, slots)| slots).flatten()
}

/// A stack with its fields, as Luanti writes it.
pub fn item_string(stack: &Stack) -> String {
    let fields = Vec::from_iter(stack.own_fields().filter(|(key, _)| *key != CONTENTS_FIELD));
    if fields.is_empty() {
        return stack.to_string();
    }
    let pairs =
        fields.into_iter().flat_map(|(key, value)| [key.as_bytes(), &[2], value, &[3]].concat());
    let escape = |byte: u8| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        8 => "\\b".to_owned(),
        12 => "\\f".to_owned(),
        b'\n' | b'\r' | b'\t' => byte.escape_ascii().to_string(),
        32..=126 => char::from(byte).to_string(),
        _ => format!("\\u{byte:04x}"),
    };
    let quoted: String = [1].into_iter().chain(pairs).map(escape).collect();
    format!("{} {} {} \"{quoted}\"", stack.name, stack.count, stack.wear)
}

/// Reads one inventory off the front of `text`, up to and including its last line. `fields` are those of
/// its owner.
pub(crate) fn read(text: &mut &[u8], target: Target, fields: &mut Fields) -> Result<Inventory> {
    let (mut inventory, mut list, mut total) = (Inventory::default(), None, 0_usize);
    while !text.is_empty() {
        let end = text.iter().position(|&byte| byte == b'\n').map_or(text.len(), |at| at + 1);
        let mut line = text.split_off(..end).unwrap_or_default();
        let first = line.trim_ascii().split(u8::is_ascii_whitespace).next().unwrap_or_default();
        line = line.trim_ascii().get(first.len()..).unwrap_or_default();
        match (first, &mut list) {
            (b"EndInventory", _) | (b"end", None) => return Ok(inventory),
            (b"EndInventoryList" | b"end", _) => list = None,
            (b"List", _) => {
                let name = String::from_utf8_lossy(&word(&mut line)?).into_owned();
                let slots = str::from_utf8(&word(&mut line)?)?.parse()?;
                total = total.saturating_add(slots);
                ensure!(total <= SLOTS_MAX, "an inventory has over {SLOTS_MAX} slots");
                inventory.ensure_list(&name, slots);
                list = Some((name, 0));
            }
            (b"Width", Some((name, _))) => {
                let width = String::from_utf8_lossy(line).trim().parse().unwrap_or(0);
                target.keep_width(name, width, fields);
            }
            (b"Item" | b"Empty", Some((name, index))) => {
                *inventory
                    .list_mut(name)
                    .get_mut(*index)
                    .context("a list has more items than slots")? = stack(line, target)?;
                *index += 1;
            }
            _ => {}
        }
    }
    bail!("an inventory does not end")
}
