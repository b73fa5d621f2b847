//! What the rune table, the anvil and the cutter share: one item that lies on the node, and a form that follows it.

use loam_items::{Accepts, Slot, Stack};
use loam_protocol::{EntityId, Form, Widget};
use loam_sim::{Player, World};
use loam_voxel::NodePos;

use crate::util::forms;

const LIST: &str = "item";
pub(crate) const LISTS: [(&str, usize); 1] = [(LIST, 1)];

pub(crate) fn slot(accepts: Accepts, ghost: &str) -> Widget {
    forms::opened(LIST, 1, accepts, Some(ghost))
}

pub(crate) fn item(world: &World, pos: NodePos) -> Option<&Stack> {
    world.metadata(pos)?.inventory.stack(LIST, 0)
}

pub(crate) fn set_item(world: &mut World, pos: NodePos, item: Slot) {
    if let Some(slot) =
        world.metadata_mut(pos).and_then(|it| it.inventory.list_mut(LIST).first_mut())
    {
        *slot = item;
    }
}

pub(crate) fn open(
    world: &mut World,
    player: EntityId,
    pos: NodePos,
    lists: &[(&str, usize)],
    form: impl Fn(&World, NodePos, EntityId) -> Form,
) {
    if let Some(metadata) = world.metadata_mut(pos) {
        lists.iter().for_each(|&(list, slots)| metadata.inventory.ensure_list(list, slots));
        world.show_form(player, form(world, pos, player), Some(pos));
    }
}

/// Shows the form anew to all who have the node open.
pub(crate) fn refresh(
    world: &mut World,
    pos: NodePos,
    form: impl Fn(&World, NodePos, EntityId) -> Form,
) {
    for id in world.player_ids() {
        if world.player(id).and_then(Player::opened_node) == Some(pos) {
            world.show_form(id, form(world, pos, id), Some(pos));
        }
    }
}
