//! Taking back the items that a container spilled, when an undo or a rollback brings it back.

use loam_items::ItemCounts;
use loam_protocol::EntityId;
use loam_voxel::Region;

use crate::{entities::Entities, world::World};

/// A spilled item is looked for so far from where it began, and so much further down.
const SCATTER_NODES: i32 = 8;
const FALL_NODES: i32 = 32;

/// Takes what is `owed` from the items that lie in or near `area`, and deducts it.
pub(super) fn take_from_area(world: &mut World, area: Region, owed: &mut ItemCounts) {
    if owed.is_empty() {
        return;
    }
    let area =
        Region::between(area.min().offset(0, -FALL_NODES, 0), area.max()).grown(SCATTER_NODES);
    let lying = area.blocks().flat_map(|pos| world.entities().in_block(pos));
    let lying = Vec::from_iter(lying.map(|(id, _)| id));
    world.count_work(lying.len());
    for id in lying {
        take_from_item(world.entities_mut(), id, owed);
    }
}

/// Takes what is `owed` from one dropped item, if that is still there, and deducts it.
pub(super) fn take_from_item(entities: &mut Entities, id: EntityId, owed: &mut ItemCounts) {
    let Some(mut stack) = entities.get(id).and_then(|item| item.stack.clone()) else { return };
    let taken = owed.deduct(&stack);
    if taken == 0 {
        return;
    }
    stack.count -= taken;
    if stack.count == 0 {
        entities.remove(id);
    } else {
        entities.update(id, |item| item.stack = Some(stack));
    }
}
