//! Birds peck about on the ground, and take wing when somebody comes near.

use glam::{Vec2, Vec3};
use loam_physics::{Flight, Look};
use loam_sim::World;

use super::{animals, creature::Creature};
use crate::util::WorldExt;

const SHY_NODES: f64 = 4.5;
/// A bird cruises between these heights over the ground.
const CRUISING_NODES: [f64; 2] = [4.0, 9.0];
const FLIGHT_TICKS: std::ops::Range<i32> = 120..400;

pub(super) fn think(world: &mut World, creature: Creature) {
    let Some((look, flight)) =
        world.entities().get(creature.id).map(|it| (it.look, it.body.flight))
    else {
        return;
    };
    if flight != Flight::None {
        return fly(world, creature, look);
    }
    let mut near = world.players_near(creature.place, SHY_NODES).filter(|(_, it)| it.is_present());
    let threat = near.find(|&(id, it)| {
        it.body.position.distance(creature.place) < SHY_NODES
            && !animals::holds_food(world, id, creature.species)
    });
    let away = threat
        .map(|(_, it)| Look::towards((creature.place - it.body.position).as_vec3().with_y(0.0)));
    drop(near);
    let turn = Look::new(world.rng.f32() * 7.0, 0.0);
    if away.is_some() || creature.is_afraid() || world.one_in(80) {
        let until = creature.age + world.rng.i32(FLIGHT_TICKS);
        creature.update(world, |state| state.afraid_until = until);
        fly(world, creature, away.unwrap_or(turn));
    } else if creature.on_ground && world.one_in(8) {
        world.entities_mut().update(creature.id, |it| {
            (it.look, it.body.velocity) = (turn, turn.direction().with_y(2.0) * 1.8)
        });
    }
}

/// It stays up for as long as it is afraid, and over water.
fn fly(world: &mut World, creature: Creature, look: Look) {
    let below =
        world.terrain().first_wet_or_pointable(creature.middle(), Vec3::NEG_Y, CRUISING_NODES[1]);
    let height = below.as_ref().map_or(f64::MAX, |it| it.distance);
    let stays_up = creature.is_afraid()
        || below.is_some_and(|it| world.terrain().def_at(it.pos).liquid.is_some());
    let is_blocked =
        world.terrain().first_solid(creature.middle(), look.direction(), 3.0).is_some();
    let rise = match height {
        _ if is_blocked || stays_up && height < CRUISING_NODES[0] => 3.0,
        _ if !stays_up || height > CRUISING_NODES[1] => -2.0,
        _ => 0.0,
    };
    let lands = !stays_up && height < 1.0;
    // Each circles its own way round.
    let turn = if is_blocked { 0.9 } else { 0.1 }
        * if creature.id.0.is_multiple_of(2) { 1.0 } else { -1.0 };
    world.entities_mut().update(creature.id, |it| {
        (it.look, it.body.drive) = (Look::new(look.yaw() + turn, 0.0), Vec2::ZERO);
        it.body.flight = if lands { Flight::None } else { Flight::AmongNodes };
        it.body.velocity =
            (it.look.direction() * creature.species.speed * if lands { 0.3 } else { 1.0 })
                .with_y(rise);
    });
}
