//! The inventory as the server last sent it, with the player's unanswered moves on top.

use std::collections::VecDeque;

use loam_items::{Grid, Holder, Inventory, ItemRegistry, MAIN_LIST, Move, SlotRef, Stack, Table};

/// The inventories that a move can reach.
#[derive(Clone, Default)]
pub(crate) struct Inventories {
    pub(crate) player: Inventory,
    pub(crate) opened: Option<Inventory>,
}

#[derive(Default)]
pub(crate) struct PredictedInventory {
    shown: Inventories,
    confirmed: Inventories,
    /// Each change with the serial of its action.
    unanswered: VecDeque<(u32, Change)>,
    /// The hotbar slot in hand; `None` until the server has said which it was.
    selected: Option<u8>,
}

pub(super) enum Change {
    Move {
        gesture: Move,
        grids: Vec<Grid>,
        endless_items: bool,
    },
    /// One item of that hotbar slot has been placed.
    UseUp(u8),
}

impl Change {
    fn apply(&self, inventories: &mut Inventories, items: &ItemRegistry) -> bool {
        match *self {
            Self::Move { ref gesture, ref grids, endless_items } => {
                let player = &mut inventories.player;
                let opened = inventories.opened.as_mut();
                Table { player, opened, grids, items, endless_items }.apply(gesture).is_ok()
            }
            Self::UseUp(slot) => inventories.player.take(MAIN_LIST, slot.into(), 1).is_some(),
        }
    }
}

impl PredictedInventory {
    pub(crate) fn get(&self, holder: Holder) -> Option<&Inventory> {
        match holder {
            Holder::Player => Some(&self.shown.player),
            Holder::Opened => self.shown.opened.as_ref(),
        }
    }

    pub(crate) fn selected(&self) -> u8 {
        self.selected.unwrap_or(0)
    }

    pub(crate) fn held(&self) -> Option<&Stack> {
        self.shown.player.stack(MAIN_LIST, self.selected().into())
    }

    /// Returns whether the slot in hand has changed.
    pub(super) fn select(&mut self, slot: u8) -> bool {
        self.selected.replace(slot) != Some(slot)
    }

    /// Takes the server's slot, unless the player has chosen one since joining.
    pub(super) fn select_initially(&mut self, slot: u8) {
        self.selected.get_or_insert(slot);
    }

    /// How to get `item` into the hand: the move to make, if one is needed, and the slot to select.
    /// `None` if the player cannot have the item.
    pub(crate) fn plan_pick(
        &self,
        item: &str,
        endless_items: bool,
        hotbar_slots: u8,
    ) -> Option<(Option<Move>, u8)> {
        let slots = self.shown.player.list(MAIN_LIST);
        let owned =
            slots.iter().position(|slot| slot.as_ref().is_some_and(|stack| stack.name == item));
        let free = slots.iter().take(hotbar_slots.into()).position(Option::is_none);
        let hotbar =
            free.filter(|_| self.held().is_some()).map_or(self.selected(), |free| free as u8);
        let gesture = match owned {
            Some(slot) if slot < hotbar_slots.into() => return Some((None, slot as u8)),
            Some(slot) => Move::SwapWithHotbar { slot: SlotRef::main(slot as u16), hotbar },
            None if endless_items => Move::Conjure {
                item: item.to_owned(),
                count: 1,
                into: Some(SlotRef::main(hotbar.into())),
            },
            None => return None,
        };
        Some((Some(gesture), hotbar))
    }

    /// Returns whether the change is possible.
    pub(super) fn predict(&mut self, serial: u32, change: Change, items: &ItemRegistry) -> bool {
        let is_possible = change.apply(&mut self.shown, items);
        if is_possible {
            self.unanswered.push_back((serial, change));
        }
        is_possible
    }

    /// Drops the predictions up to `serial`, and makes the rest again over the server's copy. That
    /// copy is `inventories` if they are given, and is otherwise unchanged.
    pub(super) fn confirm(
        &mut self,
        serial: u32,
        inventories: Option<Inventories>,
        items: &ItemRegistry,
    ) {
        let answered = self.unanswered.iter().take_while(|(sent, _)| *sent <= serial).count();
        if answered == 0 && inventories.is_none() {
            return;
        }
        self.unanswered.drain(..answered);
        self.confirmed = inventories.unwrap_or_else(|| std::mem::take(&mut self.confirmed));
        self.shown = self.confirmed.clone();
        for (_, change) in &self.unanswered {
            change.apply(&mut self.shown, items);
        }
    }
}
