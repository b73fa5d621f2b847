//! Stacks as clients are shown them: with the fields that decide their look, in place of the metadata of mods.

use std::hash::BuildHasher;

use loam_items::{Inventory, Slot};
use loam_sim::Fields;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Past this many, all looks are forgotten, and asked for again.
const LOOKS_MAX: usize = 16_384;
/// The metadata that decides a look. A longer value is ignored.
const SHOWN_KEYS: [&str; 7] = [
    "description",
    "color",
    "palette_index",
    "inventory_image",
    "inventory_overlay",
    "wield_image",
    "wield_overlay",
];
const VALUE_BYTES_MAX: usize = 8 << 10;
/// Keeps a client from taking stacks with other metadata for equal.
const DIGEST_FIELD: &str = "#digest";

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct StackLook {
    pub(crate) locale: String,
    pub(crate) item: String,
    pub(crate) fields: Fields,
}

#[derive(Default)]
pub(super) struct StackLooks {
    known: FxHashMap<StackLook, Fields>,
    /// Looks that have been needed, and that only `lua/` can work out.
    unknown: Vec<StackLook>,
}

impl StackLooks {
    pub(super) fn dress(&mut self, inventory: &Inventory, locale: &str) -> Inventory {
        let lists = inventory.lists().map(|(name, slots)| {
            (name.to_owned(), slots.iter().map(|slot| self.dress_slot(slot, locale)).collect())
        });
        Inventory::from_lists(lists.collect())
    }

    fn dress_slot(&mut self, slot: &Slot, locale: &str) -> Slot {
        let mut stack = slot.clone()?;
        if stack.fields.is_empty() {
            return Some(stack);
        }
        let (digest, mut fields) =
            (FxBuildHasher.hash_one(&stack.fields), std::mem::take(&mut stack.fields));
        // Those of the engine are for clients.
        let is_engines = |key: &String| {
            key.starts_with('#') && !key.starts_with("##") && !key.starts_with("#base64:")
        };
        let engines = Vec::from_iter(fields.extract_if(.., |key, _| is_engines(key)));
        fields.retain(|key, value| {
            SHOWN_KEYS.contains(&key.as_str()) && value.len() <= VALUE_BYTES_MAX
        });
        let look = StackLook { locale: locale.to_owned(), item: stack.name.clone(), fields };
        match self.known.get(&look) {
            Some(fields) => stack.fields.clone_from(fields),
            None => {
                self.known.insert(look.clone(), Fields::new());
                self.unknown.push(look);
            }
        }
        stack.fields.extend(engines);
        stack.fields.insert(DIGEST_FIELD.to_owned(), digest.to_le_bytes().into());
        Some(stack)
    }

    pub(super) fn take_unknown(&mut self) -> Vec<StackLook> {
        if self.unknown.is_empty() && self.known.len() > LOOKS_MAX {
            self.known.clear();
        }
        std::mem::take(&mut self.unknown)
    }

    pub(super) fn learn(&mut self, look: StackLook, fields: Fields) {
        self.known.insert(look, fields);
    }
}
