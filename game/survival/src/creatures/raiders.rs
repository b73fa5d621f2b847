//! What raiders do when no player is in their way: they march on a village, and break into its houses.

use glam::{DVec3, Vec3};
use loam_protocol::EntityId;
use loam_sim::{Ctx, Entity, World};
use loam_voxel::NodePos;

use super::{
    creature::{Creature, CreatureState},
    house::House,
    species, villagers,
};
use crate::{
    content::{Behaviour, Species},
    nodes::kinds::NodeKinds,
    util::{FieldsExt, WorldExt},
};

/// A raid's key in the world's storage is this, and the position of its village's bell.
pub(crate) const RAID_KEY: &str = "raid:";
/// A raider's field that names that bell.
const TARGET: &str = "raids";
/// The hits that a door stands, at one a second.
const DOOR_HITS: i32 = 10;
const LEASH_NODES: f64 = 38.0;

pub(crate) fn spawn(world: &mut World, species: &Species, place: DVec3, bell: NodePos) {
    let mut raider = species::make(species, place);
    raider.fields.set(TARGET, bell);
    // Raiders fan out, and do not all think in one tick.
    raider.age = world.rng.u32(0..20);
    raider.body.velocity = Vec3::new(world.rng.f32() - 0.5, 0.4, world.rng.f32() - 0.5) * 10.0;
    // In a crowded place the wave is smaller.
    _ = world.entities_mut().spawn(raider);
}

pub(crate) fn is_raided(world: &World, bell: NodePos) -> bool {
    let keys = world.storage.range(RAID_KEY.to_owned()..).map(|(key, _)| key);
    keys.map_while(|key| key.strip_prefix(RAID_KEY)).any(|place| place.parse().ok() == Some(bell))
}

pub(crate) fn health(raider: &Entity) -> u64 {
    raider.state.get::<CreatureState>().health.max(0) as u64
}

pub(crate) fn target_of(entity: &Entity) -> Option<NodePos> {
    entity.fields.pos(TARGET)
}

/// Whether a raider is not walking, and not at a door either.
pub(crate) fn is_stuck(entity: &Entity) -> bool {
    entity.body.velocity.with_y(0.0).length() < 0.3
        && entity.state.get::<CreatureState>().door_hits == 0
}

pub(super) fn has_strayed(creature: Creature, bell: NodePos) -> bool {
    creature.place.distance(bell.centre()) > LEASH_NODES
}

/// Returns whether the raider is on its way out of a house, to get at something that is not in there.
pub(super) fn leave_house(
    nodes: &NodeKinds,
    ctx: &mut Ctx,
    creature: Creature,
    goal: DVec3,
) -> bool {
    let house = ctx.world.entities().get(creature.id).and_then(House::of);
    let Some(house) = house.filter(|it| it.contains(creature.place) && !it.contains(goal)) else {
        return false;
    };
    if !creature.is_walking {
        house.pass_door(nodes, ctx, creature.id, creature.species.speed);
    }
    true
}

pub(super) fn nearest_villager(
    world: &World,
    creature: Creature,
    bell: NodePos,
) -> Option<(EntityId, DVec3)> {
    let all = villagers::of_village(world, bell).map(|(id, it)| (id, it.body.position));
    all.min_by(|a, b| a.1.distance(creature.place).total_cmp(&b.1.distance(creature.place)))
}

/// Returns whether a wall is between the raider and the villager, so that it must break in.
pub(super) fn besiege(
    nodes: &NodeKinds,
    ctx: &mut Ctx,
    creature: Creature,
    villager: EntityId,
) -> bool {
    let Some(victim) = ctx.world.entities().get(villager) else { return false };
    let is_between =
        |house: &House| house.contains(victim.body.position) && !house.contains(creature.place);
    let Some(house) = House::of(victim).filter(is_between) else { return false };
    if !creature.is_new_second() {
        return true;
    }
    if creature.place.distance(house.porch()) > 1.7 {
        creature.update(ctx.world, |state| state.door_hits = 0);
        creature.walk_to(ctx.world, house.porch(), creature.species.speed);
    } else if creature.state.door_hits < DOOR_HITS
        && nodes.is(ctx.world, house.door(), Behaviour::Door)
    {
        creature.update(ctx.world, |state| state.door_hits += 1);
        creature.face(ctx.world, house.hearth(), 0.0);
        ctx.world.swing(creature.id);
        ctx.world.sound_at("door_bash", house.door().centre());
    } else {
        ctx.world.entities_mut().update(creature.id, |it| house.note_in(&mut it.fields));
        house.pass_door(nodes, ctx, creature.id, creature.species.speed);
    }
    true
}
