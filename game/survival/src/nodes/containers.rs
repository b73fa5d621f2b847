//! Nodes that hold items, as machines see them.

use loam_items::{Inventory, Stack};
use loam_protocol::EntityId;
use loam_sim::{Metadata, World};
use loam_voxel::{Face, NodePos};

use super::{
    brewing,
    chests::{self, CHEST_LIST, CHEST_SLOTS},
    double_chests,
    furnace::{self, FUEL, INPUT, OUTPUT},
    kinds::NodeKinds,
};
use crate::{content::Behaviour, util::forms};

const HOPPER_SLOTS: usize = 5;
const DISPENSER_SLOTS: usize = 9;

/// A node that holds items: its lists, each with its number of slots.
#[derive(Clone, Copy)]
pub(crate) struct Container {
    pos: NodePos,
    behaviour: Behaviour,
    lists: &'static [(&'static str, usize)],
}

impl Container {
    /// A loot chest is no container until it has been opened, which fills it.
    pub(crate) fn at(nodes: &NodeKinds, world: &World, pos: NodePos) -> Option<Self> {
        let kind = nodes.at(world, pos);
        let pos = if kind.behaviour == Behaviour::Chest {
            double_chests::holder(world, pos)
        } else {
            pos
        };
        let is_double = || {
            world
                .metadata(pos)
                .is_some_and(|it| it.inventory.list(CHEST_LIST).len() == double_chests::SLOTS)
        };
        let lists: &[_] = match kind.behaviour {
            Behaviour::Chest if is_double() => &[(CHEST_LIST, double_chests::SLOTS)],
            Behaviour::Hopper => &[(CHEST_LIST, HOPPER_SLOTS)],
            Behaviour::Dispenser => &[(CHEST_LIST, DISPENSER_SLOTS)],
            Behaviour::Furnace => &[(INPUT, 1), (FUEL, 1), (OUTPUT, 1)],
            Behaviour::Kettle => &brewing::LISTS,
            Behaviour::Chest if kind.loot.is_none() || world.metadata(pos).is_some() => {
                &[(CHEST_LIST, CHEST_SLOTS)]
            }
            _ => return None,
        };
        Some(Self { pos, behaviour: kind.behaviour, lists })
    }

    /// Shows a hopper's or a dispenser's slots, in the form of that name.
    pub(crate) fn open(self, world: &mut World, player: EntityId, name: &str) {
        if self.inventory_mut(world).is_some() {
            forms::show_at(world, player, self.pos, chests::form(name, self.slots()));
        }
    }

    /// What a comparator reads: 0 if it is empty, and from 1 to 15 otherwise.
    pub(crate) fn fullness(self, world: &World) -> u8 {
        let stacks = world.metadata(self.pos).into_iter().flat_map(Metadata::stacks);
        let share = |stack: &Stack| {
            f64::from(stack.count) / f64::from(world.registry.items.stack_max(stack.kind()).max(1))
        };
        let filled: f64 = stacks.map(share).sum();
        if filled > 0.0 { (1.0 + 14.0 * filled / self.slots() as f64).min(15.0) as u8 } else { 0 }
    }

    /// What a machine may take, each with its slot: from a furnace, only what it has made.
    pub(crate) fn offers(self, world: &World) -> impl Iterator<Item = (usize, &Stack)> {
        let slots = world.metadata(self.pos).map_or(&[][..], |it| it.inventory.list(self.output()));
        slots.iter().enumerate().filter_map(|(index, slot)| Some((index, slot.as_ref()?)))
    }

    pub(crate) fn take_one(self, world: &mut World, slot: usize) -> Option<Stack> {
        let taken = self.inventory_mut(world)?.take(self.output(), slot, 1);
        self.wake(world);
        taken
    }

    /// The list in which one such item finds room, coming in on that `side`. A furnace takes what it
    /// smelts from above, and fuel from the sides. A kettle takes its ingredient and its bottles so.
    pub(crate) fn room_for(self, world: &World, side: Face, item: &Stack) -> Option<&'static str> {
        let items = &world.registry.items;
        let [from_above, from_side] = match self.behaviour {
            Behaviour::Kettle => [brewing::INGREDIENT, brewing::BASE],
            _ => [loam_sim::SMELTS_GROUP, "fuel"],
        };
        let (list, slots) = match *self.lists {
            _ if chests::refuses(world, self.pos, item) => return None,
            [only] => only,
            [input, ..] if side == Face::Up && items.rating(item.kind(), from_above) > 0 => input,
            [_, fuel, _] if side != Face::Up && items.rating(item.kind(), from_side) > 0 => fuel,
            _ => return None,
        };
        let held = |slot| world.metadata(self.pos)?.inventory.stack(list, slot);
        let takes =
            |stack: &Stack| stack.stacks_with(item) && stack.count < items.stack_max(item.kind());
        (0..slots).any(|slot| held(slot).is_none_or(takes)).then_some(list)
    }

    /// Returns what did not fit.
    pub(crate) fn put(self, world: &mut World, list: &str, stack: Stack) -> Option<Stack> {
        let Some(mut inventory) = self.inventory_mut(world).map(std::mem::take) else {
            return Some(stack);
        };
        let rest = inventory.add(list, stack, &world.registry.items);
        world.metadata_mut(self.pos)?.inventory = inventory;
        self.wake(world);
        rest
    }

    fn slots(self) -> usize {
        self.lists.iter().map(|(_, slots)| slots).sum()
    }

    fn output(self) -> &'static str {
        self.lists.last().map_or(CHEST_LIST, |(list, _)| list)
    }

    fn inventory_mut(self, world: &mut World) -> Option<&mut Inventory> {
        let inventory = &mut world.metadata_mut(self.pos)?.inventory;
        for &(list, slots) in self.lists {
            inventory.ensure_list(list, slots);
        }
        Some(inventory)
    }

    fn wake(self, world: &mut World) {
        if self.behaviour == Behaviour::Furnace {
            furnace::wake(world, self.pos);
        }
    }
}
