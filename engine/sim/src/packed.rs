//! Items that hold others, such as an imported box. Placing one fills its node.

use loam_formats::{Frozen, v1};
use loam_items::{MAIN_LIST, Stack};
use loam_voxel::NodePos;

use crate::World;

/// A stack's field: the stacks inside it, in postcard.
pub const CONTENTS_FIELD: &str = "#holds";

/// The value of [`CONTENTS_FIELD`].
pub fn pack_contents(stacks: Vec<Stack>) -> Vec<u8> {
    postcard::to_stdvec(&Vec::<v1::Stack>::freeze(&stacks)).unwrap_or_default()
}

impl World {
    /// `item` has just been placed at `pos`.
    pub(crate) fn unpack_into(&mut self, pos: NodePos, item: &Stack) -> Option<()> {
        let stacks: Vec<Stack> =
            postcard::from_bytes::<Vec<v1::Stack>>(item.fields.get(CONTENTS_FIELD)?).ok()?.thaw();
        let inventory = &mut self.metadata_mut(pos)?.inventory;
        inventory.ensure_list(MAIN_LIST, stacks.len());
        inventory
            .list_mut(MAIN_LIST)
            .iter_mut()
            .zip(stacks)
            .for_each(|(slot, stack)| *slot = Some(stack));
        Some(())
    }
}
