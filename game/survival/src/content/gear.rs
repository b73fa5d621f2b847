//! Reads enchantments, status effects and brews.
//!
//! An enchantment or an effect only adds to ratings in groups. The rules read those, and know no names.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{
    entries::{item, load},
    items::ItemIndex,
    pack::Pack,
    source::{ContentError, Name, full_name},
};

const LEVELS_MAX: u8 = 10;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Enchantment {
    pub(crate) name: String,
    /// The groups of the items that can have it.
    pub(crate) fits: Vec<String>,
    pub(crate) levels: u8,
    /// The item that it takes: as many as the level that it is raised to.
    pub(crate) reagent: String,
    /// What each level adds to the item's ratings.
    pub(crate) adds: BTreeMap<String, i16>,
    pub(crate) excludes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    pub name: String,
    pub(crate) adds: BTreeMap<String, i16>,
    /// The items and the creatures that give it, each for so many seconds.
    pub(crate) given_by: BTreeMap<String, u16>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Brew {
    pub makes: String,
    pub base: String,
    pub with: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EnchantmentEntry {
    fits: Vec<Name>,
    levels: u8,
    reagent: Name,
    adds: BTreeMap<String, i16>,
    #[serde(default)]
    excludes: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EffectEntry {
    adds: BTreeMap<String, i16>,
    given_by: BTreeMap<Name, u16>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BrewEntry {
    base: Name,
    with: Name,
}

pub(super) fn enchantments(
    packs: &[Pack],
    items: &ItemIndex,
) -> Result<Vec<Enchantment>, ContentError> {
    load(packs, "enchantments", |source, name, entry: EnchantmentEntry| {
        source.require((1..=LEVELS_MAX).contains(&entry.levels), name, || {
            format!("`{name}` must have 1 to {LEVELS_MAX} levels")
        })?;
        for group in &entry.fits {
            source.require(items.has_group(group.get_ref()), group, || {
                format!("no item is in the group `{group}`")
            })?;
        }
        Ok(Enchantment {
            name: full_name(name.get_ref()),
            fits: entry.fits.into_iter().map(Name::into_inner).collect(),
            levels: entry.levels,
            reagent: item(items, source, &entry.reagent)?,
            adds: entry.adds,
            excludes: entry.excludes.iter().map(|it| full_name(it)).collect(),
        })
    })
}

pub(super) fn effects(
    packs: &[Pack],
    items: &ItemIndex,
    is_creature: impl Fn(&str) -> bool,
) -> Result<Vec<Effect>, ContentError> {
    load(packs, "effects", |source, name, entry: EffectEntry| {
        let giver = |(giver, seconds): (Name, u16)| match full_name(giver.get_ref()) {
            creature if is_creature(&creature) => Ok((creature, seconds)),
            _ => Ok((item(items, source, &giver)?, seconds)),
        };
        let given_by = entry.given_by.into_iter().map(giver).collect::<Result<_, _>>()?;
        Ok(Effect { name: full_name(name.get_ref()), adds: entry.adds, given_by })
    })
}

pub(super) fn brews(packs: &[Pack], items: &ItemIndex) -> Result<Vec<Brew>, ContentError> {
    load(packs, "brewing", |source, name, entry: BrewEntry| {
        let [makes, base, with] =
            [name, &entry.base, &entry.with].map(|it| item(items, source, it));
        Ok(Brew { makes: makes?, base: base?, with: with? })
    })
}
