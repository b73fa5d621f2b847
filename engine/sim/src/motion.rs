//! The entity phase: bodies follow their paths, fall and slide, and then the game has its say.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use loam_physics::{Gear, INPUTS_PER_SECOND, Look, LooseBody, Step};
use loam_protocol::EntityId;
use loam_voxel::{NodePos, Region};
use rustc_hash::FxHashSet;

use crate::{Ctx, Entity, NodeHooks, Profile, TICKS_PER_SECOND, World};

/// Places that all searches of one tick may look at, and that one search may.
pub(crate) const PATH_PLACES_PER_TICK: u32 = 4000;
const PATH_PLACES_MAX: u32 = 400;
/// A body at rest is stepped once in so many ticks, and in any tick with an edit in or near its block.
const REST_TICKS: u32 = 20;
/// A body that stands on top of a node touches that too.
const SOLE_NODES: f64 = 0.001;
const SHAKEN_NODES: i32 = 2;
/// A dropped item is tended in this tick of each second of its age.
const ITEM_TURN: u32 = 10;
/// A walker is at a place of its path within this many nodes of its middle.
const ARRIVAL_NODES: f32 = 0.4;

impl World {
    /// Has an entity swing its arm once.
    pub fn swing(&mut self, id: EntityId) {
        self.entities_mut().update(id, |entity| entity.swing_ticks = 4);
    }

    /// Sends an entity walking towards `goal`, as near as a way can be found. Returns `false` if
    /// this tick's budget for searching is spent; ask again later.
    pub fn walk_to(&mut self, id: EntityId, goal: NodePos, speed: f32) -> bool {
        let Some(body) = self
            .entities()
            .get(id)
            .map(|entity| entity.body)
            .filter(|_| self.path_budget >= PATH_PLACES_MAX)
        else {
            return false;
        };
        let (start, mut budget) =
            (NodePos::containing(body.position + DVec3::Y * 0.6), PATH_PLACES_MAX);
        let path = self.terrain().find_path(start, goal, body.height.ceil() as i32, &mut budget);
        self.path_budget -= PATH_PLACES_MAX - budget;
        self.entities_mut()
            .update(id, |entity| (entity.path, entity.pace) = (path, speed))
            .is_some()
    }
}

impl Ctx<'_> {
    pub(crate) fn move_entities(&mut self) {
        let world = &mut *self.world;
        world.seat_arrivals();
        let (terrain, active) = (
            loam_physics::Terrain { map: &world.dimension.map, nodes: &world.registry.nodes },
            &world.dimension.activity.active,
        );
        let edits = world.dimension.edits.iter().filter(|_| !world.dimension.entities.is_empty());
        let shaken: FxHashSet<_> =
            edits.flat_map(|edit| Region::at(edit.pos).grown(SHAKEN_NODES).blocks()).collect();
        let (mut thinkers, mut landings, mut items) = (Vec::new(), Vec::new(), Vec::new());
        let (mut touched, walls) = (Vec::new(), world.dimension.border.walls());
        let (mut passengers, mut carried_thinkers) = (Vec::new(), Vec::new());
        world.dimension.entities.step_each(active, |id, entity| {
            let (before, since) = (entity.body, world.profile.as_ref().map(Profile::now));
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
                let feels = |&pos: &_| {
                    world.registry.hooks(terrain.map.content(pos)).contains(NodeHooks::TOUCHED)
                };
                touched.extend([feet].into_iter().chain(floor).filter(feels));
            }
            if entity.think_period > 0
                && entity.age.wrapping_add(id.0).is_multiple_of(entity.think_period.into())
            {
                if entity.is_passenger { &mut carried_thinkers } else { &mut thinkers }.push(id);
            }
            if entity.age % TICKS_PER_SECOND == ITEM_TURN && entity.stack.is_some() {
                items.push(id);
            }
            if let Some((profile, since)) = world.profile.as_mut().zip(since) {
                profile.charge(since, entity.block(), Some(&entity.kind));
            }
            entity.body != before || (entity.look, entity.swing_ticks) != pose
        });
        self.world.carry_passengers(&passengers);
        touched.into_iter().for_each(|pos| self.touch(pos));
        for (id, depth) in landings {
            self.game.on_landed(self, id, depth);
        }
        for id in thinkers.into_iter().chain(carried_thinkers) {
            let Some(entity) = self.world.entities().get(id) else { continue };
            let (block, kind) = (entity.block(), entity.kind.clone());
            self.charged_to(block, Some(&kind), |ctx| {
                ctx.because_of(crate::Cause::Entity(kind.clone()), |ctx| ctx.game.on_think(ctx, id))
            });
        }
        // A thought may have moved either of them.
        self.world.carry_passengers(&passengers);
        items.into_iter().for_each(|id| self.world.tend_item(id));
        self.world.pick_up_items();
    }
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
