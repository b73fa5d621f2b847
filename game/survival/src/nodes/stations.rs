//! What the rune table, the anvil and the cutter share: one item that lies on the node, and a form that follows it.

use std::{cell::RefCell, collections::BTreeMap};

use loam_items::{Accepts, Slot, Stack};
use loam_protocol::{EntityId, Form, Text, Widget};
use loam_sim::{Player, World};
use loam_voxel::NodePos;

use crate::{progress::experience, util::forms};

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

/// Who has a station open, with its place and the level that its form shows.
#[derive(Default)]
pub(crate) struct Visitors(RefCell<BTreeMap<EntityId, (NodePos, u32)>>);

impl Visitors {
    pub(crate) fn add(&self, world: &World, id: EntityId, pos: NodePos) {
        self.0.borrow_mut().insert(id, (pos, world.player(id).map_or(0, experience::level)));
    }

    /// Keeps the forms' levels true, and tells whoever leaves an item behind, since it cannot be seen on the node.
    pub(crate) fn tick(&self, world: &mut World, form: impl Fn(&World, NodePos, EntityId) -> Form) {
        self.0.borrow_mut().retain(|&id, &mut (pos, ref mut shown)| {
            let Some(player) = world.player(id) else { return false };
            if player.dimension() != world.dimension_id() {
                return true;
            }
            let (is_open, level) = (player.opened_node() == Some(pos), experience::level(player));
            if is_open && std::mem::replace(shown, level) != level {
                world.show_form(id, form(world, pos, id), Some(pos));
            } else if !is_open && let Some(left) = item(world, pos) {
                let hint = Text::key("station-keeps").with_item("item", left.kind());
                world.hint(id, hint);
            }
            is_open
        });
    }
}
