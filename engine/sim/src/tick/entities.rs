//! The entity phase: bodies follow their paths, fall and slide, and then the game's AI runs.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use loam_physics::{Gear, INPUTS_PER_SECOND, Look, LooseBody, Step};
use loam_protocol::EntityId;
use loam_voxel::{NodePos, Region};
use rustc_hash::FxHashSet;

use super::dropped_items;
use crate::{
    TICKS_PER_SECOND,
    content::NodeHooks,
    entities::{Entities, Entity},
    map::Cause,
    seam::Ctx,
    state::Profile,
    world::{World, WorldParts},
};

/// A body at rest is stepped once in so many ticks, and in any tick with an edit in or near its block.
const REST_TICKS: u32 = 20;
/// A body that stands on top of a node touches that too.
const SOLE_NODES: f64 = 0.001;
const SHAKEN_NODES: i32 = 2;
/// A dropped item merges and expires in this tick of each second of its age.
const ITEM_TURN: u32 = 10;
/// A walker is at a place of its path within this many nodes of its middle.
const ARRIVAL_NODES: f32 = 0.4;

/// What the bodies' step leaves to be done.
#[derive(Default)]
struct Stepped {
    passengers: Vec<EntityId>,
    /// Nodes with [`NodeHooks::TOUCHED`] that a body is in or on.
    touched: Vec<NodePos>,
    /// Entities that have hit the ground, with how far they fell.
    landings: Vec<(EntityId, f32)>,
    thinkers: Vec<EntityId>,
    /// Passengers think after their mounts.
    carried_thinkers: Vec<EntityId>,
    items: Vec<EntityId>,
}

pub(super) fn run(ctx: &mut Ctx) {
    seat_loaded_passengers(ctx.world.entities_mut());
    let Stepped { passengers, touched, landings, thinkers, carried_thinkers, items } =
        step_bodies(ctx.world);
    carry_passengers(ctx.world.entities_mut(), &passengers);
    for pos in touched {
        ctx.touch(pos);
    }
    for (id, depth) in landings {
        ctx.game.on_landed(ctx, id, depth);
    }
    for id in thinkers.into_iter().chain(carried_thinkers) {
        let Some(entity) = ctx.world.entities().get(id) else { continue };
        let (block, kind) = (entity.block(), entity.kind.clone());
        ctx.profiled(block, Some(&kind), |ctx| {
            ctx.because_of(Cause::Entity(kind.clone()), |ctx| ctx.game.on_think(ctx, id))
        });
    }
    // The game may have moved a passenger or its mount.
    carry_passengers(ctx.world.entities_mut(), &passengers);
    for id in items {
        dropped_items::expire_or_merge(ctx.world, id);
    }
    dropped_items::pick_up(ctx.world);
}

/// Runs no hook.
fn step_bodies(world: &mut World) -> Stepped {
    let WorldParts { dimension, registry, tick, .. } = world.parts();
    let (terrain, walls) = (dimension.nodes.terrain(), dimension.border.walls());
    let edits = if dimension.entities.is_empty() { &[] } else { dimension.nodes.edits() };
    let shaken: FxHashSet<_> =
        edits.iter().flat_map(|edit| Region::at(edit.pos).grown(SHAKEN_NODES).blocks()).collect();
    let mut stepped = Stepped::default();
    let Stepped { passengers, touched, landings, thinkers, carried_thinkers, items } = &mut stepped;
    dimension.entities.step_each(dimension.activity.active(), |id, entity| {
        let (before, since) = (entity.body, tick.profile.as_ref().map(Profile::now));
        let pose = (entity.look, entity.swing_ticks);
        entity.age = entity.age.saturating_add(1);
        entity.pickup_delay = entity.pickup_delay.saturating_sub(1);
        entity.swing_ticks = entity.swing_ticks.saturating_sub(1);
        follow_path(entity);
        let LooseBody { on_ground, velocity, drive, .. } = entity.body;
        let rests = entity.is_passenger
            || on_ground
                && velocity == Vec3::ZERO
                && drive == Vec2::ZERO
                && !entity.age.wrapping_add(id.0).is_multiple_of(REST_TICKS)
                && !shaken.contains(&entity.block());
        passengers.extend(entity.is_passenger.then_some(id));
        if let Some(ride) = entity.ride.filter(|it| !rests && it.gear != Gear::Legs) {
            entity.body.coast(ride, walls, INPUTS_PER_SECOND / TICKS_PER_SECOND, &terrain);
            let way = entity.body.velocity.with_y(0.0);
            if ride.gear == Gear::Wheels && way != Vec3::ZERO {
                entity.look = Look::towards(way);
            }
        } else if !rests
            && let Step::Landed(depth) =
                entity.body.step_within(walls.as_ref(), 1.0 / TICKS_PER_SECOND as f32, &terrain)
        {
            landings.extend((entity.think_period > 0 && depth > 1.5).then_some((id, depth)));
        }
        if !rests && !LooseBody::is_valid(&entity.body) {
            entity.body = before;
        }
        if !rests {
            let feet = NodePos::containing(entity.body.position);
            let floor = NodePos::containing(entity.body.position - DVec3::Y * SOLE_NODES);
            let floor = Some(floor).filter(|&it| it != feet && entity.body.on_ground);
            let feels =
                |&pos: &_| registry.hooks(terrain.map.content(pos)).contains(NodeHooks::TOUCHED);
            touched.extend([feet].into_iter().chain(floor).filter(feels));
        }
        if entity.think_period > 0
            && entity.age.wrapping_add(id.0).is_multiple_of(entity.think_period.into())
        {
            if entity.is_passenger { &mut *carried_thinkers } else { &mut *thinkers }.push(id);
        }
        if entity.age % TICKS_PER_SECOND == ITEM_TURN && entity.stack.is_some() {
            items.push(id);
        }
        if let Some((profile, since)) = tick.profile.as_mut().zip(since) {
            profile.charge(since, entity.block(), Some(&entity.kind));
        }
        entity.body != before || (entity.look, entity.swing_ticks) != pose
    });
    stepped
}

fn follow_path(entity: &mut Entity) {
    let Some(next) = entity.path.last() else { return };
    let way = (next.centre() - entity.body.position).as_vec3();
    if way.xz().length() < ARRIVAL_NODES {
        entity.path.pop();
    }
    entity.body.drive = if entity.path.is_empty() {
        Default::default()
    } else {
        way.xz().normalize_or_zero() * entity.pace
    };
    if way.xz().length() > ARRIVAL_NODES {
        entity.look = Look::towards(way.with_y(0.0));
    }
}

/// Passengers that have just been loaded find their mounts, before those move.
fn seat_loaded_passengers(entities: &mut Entities) {
    for id in entities.take_unseated() {
        let Some(rider) = entities.get(id) else { continue };
        let is_mount = |it: &Entity| it.ride.is_some() && it.body.position == rider.body.position;
        let mount = entities.in_block(rider.block()).find(|(_, it)| is_mount(it)).map(|(id, _)| id);
        entities.update(id, |rider| (rider.mount, rider.is_passenger) = (mount, mount.is_some()));
    }
}

/// Puts passengers where their mounts are. Those whose mount is gone are on their feet again.
fn carry_passengers(entities: &mut Entities, passengers: &[EntityId]) {
    for &id in passengers {
        let Some(rider) = entities.get(id) else { continue };
        match rider.mount.and_then(|mount| entities.get(mount)).map(|mount| mount.body.position) {
            Some(position) if position == rider.body.position => {}
            Some(position) => _ = entities.update(id, |rider| rider.body.position = position),
            None => {
                _ = entities.update(id, |rider| (rider.is_passenger, rider.mount) = (false, None))
            }
        }
    }
}
