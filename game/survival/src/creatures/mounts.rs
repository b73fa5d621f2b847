//! An animal that is tamed with treats, and ridden once it has a saddle.

use glam::DVec3;
use loam_physics::{Gear, Ride};
use loam_protocol::{EntityId, Figure, Text};
use loam_sim::World;

use super::{animals, creature::Creature};
use crate::{content::Species, items::drops, progress::stats, util::WorldExt};

const TREATS_TO_TAME: i32 = 4;
/// The range of speeds under a rider, in nodes a second. Each animal has its own.
const SPEEDS: [f32; 2] = [8.5, 11.5];
/// The height of the saddle, on an animal whose own height is the second number.
const SEAT_NODES: [f32; 2] = [1.35, 1.9];

/// Returns `false` if the player means to feed or ride the animal instead.
pub(super) fn tame_or_saddle(world: &mut World, player: EntityId, creature: Creature) -> bool {
    if creature.is_young() {
        return false;
    }
    let held = world.held_name(player);
    let has_saddle = world.entities().get(creature.id).is_some_and(|entity| entity.ride.is_some());
    let hint = if creature.state.treats < TREATS_TO_TAME {
        let is_treat = creature.species.treats.iter().any(|treat| treat == held);
        if is_treat { give_treat(world, player, creature) } else { "steed-is-wild" }
    } else if has_saddle || animals::holds_food(world, player, creature.species) {
        return false;
    } else if held == "loam:saddle" {
        saddle(world, player, creature);
        "steed-saddled"
    } else {
        "steed-needs-saddle"
    };
    world.hint(player, Text::key(hint));
    true
}

/// Returns the key of a hint.
fn give_treat(world: &mut World, player: EntityId, creature: Creature) -> &'static str {
    let taken = creature.state.treats;
    creature.update(world, |state| state.treats += 1);
    world.entities_mut().update(creature.id, |animal| animal.keep());
    drops::use_up_held(world, player);
    world.sound_at("eat", creature.place);
    world.burst_particles("love", creature.place + DVec3::Y * 1.8, 0.3, 1 + 2 * taken as u16);
    stats::add(world, player, "tamed", (taken + 1 == TREATS_TO_TAME).into());
    if taken + 1 < TREATS_TO_TAME { "steed-wants-more" } else { "steed-needs-saddle" }
}

fn saddle(world: &mut World, player: EntityId, creature: Creature) {
    let Species { model, texture, saddled_texture, size, .. } = creature.species;
    let speed = SPEEDS[0] + world.rng.f32() * (SPEEDS[1] - SPEEDS[0]);
    let seat = SEAT_NODES[0] * (size[1] / SEAT_NODES[1]);
    let texture = saddled_texture.as_ref().unwrap_or(texture).clone();
    world.entities_mut().update(creature.id, |entity| {
        entity.ride = Some(Ride { gear: Gear::Legs, speed, seat });
        entity.restyle().figure = Figure::Model { model: model.clone(), texture };
    });
    drops::use_up_held(world, player);
    world.sound_at("mount", creature.place);
}
