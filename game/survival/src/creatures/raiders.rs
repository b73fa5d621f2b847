//! What raiders do when no player is in their way: they march on a village, and break into its houses.

use glam::DVec3;
use loam_protocol::EntityId;
use loam_sim::{Ctx, Entity, World};
use loam_voxel::NodePos;

use super::{Creature, SWELLING, house::House, species, villagers};
use crate::util::{FieldsExt, WorldExt};

/// The field that names the bell of the village that it raids.
const TARGET: &str = "raids";
/// Blows that a door stands, at one a second.
const DOOR_BLOWS: i32 = 10;
/// In its memory.
const BLOWS: usize = SWELLING;
const LEASH_NODES: f64 = 38.0;

pub(crate) fn spawn(
    world: &mut World,
    kind: &str,
    place: DVec3,
    bell: NodePos,
) -> Option<EntityId> {
    let mut raider = species(kind)?.make(place);
    raider.fields.set(TARGET, bell);
    // They fan out, and do not all think in one tick.
    raider.age = world.rng.u32(0..20);
    raider.body.velocity =
        glam::Vec3::new(world.rng.f32() - 0.5, 0.4, world.rng.f32() - 0.5) * 10.0;
    world.entities_mut().spawn(raider).ok()
}

pub(crate) fn target_of(entity: &Entity) -> Option<NodePos> {
    entity.fields.pos(TARGET)
}

/// It is not walking, and not at a door either.
pub(crate) fn is_stuck(entity: &Entity) -> bool {
    entity.body.velocity.with_y(0.0).length() < 0.3 && entity.memory[BLOWS] == 0
}

pub(super) fn has_strayed(creature: Creature, bell: NodePos) -> bool {
    creature.place.distance(bell.centre()) > LEASH_NODES
}

/// Returns whether it is on its way out of a house, to get at something that is not in there.
pub(super) fn leave_house(ctx: &mut Ctx, creature: Creature, goal: DVec3) -> bool {
    let house = ctx.world.entities().get(creature.id).and_then(House::of);
    let Some(house) = house.filter(|it| it.contains(creature.place) && !it.contains(goal)) else {
        return false;
    };
    if !creature.is_walking {
        house.pass_door(ctx, creature.id, creature.species.speed);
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

/// `None` unless a wall is between it and the villager.
pub(super) fn besiege(ctx: &mut Ctx, creature: Creature, villager: EntityId) -> Option<()> {
    let victim = ctx.world.entities().get(villager)?;
    let house = House::of(victim)
        .filter(|it| it.contains(victim.body.position) && !it.contains(creature.place))?;
    if !creature.is_new_second() {
        return Some(());
    }
    if creature.place.distance(house.porch()) > 1.7 {
        creature.remember(ctx.world, BLOWS, 0);
        creature.walk_to(ctx.world, house.porch(), creature.species.speed);
    } else if creature.memory[BLOWS] < DOOR_BLOWS && ctx.world.is_in(house.door(), "door") {
        creature.remember(ctx.world, BLOWS, creature.memory[BLOWS] + 1);
        creature.face(ctx.world, house.hearth(), 0.0);
        ctx.world.swing(creature.id);
        ctx.world.sound_at("door_bash", house.door().centre());
    } else {
        ctx.world.entities_mut().update(creature.id, |it| house.note_in(&mut it.fields));
        house.pass_door(ctx, creature.id, creature.species.speed);
    }
    Some(())
}
