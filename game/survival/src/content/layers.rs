//! Inheritance: an entry may be `like` others, and a later pack may amend an earlier pack's entry.

use std::collections::{BTreeMap, BTreeSet};

use super::source::{ContentError, Name, Source, full_name};

/// An entry made of more than this many, itself and all that it is like, is refused.
const LAYERS_MAX: usize = 64;

/// For each full name, the entries that make it up, the weakest first.
pub(super) struct Layers<E> {
    known: BTreeMap<String, Vec<E>>,
    in_this_pack: BTreeSet<String>,
}

impl<E: Clone> Layers<E> {
    pub(super) fn new() -> Self {
        Self { known: BTreeMap::new(), in_this_pack: BTreeSet::new() }
    }

    pub(super) fn begin_pack(&mut self) {
        self.in_this_pack.clear();
    }

    /// Starts or amends `name` with what it is `like`. Its own entry is for the caller to push.
    pub(super) fn inherit(
        &mut self,
        source: &Source,
        name: &Name,
        like: &[Name],
    ) -> Result<&mut Vec<E>, ContentError> {
        let full = source.new_name(name)?;
        let is_first = self.in_this_pack.insert(full.clone());
        source.require(is_first, name, || format!("`{name}` is defined twice"))?;
        let mut layers = self.known.get(&full).cloned().unwrap_or_default();
        for like in like {
            layers.extend_from_slice(self.known.get(&full_name(like.get_ref())).ok_or_else(
                || source.error(like, format!("nothing earlier is called `{like}`")),
            )?);
            source.require(layers.len() < LAYERS_MAX, like, || {
                format!("`{name}` inherits from {LAYERS_MAX} or more entries")
            })?;
        }
        let known = self.known.entry(full).or_default();
        *known = layers;
        Ok(known)
    }
}
