//! Crafting recipes, and matching them against a grid.

use serde::{Deserialize, Serialize};

use crate::{ItemRegistry, Slot, Stack};

/// A pattern of ingredients, and the stack that crafting it gives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipe {
    pub output: Stack,
    pub pattern: Pattern,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pattern {
    /// Ingredients row by row from the top. The pattern may lie anywhere on the grid, and may be
    /// mirrored.
    Shaped { width: u8, cells: Vec<Option<Ingredient>> },
    /// Ingredients in any arrangement.
    Shapeless(Vec<Ingredient>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Ingredient {
    Item(String),
    /// Any item of the group.
    Group(String),
}

impl Ingredient {
    pub fn accepts(&self, item: &str, items: &ItemRegistry) -> bool {
        match self {
            Self::Item(name) => name == item,
            Self::Group(group) => items.rating(item, group) > 0,
        }
    }
}

/// For one cell of a grid: nothing, the slot that fills it, or the ingredient that is missing.
type Source<'a> = Option<Result<usize, &'a Ingredient>>;

impl Recipe {
    /// The recipe laid out from the top left of a square grid; `None` if it does not fit.
    pub fn layout(&self, edge: usize) -> Option<Vec<Option<&Ingredient>>> {
        let mut grid = vec![None; edge * edge];
        match &self.pattern {
            Pattern::Shaped { width, cells } => {
                let width = Some(usize::from(*width)).filter(|width| (1..=edge).contains(width))?;
                for (at, cell) in cells.iter().enumerate() {
                    *grid.get_mut(at / width * edge + at % width)? = cell.as_ref();
                }
            }
            Pattern::Shapeless(parts) => {
                for (at, part) in parts.iter().enumerate() {
                    *grid.get_mut(at)? = Some(part);
                }
            }
        }
        Some(grid)
    }

    /// For each cell of the [`layout`](Self::layout), the index in `stock` of the stack that would
    /// supply it, or else the ingredient that is missing there.
    pub fn sources<'a>(
        &'a self,
        edge: usize,
        stock: &[Slot],
        items: &ItemRegistry,
    ) -> Option<Vec<Source<'a>>> {
        let makes_other = |sources: &[Source]| self.made_instead(sources, stock, items).is_some();
        let first = self.sources_preferring(None, edge, stock, items)?;
        if !makes_other(&first) {
            return Some(first);
        }
        // A more specific recipe wins with those things, but it may not with others of their group.
        let kinds = stock.iter().flatten().filter(|it| it.fields.is_empty()).map(Stack::kind);
        let mut others =
            kinds.filter_map(|it| self.sources_preferring(Some(it), edge, stock, items));
        others.find(|it| it.iter().flatten().all(Result::is_ok) && !makes_other(it)).or(Some(first))
    }

    /// What a grid that is filled from these [`sources`](Self::sources) would make, if a more specific recipe wins there.
    pub fn made_instead<'a>(
        &self,
        sources: &[Source],
        stock: &[Slot],
        items: &'a ItemRegistry,
    ) -> Option<&'a str> {
        if sources.iter().flatten().any(Result::is_err) {
            return None;
        }
        let grid = Vec::from_iter(sources.iter().map(|it| stock[(*it)?.ok()?].clone()));
        items.craft(&grid).map(Stack::kind).filter(|&it| it != self.output.kind())
    }

    fn sources_preferring<'a>(
        &'a self,
        preferred: Option<&str>,
        edge: usize,
        stock: &[Slot],
        items: &ItemRegistry,
    ) -> Option<Vec<Source<'a>>> {
        let mut left: Vec<_> =
            stock.iter().map(|slot| slot.as_ref().map_or(0, |stack| stack.count)).collect();
        let layout = self.layout(edge)?;
        let mut sources = vec![None; layout.len()];
        // Match named items first, or a group might use up the one item that a named ingredient
        // needs.
        let mut wanted: Vec<_> =
            layout.into_iter().enumerate().filter_map(|(at, part)| Some((part?, at))).collect();
        wanted.sort();
        for (part, cell) in wanted {
            let offers = |&at: &usize| {
                left[at] > 0
                    && stock[at].as_ref().is_some_and(|stack| part.accepts(stack.kind(), items))
            };
            // What is enchanted, named or written in is taken last.
            let rank = |&at: &usize| {
                stock[at].as_ref().map(|it| (!it.fields.is_empty(), Some(it.kind()) != preferred))
            };
            let source =
                (0..stock.len()).filter(offers).min_by_key(rank).inspect(|&at| left[at] -= 1);
            sources[cell] = Some(source.ok_or(part));
        }
        Some(sources)
    }

    /// Whether a square grid holds exactly this recipe.
    pub(crate) fn matches(&self, grid: &[Slot], items: &ItemRegistry) -> bool {
        let edge = grid.len().isqrt();
        let fits = |part: &Ingredient, at: usize| {
            grid[at].as_ref().is_some_and(|stack| part.accepts(stack.kind(), items))
        };
        let used: Vec<_> = (0..edge * edge).filter(|&at| grid[at].is_some()).collect();
        match &self.pattern {
            Pattern::Shapeless(parts) => parts.len() == used.len() && can_pair(parts, &used, &fits),
            Pattern::Shaped { width, cells } => {
                let width = usize::from(*width).max(1);
                let parts = || {
                    cells
                        .iter()
                        .enumerate()
                        .filter_map(|(at, cell)| Some((at % width, at / width, cell.as_ref()?)))
                };
                let lies_at = |corner: usize, is_mirrored: bool| {
                    parts().all(|(x, y, part)| {
                        let (x, y) = (
                            corner % edge + if is_mirrored { width - 1 - x } else { x },
                            corner / edge + y,
                        );
                        x < edge && y < edge && fits(part, y * edge + x)
                    })
                };
                parts().count() == used.len()
                    && (0..edge * edge)
                        .any(|corner| lies_at(corner, false) || lies_at(corner, true))
            }
        }
    }
}

/// Whether each part can be given a cell of its own.
fn can_pair(
    parts: &[Ingredient],
    cells: &[usize],
    fits: &impl Fn(&Ingredient, usize) -> bool,
) -> bool {
    // The sets of cells that the parts so far can take, as bits. There are far fewer sets than orders.
    let mut cell_sets = vec![0_u32];
    for part in parts {
        let options = (0..cells.len()).filter(|&at| fits(part, cells[at])).map(|at| 1_u32 << at);
        cell_sets = options
            .flat_map(|cell| {
                cell_sets
                    .iter()
                    .filter(move |&&taken| taken & cell == 0)
                    .map(move |taken| taken | cell)
            })
            .collect();
        cell_sets.sort_unstable();
        cell_sets.dedup();
    }
    !cell_sets.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ItemDef;

    #[test]
    fn a_group_is_filled_with_things_for_which_no_other_recipe_wins() {
        let groups = [("planks".to_owned(), 1)].into();
        let plank = ItemDef { groups, ..ItemDef::default() };
        let defs = ["cherry", "oak"].map(|it| ItemDef { name: it.to_owned(), ..plank.clone() });
        let recipe = |output, part| Recipe {
            output: Stack::new(output, 1),
            pattern: Pattern::Shapeless(vec![part]),
        };
        let any = recipe("slab", Ingredient::Group("planks".to_owned()));
        let cherry = recipe("cherry_slab", Ingredient::Item("cherry".to_owned()));
        let items = ItemRegistry::new(defs.into()).with_recipes(vec![any.clone(), cherry]);
        let stock = ["cherry", "oak"].map(|it| Some(Stack::new(it, 1)));
        assert_eq!(any.sources(1, &stock, &items), Some(vec![Some(Ok(1))]));
        assert_eq!(any.sources(1, &stock[..1], &items), Some(vec![Some(Ok(0))]));
    }
}
