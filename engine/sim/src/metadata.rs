//! What nodes, entities and players remember.

use std::collections::BTreeMap;

use loam_formats::{Frozen, v1};
use loam_items::{Inventory, MAIN_LIST, Stack};

/// The field of a stack that holds other stacks, such as an imported box. Placing it fills its node.
pub const CONTENTS_FIELD: &str = "#holds";

/// A game's own values. They are bytes, as in Luanti, and need not be UTF-8.
pub type Fields = BTreeMap<String, Vec<u8>>;

/// What one node remembers. It goes when the node is replaced by another kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Metadata {
    pub fields: Fields,
    pub inventory: Inventory,
}

impl Metadata {
    /// The stacks in all of its lists.
    pub fn stacks(&self) -> impl Iterator<Item = &Stack> {
        self.inventory.lists().flat_map(|(_, slots)| slots).flatten()
    }

    pub(crate) fn fill_main_list(&mut self, stacks: Vec<Stack>) {
        self.inventory.ensure_list(MAIN_LIST, stacks.len());
        for (slot, stack) in self.inventory.list_mut(MAIN_LIST).iter_mut().zip(stacks) {
            *slot = Some(stack);
        }
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.inventory.lists().map(|(_, it)| size_of_val(it)).sum::<usize>()
    }
}

/// Makes the value of [`CONTENTS_FIELD`].
pub fn pack_contents(stacks: Vec<Stack>) -> Vec<u8> {
    postcard::to_stdvec(&Vec::<v1::Stack>::freeze(&stacks)).unwrap_or_default()
}

/// The stacks in an item's [`CONTENTS_FIELD`], if it has one.
pub fn unpack_contents(item: &Stack) -> Option<Vec<Stack>> {
    let packed = item.fields.get(CONTENTS_FIELD)?;
    Some(postcard::from_bytes::<Vec<v1::Stack>>(packed).ok()?.thaw())
}
