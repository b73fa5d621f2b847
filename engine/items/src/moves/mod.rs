//! Inventory moves: what a player can do with the slots of an open form.

mod crafting;

use serde::{Deserialize, Serialize};

use crate::{
    CRAFT_LIST, CURSOR_LIST, HOTBAR_SLOTS, Inventory, ItemRegistry, MAIN_LIST, Slot, Stack,
    inventory::{CRAFT_SLOTS, split, transfer},
};

/// Whose inventory a slot is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Holder {
    Player,
    /// The node whose form is open.
    Opened,
}

/// The address of one slot.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SlotRef {
    pub holder: Holder,
    pub list: String,
    pub index: u16,
}

impl SlotRef {
    /// A slot of the player's main list, whose first nine are the hotbar.
    pub fn main(index: u16) -> Self {
        Self { holder: Holder::Player, list: MAIN_LIST.to_owned(), index }
    }
}

/// Consecutive slots that a form shows. A move can only touch slots that are in a grid.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grid {
    pub holder: Holder,
    pub list: String,
    pub first: u16,
    pub count: u16,
    pub accepts: Accepts,
}

impl Grid {
    /// Part of the player's main list.
    pub fn main(slots: std::ops::Range<usize>) -> Self {
        Self {
            holder: Holder::Player,
            list: MAIN_LIST.to_owned(),
            first: slots.start as u16,
            count: slots.len() as u16,
            accepts: Accepts::Anything,
        }
    }

    /// The player's crafting grid, 2 or 3 slots each way.
    pub fn crafting(edge: u8) -> Self {
        Self { list: CRAFT_LIST.to_owned(), ..Self::main(0..usize::from(edge.min(3)).pow(2)) }
    }

    pub fn slots(&self) -> impl Iterator<Item = SlotRef> {
        (self.first..self.first.saturating_add(self.count)).map(|index| SlotRef {
            holder: self.holder,
            list: self.list.clone(),
            index,
        })
    }

    fn holds(&self, slot: &SlotRef) -> bool {
        (self.holder, &self.list) == (slot.holder, &slot.list)
            && slot.index.checked_sub(self.first).is_some_and(|at| at < self.count)
    }
}

/// What may be put into a grid.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Accepts {
    Anything,
    Group(String),
    /// Items can only be taken out, as from an output slot.
    Nothing,
}

/// One inventory gesture. Only crafting, `Conjure` and `Discard` create or destroy items, and the
/// last two need endless items.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Move {
    /// Picks the stack up, puts the cursor's down, or swaps the two.
    Click(SlotRef),
    /// Picks up half, or puts down one.
    SplitClick(SlotRef),
    /// Sends the stack to the other part of the form.
    Send(SlotRef),
    /// Shares the cursor's stack evenly over the slots, or gives each one item.
    Spread {
        slots: Vec<SlotRef>,
        one_each: bool,
    },
    /// Collects more of the cursor's item from the whole form.
    Gather,
    SwapWithHotbar {
        slot: SlotRef,
        hotbar: u8,
    },
    /// Throws from a slot, or from the cursor.
    Drop {
        slot: Option<SlotRef>,
        all: bool,
    },
    /// Crafts the grid's result into the cursor, or with `all` as many as fit into the inventory.
    Craft {
        all: bool,
    },
    /// Fills the crafting grid with the recipe of that index: for one more result, or with `all`
    /// for as many as there are items for.
    FillGrid {
        recipe: u32,
        all: bool,
    },
    /// Puts the cursor's stack and the crafting grid away, as when a form closes. What does not fit is dropped.
    ReturnCursor,
    /// Replaces what a slot, or the cursor, holds with new items.
    Conjure {
        item: String,
        count: u16,
        into: Option<SlotRef>,
    },
    /// Destroys what a slot, or the cursor, holds.
    Discard {
        slot: Option<SlotRef>,
    },
}

/// Why a move was refused. Nothing has changed.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum MoveError {
    #[error("no such slot is on show")]
    NoSuchSlot,
    #[error("no such item")]
    NoSuchItem,
    #[error("that takes endless items")]
    NotEndless,
    #[error("nothing can be made of that")]
    NoSuchRecipe,
}

/// The inventories and grids that a move can reach, and the rules that apply to it.
pub struct Table<'a> {
    pub player: &'a mut Inventory,
    pub opened: Option<&'a mut Inventory>,
    pub grids: &'a [Grid],
    pub items: &'a ItemRegistry,
    pub endless_items: bool,
}

impl<'a> Table<'a> {
    /// Makes a move. Returns the stacks that it throws into the world.
    pub fn apply(&mut self, gesture: &Move) -> Result<Vec<Stack>, MoveError> {
        // The cursor's stack is taken out, so that it and a slot can be borrowed together.
        let mut cursor = self.player.take(CURSOR_LIST, 0, u16::MAX);
        let thrown = self.apply_holding(gesture, &mut cursor);
        self.player.ensure_list(CURSOR_LIST, 1);
        self.player.list_mut(CURSOR_LIST)[0] = cursor;
        thrown
    }

    fn apply_holding(
        &mut self,
        gesture: &Move,
        cursor: &mut Slot,
    ) -> Result<Vec<Stack>, MoveError> {
        match gesture {
            Move::Click(at) => self.click(at, cursor, false)?,
            Move::SplitClick(at) => self.click(at, cursor, true)?,
            Move::Send(at) => self.send(at)?,
            Move::Spread { slots, one_each } => self.spread(slots, *one_each, cursor)?,
            Move::Gather => self.gather(cursor),
            Move::SwapWithHotbar { slot, hotbar } => self.swap_with_hotbar(slot, *hotbar)?,
            Move::Drop { slot, all } => {
                let count = if *all { u16::MAX } else { 1 };
                return Ok(split(self.slot_or(slot, cursor)?, count).into_iter().collect());
            }
            Move::Craft { all } => self.craft(*all, cursor)?,
            Move::FillGrid { recipe, all } => self.fill_grid(*recipe as usize, *all)?,
            Move::ReturnCursor => {
                let held =
                    cursor.take().and_then(|held| self.player.add(MAIN_LIST, held, self.items));
                let laid = (0..CRAFT_SLOTS)
                    .filter_map(|cell| self.player.put_away(CRAFT_LIST, cell, self.items));
                return Ok(held.into_iter().chain(laid).collect());
            }
            Move::Conjure { .. } | Move::Discard { .. } if !self.endless_items => {
                return Err(MoveError::NotEndless);
            }
            Move::Conjure { item, count, into } => {
                if item.is_empty() || self.items.def(item).is_none() {
                    return Err(MoveError::NoSuchItem);
                }
                let count = (*count).clamp(1, self.items.stack_max(item));
                *self.slot_or(into, cursor)? = Some(Stack::new(item, count));
            }
            Move::Discard { slot } => *self.slot_or(slot, cursor)? = None,
        }
        Ok(Vec::new())
    }

    fn click(&mut self, at: &SlotRef, cursor: &mut Slot, halve: bool) -> Result<(), MoveError> {
        let (items, is_accepted) = (self.items, self.accepts(self.grid(at)?, cursor));
        let slot = self.slot(at)?;
        match (&*cursor, &*slot) {
            (None, Some(stack)) if halve => *cursor = split(slot, stack.count.div_ceil(2)),
            (None, _) => *cursor = slot.take(),
            _ if !is_accepted => transfer(slot, cursor, u16::MAX, items),
            (Some(held), Some(stack)) if !held.stacks_with(stack) => std::mem::swap(cursor, slot),
            _ => transfer(cursor, slot, if halve { 1 } else { u16::MAX }, items),
        }
        Ok(())
    }

    fn send(&mut self, at: &SlotRef) -> Result<(), MoveError> {
        let home = self.grid(at)?;
        let mut moving = self.slot(at)?.take();
        let mut targets: Vec<_> = self
            .grids
            .iter()
            .filter(|&grid| grid != home && grid.list != CRAFT_LIST && self.accepts(grid, &moving))
            .collect();
        // Prefer the other inventory to the slot's own, and a grid meant for this item to any
        // other.
        let rank = |grid: &Grid| (grid.holder == home.holder, grid.accepts == Accepts::Anything);
        let best = targets.iter().map(|grid| rank(grid)).min();
        targets.retain(|grid| Some(rank(grid)) == best);
        targets.sort_by_key(|grid| grid.first);
        let items = self.items;
        for occupied in [true, false] {
            for target in targets.iter().flat_map(|grid| grid.slots()) {
                if let Some(slot) =
                    self.slot(&target).ok().filter(|slot| slot.is_some() == occupied)
                {
                    transfer(&mut moving, slot, u16::MAX, items);
                }
            }
        }
        *self.slot(at)? = moving;
        Ok(())
    }

    fn spread(
        &mut self,
        slots: &[SlotRef],
        one_each: bool,
        cursor: &mut Slot,
    ) -> Result<(), MoveError> {
        let mut targets = Vec::new();
        for at in slots {
            let is_accepted = self.accepts(self.grid(at)?, cursor);
            let clashes =
                matches!((&*self.slot(at)?, &*cursor), (Some(a), Some(b)) if !a.stacks_with(b));
            if is_accepted && !clashes && !targets.contains(&at) {
                targets.push(at);
            }
        }
        let held = cursor.as_ref().map_or(0, |stack| usize::from(stack.count));
        let share = if one_each { 1 } else { (held / targets.len().max(1)).max(1) as u16 };
        let items = self.items;
        for at in targets {
            transfer(cursor, self.slot(at)?, share, items);
        }
        Ok(())
    }

    fn gather(&mut self, cursor: &mut Slot) {
        let (items, grids) = (self.items, self.grids);
        for at in grids.iter().flat_map(Grid::slots) {
            if let (Some(_), Ok(slot)) = (&*cursor, self.slot(&at)) {
                transfer(slot, cursor, u16::MAX, items);
            }
        }
    }

    fn swap_with_hotbar(&mut self, at: &SlotRef, hotbar: u8) -> Result<(), MoveError> {
        let other = SlotRef::main(hotbar.into());
        if usize::from(hotbar) >= HOTBAR_SLOTS {
            return Err(MoveError::NoSuchSlot);
        }
        let (grid, incoming) = (self.grid(at)?, self.slot(&other)?.clone());
        if self.accepts(grid, &incoming) {
            let outgoing = std::mem::replace(self.slot(at)?, incoming);
            *self.slot(&other)? = outgoing;
        }
        Ok(())
    }

    fn accepts(&self, grid: &Grid, offered: &Slot) -> bool {
        offered.as_ref().is_none_or(|stack| match &grid.accepts {
            Accepts::Anything => true,
            Accepts::Group(group) => {
                self.items.def(stack.kind()).is_some_and(|def| def.groups.contains_key(group))
            }
            Accepts::Nothing => false,
        })
    }

    fn grid(&self, at: &SlotRef) -> Result<&'a Grid, MoveError> {
        self.grids.iter().find(|grid| grid.holds(at)).ok_or(MoveError::NoSuchSlot)
    }

    fn slot(&mut self, at: &SlotRef) -> Result<&mut Slot, MoveError> {
        self.grid(at)?;
        let inventory = match at.holder {
            Holder::Player => &mut *self.player,
            Holder::Opened => self.opened.as_deref_mut().ok_or(MoveError::NoSuchSlot)?,
        };
        inventory.list_mut(&at.list).get_mut(usize::from(at.index)).ok_or(MoveError::NoSuchSlot)
    }

    fn slot_or<'s>(
        &'s mut self,
        at: &Option<SlotRef>,
        cursor: &'s mut Slot,
    ) -> Result<&'s mut Slot, MoveError> {
        at.as_ref().map_or(Ok(cursor), |at| self.slot(at))
    }
}

#[cfg(test)]
mod tests;
