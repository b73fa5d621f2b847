//! Flying, spitting fire and teleporting.

use glam::{DVec3, Vec3};
use loam_physics::Look;
use loam_sim::World;
use loam_voxel::{Face, NodePos};

use super::creature::Creature;
use crate::{
    combat::fireballs,
    util::{WorldExt, floor_of},
};

/// A flier keeps between these heights over the ground, in nodes.
const HOVER_NODES: [f64; 2] = [1.5, 4.0];
/// A spitter keeps about so far from its prey, and rests for so many ticks after each ball.
const SPIT_NODES: f64 = 7.0;
const SPIT_REST: i32 = 70;
const TELEPORT_NODES: i32 = 3;

/// Floats along `way`, or else on as it was, keeping its height.
pub(super) fn hover(world: &mut World, creature: Creature, way: Option<Vec3>) {
    let is_over_ground = |nodes: f64| {
        world.terrain().first_wet_or_pointable(creature.place, Vec3::NEG_Y, nodes).is_some()
    };
    // Over the void it neither sinks nor goes further out.
    let (rise, turns) = match [HOVER_NODES[0], HOVER_NODES[1], 24.0].map(is_over_ground) {
        [true, ..] => (1.0, false),
        [_, false, true] => (-0.8, false),
        [_, _, is_over_land] => (0.0, !is_over_land),
    };
    let whim =
        (world.one_in(if turns { 6 } else { 24 })).then(|| Look::new(world.rng.f32() * 7.0, 0.0));
    world.entities_mut().update(creature.id, |it| {
        it.look = whim.filter(|_| way.is_none()).unwrap_or(it.look);
        let across = way.unwrap_or(it.look.direction() * 0.35).with_y(0.0) * creature.species.speed;
        it.body.velocity = it.body.velocity.lerp(across.with_y(rise), 0.5);
    });
}

pub(super) fn spit(world: &mut World, creature: Creature, prey: DVec3, is_seen: bool) {
    let (way, mouth) = ((prey - creature.place).as_vec3(), creature.place + DVec3::Y * 0.5);
    // Just after a ball it darts in, which is a sword's chance.
    let is_spent = creature.state.resting_until - creature.age > SPIT_REST / 2;
    let wanted = if is_spent || !is_seen { 1.5 } else { SPIT_NODES };
    let urge = ((prey.distance(creature.place) - wanted) / 3.0).clamp(-0.6, 1.0) as f32;
    hover(world, creature, Some(way.with_y(0.0).normalize_or_zero() * urge));
    world.entities_mut().update(creature.id, |it| it.look = Look::towards(way.with_y(0.0)));
    if is_seen && !creature.is_resting() {
        creature.update(world, |state| state.resting_until = creature.age + SPIT_REST);
        world.swing(creature.id);
        fireballs::spit(
            world,
            creature.id,
            mouth,
            (prey + DVec3::Y - mouth).as_vec3(),
            creature.species.damage,
        );
    }
}

/// Vanishes, and stands somewhere near `place`.
pub(super) fn teleport(world: &mut World, creature: Creature, place: DVec3) {
    let [x, z] = [(); 2].map(|()| world.rng.i32(-TELEPORT_NODES..=TELEPORT_NODES));
    let mut column = (-2..=2).map(|y| NodePos::containing(place).offset(x, y, z));
    let (terrain, height) = (world.terrain(), creature.species.size[1].ceil() as _);
    let feet = column.find(|&it| {
        terrain.has_room(it, height)
            && terrain.def_at(it).damage_per_s == 0
            && terrain.def_at(it.neighbour(Face::Down)).solid
    });
    let Some(feet) = feet else { return };
    world.entities_mut().update(creature.id, |it| {
        (it.body.position, it.body.velocity) = (floor_of(feet), Vec3::ZERO);
        it.path.clear();
    });
    for at in [creature.place, floor_of(feet)] {
        world.burst_particles("mote", at + DVec3::Y, 0.5, 14);
    }
    world.sound_at("blink", floor_of(feet));
}

/// Flies straight at its prey, and after each bite away again.
pub(super) fn swoop(world: &mut World, creature: Creature, prey: DVec3) {
    let way = (prey + DVec3::Y * 1.2 - creature.middle()).as_vec3().normalize_or_zero();
    let way = if creature.is_resting() { way.rotate_y(2.2).with_y(0.3) } else { way };
    world.entities_mut().update(creature.id, |it| {
        it.look = Look::towards(way.with_y(0.0));
        it.body.velocity = it.body.velocity.lerp(way * creature.species.speed, 0.7);
    });
}
