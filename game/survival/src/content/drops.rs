//! Reads what nodes, creatures and loot chests give.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{
    items::ItemIndex,
    pack::Pack,
    source::{ContentError, Name, Source},
};

/// A longer list is refused.
const DROPS_MAX: usize = 64;

/// One line of a list of drops. Each is rolled by itself.
#[derive(Clone, Debug, PartialEq)]
pub struct DropEntry {
    pub item: String,
    /// The least and the most, which never exceeds a stack.
    pub count: [u16; 2],
    /// From 0 to 1.
    pub chance: f32,
}

/// A later list replaces an earlier one of its name. `can_drop` knows the nodes and creatures.
pub(super) fn load(
    packs: &[Pack],
    items: &ItemIndex,
    can_drop: impl Fn(&str) -> bool,
) -> Result<BTreeMap<String, Vec<DropEntry>>, ContentError> {
    let mut drops = BTreeMap::new();
    for source in packs.iter().flat_map(|pack| pack.sources("drops")) {
        for (name, entries) in source.entries::<Vec<Entry>>()? {
            let full = source.new_name(&name)?;
            source.require(full.starts_with("loot:") || can_drop(&full), &name, || {
                format!("no node or creature is called `{name}`")
            })?;
            source.require(entries.len() <= DROPS_MAX, &name, || {
                format!("`{name}` has more than {DROPS_MAX} drops")
            })?;
            let list = entries.iter().map(|entry| entry.check(source, items));
            drops.insert(full, list.collect::<Result<_, _>>()?);
        }
    }
    Ok(drops)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    item: Name,
    count: Option<[u16; 2]>,
    chance: Option<f32>,
}

impl Entry {
    fn check(&self, source: &Source, items: &ItemIndex) -> Result<DropEntry, ContentError> {
        let item = items.find(source, &self.item, self.item.get_ref())?;
        let count @ [low, high] = self.count.unwrap_or([1, 1]);
        let chance = self.chance.unwrap_or(1.0);
        source.require(low <= high && high <= item.stack_max, &self.item, || {
            format!("`count` must be [low, high], and at most {}", item.stack_max)
        })?;
        source.require((0.0..=1.0).contains(&chance), &self.item, || {
            "`chance` must be from 0 to 1".to_owned()
        })?;
        Ok(DropEntry { item: item.name.clone(), count, chance })
    }
}
