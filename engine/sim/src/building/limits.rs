//! What a large edit may not do.

use loam_protocol::Text;
use loam_voxel::{NodePos, Region};

use crate::{content::NodeHooks, world::World};

/// A larger edit or structure is refused.
pub(super) const EDIT_NODES_MAX: u64 = 1_000_000;

pub(super) fn check_size(region: Region, command: &str) -> Result<(), Text> {
    let refusal = || Text::key("edit-too-large").with("command", command);
    match region.node_count() {
        ..=EDIT_NODES_MAX => Ok(()),
        count => Err(refusal().with("count", count).with("max", EDIT_NODES_MAX)),
    }
}

/// Whether the node may have something to spill, and there is no room for more entities.
pub(super) fn is_too_crowded_to_replace(world: &World, pos: NodePos) -> bool {
    world.entities().is_crowded(pos.block())
        && match world.metadata(pos) {
            Some(metadata) => metadata.stacks().next().is_some(),
            // Such as a chest whose loot has yet to be made.
            None => {
                world.registry.hooks(world.node(pos).content).contains(NodeHooks::REMOVED)
                    && world.terrain().def_at(pos).usable
            }
        }
}
