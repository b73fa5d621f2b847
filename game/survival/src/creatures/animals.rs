//! Animals wander, flee when hurt, follow their food, and breed.

use glam::DVec3;
use loam_protocol::EntityId;
use loam_sim::World;

use super::{AFRAID_UNTIL, Creature, IN_LOVE_UNTIL, Nature, RESTING_UNTIL, YOUNG_UNTIL};
use crate::{
    items::drops,
    util::{WorldExt, short_name},
};

const SCENT_NODES: f64 = 10.0;
/// In ticks.
const LOVE: i32 = 600;
const REST: i32 = 6000;
const YOUTH: i32 = 12_000;
const YOUNG_SCALE: f32 = 0.55;

pub(super) fn think(world: &mut World, creature: Creature, food: &str) -> Option<()> {
    if creature.memory[YOUNG_UNTIL] != 0 && !creature.is(YOUNG_UNTIL) {
        world
            .entities_mut()
            .update(creature.id, |it| (it.restyle().scale, it.memory[YOUNG_UNTIL]) = (1.0, 0));
    }
    if creature.is(AFRAID_UNTIL) {
        return (!creature.is_walking || creature.is_new_second()).then(|| flee(world, creature));
    }
    let is_mate = |other: &Creature| {
        other.id != creature.id
            && other.species.name == creature.species.name
            && other.is(IN_LOVE_UNTIL)
    };
    let find_mate = || {
        world
            .entities()
            .near(creature.place, SCENT_NODES)
            .filter_map(|(id, _)| Creature::of(world, id))
            .find(is_mate)
    };
    let offers_food = |(id, at): &(EntityId, DVec3)| {
        at.distance(creature.place) < SCENT_NODES && short_name(world.held_name(*id)) == food
    };
    let mate = creature.is(IN_LOVE_UNTIL).then(find_mate).flatten();
    let feeder = || {
        world
            .players_near(creature.place, SCENT_NODES)
            .filter(|(_, player)| player.is_present())
            .map(|(id, player)| (id, player.body.position))
            .find(offers_food)
            .map(|(_, at)| at)
    };
    match (mate, mate.map(|mate| mate.place).or_else(feeder)) {
        (Some(mate), Some(at)) if at.distance(creature.place) < 2.0 => {
            return breed(world, creature, mate);
        }
        (None, Some(at)) if at.distance(creature.place) < 2.5 => creature.face(world, at, 0.0),
        (_, Some(at)) if creature.is_new_second() => {
            creature.walk_to(world, at, creature.species.speed * 0.7)
        }
        (_, Some(_)) => {}
        (_, None) => creature.wander(world),
    }
    Some(())
}

fn flee(world: &mut World, creature: Creature) {
    let threat = world
        .players_near(creature.place, SCENT_NODES)
        .filter(|(_, player)| player.is_present())
        .map(|(_, player)| player.body.position)
        .find(|at| at.distance(creature.place) < SCENT_NODES);
    match threat.and_then(|at| (creature.place - at).with_y(0.0).try_normalize()) {
        Some(away) => creature.walk_to(world, creature.place + away * 8.0, creature.species.speed),
        None => creature.roam(world, 8.0, creature.species.speed),
    }
}

fn breed(world: &mut World, creature: Creature, mate: Creature) -> Option<()> {
    for parent in [creature, mate] {
        parent.remember(world, IN_LOVE_UNTIL, 0);
        parent.remember(world, RESTING_UNTIL, parent.age + REST);
    }
    let mut young = creature.species.make(creature.place);
    (young.restyle().scale, young.memory[YOUNG_UNTIL]) = (YOUNG_SCALE, YOUTH);
    world.burst_particles("love", creature.place + DVec3::Y, 0.4, 6);
    world.entities_mut().spawn(young).ok().map(drop)
}

/// The young grow up sooner for it, and the grown fall in love.
pub(crate) fn feed(world: &mut World, player: EntityId, id: EntityId) -> Option<()> {
    let creature = Creature::of(world, id)?;
    if !matches!(creature.species.nature, Nature::Animal(food) if food == short_name(world.held_name(player)))
    {
        return None;
    }
    if creature.is(YOUNG_UNTIL) {
        creature.remember(world, YOUNG_UNTIL, (creature.memory[YOUNG_UNTIL] - YOUTH / 5).max(1));
    } else {
        (!creature.is(RESTING_UNTIL) && !creature.is(IN_LOVE_UNTIL))
            .then(|| creature.remember(world, IN_LOVE_UNTIL, creature.age + LOVE))?;
    }
    drops::use_up_held(world, player);
    world.burst_particles(
        "love",
        creature.place + DVec3::Y * f64::from(creature.species.size[1]),
        0.3,
        4,
    );
    world.sound_at("eat", creature.place);
    Some(())
}
