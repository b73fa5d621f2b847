//! Animals wander, flee when hurt, follow their food, and breed.

use glam::DVec3;
use loam_protocol::EntityId;
use loam_sim::World;

use super::{
    creature::{Creature, CreatureState},
    species,
};
use crate::{content::Species, items::drops, progress::stats, util::WorldExt};

const SCENT_NODES: f64 = 10.0;
/// How long an animal is in love, rests after breeding, and is young, in ticks.
const LOVE: i32 = 600;
const REST: i32 = 6000;
const YOUTH: i32 = 12_000;
const YOUNG_SCALE: f32 = 0.55;

pub(super) fn think(world: &mut World, creature: Creature) {
    if creature.state.young_until != 0 && !creature.is_young() {
        world.entities_mut().update(creature.id, |entity| {
            entity.restyle().scale = creature.species.scale;
            entity.state.get_mut::<CreatureState>().young_until = 0;
        });
    }
    if creature.is_afraid() {
        if !creature.is_walking || creature.is_new_second() {
            flee(world, creature);
        }
        return;
    }
    let mate = creature.is_in_love().then(|| find_mate(world, creature)).flatten();
    match (mate, mate.map(|mate| mate.place).or_else(|| find_feeder(world, creature))) {
        (Some(mate), Some(at)) if at.distance(creature.place) < 2.0 => breed(world, creature, mate),
        (None, Some(at)) if at.distance(creature.place) < 2.5 => creature.face(world, at, 0.0),
        (_, Some(at)) if creature.is_new_second() => {
            creature.walk_to(world, at, creature.species.speed * 0.7)
        }
        (_, Some(_)) => {}
        (_, None) => creature.wander(world),
    }
}

fn find_mate<'a>(world: &World, creature: Creature<'a>) -> Option<Creature<'a>> {
    let near = world.entities().near(creature.place, SCENT_NODES);
    let alike =
        near.filter(|&(id, other)| id != creature.id && *other.kind == creature.species.name);
    alike.map(|(id, other)| Creature::new(id, other, creature.species)).find(Creature::is_in_love)
}

/// Where a player stands who holds the animal's food.
fn find_feeder(world: &World, creature: Creature) -> Option<DVec3> {
    let near =
        world.players_near(creature.place, SCENT_NODES).filter(|(_, player)| player.is_present());
    let feeders = near.filter(|&(id, _)| holds_food(world, id, creature.species));
    feeders
        .map(|(_, player)| player.body.position)
        .find(|at| at.distance(creature.place) < SCENT_NODES)
}

pub(super) fn holds_food(world: &World, player: EntityId, species: &Species) -> bool {
    species.food.as_deref() == Some(world.held_name(player))
}

fn flee(world: &mut World, creature: Creature) {
    let threat = creature.nearest_player(world, SCENT_NODES);
    match threat.and_then(|at| (creature.place - at).with_y(0.0).try_normalize()) {
        Some(away) => creature.walk_to(world, creature.place + away * 8.0, creature.species.speed),
        None => creature.roam(world, 8.0, creature.species.speed),
    }
}

fn breed(world: &mut World, creature: Creature, mate: Creature) {
    for parent in [creature, mate] {
        parent.update(world, |state| {
            (state.in_love_until, state.resting_until) = (0, parent.age + REST)
        });
    }
    let mut young = species::make(creature.species, creature.place);
    young.restyle().scale *= YOUNG_SCALE;
    young.state.get_mut::<CreatureState>().young_until = YOUTH;
    world.burst_particles("love", creature.place + DVec3::Y, 0.4, 6);
    // In a crowded place no young is born.
    _ = world.entities_mut().spawn(young);
}

/// Food makes the young grow up sooner, and the grown fall in love. Returns whether the animal ate.
pub(super) fn feed(world: &mut World, player: EntityId, creature: Creature) -> bool {
    if !holds_food(world, player, creature.species) {
        return false;
    }
    if creature.is_young() {
        creature.update(world, |state| state.young_until = (state.young_until - YOUTH / 5).max(1));
    } else if creature.is_resting() || creature.is_in_love() {
        return false;
    } else {
        creature.update(world, |state| state.in_love_until = creature.age + LOVE);
        stats::add(world, player, "bred", 1);
    }
    drops::use_up_held(world, player);
    world.burst_particles(
        "love",
        creature.place + DVec3::Y * f64::from(creature.species.size[1]),
        0.3,
        4,
    );
    world.sound_at("eat", creature.place);
    true
}
