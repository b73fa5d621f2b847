//! One line at the top of the screen that leads a newcomer from the first tree to iron, and then to the journal.

use loam_protocol::{EntityId, Sound, SoundPlace, Text};
use loam_sim::{Player, World};

use super::mode::Mode;
use crate::util::{FieldsExt, short_name};

const FIELD: &str = "goal";
/// A goal is shown for five minutes after it has come up or the player has joined.
const SHOWN_FIELD: &str = "goal_until";
const SHOWN_TICKS: u64 = 6000;
/// Each goal is met by holding such an item, or one of such a group, and the last by opening the journal.
/// Its text has the key `goal-` and that name.
const GOALS: [&str; 12] = [
    "log",
    "wood",
    "workbench",
    "wood_pickaxe",
    "stone_pickaxe",
    "furnace",
    "torch",
    "bed",
    "bread",
    "iron_ingot",
    "iron_pickaxe",
    "journal",
];

fn reached(player: &Player) -> usize {
    player.fields.number(FIELD).unwrap_or(0) as usize
}

/// Shows the goal for a while again.
pub(crate) fn remind(world: &mut World, id: EntityId) {
    let until = world.game_time() + SHOWN_TICKS;
    if let Some(player) = world.player_mut(id) {
        player.fields.set(SHOWN_FIELD, until);
    }
}

pub(crate) fn current(world: &World, player: &Player) -> Option<Text> {
    let until: u64 = player.fields.text(SHOWN_FIELD)?.parse().ok()?;
    GOALS
        .get(reached(player))
        .filter(|_| world.game_time() < until)
        .map(|goal| Text::key(format!("goal-{goal}")))
}

/// The furthest of the next goals that the player has met.
pub(crate) fn newly_met(world: &World, player: &Player) -> Option<usize> {
    if Mode::of(player) != Mode::Survival {
        return None;
    }
    let stacks = || player.inventory().lists().flat_map(|(_, slots)| slots).flatten();
    let holds = |goal: &&str| {
        stacks().any(|it| {
            short_name(it.kind()) == *goal || world.registry.items.rating(it.kind(), goal) > 0
        })
    };
    // Someone who is a step or two ahead is not held back.
    // But iron is no reason to go without a bed.
    let ahead = if GOALS.get(reached(player)) == Some(&"bed") { 2 } else { 3 };
    let near = GOALS.iter().skip(reached(player)).take(ahead).rposition(holds);
    near.map(|it| reached(player) + it)
}

/// An earlier look at the journal does not count, or the last goal would never be shown.
pub(super) fn note_journal_opened(world: &mut World, id: EntityId) {
    if let Some(player) = world.player_mut(id).filter(|it| reached(it) + 1 == GOALS.len()) {
        player.fields.set(FIELD, GOALS.len());
    }
}

pub(crate) fn advance(world: &mut World, id: EntityId) {
    let Some(met) = world.player(id).and_then(|player| newly_met(world, player)) else { return };
    if let Some(player) = world.player_mut(id) {
        player.fields.set(FIELD, met + 1);
    }
    remind(world, id);
    world.play_sound(Some(id), Sound::new("goal", SoundPlace::Local));
}
