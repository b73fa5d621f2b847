//! Reads what villagers trade.

use loam_items::Stack;
use serde::Deserialize;

use super::{
    entries,
    items::ItemIndex,
    pack::Pack,
    source::{ContentError, Name},
};
use crate::util::short_name;

/// The highest level of a villager.
pub(crate) const LEVEL_MAX: u8 = 4;
/// A longer list is refused.
const OFFERS_MAX: usize = 24;

pub(crate) struct Profession {
    pub(crate) name: &'static str,
    pub(crate) workplace: &'static str,
}

pub(crate) const PROFESSIONS: [Profession; 5] = [
    Profession { name: "farmer", workplace: "thatch" },
    Profession { name: "smith", workplace: "furnace" },
    Profession { name: "hunter", workplace: "workbench" },
    Profession { name: "weaver", workplace: "blue_wool" },
    Profession { name: "sage", workplace: "lamp" },
];

/// What the villagers of one profession offer.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Trades {
    /// Without a prefix.
    pub(crate) profession: String,
    pub(crate) offers: Vec<Offer>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Offer {
    pub(crate) takes: Stack,
    pub(crate) gives: Stack,
    /// The level from which a villager makes it.
    pub(crate) level: u8,
    /// How often a day.
    pub(crate) stock: u16,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    takes: (Name, u16),
    gives: (Name, u16),
    level: Option<u8>,
    stock: Option<u16>,
}

pub(super) fn load(packs: &[Pack], items: &ItemIndex) -> Result<Vec<Trades>, ContentError> {
    entries::load(packs, "trades", |source, name, list: Vec<Entry>| {
        source.require(list.len() <= OFFERS_MAX, name, || {
            format!("`{name}` has more than {OFFERS_MAX} offers")
        })?;
        let stack = |(item, count): &(Name, u16)| {
            let def = items.find(source, item, item.get_ref())?;
            source.require((1..=def.stack_max).contains(count), item, || {
                format!("the count of `{item}` must be from 1 to {}", def.stack_max)
            })?;
            Ok::<_, ContentError>(Stack::new(&def.name, *count))
        };
        let offer = |entry: &Entry| {
            let level = entry.level.unwrap_or(1);
            source.require((1..=LEVEL_MAX).contains(&level), &entry.takes.0, || {
                format!("`level` must be from 1 to {LEVEL_MAX}")
            })?;
            Ok(Offer {
                takes: stack(&entry.takes)?,
                gives: stack(&entry.gives)?,
                level,
                stock: entry.stock.unwrap_or(6),
            })
        };
        let profession = short_name(name.get_ref()).to_owned();
        source.require(PROFESSIONS.iter().any(|it| it.name == profession), name, || {
            format!("no villager is a `{name}`")
        })?;
        Ok(Trades {
            profession,
            offers: list.iter().map(offer).collect::<Result<_, ContentError>>()?,
        })
    })
}
