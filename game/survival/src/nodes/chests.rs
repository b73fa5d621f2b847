//! Nodes that keep something: chests, loot and signs.

use std::collections::BTreeMap;

use loam_protocol::{EntityId, Form, clean_line};
use loam_sim::{Metadata, World};
use loam_voxel::NodePos;

use crate::{
    game::Rules,
    items::drops,
    util::{FieldsExt, WorldExt, forms},
};

pub(crate) const CHEST_LIST: &str = "main";
pub(crate) const CHEST_SLOTS: usize = 27;
pub(crate) const SIGN_FIELD: &str = "text";
/// The rest is cut off.
const SIGN_CHARS_MAX: usize = 120;

impl Rules {
    pub(crate) fn open_chest(&self, world: &mut World, player: EntityId, pos: NodePos) {
        let name = world.name_at(pos).to_owned();
        let mut loot =
            if world.metadata(pos).is_none() { self.loot(world, &name) } else { Vec::new() };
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
        // An imported one has more.
        let slots =
            world.metadata(pos).map_or(CHEST_SLOTS, |it| it.inventory.list(CHEST_LIST).len());
        open(world, player, pos, forms::store("chest", slots));
    }

    /// A loot chest that was never opened still spills its loot.
    pub(crate) fn spill(
        &self,
        world: &mut World,
        pos: NodePos,
        name: &str,
        metadata: Option<Metadata>,
    ) {
        let held = |it: Metadata| {
            it.inventory.lists().flat_map(|(_, slots)| slots).flatten().cloned().collect()
        };
        let stacks = metadata.map_or_else(|| self.loot(world, name), held);
        drops::scatter(world, pos.centre(), stacks);
    }

    fn loot(&self, world: &mut World, chest: &str) -> Vec<loam_items::Stack> {
        chest
            .strip_suffix("_chest")
            .and_then(|place| self.roll(world, &format!("loot:{place}")))
            .unwrap_or_default()
    }
}

/// The form closes if the node goes, or the player leaves it.
pub(crate) fn open(world: &mut World, player: EntityId, pos: NodePos, form: Form) {
    if world.metadata(pos).is_some() || world.metadata_mut(pos).is_some() {
        world.show_form(player, form, Some(pos));
    }
}

pub(crate) fn edit_sign(world: &mut World, player: EntityId, pos: NodePos) {
    let form = forms::sign(
        world.metadata(pos).and_then(|it| it.fields.text(SIGN_FIELD)).unwrap_or_default(),
    );
    open(world, player, pos, form);
}

pub(crate) fn write_sign(
    world: &mut World,
    player: EntityId,
    fields: &BTreeMap<String, String>,
) -> Option<()> {
    let pos = world.player(player)?.opened_node().filter(|&pos| world.name_at(pos) == "sign")?;
    world
        .metadata_mut(pos)?
        .fields
        .set(SIGN_FIELD, clean_line(fields.get(SIGN_FIELD)?, SIGN_CHARS_MAX));
    world.close_form(player);
    Some(())
}
