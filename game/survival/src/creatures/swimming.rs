//! Fish, and what hunts among them.

use glam::{DVec3, Vec3};
use loam_physics::{Flight, Look};
use loam_sim::World;
use loam_voxel::NodePos;

use super::creature::Creature;
use crate::util::WorldExt;

/// A fish darts away from a player who is so near.
const SHY_NODES: f64 = 3.5;

pub(super) fn is_in_water(world: &World, point: DVec3) -> bool {
    world.is_in(NodePos::containing(point), "water")
}

/// Swims along `way`, or else on as it was, and never out of the water. A stranded one only flaps.
pub(super) fn swim(world: &mut World, creature: Creature, way: Option<Vec3>) {
    let Some(look) = world.entities().get(creature.id).map(|it| it.look) else { return };
    let middle = creature.middle();
    let whim = |world: &mut World| Look::new(world.rng.f32() * 7.0, (world.rng.f32() - 0.55) * 0.7);
    if !is_in_water(world, middle) {
        let leap = whim(world).direction().with_y(2.0) * 2.0;
        world.entities_mut().update(creature.id, |it| {
            it.body.flight = Flight::None;
            it.body.velocity = if creature.on_ground { leap } else { it.body.velocity };
        });
        return;
    }
    let speed = creature.species.speed * if way.is_some() { 1.0 } else { 0.35 };
    let wanted = way.map(Look::towards).or_else(|| world.one_in(16).then(|| whim(world)));
    let choices =
        [wanted.unwrap_or(look), Look::new(wanted.unwrap_or(look).yaw(), 0.0), whim(world)];
    let is_open = |it: &Look| {
        let ahead = middle + (it.direction() * (0.5 + speed / 4.0)).as_dvec3();
        is_in_water(world, ahead) && is_in_water(world, ahead + DVec3::Y * 0.3)
    };
    let open = choices.into_iter().find(is_open);
    world.entities_mut().update(creature.id, |it| {
        (it.look, it.body.flight) = (open.unwrap_or(choices[2]), Flight::AmongNodes);
        it.body.velocity = open.map_or(Vec3::NEG_Y * 0.3, |look| look.direction() * speed);
    });
}

pub(super) fn think_as_fish(world: &mut World, creature: Creature) {
    let threat = creature.nearest_player(world, SHY_NODES);
    swim(world, creature, threat.map(|it| (creature.place - it).as_vec3().with_y(-0.2)));
}
