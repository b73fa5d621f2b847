//! What a player wears.

use loam_protocol::EntityId;
use loam_sim::{Player, World};

use super::drops;
use crate::util::short_name;

pub(crate) const ARMOUR_LIST: &str = "armour";
/// The group that each slot of that list takes.
pub(crate) const ARMOUR_PARTS: [&str; 4] = ["head", "chest", "legs", "feet"];

pub(crate) fn points(world: &World, player: &Player) -> i32 {
    let worn = player.inventory().list(ARMOUR_LIST).iter().flatten();
    worn.map(|stack| world.registry.items.rating(stack.kind(), "armour")).sum::<i32>().clamp(0, 20)
}

pub(crate) fn wears(player: &Player, item: &str) -> bool {
    player
        .inventory()
        .list(ARMOUR_LIST)
        .iter()
        .flatten()
        .any(|stack| short_name(stack.kind()) == item)
}

/// Takes one use off each piece.
pub(crate) fn wear_all(world: &mut World, id: EntityId) {
    let Some(player) = world.player(id) else { return };
    let pieces = player.inventory().list(ARMOUR_LIST).iter();
    let worn =
        Vec::from_iter(pieces.map(|slot| drops::worn(slot.as_ref()?, &world.registry.items)));
    if let Some(player) = world.player_mut(id) {
        player.inventory_mut().list_mut(ARMOUR_LIST).clone_from_slice(&worn);
    }
}
