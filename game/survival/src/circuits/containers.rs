//! Nodes that hold items, as machines see them.

use loam_items::{Inventory, Stack};
use loam_protocol::EntityId;
use loam_sim::World;
use loam_voxel::{Face, NodePos};

use super::{parts::Part, power::FULL};
use crate::{
    nodes::{
        chests::{self, CHEST_LIST, CHEST_SLOTS},
        furnace::{self, FUEL, INPUT, OUTPUT, SMELTS},
    },
    util::{WorldExt, forms},
};

const HOPPER_SLOTS: usize = 5;
const DISPENSER_SLOTS: usize = 9;

/// A loot chest is none until it has been opened, which fills it.
fn lists(world: &World, pos: NodePos) -> &'static [(&'static str, usize)] {
    match world.name_at(pos) {
        "hopper" => &[(CHEST_LIST, HOPPER_SLOTS)],
        "dispenser" => &[(CHEST_LIST, DISPENSER_SLOTS)],
        "furnace" | "furnace_lit" => &[(INPUT, 1), (FUEL, 1), (OUTPUT, 1)],
        name if name == "chest" || name.ends_with("_chest") && world.metadata(pos).is_some() => {
            &[(CHEST_LIST, CHEST_SLOTS)]
        }
        _ => &[],
    }
}

pub(super) fn is_container(world: &World, pos: NodePos) -> bool {
    !lists(world, pos).is_empty()
}

pub(super) fn open(world: &mut World, player: EntityId, pos: NodePos, part: Part) {
    let form = match part {
        Part::Hopper => forms::store("hopper", HOPPER_SLOTS),
        _ => forms::store("dispenser", DISPENSER_SLOTS),
    };
    if inventory_mut(world, pos).is_some() {
        chests::open(world, player, pos, form);
    }
}

fn inventory_mut(world: &mut World, pos: NodePos) -> Option<&mut Inventory> {
    let lists = Some(lists(world, pos)).filter(|it| !it.is_empty())?;
    let inventory = &mut world.metadata_mut(pos)?.inventory;
    lists.iter().for_each(|&(list, slots)| inventory.ensure_list(list, slots));
    Some(inventory)
}

/// 0 if it is empty, and from 1 to 15 otherwise. `None` if it is no container.
pub(super) fn fullness(world: &World, pos: NodePos) -> Option<u8> {
    let slots = lists(world, pos).iter().map(|(_, slots)| slots).sum::<usize>();
    let stacks =
        world.metadata(pos).into_iter().flat_map(|it| it.inventory.lists()).flat_map(|(_, it)| it);
    let share = |stack: &Stack| {
        f64::from(stack.count) / f64::from(world.registry.items.stack_max(stack.kind()).max(1))
    };
    let filled: f64 = (slots > 0).then(|| stacks.flatten().map(share).sum())?;
    Some(if filled > 0.0 { (1.0 + 14.0 * filled / slots as f64).min(FULL.into()) as u8 } else { 0 })
}

/// What a machine may take, each with its slot: from a furnace, only what it has made.
pub(super) fn offers(world: &World, pos: NodePos) -> impl Iterator<Item = (usize, &Stack)> {
    let list = lists(world, pos).last().zip(world.metadata(pos));
    let slots = list.map_or(&[][..], |((list, _), it)| it.inventory.list(list));
    slots.iter().enumerate().filter_map(|(index, slot)| Some((index, slot.as_ref()?)))
}

pub(super) fn take_one(world: &mut World, pos: NodePos, slot: usize) -> Option<Stack> {
    let &(list, _) = lists(world, pos).last()?;
    let taken = inventory_mut(world, pos)?.take(list, slot, 1);
    furnace::stoke(world, pos);
    taken
}

/// The list in which one such item finds room, coming in on that `side`. A furnace takes what it
/// smelts from above, and fuel from the sides.
pub(super) fn room_for(
    world: &World,
    pos: NodePos,
    side: Face,
    item: &Stack,
) -> Option<&'static str> {
    let items = &world.registry.items;
    let (list, slots) = match *lists(world, pos) {
        [only] => only,
        [input, ..] if side == Face::Up && items.rating(item.kind(), SMELTS) > 0 => input,
        [_, fuel, _] if side != Face::Up && items.rating(item.kind(), "fuel") > 0 => fuel,
        _ => return None,
    };
    let held = |slot| world.metadata(pos)?.inventory.stack(list, slot);
    let takes = |it: &Stack| it.stacks_with(item) && it.count < items.stack_max(item.kind());
    (0..slots).any(|slot| held(slot).is_none_or(takes)).then_some(list)
}

/// Returns what did not fit.
pub(super) fn put(world: &mut World, pos: NodePos, list: &str, stack: Stack) -> Option<Stack> {
    let Some(mut inventory) = inventory_mut(world, pos).map(std::mem::take) else {
        return Some(stack);
    };
    let rest = inventory.add(list, stack, &world.registry.items);
    world.metadata_mut(pos)?.inventory = inventory;
    furnace::stoke(world, pos);
    rest
}
