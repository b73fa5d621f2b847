//! What players see in the slots of their forms.
//!
//! A formspec can show the lists of any inventory, which the client is sent as one. And a stack that a player has
//! picked up stays in its slot until it is put down, since mods decide on whole moves. So the client is shown the
//! slot without it, and the cursor with it.

use std::collections::BTreeMap;

use loam_items::{CURSOR_LIST, Inventory};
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

    /// Call this once everything has moved.
    pub(crate) fn show(&mut self, world: &mut World, land: &mut Land, holdings: &Holdings) {
        self.views.retain(|&id, _| world.player(id).is_some());
        for (&id, (lists, lifted)) in &self.views {
            let mut on_cursor = None;
            let mut inventory_of = |owner| {
                let mut inventory = holdings
                    .read(Some(&mut *world), land, owner)
                    .map(|(_, it)| it.clone())
                    .unwrap_or_default();
                if let Some(lifted) = lifted.as_ref().filter(|it| it.owner == owner) {
                    on_cursor = inventory.take(&lifted.list, lifted.index, lifted.count);
                }
                inventory
            };
            let slots = |shown: &ShownList| {
                let slots = inventory_of(shown.owner)
                    .list(&shown.list)
                    .iter()
                    .skip(shown.first)
                    .take(shown.count)
                    .cloned()
                    .collect();
                (shown.grid.clone(), slots)
            };
            let opened = Inventory::from_lists(BTreeMap::from_iter(lists.iter().map(slots)));
            let mut own = lifted.as_ref().map(|lifted| {
                inventory_of(lifted.owner);
                inventory_of(Owner::Player(id))
            });
            if let Some(own) = &mut own {
                own.ensure_list(CURSOR_LIST, 1);
                own.list_mut(CURSOR_LIST)[0] = on_cursor;
            }
            if let Some(player) = world.player_mut(id) {
                player.set_inventory_view(InventoryView { player: own, opened: Some(opened) });
            }
        }
    }
}
