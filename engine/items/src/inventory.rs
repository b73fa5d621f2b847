//! Named lists of slots.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{ItemRegistry, Stack};

/// The list of a player's items. Its first slots are the hotbar.
pub const MAIN_LIST: &str = "main";
/// The list whose one slot holds what a player is dragging.
pub const CURSOR_LIST: &str = "cursor";
/// The list of a player's crafting grid. A smaller grid uses its first slots.
pub const CRAFT_LIST: &str = "craft";
/// If a player has this list, its first item digs in place of the bare hand.
pub const HAND_LIST: &str = "hand";
pub(crate) const CRAFT_SLOTS: usize = 9;
pub const HOTBAR_SLOTS: usize = 9;
pub const MAIN_SLOTS: usize = 4 * HOTBAR_SLOTS;

/// One place in a list, which is empty or holds a stack.
pub type Slot = Option<Stack>;

/// The named lists of slots that a player or a node holds. A clone shares the lists until one of
/// the two changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inventory {
    lists: Arc<BTreeMap<String, Vec<Slot>>>,
}

impl Inventory {
    pub fn from_lists(lists: BTreeMap<String, Vec<Slot>>) -> Self {
        Self { lists: Arc::new(lists) }
    }

    pub fn for_player() -> Self {
        let mut inventory = Self::default();
        inventory.ensure_list(MAIN_LIST, MAIN_SLOTS);
        inventory.ensure_list(CURSOR_LIST, 1);
        inventory.ensure_list(CRAFT_LIST, CRAFT_SLOTS);
        inventory
    }

    /// Makes the list at least `slots` long. A list never shrinks, so no item is lost.
    pub fn ensure_list(&mut self, name: &str, slots: usize) {
        let list = Arc::make_mut(&mut self.lists).entry(name.to_owned()).or_default();
        list.resize(slots.max(list.len()), None);
    }

    /// Makes the list exactly so long, and drops what is beyond. 0 removes the list.
    pub fn resize_list(&mut self, name: &str, slots: usize) {
        let lists = Arc::make_mut(&mut self.lists);
        match slots {
            0 => _ = lists.remove(name),
            _ => lists.entry(name.to_owned()).or_default().resize(slots, None),
        }
    }

    /// The slots of a list; none if there is no such list.
    pub fn list(&self, name: &str) -> &[Slot] {
        self.lists.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn list_mut(&mut self, name: &str) -> &mut [Slot] {
        Arc::make_mut(&mut self.lists).get_mut(name).map_or(&mut [], Vec::as_mut_slice)
    }

    pub fn lists(&self) -> impl Iterator<Item = (&str, &[Slot])> {
        self.lists.iter().map(|(name, slots)| (name.as_str(), slots.as_slice()))
    }

    pub fn stack(&self, list: &str, index: usize) -> Option<&Stack> {
        self.list(list).get(index)?.as_ref()
    }

    /// Adds a stack to a list: tops up stacks of the same kind, then fills empty slots. Returns
    /// what did not fit.
    pub fn add(&mut self, list: &str, stack: Stack, items: &ItemRegistry) -> Option<Stack> {
        let mut rest = Some(stack);
        for occupied in [true, false] {
            for slot in self.list_mut(list).iter_mut().filter(|slot| slot.is_some() == occupied) {
                transfer(&mut rest, slot, u16::MAX, items);
            }
        }
        rest
    }

    /// Moves a slot's stack into the main list. Returns what did not fit.
    pub(crate) fn put_away(
        &mut self,
        list: &str,
        index: usize,
        items: &ItemRegistry,
    ) -> Option<Stack> {
        let stack = self.take(list, index, u16::MAX)?;
        self.add(MAIN_LIST, stack, items)
    }

    /// Takes up to `count` items out of one slot.
    pub fn take(&mut self, list: &str, index: usize, count: u16) -> Option<Stack> {
        split(self.list_mut(list).get_mut(index)?, count)
    }
}

pub(crate) fn split(slot: &mut Slot, count: u16) -> Option<Stack> {
    let stack = slot.as_mut().filter(|_| count > 0)?;
    if count >= stack.count {
        return slot.take();
    }
    stack.count -= count;
    Some(Stack { count, ..stack.clone() })
}

/// Moves up to `count` items, as many as `to` can hold.
pub(crate) fn transfer(from: &mut Slot, to: &mut Slot, count: u16, items: &ItemRegistry) {
    let Some(source) = from else { return };
    let held = match to {
        Some(target) if !target.stacks_with(source) => return,
        Some(target) => target.count,
        None => 0,
    };
    let room = items.stack_max(source.kind()).saturating_sub(held);
    if let Some(moved) = split(from, count.min(room)) {
        *to = Some(Stack { count: held + moved.count, ..moved });
    }
}
