//! Villagers stroll by day, sleep at night, and hide from danger in their houses.

use glam::{DVec3, Vec2, Vec3};
use loam_physics::Look;
use loam_protocol::{EntityId, Figure};
use loam_sim::{Ctx, Entity, World};
use loam_voxel::NodePos;

use super::{
    creature::{Creature, CreatureState},
    house::House,
    raiders,
    species::{self, Bestiary},
};
use crate::{
    nodes::{beds, kinds::NodeKinds},
    players::sleep,
    util::{FieldsExt, WorldExt, floor_of},
};

const KIND: &str = "loam:villager";
const GUARD: &str = "loam:guard";
/// A name is one of the first parts and one of the second.
const NAMES: [[&str; 14]; 2] = [
    [
        "Ald", "Bram", "Cor", "Dun", "Ed", "Fen", "Gis", "Hal", "Ish", "Mar", "Os", "Per", "Tam",
        "Wil",
    ],
    ["a", "bert", "da", "en", "ic", "ina", "ley", "mund", "o", "ra", "sin", "ton", "wen", "yth"],
];
// A villager's fields.
pub(crate) const PROFESSION: &str = "calling";
const BELL: &str = "bell";
const VILLAGE_NODES: f64 = 64.0;
const STROLL_NODES: f64 = 20.0;
const FEAR_NODES: f64 = 8.0;
const GREETING_NODES: f64 = 3.5;
const HIDING_TICKS: i32 = 300;
const ATTENDING_TICKS: i32 = 400;
/// A villager who cannot find the way home for so long gets there unseen.
const LOST_TICKS: i32 = 900;
/// How far the top of a bed is above the floor.
const BED_NODES: f64 = 0.57;

pub(crate) fn bell_of(entity: &Entity) -> Option<NodePos> {
    entity.fields.pos(BELL)
}

pub(crate) fn of_village(
    world: &World,
    bell: NodePos,
) -> impl Iterator<Item = (EntityId, &Entity)> {
    world
        .entities()
        .near(bell.centre(), VILLAGE_NODES)
        .filter(move |(_, it)| bell_of(it) == Some(bell))
}

/// Moves a new villager into the house. Returns whether there was room for another entity.
pub(crate) fn settle(
    bestiary: &Bestiary,
    world: &mut World,
    bell: NodePos,
    house: House,
    profession: &str,
) -> bool {
    let Some(species) = bestiary.get(KIND) else { return false };
    let mut villager = species::make(species, house.hearth());
    villager.fields.set(BELL, bell);
    villager.fields.set(PROFESSION, profession);
    house.note_in(&mut villager.fields);
    villager.restyle().figure =
        Figure::Model { model: species.model.clone(), texture: format!("{profession}.png") };
    world.entities_mut().spawn(villager).is_ok()
}

/// Stations a guard by the bell, unless the village has one.
pub(crate) fn station_guard(
    bestiary: &Bestiary,
    world: &mut World,
    bell: NodePos,
    place: DVec3,
) -> bool {
    let mut near = world.entities().near(bell.centre(), VILLAGE_NODES);
    let is_guarded = near.any(|(_, it)| it.fields.pos(super::POST) == Some(bell));
    drop(near);
    let Some(species) = bestiary.get(GUARD).filter(|_| !is_guarded) else { return false };
    let mut guard = species::make(species, place);
    guard.fields.set(super::POST, bell);
    world.entities_mut().spawn(guard).is_ok()
}

/// A villager has its name from the first time that somebody comes near.
fn take_name(world: &mut World, id: EntityId) {
    if world.entities().get(id).is_some_and(|it| it.appearance.name_tag.is_none()) {
        let name = NAMES.map(|parts| parts[world.rng.usize(0..parts.len())]).concat();
        world.entities_mut().update(id, |villager| villager.restyle().name_tag = Some(name));
    }
}

pub(crate) fn alarm(bestiary: &Bestiary, world: &mut World, bell: NodePos) {
    let villagers = of_village(world, bell)
        .filter_map(|(id, entity)| Some(Creature::new(id, entity, bestiary.get(&entity.kind)?)));
    for villager in Vec::from_iter(villagers) {
        villager.update(world, |state| state.afraid_until = villager.age + HIDING_TICKS);
    }
}

/// Has a villager stop for a customer, wherever it was going.
pub(crate) fn attend(world: &mut World, id: EntityId) {
    world.cancel_walk(id);
    world.entities_mut().update(id, |villager| {
        villager.path.clear();
        villager.body.drive = Vec2::ZERO;
        let until = (villager.age as i32).saturating_add(ATTENDING_TICKS);
        villager.state.get_mut::<CreatureState>().resting_until = until;
    });
}

pub(super) fn think(nodes: &NodeKinds, bestiary: &Bestiary, ctx: &mut Ctx, creature: Creature) {
    if creature.state.is_seen {
        take_name(ctx.world, creature.id);
    }
    let Some(villager) = ctx.world.entities().get(creature.id) else { return };
    let Some((house, bell)) = House::of(villager).zip(bell_of(villager)) else {
        return creature.wander(ctx.world);
    };
    let is_lying = villager.look.pitch().abs() > 1.0;
    let sees_monster = |world: &World| {
        let mut near = world.entities().near(creature.place, FEAR_NODES);
        near.any(|(_, it)| {
            bestiary.is_monster(it)
                && world.has_line(creature.place + DVec3::Y * 1.5, it.body.position + DVec3::Y)
        })
    };
    if creature.is_new_second() && sees_monster(ctx.world) {
        creature.update(ctx.world, |state| state.afraid_until = creature.age + HIDING_TICKS);
    }
    let hides = creature.is_afraid() || raiders::is_raided(ctx.world, bell);
    let is_night = sleep::is_bedtime(ctx.world);
    let is_home = house.contains(creature.place);
    let sleeps = is_night && !hides && beds::is_foot(nodes, ctx.world, house.bed());
    if is_lying {
        if !sleeps || !is_home {
            get_up(ctx.world, creature, house);
        }
        return;
    }
    if creature.state.has_opened_door
        && house.door().centre().distance(creature.place) > 1.9
        && !creature.is_walking
    {
        house.set_door(nodes, ctx, false);
        creature.update(ctx.world, |state| state.has_opened_door = false);
    }
    let speed = creature.species.speed * if hides { 1.0 } else { 0.5 };
    let is_passing = creature.is_walking
        && creature.state.has_opened_door
        && creature.age - creature.state.settled_at < 200;
    match (is_home, hides || is_night) {
        _ if !hides && creature.is_resting() => {
            greet(ctx.world, creature);
        }
        _ if is_passing => {}
        (true, true) if sleeps => lie_down(ctx.world, creature, house),
        (true, true) => creature.face(ctx.world, house.porch(), 0.0),
        (true, false) if greet(ctx.world, creature) => {}
        (true, false) => go_through(nodes, ctx, creature, house, speed),
        (false, true) if creature.place.distance(house.porch()) < 1.6 => {
            go_through(nodes, ctx, creature, house, speed)
        }
        (false, true) => head_home(ctx.world, creature, house, speed),
        (false, false) => stroll(ctx.world, creature, bell),
    }
}

fn go_through(nodes: &NodeKinds, ctx: &mut Ctx, creature: Creature, house: House, speed: f32) {
    house.pass_door(nodes, ctx, creature.id, speed);
    creature.update(ctx.world, |state| {
        (state.has_opened_door, state.settled_at) = (true, creature.age)
    });
}

fn head_home(world: &mut World, creature: Creature, house: House, speed: f32) {
    let is_unseen = || world.players_near(creature.place, 12.0).next().is_none();
    let is_near = creature.place.distance(house.porch()) < VILLAGE_NODES;
    if creature.age - creature.state.settled_at > LOST_TICKS
        && is_near
        && is_unseen()
        && !creature.is_walking
    {
        get_up(world, creature, house);
    } else if creature.is_new_second() {
        creature.walk_to(world, house.porch(), speed);
    }
}

/// Faces a player who is close. Returns whether there is one.
fn greet(world: &mut World, creature: Creature) -> bool {
    let is_close = |at: &DVec3| at.distance(creature.place) < GREETING_NODES;
    let near = world.players_near(creature.place, GREETING_NODES).filter(|(_, it)| it.is_present());
    let Some(guest) = near.map(|(_, it)| it.body.position).find(is_close) else { return false };
    creature.face(world, guest, 0.0);
    true
}

fn stroll(world: &mut World, creature: Creature, bell: NodePos) {
    if creature.is_new_second() {
        creature.update(world, |state| state.settled_at = creature.age);
    }
    if !greet(world, creature) && world.one_in(if creature.is_walking { 80 } else { 20 }) {
        // Somewhere on a road.
        let along = (world.rng.f64() * 2.0 - 1.0) * STROLL_NODES;
        let across = world.rng.f64() * 3.0 - 1.5;
        let offset = if world.rng.bool() {
            DVec3::new(along, 0.0, across)
        } else {
            DVec3::new(across, 0.0, along)
        };
        creature.walk_to(
            world,
            (bell.centre() + offset).with_y(creature.place.y),
            creature.species.speed * 0.4,
        );
    }
}

/// A villager's whole body follows its look, so that looking up lays it on its back.
fn lie_down(world: &mut World, creature: Creature, house: House) {
    let yaw = Look::towards(-house.headwards().as_vec3()).yaw();
    world.entities_mut().update(creature.id, |villager| {
        villager.path.clear();
        villager.body.position =
            floor_of(house.bed()) + DVec3::Y * BED_NODES - house.headwards() * 0.2;
        (villager.body.drive, villager.body.velocity) = (Vec2::ZERO, Vec3::ZERO);
        villager.look = Look::new(yaw, Look::towards(Vec3::Y).pitch());
    });
}

fn get_up(world: &mut World, creature: Creature, house: House) {
    let has_room =
        world.terrain().has_room(NodePos::containing(house.hearth() + DVec3::Y * 0.5), 2);
    world.entities_mut().update(creature.id, |villager| {
        villager.body.position = if has_room { house.hearth() } else { creature.place };
        villager.look = Look::new(villager.look.yaw(), 0.0);
        villager.state.get_mut::<CreatureState>().settled_at = creature.age;
    });
}
