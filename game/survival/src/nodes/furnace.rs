//! Smelting, on a node timer that runs only while there is something to do.

use loam_items::{ItemRegistry, Stack};
use loam_protocol::EntityId;
use loam_sim::{Fields, Metadata, World};
use loam_voxel::{Node, NodePos};

use super::chests;
use crate::{
    game::Rules,
    util::{FieldsExt, WorldExt, forms, full_name, short_name},
};

pub(crate) const INPUT: &str = "input";
pub(crate) const FUEL: &str = "fuel";
pub(crate) const OUTPUT: &str = "output";
/// The group that every item which can be smelted is given, so that the input slot can ask for it.
pub(crate) const SMELTS: &str = "smelts";
/// In ticks.
const SMELTING: u32 = 200;
const STEP: u32 = 10;
const STEP_MS: u32 = STEP * 1000 / loam_sim::TICKS_PER_SECOND;

/// How much of the fuel is left, and how far the item has got, each from 0 to 1.
pub(crate) fn shares(fields: &Fields) -> (f32, f32) {
    let number = |key| fields.number(key).unwrap_or(0) as f32;
    (number("burning") / number("fuel").max(1.0), number("smelted") / SMELTING as f32)
}

pub(crate) fn open(world: &mut World, player: EntityId, pos: NodePos) {
    let Some(Metadata { fields, inventory }) = world.metadata_mut(pos) else { return };
    [INPUT, FUEL, OUTPUT].into_iter().for_each(|list| inventory.ensure_list(list, 1));
    let (burning, smelted) = shares(fields);
    chests::open(world, player, pos, forms::furnace(burning, smelted));
}

/// Has the node looked at soon, if it is a furnace.
pub(crate) fn stoke(world: &mut World, pos: NodePos) {
    if world.name_at(pos).starts_with("furnace") {
        world.start_timer(pos, STEP_MS);
    }
}

impl Rules {
    pub(crate) fn work_furnace(&self, world: &mut World, pos: NodePos) -> Option<()> {
        if !world.name_at(pos).starts_with("furnace") {
            return None;
        }
        let mut metadata = world.metadata(pos)?.clone();
        let is_lit = self.smelt(&mut metadata, &world.registry.items);
        // Changing the node would lose its metadata, and its hooks would spill it.
        let node = Node {
            param2: world.node(pos).param2,
            ..world.node_named(if is_lit { "furnace_lit" } else { "furnace" })?
        };
        world.set_node(pos, node);
        *world.metadata_mut(pos)? = metadata;
        self.circuits(world).on_contents_changed(world, pos);
        if is_lit {
            stoke(world, pos);
        }
        for id in world.player_ids() {
            if world.player(id)?.opened_node() == Some(pos) {
                open(world, id, pos);
            }
        }
        Some(())
    }

    /// One step. Returns whether it burned.
    fn smelt(&self, Metadata { fields, inventory }: &mut Metadata, items: &ItemRegistry) -> bool {
        let result =
            inventory.stack(INPUT, 0).and_then(|input| self.catalog.smelting.get(input.kind()));
        let result = result
            .map(|name| Stack::new(name, 1))
            .filter(|it| inventory.clone().add(OUTPUT, it.clone(), items).is_none());
        let mut burning = fields.number("burning").unwrap_or(0);
        let fuel = inventory
            .stack(FUEL, 0)
            .map_or(0, |stack| items.rating(stack.kind(), "fuel").max(0).unsigned_abs());
        if burning == 0 && fuel > 0 && result.is_some() {
            if inventory
                .take(FUEL, 0, 1)
                .is_some_and(|burnt| short_name(burnt.kind()) == "lava_bucket")
            {
                inventory.add(FUEL, Stack::new(full_name("bucket"), 1), items);
            }
            burning = fuel;
            fields.set("fuel", fuel);
        }
        let smelted = fields.number("smelted").unwrap_or(0) + STEP;
        fields.set("burning", burning.saturating_sub(STEP));
        fields.set("smelted", if burning > 0 && result.is_some() { smelted % SMELTING } else { 0 });
        if let Some(result) = result.filter(|_| burning > 0 && smelted >= SMELTING) {
            inventory.take(INPUT, 0, 1);
            inventory.add(OUTPUT, result, items);
        }
        burning > 0
    }
}
