//! What an imported player has in lists that the game does not show, such as an ender chest's.

use loam_items::{CRAFT_LIST, CURSOR_LIST, MAIN_LIST};
use loam_protocol::{EntityId, Text};
use loam_sim::{
    Audience, Ctx, World,
    commands::{Call, Outcome, Progress},
};

use crate::util::{ARMOUR_LIST, SECOND_HAND_LIST};

/// The last two are Luanti's own, and hold no real items.
const IGNORED_LISTS: [&str; 7] =
    [MAIN_LIST, CRAFT_LIST, CURSOR_LIST, ARMOUR_LIST, SECOND_HAND_LIST, "craftpreview", "hand"];

fn slots(world: &World, id: EntityId) -> Vec<(String, usize)> {
    let lists = world.player(id).into_iter().flat_map(|it| it.inventory().lists());
    let hidden = lists.filter(|(name, _)| !IGNORED_LISTS.contains(name));
    hidden
        .flat_map(|(name, slots)| {
            (0..slots.len()).filter(|&at| slots[at].is_some()).map(|at| (name.to_owned(), at))
        })
        .collect()
}

pub(crate) fn remind(world: &mut World, id: EntityId) {
    let count = slots(world, id).len();
    if count > 0 {
        world.tell(Audience::Player(id), Text::key("unpack-left").with_count("count", count));
    }
}

/// Moves as much into the main list as there is room for.
pub(crate) fn unpack(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (id, world) = (call.target_player(ctx.world)?, &mut *ctx.world);
    for (list, at) in slots(world, id) {
        let taken = world
            .player_mut(id)
            .and_then(|player| player.inventory_mut().list_mut(&list)[at].take());
        let rest = taken.and_then(|stack| world.give(id, stack));
        if let Some(player) = world.player_mut(id) {
            player.inventory_mut().list_mut(&list)[at] = rest;
        }
    }
    Ok(Progress::Done(Text::key("unpack-left").with_count("count", slots(world, id).len())))
}
