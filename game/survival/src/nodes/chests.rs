//! Chests and their loot.

use loam_items::{Accepts, CRAFT_LIST, Inventory, Stack};
use loam_protocol::{EntityId, Form, Text};
use loam_sim::{CONTENTS_FIELD, InventoryMove, Metadata, Player, World, pack_contents};
use loam_voxel::{Node, NodePos};

use super::{
    double_chests,
    kinds::{NodeKind, NodeKinds},
};
use crate::{
    items::drops::{self, DropTables, PORTABLE},
    util::{WorldExt, forms},
};

pub(crate) const CHEST_LIST: &str = "main";
pub(crate) const CHEST_SLOTS: usize = 27;

pub(crate) fn open(
    nodes: &NodeKinds,
    tables: &DropTables,
    world: &mut World,
    player: EntityId,
    pos: NodePos,
) {
    let pos = double_chests::holder(world, pos);
    let kind = nodes.at(world, pos);
    let is_new = world.metadata(pos).is_none();
    let mut loot = if is_new { loot(tables, world, kind) } else { Vec::new() };
    // A pack's list of loot may be longer than a chest.
    let surplus = loot.split_off(loot.len().min(CHEST_SLOTS));
    drops::scatter(world, pos.offset(0, 1, 0).centre(), surplus);
    let mut places: Vec<_> = (0..CHEST_SLOTS).collect();
    world.rng.shuffle(&mut places);
    if let Some(Metadata { inventory, .. }) = world.metadata_mut(pos) {
        inventory.ensure_list(CHEST_LIST, CHEST_SLOTS);
        for (at, stack) in places.into_iter().zip(loot) {
            inventory.list_mut(CHEST_LIST)[at] = Some(stack);
        }
    }
    world.sound_at("chest_open", pos.centre());
    // An imported chest has more slots.
    let slots = world.metadata(pos).map_or(CHEST_SLOTS, |it| it.inventory.list(CHEST_LIST).len());
    forms::show_at(world, player, pos, chest_form(slots));
}

fn chest_form(slots: usize) -> Form {
    let buttons = ["sort", "take"].map(|it| forms::button(it, Text::key(format!("chest-{it}"))));
    let slots = forms::opened(CHEST_LIST, slots, Accepts::Anything, None);
    forms::over_own_rows("chest", forms::column([slots, forms::row(buttons)]))
}

/// Sorts the chest, or moves as much of it as fits to the player.
pub(crate) fn press(world: &mut World, player: EntityId, pos: NodePos, button: &str) {
    let Some(old) = world.metadata(pos).map(|it| it.inventory.list(CHEST_LIST).to_vec()) else {
        return;
    };
    let new = match button {
        "take" => old.into_iter().map(|slot| world.give(player, slot?)).collect(),
        _ => sorted(&old, &world.registry.items),
    };
    if let Some(metadata) = world.metadata_mut(pos) {
        metadata.inventory.list_mut(CHEST_LIST).clone_from_slice(&new);
    }
}

/// In the order of the creative palette, with like stacks joined. No stack is split, so they always fit.
pub(super) fn sorted(
    slots: &[loam_items::Slot],
    items: &loam_items::ItemRegistry,
) -> Vec<loam_items::Slot> {
    let mut stacks = Vec::from_iter(slots.iter().flatten().cloned());
    stacks.sort_by_cached_key(|it| {
        let place = items.defs().iter().position(|def| def.name == it.kind());
        (place, it.name.clone(), it.fields.clone(), it.wear, std::cmp::Reverse(it.count))
    });
    let mut joined = Vec::<Stack>::new();
    for mut stack in stacks {
        if let Some(last) = joined.last_mut().filter(|it| it.stacks_with(&stack)) {
            let moved = items.stack_max(stack.kind()).saturating_sub(last.count).min(stack.count);
            (last.count, stack.count) = (last.count + moved, stack.count - moved);
        }
        joined.extend((stack.count > 0).then_some(stack));
    }
    joined.into_iter().map(Some).chain(std::iter::repeat(None)).take(slots.len()).collect()
}

/// Drops what a removed node held. A loot chest that was never opened still spills its loot.
pub(crate) fn spill(
    tables: &DropTables,
    world: &mut World,
    pos: NodePos,
    kind: &NodeKind,
    metadata: Option<Metadata>,
) {
    let stacks = match metadata {
        Some(metadata) => metadata.stacks().cloned().collect(),
        None => loot(tables, world, kind),
    };
    drops::scatter(world, pos.centre(), stacks);
}

/// A chest of the group `portable` is dropped whole, with what it holds.
pub(crate) fn pack_up(world: &mut World, pos: NodePos, node: Node, metadata: Option<Metadata>) {
    let mut item = Stack::new(&world.registry.nodes.def(node.content).name, 1);
    let stacks = Vec::from_iter(metadata.iter().flat_map(Metadata::stacks).cloned());
    if !stacks.is_empty() {
        let title = Text::key("box-holding")
            .with_item("name", &item.name)
            .with_count("count", stacks.len());
        item.fields.insert(Text::TITLE_FIELD.to_owned(), title.to_field());
        item.fields.insert(CONTENTS_FIELD.to_owned(), pack_contents(stacks));
    }
    item.fields.extend(metadata.and_then(|mut it| it.fields.remove_entry(Text::TITLE_FIELD)));
    drops::scatter(world, pos.centre(), [item]);
}

/// A full box does not go into a box, or one item could hold any number.
pub(super) fn refuses(world: &World, pos: NodePos, stack: &Stack) -> bool {
    is_full_box(stack) && world.is_in(pos, PORTABLE)
}

pub(super) fn is_full_box(stack: &Stack) -> bool {
    stack.fields.contains_key(CONTENTS_FIELD)
}

/// No move puts a full box into a box, or onto the crafting grid, where its contents would be lost with it.
pub(crate) fn allows_move(world: &World, player: EntityId, planned: &InventoryMove) -> bool {
    let adds_box = |before: Option<&Inventory>, after: &Inventory, list: &str| {
        let count = |lists: &Inventory| {
            lists.list(list).iter().flatten().filter(|it| is_full_box(it)).count()
        };
        count(after) > before.map_or(0, count)
    };
    let nests = planned.node.as_ref().is_some_and(|(pos, after)| {
        world.is_in(*pos, PORTABLE)
            && adds_box(world.metadata(*pos).map(|it| &it.inventory), after, CHEST_LIST)
    });
    !nests && !adds_box(world.player(player).map(Player::inventory), &planned.inventory, CRAFT_LIST)
}

fn loot(tables: &DropTables, world: &mut World, chest: &NodeKind) -> Vec<Stack> {
    chest.loot.as_ref().and_then(|table| tables.roll(world, table)).unwrap_or_default()
}

/// The form of a chest, or of anything else that only holds items.
pub(super) fn form(name: &str, slots: usize) -> Form {
    forms::over_own_rows(name, forms::opened(CHEST_LIST, slots, Accepts::Anything, None))
}
