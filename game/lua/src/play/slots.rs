//! What players see in the slots of their forms.
//!
//! A formspec can show the lists of any inventory, which the client is sent as one. And a stack that a player has
//! picked up stays in its slot until it is put down, since mods decide on whole moves. So the client is shown the
//! slot without it, and the cursor with it.

use std::collections::BTreeMap;

use loam_items::{CURSOR_LIST, Inventory, Slot, Stack};
use loam_protocol::EntityId;
use loam_sim::{InventoryView, World};
use rustc_hash::FxHashMap;

use super::{Holdings, Owner};
use crate::land::Land;

/// Slots of an inventory that is not the player's own.
pub(crate) struct ShownList {
    /// What the form's grid calls it.
    pub(crate) grid: String,
    pub(crate) owner: Owner,
    pub(crate) list: String,
    pub(crate) first: usize,
    pub(crate) count: usize,
}

/// The part of a slot's stack that is on the cursor.
pub(crate) struct Lifted {
    pub(crate) owner: Owner,
    pub(crate) list: String,
    pub(crate) index: usize,
    pub(crate) count: u16,
}

#[derive(Default)]
pub(crate) struct Slots {
    /// Only players who have either.
    views: FxHashMap<EntityId, (Vec<ShownList>, Option<Lifted>)>,
}

impl Slots {
    pub(crate) fn set(
        &mut self,
        world: &mut World,
        id: EntityId,
        lists: Vec<ShownList>,
        lifted: Option<Lifted>,
    ) {
        if lists.is_empty() && lifted.is_none() {
            self.views.remove(&id);
            if let Some(player) = world.player_mut(id) {
                player.set_inventory_view(InventoryView::default());
            }
        } else {
            self.views.insert(id, (lists, lifted));
        }
    }

    /// Call this once everything has moved. With `only`, the others' views may lag until the next call.
    pub(crate) fn show(
        &mut self,
        world: &mut World,
        land: &mut Land,
        holdings: &Holdings,
        only: Option<EntityId>,
    ) {
        self.views.retain(|&id, _| world.player(id).is_some());
        for (&id, (lists, lifted)) in
            self.views.iter().filter(|&(&id, _)| only.is_none_or(|only| only == id))
        {
            let mut slots_of = |owner, list: &str, first: usize, count: usize| {
                let held = holdings
                    .read(Some(&mut *world), land, owner)
                    .map_or(&[][..], |(_, it)| it.list(list));
                Vec::from_iter(held.iter().skip(first).take(count).cloned())
            };
            let shown = |it: &ShownList| {
                let mut slots = slots_of(it.owner, &it.list, it.first, it.count);
                let lifted = lifted
                    .as_ref()
                    .filter(|lifted| (lifted.owner, &lifted.list) == (it.owner, &it.list));
                if let Some(lifted) = lifted
                    && let Some(slot) = slots.get_mut(lifted.index.wrapping_sub(it.first))
                {
                    *slot = slot.take().and_then(|stack| {
                        with_count(stack.count.saturating_sub(lifted.count), stack)
                    });
                }
                (it.grid.clone(), slots)
            };
            let opened = Inventory::from_lists(BTreeMap::from_iter(lists.iter().map(shown)));
            let source =
                lifted.as_ref().and_then(|it| slots_of(it.owner, &it.list, it.index, 1).pop()?);
            let Some(player) = world.player_mut(id) else { continue };
            let own = lifted.as_ref().map(|lifted| {
                let mut own = player.inventory().clone();
                if lifted.owner == Owner::Player(id) {
                    own.take(&lifted.list, lifted.index, lifted.count);
                }
                own.ensure_list(CURSOR_LIST, 1);
                own.list_mut(CURSOR_LIST)[0] =
                    source.and_then(|stack| with_count(stack.count.min(lifted.count), stack));
                own
            });
            player.set_inventory_view(InventoryView { player: own, opened: Some(opened) });
        }
    }
}

fn with_count(count: u16, stack: Stack) -> Slot {
    (count > 0).then_some(Stack { count, ..stack })
}
