//! Metadata and inventories.
//!
//! An owner is four arguments: 0 and a node's position, 1 and a player's id, or 2 and the number of a detached
//! inventory. A stack is four too: its name, count, wear, and fields or `false`.

use std::{borrow::Cow, collections::BTreeMap};

use base64ct::{Base64, Encoding};
use loam_items::{CURSOR_LIST, Slot, Stack};
use loam_protocol::EntityId;
use loam_sim::{Fields, World};
use mlua::{BString, BorrowedStr, Error, FromLua, IntoLua, Lua, LuaString, Result, Table, Value};

use super::{Api, State, node_pos};
use crate::play::Owner;

/// Fields whose name begins so are the engine's. A mod's that does gets one more.
const OWN_MARK: char = '#';

pub(super) fn owner(kind: u8, a: i32, b: i32, c: i32) -> Owner {
    match kind {
        0 => Owner::Node(node_pos(a, b, c)),
        1 => Owner::Player(EntityId(a as u32)),
        _ => Owner::Detached(a as u32),
    }
}

/// The engine's keys are text, so one that is not is kept in Base64 behind this.
const BINARY_MARK: &str = "#base64:";

pub(crate) fn stored_key(key: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(key) {
        Ok(text) if text.starts_with(OWN_MARK) => format!("{OWN_MARK}{text}").into(),
        Ok(text) => text.into(),
        Err(_) => format!("{BINARY_MARK}{}", Base64::encode_string(key)).into(),
    }
}

fn shown_key(key: &str) -> Option<BString> {
    match (key.strip_prefix(BINARY_MARK), key.strip_prefix(OWN_MARK)) {
        (Some(digits), _) => Base64::decode_vec(digits).ok().map(BString::from),
        (_, Some(rest)) => rest.starts_with(OWN_MARK).then(|| rest.into()),
        _ => Some(key.into()),
    }
}

pub(crate) fn width_key(list: &str) -> String {
    format!("{OWN_MARK}width:{list}")
}

/// Mods see a stack's fields that are the engine's, such as its enchantments, as one of this name. So those stay with
/// the stack wherever a mod puts it, in an item string too.
///
/// Mods store item strings, so its value is a stored format: Base64 of a postcard map from strings to bytes.
const PACKED_KEY: &str = "loam:fields";

/// A stack's fields.
pub(super) struct StackFields(Fields);

impl FromLua for StackFields {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let fields = if value.is_table() {
            BTreeMap::<BString, BString>::from_lua(value, lua)?
        } else {
            BTreeMap::new()
        };
        let unpack = |text: &BString| {
            postcard::from_bytes(&Base64::decode_vec(str::from_utf8(text).ok()?).ok()?).ok()
        };
        let mut stored: Fields =
            fields.get(PACKED_KEY.as_bytes()).and_then(unpack).unwrap_or_default();
        let is_packed = !stored.is_empty();
        let own = fields.into_iter().filter(|(key, _)| !is_packed || key != PACKED_KEY);
        stored.extend(own.map(|(key, value)| (stored_key(&key).into_owned(), value.into())));
        Ok(Self(stored))
    }
}

fn fields_value(lua: &Lua, fields: &Fields) -> Result<Value> {
    if fields.is_empty() {
        return Ok(Value::Boolean(false));
    }
    let shown =
        fields.iter().filter_map(|(key, value)| Some((shown_key(key)?, BString::from(&value[..]))));
    let table = lua.create_table_from(shown)?;
    let engines = BTreeMap::from_iter(fields.iter().filter(|(key, _)| shown_key(key).is_none()));
    if !engines.is_empty() {
        let packed = postcard::to_stdvec(&engines).map_err(Error::external)?;
        table.raw_set(PACKED_KEY, Base64::encode_string(&packed))?;
    }
    table.into_lua(lua)
}

pub(super) fn slot(name: String, count: u16, wear: u16, fields: StackFields) -> Slot {
    (count > 0 && !name.is_empty()).then_some(Stack { name, count, wear, fields: fields.0 })
}

fn stack_values(lua: &Lua, stack: Option<&Stack>) -> Result<(LuaString, u16, u16, Value)> {
    let Some(stack) = stack else {
        return Ok((lua.create_string("")?, 0, 0, Value::Boolean(false)));
    };
    Ok((
        lua.create_string(&stack.name)?,
        stack.count,
        stack.wear,
        fields_value(lua, &stack.fields)?,
    ))
}

fn with_list<R>(
    world: &mut Option<&mut World>,
    state: &mut State,
    owner: Owner,
    list: &str,
    read: impl FnOnce(&[Slot], &crate::play::Holdings) -> R,
) -> R {
    let found = state.holdings.read(world.as_deref_mut(), &mut state.land, owner);
    read(found.map_or(&[], |(_, inventory)| inventory.list(list)), &state.holdings)
}

fn set_slots(
    world: &mut Option<&mut World>,
    state: &mut State,
    owner: Owner,
    list: &str,
    changes: Vec<(usize, Slot)>,
) {
    if !changes.is_empty() {
        state.holdings.edit_inventory(world.as_deref_mut(), &mut state.land, owner, |inventory| {
            for (index, new) in changes {
                inventory.list_mut(list)[index] = new;
            }
        });
    }
}

pub(super) fn set_field(
    world: &mut Option<&mut World>,
    state: &mut State,
    owner: Owner,
    key: &str,
    value: &[u8],
) {
    let old = state
        .holdings
        .read(world.as_deref_mut(), &mut state.land, owner)
        .and_then(|(fields, _)| fields.get(key));
    if old.map_or(&[][..], Vec::as_slice) != value {
        state.holdings.edit_fields(world.as_deref_mut(), &mut state.land, owner, |fields| {
            match value {
                [] => _ = fields.remove(key),
                _ => _ = fields.insert(key.to_owned(), value.to_vec()),
            }
        });
    }
}

pub(super) fn add(api: &Api) -> Result<()> {
    add_fields(api)?;
    add_lists(api)?;
    add_stacks(api)?;
    api.add_for_state("reset_detached", |_, _, state, (number, exists): (u32, bool)| {
        match exists {
            true => state.holdings.detached.insert(number, Default::default()),
            false => state.holdings.detached.remove(&number),
        };
        Ok(())
    })
}

fn add_fields(api: &Api) -> Result<()> {
    api.add_for_state("get_fields", |lua, world, state, (kind, a, b, c): (u8, i32, i32, i32)| {
        let fields = state
            .holdings
            .read(world.as_deref_mut(), &mut state.land, owner(kind, a, b, c))
            .into_iter()
            .flat_map(|(fields, _)| fields);
        lua.create_table_from(
            fields.filter_map(|(key, value)| Some((shown_key(key)?, BString::from(&value[..])))),
        )
    })?;
    api.add_for_state(
        "get_width",
        |_, world, state, (kind, a, b, c, list): (u8, i32, i32, i32, BorrowedStr)| {
            let found =
                state.holdings.read(world.as_deref_mut(), &mut state.land, owner(kind, a, b, c));
            Ok(found.and_then(|(fields, _)| {
                str::from_utf8(fields.get(&width_key(&list))?).ok()?.parse::<u32>().ok()
            }))
        },
    )?;
    api.add_for_state(
        "set_width",
        |_, world, state, (kind, a, b, c, list, width): (u8, i32, i32, i32, BorrowedStr, u32)| {
            let text = if width == 0 { String::new() } else { width.to_string() };
            set_field(world, state, owner(kind, a, b, c), &width_key(&list), text.as_bytes());
            Ok(())
        },
    )
}

fn add_lists(api: &Api) -> Result<()> {
    api.add_for_state("list_names", |_, world, state, (kind, a, b, c): (u8, i32, i32, i32)| {
        let lists = state
            .holdings
            .read(world.as_deref_mut(), &mut state.land, owner(kind, a, b, c))
            .into_iter()
            .flat_map(|(_, it)| it.lists());
        Ok(Vec::from_iter(
            lists.map(|(name, _)| name.to_owned()).filter(|name| kind != 1 || name != CURSOR_LIST),
        ))
    })?;
    // Also returns whether the list is empty.
    api.add_for_state(
        "list_size",
        |_, world, state, (kind, a, b, c, list): (u8, i32, i32, i32, BorrowedStr)| {
            Ok(with_list(world, state, owner(kind, a, b, c), &list, |slots, _| {
                (slots.len(), slots.iter().all(Option::is_none))
            }))
        },
    )?;
    api.add_for_state(
        "resize_list",
        |_, world, state, (kind, a, b, c, list, size): (u8, i32, i32, i32, BorrowedStr, u16)| {
            let owner = owner(kind, a, b, c);
            if size == 0 {
                set_field(world, state, owner, &width_key(&list), &[]);
            }
            let is_same =
                with_list(world, state, owner, &list, |slots, _| slots.len() == usize::from(size));
            Ok(is_same
                || state
                    .holdings
                    .edit_inventory(world.as_deref_mut(), &mut state.land, owner, |it| {
                        it.resize_list(&list, size.into())
                    })
                    .is_some())
        },
    )?;
    api.add_for_state(
        "get_list",
        |lua, world, state, (kind, a, b, c, list): (u8, i32, i32, i32, BorrowedStr)| {
            with_list(world, state, owner(kind, a, b, c), &list, |slots, _| {
                // Only the slots that hold something: the index, and the stack.
                let flat = lua.create_table()?;
                for (index, stack) in
                    (1..).zip(slots).filter_map(|(index, slot)| Some((index, slot.as_ref()?)))
                {
                    let (name, count, wear, fields) = stack_values(lua, Some(stack))?;
                    [
                        Value::Integer(index),
                        Value::String(name),
                        Value::Integer(count.into()),
                        Value::Integer(wear.into()),
                        fields,
                    ]
                    .into_iter()
                    .try_for_each(|it| flat.raw_push(it))?;
                }
                Ok((slots.len(), flat))
            })
        },
    )?;
    api.add_for_state(
        "set_list",
        |_, world, state, (kind, a, b, c, list, flat): (u8, i32, i32, i32, BorrowedStr, Table)| {
            let stack = |index: usize| {
                Ok(slot(
                    flat.raw_get(4 * index + 1)?,
                    flat.raw_get(4 * index + 2)?,
                    flat.raw_get(4 * index + 3)?,
                    flat.raw_get(4 * index + 4)?,
                ))
            };
            let (owner, new) = (
                owner(kind, a, b, c),
                (0..flat.raw_len() / 4).map(stack).collect::<Result<Vec<_>>>()?,
            );
            let changes = with_list(world, state, owner, &list, |slots, _| {
                let new = new.into_iter().chain(std::iter::repeat(None));
                (0..slots.len()).zip(new).filter(|(index, new)| slots[*index] != *new).collect()
            });
            set_slots(world, state, owner, &list, changes);
            Ok(())
        },
    )
}

type StackArguments = (u8, i32, i32, i32, BorrowedStr, i32, String, u16, u16, StackFields);

fn add_stacks(api: &Api) -> Result<()> {
    api.add_for_state(
        "get_stack",
        |lua, world, state, (kind, a, b, c, list, index): (u8, i32, i32, i32, BorrowedStr, i32)| {
            with_list(world, state, owner(kind, a, b, c), &list, |slots, _| {
                stack_values(lua, slots.get(index as usize).and_then(Option::as_ref))
            })
        },
    )?;
    api.add_for_state(
        "set_stack",
        |_,
         world,
         state,
         (kind, a, b, c, list, index, name, count, wear, fields): StackArguments| {
            let (owner, index, new) =
                (owner(kind, a, b, c), index as usize, slot(name, count, wear, fields));
            let is_same = with_list(world, state, owner, &list, |slots, _| {
                slots.get(index).map(|old| *old == new)
            });
            set_slots(
                world,
                state,
                owner,
                &list,
                Vec::from_iter((is_same == Some(false)).then_some((index, new))),
            );
            Ok(is_same.is_some())
        },
    )?;
    // Takes the most that a slot holds, negative for a trial, and returns how many do not fit.
    api.add_for_state(
        "add_item",
        |_,
         world,
         state,
         (kind, a, b, c, list, limit, name, count, wear, fields): StackArguments| {
            let (owner, slot_max) =
                (owner(kind, a, b, c), limit.unsigned_abs().min(u16::MAX.into()) as u16);
            let (new, mut left) = (
                slot(name, count, wear, fields)
                    .ok_or_else(|| Error::runtime("the stack is empty"))?,
                count,
            );
            let changes = with_list(world, state, owner, &list, |slots, holdings| {
                let is_alike = |it: &Stack| {
                    holdings.is_named(it, &new.name)
                        && (it.wear, &it.fields) == (new.wear, &new.fields)
                };
                let alike = slots.iter().enumerate().filter_map(|(index, slot)| {
                    Some((index, slot.as_ref().filter(|it| is_alike(it))?.count))
                });
                let empty = (0..slots.len())
                    .filter(|&index| slots[index].is_none())
                    .map(|index| (index, 0));
                let fill = |(index, held): (usize, u16)| {
                    // As in Luanti, an empty slot takes a stack of any size.
                    let added =
                        if held == 0 { left } else { slot_max.saturating_sub(held).min(left) };
                    left -= added;
                    (added > 0).then(|| (index, Some(Stack { count: held + added, ..new.clone() })))
                };
                alike.chain(empty).filter_map(fill).collect()
            });
            if limit > 0 {
                set_slots(world, state, owner, &list, changes);
            }
            Ok(left)
        },
    )?;
    // Takes 1 to match fields too and 2 for a trial, and returns what it has found, from the end of the list.
    api.add_for_state(
        "remove_item",
        |lua, world, state, (kind, a, b, c, list, how, name, count, _, fields): StackArguments| {
            let (owner, mut taken) = (owner(kind, a, b, c), None::<Stack>);
            let changes = with_list(world, state, owner, &list, |slots, holdings| {
                let take = |(index, slot): (usize, &Slot)| {
                    let stack = slot.as_ref().filter(|it| {
                        holdings.is_named(it, &name) && (how & 1 == 0 || it.fields == fields.0)
                    })?;
                    let taken = taken.get_or_insert_with(|| Stack { count: 0, ..stack.clone() });
                    let moved = Some(stack.count.min(count - taken.count)).filter(|&it| it > 0)?;
                    taken.count += moved;
                    Some((
                        index,
                        (moved < stack.count)
                            .then(|| Stack { count: stack.count - moved, ..stack.clone() }),
                    ))
                };
                slots.iter().enumerate().rev().filter_map(take).collect()
            });
            if how & 2 == 0 {
                set_slots(world, state, owner, &list, changes);
            }
            stack_values(lua, taken.as_ref())
        },
    )
}
