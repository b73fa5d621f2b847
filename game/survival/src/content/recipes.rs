//! Reads what is crafted and what is smelted.

use std::collections::{BTreeMap, BTreeSet};

use loam_items::{Ingredient, Pattern, Recipe, Stack};
use serde::Deserialize;

use super::{
    items::ItemIndex,
    pack::Pack,
    source::{ContentError, Name, Source},
};

/// More recipes are refused.
const RECIPES_MAX: usize = 1 << 14;
/// The edge of the workbench's grid.
const GRID_EDGE: usize = 3;

/// A later pack's recipe replaces one of the same name. With a count of 0, it only removes it.
pub(super) fn crafting(packs: &[Pack], items: &ItemIndex) -> Result<Vec<Recipe>, ContentError> {
    let mut recipes = Vec::<(String, Recipe)>::new();
    for pack in packs {
        let mut in_this_pack = BTreeSet::new();
        for source in pack.sources("recipes") {
            for (name, entry) in source.entries::<Entry>()? {
                let full = source.new_name(&name)?;
                let is_first = in_this_pack.insert(full.clone());
                source.require(is_first, &name, || format!("`{name}` is defined twice"))?;
                let known = recipes.len();
                recipes.retain(|(old, _)| *old != full);
                if entry.count == Some(0) {
                    let existed = recipes.len() < known;
                    source.require(existed, &name, || format!("no recipe is called `{name}`"))?;
                } else {
                    recipes.push((full, entry.recipe(source, &name, items)?));
                }
                let has_room = recipes.len() <= RECIPES_MAX;
                source.require(has_room, &name, || format!("more than {RECIPES_MAX} recipes"))?;
            }
        }
    }
    Ok(recipes.into_iter().map(|(_, recipe)| recipe).collect())
}

/// Each key becomes its value in a furnace. An empty value removes an earlier entry.
pub(super) fn smelting(
    packs: &[Pack],
    items: &ItemIndex,
) -> Result<BTreeMap<String, String>, ContentError> {
    let mut smelting = BTreeMap::new();
    for source in packs.iter().flat_map(|pack| pack.sources("smelting")) {
        for (input, output) in source.entries::<Name>()? {
            let full = |name: &Name| Ok(items.find(source, name, name.get_ref())?.name.clone());
            if output.get_ref().is_empty() {
                smelting.remove(&full(&input)?);
            } else {
                smelting.insert(full(&input)?, full(&output)?);
            }
        }
    }
    Ok(smelting)
}

/// In `rows` and `parts`, a word is an item, `#GROUP`, or in a row `.` for an empty cell.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    /// The recipe's own name, if none is given.
    makes: Option<Name>,
    count: Option<u16>,
    rows: Option<Vec<Name>>,
    parts: Option<Vec<Name>>,
}

impl Entry {
    fn recipe(
        &self,
        source: &Source,
        name: &Name,
        items: &ItemIndex,
    ) -> Result<Recipe, ContentError> {
        let makes = self.makes.as_ref().unwrap_or(name);
        let output = items.find(source, makes, makes.get_ref())?;
        let count = self.count.unwrap_or(1);
        source.require(count <= output.stack_max, name, || {
            format!("a stack of `{makes}` holds only {}", output.stack_max)
        })?;
        let pattern = match (&self.rows, &self.parts) {
            (Some(rows), None) => shaped(source, name, rows, items)?,
            (None, Some(parts)) => {
                let fits = (1..=GRID_EDGE * GRID_EDGE).contains(&parts.len());
                source.require(fits, name, || format!("`{name}` must have 1 to 9 parts"))?;
                let parts =
                    parts.iter().map(|part| ingredient(source, part, part.get_ref(), items));
                Pattern::Shapeless(parts.collect::<Result<_, _>>()?)
            }
            _ => return Err(source.error(name, format!("`{name}` needs either `rows` or `parts`"))),
        };
        Ok(Recipe { output: Stack::new(output.name.clone(), count), pattern })
    }
}

fn shaped(
    source: &Source,
    name: &Name,
    rows: &[Name],
    items: &ItemIndex,
) -> Result<Pattern, ContentError> {
    let width = rows.first().map_or(0, |row| row.get_ref().split_whitespace().count());
    let mut cells = Vec::new();
    for row in rows {
        let words = Vec::from_iter(row.get_ref().split_whitespace());
        source.require(words.len() == width, row, || {
            format!("this row must have {width} cells, as the first has; `.` is an empty one")
        })?;
        for word in words {
            cells.push((word != ".").then(|| ingredient(source, row, word, items)).transpose()?);
        }
    }
    let fits = width <= GRID_EDGE && rows.len() <= GRID_EDGE && cells.iter().any(Option::is_some);
    source.require(fits, name, || format!("`{name}` must hold something, and fit a 3x3 grid"))?;
    Ok(Pattern::Shaped { width: width as u8, cells })
}

fn ingredient(
    source: &Source,
    at: &Name,
    word: &str,
    items: &ItemIndex,
) -> Result<Ingredient, ContentError> {
    let Some(group) = word.strip_prefix('#') else {
        return Ok(Ingredient::Item(items.find(source, at, word)?.name.clone()));
    };
    source.require(items.has_group(group), at, || format!("no item is in the group `{group}`"))?;
    Ok(Ingredient::Group(group.to_owned()))
}
