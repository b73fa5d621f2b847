//! Reads the tree of advancements.

use serde::Deserialize;

use super::{
    entries::{self, item},
    items::ItemIndex,
    pack::Pack,
    source::{ContentError, Name, full_name},
    statistics,
};

/// A deeper tree is refused.
const DEPTH_MAX: u8 = 12;

#[derive(Clone, Debug, PartialEq)]
pub struct Advancement {
    pub name: String,
    /// The one under which it is listed. One without begins a page of the journal.
    pub after: Option<String>,
    pub icon: String,
    /// The player must carry all of these at once.
    pub(crate) has: Vec<String>,
    /// Statistics, each with the count that it must reach.
    pub counts: Vec<(String, u32)>,
    pub(crate) experience: u16,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    after: Option<Name>,
    icon: Option<Name>,
    #[serde(default)]
    has: Vec<Name>,
    #[serde(default)]
    counts: std::collections::BTreeMap<String, u32>,
    #[serde(default)]
    experience: u16,
}

pub(super) fn load(packs: &[Pack], items: &ItemIndex) -> Result<Vec<Advancement>, ContentError> {
    let mut depths = std::collections::BTreeMap::<String, u8>::new();
    entries::load(packs, "advancements", |source, name, entry: Entry| {
        let (full, after) =
            (full_name(name.get_ref()), entry.after.as_ref().map(|it| full_name(it.get_ref())));
        let depth = after.as_ref().map_or(Some(0), |it| depths.get(it).map(|depth| depth + 1));
        let depth =
            depth.ok_or_else(|| source.error(name, "`after` must name an earlier advancement"))?;
        // A replacement that moved deeper could come after itself.
        let depth_max = depths.get(&full).copied().unwrap_or(DEPTH_MAX);
        source.require(depth <= depth_max, name, || {
            format!("`{name}` may be at most {depth_max} deep")
        })?;
        source.require(!entry.has.is_empty() || !entry.counts.is_empty(), name, || {
            format!("`{name}` needs `has` or `counts`")
        })?;
        if let Some(unknown) = entry.counts.keys().find(|it| !statistics::is_known(it)) {
            return Err(source.error(name, format!("there is no statistic `{unknown}`")));
        }
        let icon = entry.icon.as_ref().or(entry.has.first());
        let icon = icon.ok_or_else(|| source.error(name, format!("`{name}` needs an `icon`")))?;
        depths.insert(full.clone(), depth);
        Ok(Advancement {
            name: full,
            after,
            icon: item(items, source, icon)?,
            has: entry.has.iter().map(|it| item(items, source, it)).collect::<Result<_, _>>()?,
            counts: entry.counts.into_iter().collect(),
            experience: entry.experience,
        })
    })
}
