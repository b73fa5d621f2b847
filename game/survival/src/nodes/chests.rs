//! Chests and their loot.

use loam_items::{Accepts, Stack};
use loam_protocol::{EntityId, Form};
use loam_sim::{Metadata, World};
use loam_voxel::NodePos;

use super::kinds::{NodeKind, NodeKinds};
use crate::{
    items::drops::{self, DropTables},
    util::{WorldExt, forms},
};

pub(crate) const CHEST_LIST: &str = "main";
pub(crate) const CHEST_SLOTS: usize = 27;

pub(crate) fn open(
    nodes: &NodeKinds,
    tables: &DropTables,
    world: &mut World,
    player: EntityId,
    pos: NodePos,
) {
    let kind = nodes.at(world, pos);
    let is_new = world.metadata(pos).is_none();
    let mut loot = if is_new { loot(tables, world, kind) } else { Vec::new() };
    // A pack's list of loot may be longer than a chest.
    let surplus = loot.split_off(loot.len().min(CHEST_SLOTS));
    drops::scatter(world, pos.offset(0, 1, 0).centre(), surplus);
    let mut places: Vec<_> = (0..CHEST_SLOTS).collect();
    world.rng.shuffle(&mut places);
    if let Some(Metadata { inventory, .. }) = world.metadata_mut(pos) {
        inventory.ensure_list(CHEST_LIST, CHEST_SLOTS);
        for (at, stack) in places.into_iter().zip(loot) {
            inventory.list_mut(CHEST_LIST)[at] = Some(stack);
        }
    }
    world.sound_at("chest_open", pos.centre());
    // An imported chest has more slots.
    let slots = world.metadata(pos).map_or(CHEST_SLOTS, |it| it.inventory.list(CHEST_LIST).len());
    forms::show_at(world, player, pos, form("chest", slots));
}

/// Drops what a removed node held. A loot chest that was never opened still spills its loot.
pub(crate) fn spill(
    tables: &DropTables,
    world: &mut World,
    pos: NodePos,
    kind: &NodeKind,
    metadata: Option<Metadata>,
) {
    let stacks = match metadata {
        Some(metadata) => metadata.stacks().cloned().collect(),
        None => loot(tables, world, kind),
    };
    drops::scatter(world, pos.centre(), stacks);
}

fn loot(tables: &DropTables, world: &mut World, chest: &NodeKind) -> Vec<Stack> {
    chest.loot.as_ref().and_then(|table| tables.roll(world, table)).unwrap_or_default()
}

/// The form of a chest, or of anything else that only holds items.
pub(super) fn form(name: &str, slots: usize) -> Form {
    forms::over_own_rows(name, forms::opened(CHEST_LIST, slots, Accepts::Anything, None))
}
