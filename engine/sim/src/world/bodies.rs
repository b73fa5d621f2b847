//! Entities and players as bodies: finding them, moving them, and what attacks and blasts meet.
//! The game decides what an attack does.

use glam::{DVec3, Vec3};
use loam_physics::{Aabb, LooseBody, Terrain};
use loam_protocol::{ENTITY_REACH, EntityId, Visual};
use loam_voxel::{Face, NodeBox, NodeDef, NodePos, Region};
use rustc_hash::FxHashSet;

use super::World;
use crate::{dimension::PathRequest, entities::Entities};

/// Places that all searches for paths may look at in one tick, and that one search may.
pub(crate) const PATH_PLACES_PER_TICK: u32 = 4000;
const PATH_PLACES_MAX: u32 = 400;
/// Nodes that allow for a target seen between two ticks.
const AIM_SLACK: f64 = 0.3;
/// No entity's box reaches further from its position.
const BODY_REACH: f64 = 3.0;
/// A stronger blast is taken to be this strong.
const BLAST_POWER_MAX: f32 = 16.0;
const BLAST_STEP: f32 = 0.4;

impl World {
    /// The entities of the present dimension. Players are not among them.
    #[inline]
    pub fn entities(&self) -> &Entities {
        &self.dimension().entities
    }

    /// The same, for spawning, changing and removing them.
    #[inline]
    pub fn entities_mut(&mut self) -> &mut Entities {
        &mut self.dimension_mut().entities
    }

    /// Where a player or another entity is, if that is in the present dimension.
    pub fn position_of(&self, id: EntityId) -> Option<DVec3> {
        let of_player = self
            .player(id)
            .filter(|it| it.dimension == self.view.dimension)
            .map(|it| it.body.position);
        of_player.or_else(|| Some(self.entities().get(id)?.body.position))
    }

    /// Has an entity swing its arm once.
    pub fn swing(&mut self, id: EntityId) {
        self.entities_mut().update(id, |entity| entity.swing_ticks = 4);
    }

    /// Sends an entity walking towards `goal`, as near as a way can be found. Returns `false` if
    /// this tick's budget for searching is spent; ask again later, or use [`queue_walk`](Self::queue_walk).
    pub fn walk_to(&mut self, id: EntityId, goal: NodePos, speed: f32) -> bool {
        let Some(body) = self.entities().get(id).map(|entity| entity.body) else { return false };
        if self.tick.path_budget < PATH_PLACES_MAX {
            return false;
        }
        let (path, places) = path_for(&self.terrain(), &body, goal);
        self.tick.path_budget -= places;
        self.cancel_walk(id);
        self.entities_mut().update(id, |entity| (entity.path, entity.pace) = (path, speed));
        true
    }

    /// As [`walk_to`](Self::walk_to), but never refused: the path is found on any thread, once the entities
    /// have thought. That is in this tick unless very many ask. The request is not saved.
    pub fn queue_walk(&mut self, id: EntityId, goal: NodePos, speed: f32) {
        if self.entities().get(id).is_some() {
            self.dimension_mut().paths.push(id, PathRequest { goal, speed });
        }
    }

    /// Withdraws a [`queue_walk`](Self::queue_walk) whose path has not been found yet.
    pub fn cancel_walk(&mut self, id: EntityId) {
        self.dimension_mut().paths.cancel(id);
    }

    /// Moves every body in the node one step towards `way`, or until it is clear or meets a wall.
    pub fn push_out_of(&mut self, pos: NodePos, way: Face) {
        let (node, axis) = (Aabb::of_node(pos, NodeBox::FULL), way.axis());
        let shift = |body: Aabb| {
            let depth = match way.is_positive() {
                true => node.max[axis] - body.min[axis],
                false => body.max[axis] - node.min[axis],
            };
            let wanted = body.overlaps(&node).then(|| way.normal().as_dvec3() * depth.min(1.0))?;
            self.terrain().slide(&body, wanted)
        };
        let players = self.players_near(pos.centre(), BODY_REACH).filter(|(_, it)| it.is_present());
        let entities = self.entities().near(pos.centre(), BODY_REACH);
        let bodies = players
            .map(|(id, it)| (id, it.body.aabb()))
            .chain(entities.map(|(id, it)| (id, it.body.aabb())));
        let shifts: Vec<(_, DVec3)> =
            bodies.filter_map(|(id, body)| Some((id, shift(body)?))).collect();
        for (id, by) in shifts {
            match self.player_mut(id) {
                Some(player) => player.body.position += by,
                None => _ = self.entities_mut().update(id, |it| it.body.position += by),
            }
        }
    }

    /// The box of a player or an entity that can be hit.
    pub fn target_box(&self, id: EntityId) -> Option<Aabb> {
        let of_player = self
            .player(id)
            .filter(|it| it.is_present() && it.dimension == self.view.dimension)
            .map(|player| player.body.aabb());
        of_player.or_else(|| {
            self.entities()
                .get(id)
                .filter(|it| it.appearance.size.is_some())
                .map(|it| it.body.aabb())
        })
    }

    /// Everyone who can be hit, and whose box is within `radius` of `point`.
    pub fn targets_near(&self, point: DVec3, radius: f64) -> Vec<(EntityId, Aabb)> {
        let players = self.players_near(point, radius + BODY_REACH);
        let ids = players
            .map(|(id, _)| id)
            .chain(self.entities().near(point, radius + BODY_REACH).map(|(id, _)| id));
        ids.filter_map(|id| Some((id, self.target_box(id)?)))
            .filter(|(_, space)| space.distance_to(point) <= radius)
            .collect()
    }

    /// Whether no solid node lies between two points.
    pub fn has_line(&self, from: DVec3, to: DVec3) -> bool {
        self.terrain()
            .first_solid(from, (to - from).as_vec3().normalize_or(Vec3::Y), from.distance(to))
            .is_none()
    }

    /// The first target that something meets as it flies `way` from `from`, unless a node is nearer.
    pub fn first_target(
        &self,
        from: DVec3,
        way: DVec3,
        except: Option<EntityId>,
    ) -> Option<EntityId> {
        let (direction, length) = (way.try_normalize()?, way.length());
        let targets = self
            .targets_near(from, length + AIM_SLACK)
            .into_iter()
            .filter(|&(id, _)| Some(id) != except);
        let met = targets
            .filter_map(|(id, space)| Some((widened(space).distance_along(from, direction)?, id)));
        let (distance, id) =
            met.filter(|&(distance, _)| distance <= length).min_by(|a, b| a.0.total_cmp(&b.0))?;
        self.has_line(from, from + direction * distance).then_some(id)
    }

    /// The nodes that a blast breaks, nearest first. Each ray loses a node's `resistance` in it.
    pub fn blasted_nodes(
        &mut self,
        centre: DVec3,
        power: f32,
        resistance: impl Fn(&NodeDef) -> f32,
    ) -> Vec<NodePos> {
        let mut broken = FxHashSet::default();
        for rim in Region::at(NodePos::default())
            .grown(7)
            .nodes()
            .filter(|rim| rim.0.abs().max_element() == 7)
        {
            let (mut point, step) = (centre, rim.centre().normalize() * f64::from(BLAST_STEP));
            let mut left = power.min(BLAST_POWER_MAX) * (0.7 + 0.6 * self.rng.f32());
            while left > 0.0 {
                let pos = NodePos::containing(point);
                let def = self.terrain().def_at(pos);
                left -= BLAST_STEP * (0.75 + resistance(def).max(0.0));
                broken.extend((left > 0.0 && def.pointable).then_some(pos));
                point += step;
            }
        }
        let mut broken = Vec::from_iter(broken);
        broken.sort_by_key(|pos| {
            ((pos.centre().distance_squared(centre) * 16.0) as u32, pos.0.to_array())
        });
        broken
    }

    /// The figure of a player or an entity, if the game poses it itself.
    pub fn visual_of(&self, id: EntityId) -> Option<&Visual> {
        let costume = self.player(id).and_then(|it| Some(&it.costume.as_ref()?.0));
        costume.or_else(|| Some(&self.entities().get(id)?.appearance.figure))?.visual()
    }

    /// Whether the player's look meets the target within reach, where it is or lately was.
    pub fn aims_at(&self, player: EntityId, target: EntityId) -> bool {
        self.aims_within(player, target, ENTITY_REACH)
    }

    /// As [`aims_at`](Self::aims_at), with a reach of so many nodes.
    pub fn aims_within(&self, player: EntityId, target: EntityId, reach: f64) -> bool {
        let is_shown = self.visual_of(target).is_none_or(|it| it.is_shown_to(player));
        let attacker = self.player(player).filter(|_| player != target && is_shown);
        let (Some(attacker), Some(space), Some(now)) =
            (attacker, self.target_box(target), self.position_of(target))
        else {
            return false;
        };
        let (eye, direction) = (attacker.body.eye(), attacker.look.direction().as_dvec3());
        let positions = [now].into_iter().chain(self.dimension().position_history.of(target));
        positions
            .filter_map(|at| widened(space).moved(at - now).distance_along(eye, direction))
            .any(|distance| distance <= reach && self.has_line(eye, eye + direction * distance))
    }
}

/// Also returns how many places the search looked at.
pub(crate) fn path_for(terrain: &Terrain, body: &LooseBody, goal: NodePos) -> (Vec<NodePos>, u32) {
    let (start, mut budget) =
        (NodePos::containing(body.position + DVec3::Y * 0.6), PATH_PLACES_MAX);
    let path = terrain.find_path(start, goal, body.height.ceil() as i32, &mut budget);
    (path, PATH_PLACES_MAX - budget)
}

fn widened(space: Aabb) -> Aabb {
    Aabb { min: space.min - AIM_SLACK, max: space.max + AIM_SLACK }
}
