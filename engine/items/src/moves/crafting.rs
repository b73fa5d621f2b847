//! The moves that use a player's crafting grid.

use crate::{CRAFT_LIST, MAIN_LIST, MoveError, Slot, Stack, Table, inventory::transfer};

impl Table<'_> {
    /// Crafts the grid's result once into the cursor, or with `all` as often as it fits into the
    /// inventory.
    pub(crate) fn craft(&mut self, all: bool, cursor: &mut Slot) -> Result<(), MoveError> {
        let cells = self.grid_cells()?;
        let first = self
            .items
            .craft(&self.player.list(CRAFT_LIST)[..cells])
            .ok_or(MoveError::NoSuchRecipe)?;
        while self.items.craft(&self.player.list(CRAFT_LIST)[..cells]) == Some(first) {
            let (mut after, mut held, mut made) =
                (self.player.clone(), cursor.clone(), Some(first.clone()));
            match all {
                true => made = after.add(MAIN_LIST, first.clone(), self.items),
                false => transfer(&mut made, &mut held, u16::MAX, self.items),
            }
            if made.is_some() {
                break;
            }
            for cell in 0..cells {
                after.take(CRAFT_LIST, cell, 1);
            }
            (*self.player, *cursor) = (after, held);
            if !all {
                break;
            }
        }
        Ok(())
    }

    /// Fills the grid with a recipe's ingredients from the inventory: for one more result, or with
    /// `all` for as many as there are items for.
    pub(crate) fn fill_grid(&mut self, recipe: usize, all: bool) -> Result<(), MoveError> {
        let (cells, items) = (self.grid_cells()?, self.items);
        let recipe = items.recipes().get(recipe).ok_or(MoveError::NoSuchRecipe)?;
        let grid = &self.player.list(CRAFT_LIST)[..cells];
        let laid = grid
            .iter()
            .flatten()
            .map(|stack| stack.count)
            .min()
            .filter(|_| recipe.matches(grid, items));
        let mut after = self.player.clone();
        let stuck: Vec<Stack> =
            (0..cells).filter_map(|cell| after.put_away(CRAFT_LIST, cell, items)).collect();
        let mut layers = 0;
        while stuck.is_empty() && (all || layers <= laid.unwrap_or(0)) {
            let sources = recipe
                .sources(cells.isqrt(), after.list(MAIN_LIST), items)
                .ok_or(MoveError::NoSuchRecipe)?;
            let mut next = after.clone();
            let is_whole = sources.into_iter().enumerate().all(|(cell, source)| {
                source.is_none_or(|source| {
                    let mut part = source.ok().and_then(|at| next.take(MAIN_LIST, at, 1));
                    let was_there = part.is_some();
                    transfer(&mut part, &mut next.list_mut(CRAFT_LIST)[cell], 1, items);
                    was_there && part.is_none()
                })
            });
            if !is_whole || next == after {
                break;
            }
            (after, layers) = (next, layers + 1);
        }
        if layers == 0 {
            return Err(MoveError::NoSuchRecipe);
        }
        *self.player = after;
        Ok(())
    }

    fn grid_cells(&self) -> Result<usize, MoveError> {
        let cells = self
            .grids
            .iter()
            .find(|grid| grid.list == CRAFT_LIST)
            .map(|grid| usize::from(grid.count));
        cells
            .filter(|&cells| cells <= self.player.list(CRAFT_LIST).len())
            .ok_or(MoveError::NoSuchSlot)
    }
}
