//! What players see in the slots of their forms.
//!
//! A formspec can show the lists of any inventory, which the client is sent as one. And a stack that a player has
//! picked up stays in its slot until it is put down, since mods decide on whole moves. So the client is shown the
//! slot without it, and the cursor with it.

use std::collections::BTreeMap;

use loam_items::{CURSOR_LIST, Inventory, Slot, Stack};
use loam_protocol::{EntityId, Form, FormId};
use loam_sim::{Fields, InventoryView, World};
use rustc_hash::FxHashMap;

use super::{
    Holdings, Owner,
    stack_looks::{StackLook, StackLooks},
};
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
    views: FxHashMap<EntityId, View>,
    looks: StackLooks,
}

#[derive(Default)]
struct View {
    lists: Vec<ShownList>,
    lifted: Option<Lifted>,
    /// The last form that a mod has shown.
    form: FormId,
    /// The player's own inventory and the others, as they were when they were last shown.
    shown: Option<[Inventory; 2]>,
}

impl Slots {
    pub(crate) fn open(&mut self, world: &mut World, id: EntityId, form: Form) {
        if !self.is_shown_to(id) {
            // What is on the cursor in one of the game's own forms goes back first.
            world.put_form_away(id);
        }
        world.show_form(id, form, None);
        if let Some(player) = world.player(id) {
            self.views.entry(id).or_default().form = player.open_form();
        }
    }

    /// Leaves the player's slots to the engine again.
    pub(crate) fn hide(&mut self, world: &mut World, id: EntityId) {
        if let (Some(_), Some(player)) = (self.views.remove(&id), world.player_mut(id)) {
            player.clear_inventory_view();
        }
    }

    pub(crate) fn is_shown_to(&self, id: EntityId) -> bool {
        self.views.contains_key(&id)
    }

    /// The players who no longer have the mod's form open.
    pub(crate) fn replaced(&self, world: &World) -> Vec<EntityId> {
        let is_open = |id, view: &View| world.player(id).is_some_and(|it| it.has_open(view.form));
        self.views.iter().filter(|&(&id, view)| !is_open(id, view)).map(|(&id, _)| id).collect()
    }

    pub(crate) fn set(&mut self, id: EntityId, lists: Vec<ShownList>, lifted: Option<Lifted>) {
        let view = self.views.entry(id).or_default();
        (view.lists, view.lifted) = (lists, lifted);
    }

    /// Takes the fields for a look that [`show`](Self::show) has returned.
    pub(crate) fn learn(&mut self, look: StackLook, fields: Fields) {
        self.looks.learn(look, fields);
    }

    /// Returns the looks of stacks that it must learn, before it is called again. Call this once everything has moved. With `only`, the others' views may lag until the next call.
    pub(crate) fn show(
        &mut self,
        world: &mut World,
        land: &mut Land,
        holdings: &Holdings,
        only: Option<EntityId>,
    ) -> Vec<StackLook> {
        let mut changed = Vec::new();
        self.views.retain(|&id, _| world.player(id).is_some());
        for (&id, View { lists, lifted, shown: last, .. }) in
            self.views.iter_mut().filter(|&(&id, _)| only.is_none_or(|only| only == id))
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
            let now = [own.unwrap_or_else(|| player.inventory().clone()), opened];
            if last.as_ref() != Some(&now) {
                let [own, opened] =
                    now.each_ref().map(|it| Some(self.looks.dress(it, &player.client.language)));
                player.set_inventory_view(InventoryView { player: own, opened });
                changed.push((last, now));
            }
        }
        let unknown = self.looks.take_unknown();
        changed.into_iter().for_each(|(last, now)| *last = unknown.is_empty().then_some(now));
        unknown
    }
}

fn with_count(count: u16, stack: Stack) -> Slot {
    (count > 0).then_some(Stack { count, ..stack })
}
