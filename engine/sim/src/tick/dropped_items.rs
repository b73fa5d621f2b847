//! Dropped items: they merge, age, and are picked up.

use std::hash::BuildHasher;

use glam::DVec3;
use loam_items::{ItemRegistry, MAIN_LIST, Stack};
use loam_protocol::{EntityId, Text};
use rustc_hash::FxBuildHasher;

use crate::{
    TICKS_PER_SECOND,
    entities::Entities,
    world::{World, WorldParts},
};

const AGE_MAX: u32 = 20 * 60 * TICKS_PER_SECOND;
const MERGE_RADIUS: f64 = 1.0;
/// In a heap, an item looks at only so many others in each block, and at different ones each time.
const MERGE_LOOKS_MAX: usize = 64;
/// An item this near to a player's middle flies to them.
const PULL_RADIUS: f64 = 1.8;
const PULL_SPEED: f32 = 8.0;
const PICKUP_RADIUS: f64 = 1.0;

const ITEMS_PER_JOB: usize = 64;
const PICKERS_PER_JOB: usize = 128;

/// An item that is too old or in a harmful node vanishes, and any other takes in its like from nearby.
pub(super) fn expire_and_merge(world: &mut World, items: &mut [EntityId]) {
    let WorldParts { dimension, registry, fork, .. } = world.parts();
    let (entities, terrain) = (&dimension.entities, dimension.nodes.terrain());
    let busy = fork.filter_map("items", items, ITEMS_PER_JOB, |&mut id| {
        let item = entities.get(id)?;
        let is_spent = item.age > AGE_MAX || terrain.harm_in(&item.body.aabb()).is_some();
        (is_spent || merge_partner(entities, &registry.items, id).is_some())
            .then_some((id, is_spent))
    });
    for (id, is_spent) in busy {
        if is_spent {
            world.entities_mut().remove(id);
        } else {
            merge(world, id);
        }
    }
}

fn merge(world: &mut World, id: EntityId) {
    let WorldParts { dimension, registry, .. } = world.parts();
    let entities = &mut dimension.entities;
    while let Some(other) =
        merge_partner(entities, &registry.items, id).and_then(|it| entities.remove(it))
    {
        entities.update(id, |item| {
            item.age = item.age.min(other.age);
            item.pickup_delay = item.pickup_delay.max(other.pickup_delay);
            if let (Some(stack), Some(other)) = (&mut item.stack, other.stack) {
                stack.count += other.count;
            }
        });
    }
}

/// An item nearby whose whole stack fits into this one's.
fn merge_partner(entities: &Entities, items: &ItemRegistry, id: EntityId) -> Option<EntityId> {
    let item = entities.get(id)?;
    let stack = item.stack.as_ref()?;
    let room = items.stack_max(stack.kind()).checked_sub(stack.count).filter(|&room| room > 0)?;
    let fits = |other: &Stack| other.stacks_with(stack) && other.count <= room;
    let seed = FxBuildHasher.hash_one((id, item.age, stack.count)) as usize;
    let mut near = entities.sample_near(item.body.position, MERGE_RADIUS, MERGE_LOOKS_MAX, seed);
    near.find(|&(other, entity)| other != id && entity.stack.as_ref().is_some_and(fits))
        .map(|(other, _)| other)
}

pub(super) fn pick_up(world: &mut World) {
    let WorldParts { dimension, players, fork, .. } = world.parts();
    let (here, entities) = (dimension.id(), &dimension.entities);
    let pickers =
        fork.filter_map("items", players.as_mut_slice(), PICKERS_PER_JOB, |(id, player)| {
            let middle = player.body.position + DVec3::Y * 0.8;
            let may_pick = player.dimension == here && player.is_present();
            (may_pick && offers(entities, middle).next().is_some()).then_some((*id, middle))
        });
    for (player, middle) in pickers {
        let offered = offers(world.entities(), middle);
        let offered = Vec::from_iter(offered.map(|(id, way, stack)| (id, way, stack.clone())));
        for (id, way, stack) in offered {
            if has_room(world, player, &stack) {
                draw_in(world, player, id, way, stack);
            } else if world.game_time().is_multiple_of(TICKS_PER_SECOND.into()) {
                world.hint(player, Text::key("inventory-full"));
            }
        }
    }
}

/// The items within a player's pull, each with the way from it to `middle`.
fn offers(entities: &Entities, middle: DVec3) -> impl Iterator<Item = (EntityId, DVec3, &Stack)> {
    let near = entities.near(middle, PULL_RADIUS).filter(|(_, item)| item.pickup_delay == 0);
    near.filter_map(move |(id, item)| Some((id, middle - item.body.position, item.stack.as_ref()?)))
}

fn draw_in(world: &mut World, player: EntityId, item: EntityId, way: DVec3, stack: Stack) {
    if way.length() > PICKUP_RADIUS {
        let velocity = way.normalize().as_vec3() * PULL_SPEED;
        world.entities_mut().update(item, |entity| entity.body.velocity = velocity);
    } else if let Some(rest) = world.give(player, stack) {
        world.entities_mut().update(item, |entity| entity.stack = Some(rest));
    } else {
        world.entities_mut().remove(item);
    }
}

/// Whether at least one item of the stack would fit.
fn has_room(world: &World, id: EntityId, stack: &Stack) -> bool {
    let limit = world.registry.items.stack_max(stack.kind());
    let fits = |slot: &Option<Stack>| {
        slot.as_ref().is_none_or(|it| it.stacks_with(stack) && it.count < limit)
    };
    world.player(id).is_some_and(|player| player.inventory.list(MAIN_LIST).iter().any(fits))
}
