//! `kit`: sets of items that players can take once, or once in a while.

use loam_commands::{ANYONE, Tree, WORLD};
use loam_formats::{Frozen, v1};
use loam_items::{MAIN_LIST, Stack};
use loam_protocol::{Privileges, Text};
use loam_sim::{World, commands::Call};
use serde::{Deserialize, Serialize};

use super::{is_for_caller, list, player, role_of};
use crate::{
    durations::{read_seconds, roughly},
    level::{
        Level,
        community::{decode, encode},
    },
    room_commands::{
        continuation::{CommandResult, Continuation},
        handler::Handler,
    },
};

/// With a name after it: a kit in the world's rows, and in a player's fields when they last took it.
const PREFIX: &str = "#kit/";
const KITS_MAX: usize = 256;

/// This is stored.
#[derive(Serialize, Deserialize)]
struct Kit {
    stacks: Vec<v1::Stack>,
    /// `None` if it can be taken only once.
    every_s: Option<u64>,
    role: Option<String>,
}

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(ANYONE, "kit", |level, call| {
        let open = kits(&level.sim.world)
            .into_iter()
            .filter(|(_, kit)| is_for_caller(level, call, kit.role.as_ref()));
        Continuation::reply(list("kit-list", open.map(|(name, _)| name)))
    });
    tree.add(Privileges::PLAY, "kit <name:label>", take);
    tree.add(WORLD, "setkit <name:label> <once-or-time:word> [role:label]", set);
    tree.add(WORLD, "delkit <name:label>", |level, call| {
        let (key, rows) = (key(call)?, &mut level.sim.world.rows);
        rows.get(key.as_bytes()).ok_or_else(|| unknown(call))?;
        rows.set(key.as_bytes(), None);
        Continuation::reply(Text::key("command-done"))
    });
}

fn kits(world: &World) -> std::collections::BTreeMap<String, Kit> {
    let name = |key: &[u8]| String::from_utf8_lossy(&key[PREFIX.len()..]).into_owned();
    world
        .rows
        .with_prefix(PREFIX.as_bytes())
        .filter_map(|(key, it)| Some((name(key), decode(it)?)))
        .collect()
}

pub(super) fn pass_on(world: &mut World, role: &str, heir: &str) {
    for (name, kit) in kits(world).into_iter().filter(|(_, it)| it.role.as_deref() == Some(role)) {
        let kit = Kit { role: Some(heir.to_owned()), ..kit };
        world.rows.set(format!("{PREFIX}{name}").as_bytes(), Some(&encode(&kit)));
    }
}

fn key(call: &Call) -> Result<String, Text> {
    Ok(format!("{PREFIX}{}", call.get::<String>("name")?))
}

fn unknown(call: &Call) -> Text {
    Text::key("kit-unknown").with("name", call.optional::<String>("name").unwrap_or_default())
}

/// All of the kit or none, so that nothing of it is lost.
fn take(level: &mut Level, call: &Call) -> CommandResult {
    let (key, wall_s) = (key(call)?, level.land.wall_s());
    let ((id, player), world) = (player(level, call, "kit", |it| it.kits)?, &level.sim.world);
    let kit: Option<Kit> = world.rows.get(key.as_bytes()).and_then(decode);
    let kit = kit
        .filter(|it| is_for_caller(level, call, it.role.as_ref()))
        .ok_or_else(|| unknown(call))?;
    if let Some(taken_s) = player.fields.get(&key).and_then(|it| decode::<u64>(it)) {
        let due_s =
            taken_s.min(wall_s).saturating_add(kit.every_s.ok_or_else(|| Text::key("kit-taken"))?);
        if due_s > wall_s {
            return Err(Text::key("kit-too-soon").with("time", roughly(due_s - wall_s)));
        }
    }
    let mut inventory = player.inventory().clone();
    for stack in kit.stacks {
        if inventory.add(MAIN_LIST, stack.thaw(), &world.registry.items).is_some() {
            return Err(Text::key("kit-no-room"));
        }
    }
    if let Some(player) = level.sim.world.player_mut(id) {
        *player.inventory_mut() = inventory;
        player.fields.insert(key, encode(&wall_s));
    }
    Continuation::reply(Text::key("kit-given").with("name", call.get::<String>("name")?))
}

/// The kit is what the caller carries.
fn set(level: &mut Level, call: &Call) -> CommandResult {
    let (key, (_, player)) = (key(call)?, player(level, call, "setkit", |_| true)?);
    let carried = player.inventory().list(MAIN_LIST).iter().flatten();
    let (stacks, period) = (
        Vec::from_iter(carried.map(<v1::Stack as Frozen<Stack>>::freeze)),
        call.get::<String>("once-or-time")?,
    );
    let every_s =
        (!period.eq_ignore_ascii_case("once")).then(|| read_seconds(&period)).transpose()?;
    let role = role_of(level, call)?;
    let (count, world) = (stacks.len(), &mut level.sim.world);
    if count == 0 {
        return Err(Text::key("kit-empty"));
    }
    if world.rows.get(key.as_bytes()).is_none() && kits(world).len() >= KITS_MAX {
        return Err(Text::key("kit-too-many").with_count("max", KITS_MAX));
    }
    world.rows.set(key.as_bytes(), Some(&encode(&Kit { stacks, every_s, role })));
    Continuation::reply(
        Text::key("kit-set").with("name", call.get::<String>("name")?).with_count("count", count),
    )
}
