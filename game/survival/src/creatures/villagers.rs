//! Villagers stroll by day, sleep at night, and hide from danger in their houses.

use glam::{DVec3, Vec2, Vec3};
use loam_physics::Look;
use loam_protocol::{EntityId, Figure};
use loam_sim::{Ctx, Entity, World};
use loam_voxel::NodePos;

use super::{AFRAID_UNTIL, Creature, RESTING_UNTIL, house::House, is_monster, species};
use crate::{
    nodes::beds,
    util::{FieldsExt, WorldExt, floor_of, full_name},
    villages::{raids, trade},
};

pub(super) const NAME: &str = "villager";
/// Villagers and raiders have one build.
pub(super) const MODEL: &str = "folk";
const BELL: &str = "bell";
const VILLAGE_NODES: f64 = 64.0;
const STROLL_NODES: f64 = 20.0;
const FEAR_NODES: f64 = 8.0;
const GREETING_NODES: f64 = 3.5;
const HIDING_TICKS: i32 = 300;
/// One who cannot find the way home for so long gets there unseen.
const LOST_TICKS: i32 = 900;
/// In its memory: the age at which it was last at home or at ease.
const SETTLED_AT: usize = RESTING_UNTIL;
/// In its memory: whether it has yet to shut its door.
const HAS_OPENED: usize = 5;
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

pub(crate) fn settle(
    world: &mut World,
    bell: NodePos,
    house: House,
    profession: &trade::Profession,
) -> Option<()> {
    let mut villager = species(NAME)?.make(house.hearth());
    villager.fields.set(BELL, bell);
    villager.fields.set(trade::PROFESSION, profession.name);
    house.note_in(&mut villager.fields);
    villager.restyle().figure =
        Figure::Model { model: full_name(MODEL), texture: format!("{}.png", profession.name) };
    world.entities_mut().spawn(villager).ok().map(drop)
}

pub(crate) fn alarm(world: &mut World, bell: NodePos) {
    for id in Vec::from_iter(of_village(world, bell).map(|(id, _)| id)) {
        if let Some(creature) = Creature::of(world, id) {
            creature.remember(world, AFRAID_UNTIL, creature.age + HIDING_TICKS);
        }
    }
}

pub(super) fn think(ctx: &mut Ctx, creature: Creature) -> Option<()> {
    let villager = ctx.world.entities().get(creature.id)?;
    let Some((house, bell)) = House::of(villager).zip(bell_of(villager)) else {
        creature.wander(ctx.world);
        return Some(());
    };
    let is_lying = villager.look.pitch().abs() > 1.0;
    let sees_monster = |world: &World| {
        let mut near = world.entities().near(creature.place, FEAR_NODES);
        near.any(|(_, it)| {
            is_monster(it)
                && world.has_line(creature.place + DVec3::Y * 1.5, it.body.position + DVec3::Y)
        })
    };
    if creature.is_new_second() && sees_monster(ctx.world) {
        creature.remember(ctx.world, AFRAID_UNTIL, creature.age + HIDING_TICKS);
    }
    let hides = creature.is(AFRAID_UNTIL) || raids::is_on(ctx.world, bell);
    let is_night = beds::is_bedtime(ctx.world);
    let is_home = house.contains(creature.place);
    let sleeps = is_night && !hides && ctx.world.name_at(house.bed()) == "bed";
    if is_lying {
        return (!sleeps || !is_home).then(|| get_up(ctx.world, creature, house))?;
    }
    if creature.memory[HAS_OPENED] != 0
        && house.door().centre().distance(creature.place) > 1.9
        && !creature.is_walking
    {
        house.set_door(ctx, false);
        creature.remember(ctx.world, HAS_OPENED, 0);
    }
    let speed = creature.species.speed * if hides { 1.0 } else { 0.5 };
    let is_passing = creature.is_walking
        && creature.memory[HAS_OPENED] != 0
        && creature.age - creature.memory[SETTLED_AT] < 200;
    match (is_home, hides || is_night) {
        _ if is_passing => {}
        (true, true) if sleeps => lie_down(ctx.world, creature, house),
        (true, true) => creature.face(ctx.world, house.porch(), 0.0),
        (true, false) if greet(ctx.world, creature).is_some() => {}
        (true, false) => go_through(ctx, creature, house, speed),
        (false, true) if creature.place.distance(house.porch()) < 1.6 => {
            go_through(ctx, creature, house, speed)
        }
        (false, true) => head_home(ctx.world, creature, house, speed),
        (false, false) => stroll(ctx.world, creature, bell),
    }
    Some(())
}

fn go_through(ctx: &mut Ctx, creature: Creature, house: House, speed: f32) {
    house.pass_door(ctx, creature.id, speed);
    creature.remember(ctx.world, HAS_OPENED, 1);
    creature.remember(ctx.world, SETTLED_AT, creature.age);
}

fn head_home(world: &mut World, creature: Creature, house: House, speed: f32) {
    let is_unseen = || world.players_near(creature.place, 12.0).next().is_none();
    let is_near = creature.place.distance(house.porch()) < VILLAGE_NODES;
    if creature.age - creature.memory[SETTLED_AT] > LOST_TICKS
        && is_near
        && is_unseen()
        && !creature.is_walking
    {
        get_up(world, creature, house);
    } else if creature.is_new_second() {
        creature.walk_to(world, house.porch(), speed);
    }
}

fn greet(world: &mut World, creature: Creature) -> Option<()> {
    let is_close = |at: &DVec3| at.distance(creature.place) < GREETING_NODES;
    let near = world.players_near(creature.place, GREETING_NODES).filter(|(_, it)| it.is_present());
    let guest = near.map(|(_, it)| it.body.position).find(is_close)?;
    creature.face(world, guest, 0.0);
    Some(())
}

fn stroll(world: &mut World, creature: Creature, bell: NodePos) {
    if creature.is_new_second() {
        creature.remember(world, SETTLED_AT, creature.age);
    }
    if greet(world, creature).is_none() && world.one_in(if creature.is_walking { 80 } else { 20 }) {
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

/// Its whole body follows its look, so that looking up lays it on its back.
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

fn get_up(world: &mut World, creature: Creature, house: House) -> Option<()> {
    let has_room =
        world.terrain().has_room(NodePos::containing(house.hearth() + DVec3::Y * 0.5), 2);
    world.entities_mut().update(creature.id, |villager| {
        villager.body.position = if has_room { house.hearth() } else { creature.place };
        villager.look = Look::new(villager.look.yaw(), 0.0);
        villager.memory[SETTLED_AT] = creature.age;
    })
}
