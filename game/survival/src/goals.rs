//! One line at the top of the screen that leads a newcomer from the first tree to a diamond.

use loam_protocol::{EntityId, Sound, SoundPlace, Text};
use loam_sim::{Player, World};

use crate::{
    mode::Mode,
    words::{FieldsExt, short},
};

const FIELD: &str = "goal";
/// Each is an item or a group, and is met by holding one. Its words have the key `goal-` and that name.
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
    "diamond",
];

fn reached(player: &Player) -> usize {
    player.fields.number(FIELD).unwrap_or(0) as usize
}

pub(crate) fn current(player: &Player) -> Option<Text> {
    GOALS.get(reached(player)).map(|goal| Text::key(format!("goal-{goal}")))
}

pub(crate) fn advance(world: &mut World, id: EntityId) -> Option<()> {
    let player = world.player(id).filter(|player| Mode::of(player) == Mode::Survival)?;
    let stacks = || player.inventory().lists().flat_map(|(_, slots)| slots).flatten();
    let holds = |goal: &&str| {
        stacks()
            .any(|it| short(&it.name) == *goal || world.registry.items.rating(&it.name, goal) > 0)
    };
    // Someone who is a step or two ahead is not held back.
    let next = reached(player) + GOALS.iter().skip(reached(player)).take(3).rposition(holds)? + 1;
    world.player_mut(id)?.fields.keep(FIELD, next);
    world.play_sound(Some(id), Sound::new("goal", SoundPlace::Local));
    Some(())
}
