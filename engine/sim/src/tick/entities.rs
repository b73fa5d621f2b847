//! The entity phase: bodies follow their paths, fall and slide, and then the game's AI runs.

use std::time::Duration;

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use loam_physics::{Gear, INPUTS_PER_SECOND, Look, LooseBody, Step, Terrain, Walls};
use loam_protocol::EntityId;
use loam_voxel::{BlockSet, NodePos};

use super::{dropped_items, paths};
use crate::{
    TICKS_PER_SECOND,
    content::{NodeHooks, Registry},
    entities::{Entities, Entity, Needs, Stepper},
    map::Cause,
    seam::Ctx,
    state::Profile,
    world::{World, WorldParts},
};

/// A body at rest is stepped once in so many ticks, and after any edit in or near its block.
const REST_TICKS: u32 = 20;
/// A body that stands on top of a node touches that too.
const SOLE_NODES: f64 = 0.001;
/// A dropped item merges and expires once a second, in this tick of its turn.
const ITEM_TURN: u32 = 10;
const THINKERS_PER_PREFETCH: usize = 16;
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
    /// How long each body took, while a profile is being taken.
    costs: Vec<(EntityId, Duration)>,
}

/// What the bodies' step reads.
struct Surroundings<'a> {
    terrain: Terrain<'a>,
    walls: Option<Walls>,
    registry: &'a Registry,
    /// The blocks in or near which something has been edited since the last step.
    shaken: BlockSet,
    profile: Option<&'a Profile>,
}

pub(super) fn run(ctx: &mut Ctx) {
    seat_loaded_passengers(ctx.world.entities_mut());
    let Stepped { passengers, touched, landings, thinkers, carried_thinkers, mut items, .. } =
        step_bodies(ctx.world);
    carry_passengers(ctx.world.entities_mut(), &passengers);
    for pos in touched {
        ctx.touch(pos);
    }
    for (id, depth) in landings {
        ctx.game.on_landed(ctx, id, depth);
    }
    for batch in thinkers.chunks(THINKERS_PER_PREFETCH).chain([&carried_thinkers[..]]) {
        ctx.world.entities().prefetch(batch);
        for &id in batch {
            think(ctx, id);
        }
    }
    paths::run(ctx.world);
    // The game may have moved a passenger or its mount.
    carry_passengers(ctx.world.entities_mut(), &passengers);
    dropped_items::expire_and_merge(ctx.world, &mut items);
    dropped_items::pick_up(ctx.world);
}

fn think(ctx: &mut Ctx, id: EntityId) {
    let Some(entity) = ctx.world.entities().get(id) else { return };
    let (block, kind) = (entity.block(), entity.kind.clone());
    ctx.profiled(block, Some(&kind), |ctx| {
        ctx.because_of(Cause::Entity(kind.clone()), |ctx| ctx.game.on_think(ctx, id))
    });
}

/// Runs no hook.
fn step_bodies(world: &mut World) -> Stepped {
    let WorldParts { dimension, registry, tick, fork, .. } = world.parts();
    let shaken = dimension.take_shaken();
    let around = Surroundings {
        terrain: dimension.nodes.terrain(),
        walls: dimension.border.walls(),
        registry,
        profile: tick.profile.as_ref(),
        shaken,
    };
    let entities = &mut dimension.entities;
    let jobs = entities.step_each(fork, around.terrain.map, dimension.activity.active(), &around);
    let stepped = jobs.into_iter().reduce(Stepped::followed_by).unwrap_or_default();
    for &(id, time) in &stepped.costs {
        if let Some((profile, entity)) = tick.profile.as_mut().zip(entities.get(id)) {
            profile.add(time, entity.block(), Some(&entity.kind));
        }
    }
    stepped
}

impl Stepped {
    fn followed_by(mut self, next: Self) -> Self {
        self.passengers.extend(next.passengers);
        self.touched.extend(next.touched);
        self.landings.extend(next.landings);
        self.thinkers.extend(next.thinkers);
        self.carried_thinkers.extend(next.carried_thinkers);
        self.items.extend(next.items);
        self.costs.extend(next.costs);
        self
    }
}

impl Stepper for Surroundings<'_> {
    type Notes = Stepped;

    fn begin(&self, id: EntityId, entity: &mut Entity, stepped: &mut Stepped) -> Needs {
        let before = (entity.look, entity.swing_ticks, entity.body.drive);
        entity.age = entity.age.saturating_add(1);
        entity.pickup_delay = entity.pickup_delay.saturating_sub(1);
        entity.swing_ticks = entity.swing_ticks.saturating_sub(1);
        follow_path(entity);
        // Ids spread the turns of entities that were made in one tick.
        let turn = entity.age.wrapping_add(id.0);
        if entity.is_passenger {
            stepped.passengers.push(id);
        }
        if entity.think_period > 0 && turn.is_multiple_of(entity.think_period.into()) {
            if entity.is_passenger { &mut stepped.carried_thinkers } else { &mut stepped.thinkers }
                .push(id);
        }
        if turn % TICKS_PER_SECOND == ITEM_TURN && entity.stack.is_some() {
            stepped.items.push(id);
        }
        let LooseBody { on_ground, velocity, drive, .. } = entity.body;
        let rests = entity.is_passenger
            || on_ground
                && velocity == Vec3::ZERO
                && drive == Vec2::ZERO
                && !turn.is_multiple_of(REST_TICKS)
                && !self.shaken.contains(entity.block());
        Needs { step: !rests, has_changed: (entity.look, entity.swing_ticks, drive) != before }
    }

    fn step(&self, id: EntityId, entity: &mut Entity, stepped: &mut Stepped) -> bool {
        let since = self.profile.map(Profile::now);
        let has_changed = move_body(id, entity, self, stepped);
        if let Some((profile, since)) = self.profile.zip(since) {
            stepped.costs.push((id, profile.now().saturating_sub(since)));
        }
        has_changed
    }
}

/// Returns whether the body has changed.
fn move_body(
    id: EntityId,
    entity: &mut Entity,
    around: &Surroundings,
    stepped: &mut Stepped,
) -> bool {
    let (before, Surroundings { terrain, walls, registry, .. }) = (entity.body, around);
    if let Some(ride) = entity.ride.filter(|it| it.gear != Gear::Legs) {
        entity.body.coast(ride, *walls, INPUTS_PER_SECOND / TICKS_PER_SECOND, terrain);
        let way = entity.body.velocity.with_y(0.0);
        if ride.gear == Gear::Wheels && way != Vec3::ZERO {
            entity.look = Look::towards(way);
        }
    } else if let Step::Landed(depth) =
        entity.body.step_within(walls.as_ref(), 1.0 / TICKS_PER_SECOND as f32, terrain)
        && entity.think_period > 0
        && depth > 1.5
    {
        stepped.landings.push((id, depth));
    }
    if !entity.body.is_valid() {
        entity.body = before;
    }
    let feet = NodePos::containing(entity.body.position);
    let floor = NodePos::containing(entity.body.position - DVec3::Y * SOLE_NODES);
    let floor = Some(floor).filter(|&it| it != feet && entity.body.on_ground);
    let mut map = terrain.map.cursor(feet);
    let feels = |&pos: &_| registry.hooks(map.content(pos)).contains(NodeHooks::TOUCHED);
    stepped.touched.extend([feet].into_iter().chain(floor).filter(feels));
    entity.body != before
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
