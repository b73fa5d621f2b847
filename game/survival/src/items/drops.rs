//! What digging and killing yield, and what they cost in tools.

use std::collections::BTreeMap;

use glam::DVec3;
use loam_items::{ItemRegistry, MAIN_LIST, Slot, Stack};
use loam_protocol::EntityId;
use loam_sim::World;
use loam_voxel::{Node, NodePos};

use crate::{
    content::{Catalog, DropEntry},
    util::WorldExt,
};

/// The lists of drops, by the name of a node or creature, or `loot:NAME`.
pub(crate) struct DropTables(BTreeMap<String, Vec<DropEntry>>);

impl DropTables {
    pub(crate) fn new(catalog: &Catalog) -> Self {
        Self(catalog.drops.clone())
    }

    /// Returns `None` if there is no list of that name.
    pub(crate) fn roll(&self, world: &mut World, table: &str) -> Option<Vec<Stack>> {
        let roll = |entry: &DropEntry| {
            let [low, high] = entry.count;
            let count =
                (world.rng.f32() < entry.chance).then(|| world.rng.u16(low..=high.max(low)));
            count.filter(|&count| count > 0).map(|count| Stack::new(&entry.item, count))
        };
        Some(self.0.get(table)?.iter().filter_map(roll).collect())
    }

    pub(crate) fn drop_for_node(
        &self,
        world: &mut World,
        digger: Option<EntityId>,
        pos: NodePos,
        node: Node,
    ) {
        if digger
            .and_then(|id| world.player(id))
            .is_some_and(|player| player.abilities.endless_items)
        {
            return;
        }
        let nodes = world.registry.nodes.clone();
        let def = nodes.def(nodes.acting(node.content));
        let held = digger.map(|id| world.held_name(id));
        let items = &world.registry.items;
        let takes_effort =
            items.dig_seconds(held, &def.groups).is_some_and(|seconds| seconds > 0.0);
        if digger.is_none() || items.harvests(held, &def.groups) {
            let stacks =
                self.roll(world, &def.name).unwrap_or_else(|| vec![Stack::new(&def.name, 1)]);
            scatter(world, pos.centre() - DVec3::Y * 0.2, stacks);
        }
        if let Some(digger) = digger.filter(|&id| takes_effort && world.held_rating(id, "tier") > 0)
        {
            wear_held(world, digger);
        }
    }
}

pub(crate) fn scatter(world: &mut World, point: DVec3, stacks: impl IntoIterator<Item = Stack>) {
    for stack in stacks {
        world.spill(point, stack);
    }
}

/// Puts the stack into the inventory, or else onto the ground.
pub(crate) fn hand_to(world: &mut World, id: EntityId, stack: Stack) {
    if let Some((rest, place)) = world.give(id, stack).zip(world.position_of(id)) {
        scatter(world, place + DVec3::Y, [rest]);
    }
}

pub(crate) fn use_up_held(world: &mut World, id: EntityId) {
    if let Some(slot) =
        world.player_mut(id).filter(|it| !it.abilities.endless_items).map(|it| it.held_slot())
    {
        *slot = slot
            .take()
            .filter(|stack| stack.count > 1)
            .map(|stack| Stack { count: stack.count - 1, ..stack });
    }
}

/// Takes one such item from anywhere in the inventory. Returns whether there was one.
pub(crate) fn use_up(world: &mut World, id: EntityId, item: &str) -> bool {
    let Some(player) = world.player_mut(id) else { return false };
    if player.abilities.endless_items {
        return true;
    }
    let slots = player.inventory().list(MAIN_LIST);
    let index =
        slots.iter().position(|slot| slot.as_ref().is_some_and(|stack| stack.kind() == item));
    index.is_some_and(|index| player.inventory_mut().take(MAIN_LIST, index, 1).is_some())
}

pub(crate) fn wear_held(world: &mut World, id: EntityId) {
    let Some(player) = world.player(id).filter(|player| !player.abilities.endless_items) else {
        return;
    };
    let Some(held) = player.held() else { return };
    let left = worn(held, &world.registry.items);
    let hand = player.body.eye();
    if left.is_none() {
        world.sound_at("tool_break", hand);
    }
    if let Some(player) = world.player_mut(id) {
        *player.held_slot() = left;
    }
}

/// The stack after one more use; `None` if that breaks it.
pub(crate) fn worn(stack: &Stack, items: &ItemRegistry) -> Slot {
    let uses = items.def(stack.kind()).map_or(0, |def| u32::from(def.uses));
    let wear = u32::from(stack.wear) + if uses == 0 { 0 } else { 65_536_u32.div_ceil(uses) };
    u16::try_from(wear).ok().map(|wear| Stack { wear, ..stack.clone() })
}
