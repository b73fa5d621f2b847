//! One line at the top of the screen that leads a newcomer from the first tree to the dragon.

use loam_protocol::{EntityId, Sound, SoundPlace, Text};
use loam_sim::{Player, World};

use super::mode::Mode;
use crate::util::{FieldsExt, short_name};

const FIELD: &str = "goal";
/// Each goal is met by holding such an item, or one of such a group, or by a milestone of that name.
/// Its text has the key `goal-` and that name.
const GOALS: [&str; 20] = [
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
    "diamond",
    "diamond_pickaxe",
    "obsidian",
    "underworld",
    "wisp_heart",
    "seeker_eye",
    "end",
    "dragon",
    "dragon_wings",
];

/// The indices of the goals that are milestones.
const MILESTONES: [usize; 3] = [14, 17, 18];

fn reached(player: &Player) -> usize {
    player.fields.number(FIELD).unwrap_or(0) as usize
}

pub(crate) fn current(player: &Player) -> Option<Text> {
    GOALS.get(reached(player)).map(|goal| Text::key(format!("goal-{goal}")))
}

pub(crate) fn note_milestone(world: &mut World, id: EntityId, milestone: &str) {
    if let Some(player) = world.player_mut(id) {
        player.fields.set(milestone, "done");
    }
}

pub(crate) fn advance(world: &mut World, id: EntityId) {
    let Some(player) = world.player(id).filter(|player| Mode::of(player) == Mode::Survival) else {
        return;
    };
    let stacks = || player.inventory().lists().flat_map(|(_, slots)| slots).flatten();
    let holds = |goal: &&str| {
        player.fields.contains_key(*goal)
            || stacks().any(|it| {
                short_name(it.kind()) == *goal || world.registry.items.rating(it.kind(), goal) > 0
            })
    };
    // Someone who is a step or two ahead is not held back.
    // But iron is no reason to go without a bed.
    let ahead = if GOALS.get(reached(player)) == Some(&"bed") { 2 } else { 3 };
    let near = GOALS
        .iter()
        .skip(reached(player))
        .take(ahead)
        .rposition(holds)
        .map(|it| reached(player) + it);
    // Nor is someone who has got to another dimension in their own way.
    let is_done = |it: &usize| *it >= reached(player) && player.fields.contains_key(GOALS[*it]);
    let far = || MILESTONES.into_iter().rfind(is_done);
    let Some(met) = near.or_else(far) else { return };
    if let Some(player) = world.player_mut(id) {
        player.fields.set(FIELD, met + 1);
    }
    world.play_sound(Some(id), Sound::new("goal", SoundPlace::Local));
}
