//! What a player wears.

use loam_media::{Recipe, Step};
use loam_protocol::EntityId;
use loam_sim::{Player, World};

use super::drops;
use crate::util::{ARMOUR_LIST, SECOND_HAND_LIST, WorldExt, bare_name, short_name};

/// The group that each slot of the armour list takes.
pub(crate) const ARMOUR_PARTS: [&str; 4] = ["head", "chest", "legs", "feet"];

pub(crate) fn points(world: &World, player: &Player) -> i32 {
    let worn = player.inventory().list(ARMOUR_LIST).iter().flatten();
    worn.map(|stack| world.registry.items.rating_of(stack, "armour")).sum::<i32>().clamp(0, 20)
}

pub(crate) fn wears(player: &Player, item: &str) -> bool {
    player
        .inventory()
        .list(ARMOUR_LIST)
        .iter()
        .flatten()
        .any(|stack| short_name(stack.kind()) == item)
}

/// Swaps what is in hand with what is worn in its place, and returns whether it can be worn.
pub(crate) fn put_on_held(world: &mut World, id: EntityId) -> bool {
    let part = ARMOUR_PARTS.iter().position(|part| world.held_rating(id, part) > 0);
    let in_second_hand =
        (world.held_rating(id, "second_hand") > 0).then_some((SECOND_HAND_LIST, 0));
    let place = part.map(|it| (ARMOUR_LIST, it)).or(in_second_hand);
    let Some(((list, at), player)) = place.zip(world.player_mut(id)) else { return false };
    let (held, chest) = (player.held_slot().take(), player.body.eye());
    *player.held_slot() = std::mem::replace(&mut player.inventory_mut().list_mut(list)[at], held);
    world.sound_at("place_metal", chest);
    show(world, id);
    true
}

/// Lays each piece's picture `worn_NAME.png`, if it has one, over the player's skin.
pub(crate) fn show(world: &mut World, id: EntityId) {
    let Some(player) = world.player(id) else { return };
    let file = |it: &loam_items::Stack| format!("worn_{}.png", bare_name(it.kind()));
    let pieces = player.inventory().list(ARMOUR_LIST).iter().flatten().map(file);
    let pieces = Vec::from_iter(pieces.filter(|it| world.registry.media.contains_key(it)));
    let look = player.skin().filter(|_| !pieces.is_empty()).map(|skin| {
        let layers = [skin.to_owned()].into_iter().chain(pieces);
        Recipe::Steps(layers.map(|it| Step::Over(Recipe::File(it))).collect()).to_name()
    });
    if player.uniform != look
        && let Some(player) = world.player_mut(id)
    {
        player.uniform = look;
    }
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
