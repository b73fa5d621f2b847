//! What the player is aiming at, and what the item in hand could do to it. Nothing here changes state.

use loam_physics::{Aabb, Aim, Hit, plan_placement};
use loam_protocol::{ENTITY_REACH, EntityId};
use loam_voxel::{ContentId, Node, NodePos};

use super::state::PlayerState;
use crate::world::WorldView;

/// A server cannot make the aiming ray longer than this many nodes.
const REACH_MAX: f32 = 64.0;

#[derive(Clone, Copy)]
pub(crate) struct Crosshair<'a> {
    player: &'a PlayerState,
    world: &'a WorldView,
}

/// A node that the item in hand can place.
pub(super) struct Placement {
    pub(super) aim: Aim,
    /// The kind of node that the item names.
    pub(super) content: ContentId,
    pub(super) pos: NodePos,
    pub(super) node: Node,
}

impl<'a> Crosshair<'a> {
    pub(crate) fn new(player: &'a PlayerState, world: &'a WorldView) -> Self {
        Self { player, world }
    }

    pub(crate) fn node(self) -> Option<Hit> {
        let (player, movement) = (self.player, self.player.movement());
        let reach = player.screen().abilities.reach.min(REACH_MAX);
        let hit = self.world.terrain().aim(
            movement.body().eye(),
            movement.look().direction(),
            reach.into(),
        );
        hit.filter(|hit| {
            player.may_act() && (player.is_within_border(hit.pos) || player.holds_wand())
        })
    }

    /// The entity in the crosshair, if no node is nearer.
    pub(crate) fn entity(self) -> Option<EntityId> {
        let movement = self.player.movement();
        let (eye, direction) = (movement.body().eye(), movement.look().direction());
        let screen = self.player.screen();
        let reach = if screen.outlook.has_one_reach {
            screen.abilities.reach.min(REACH_MAX).into()
        } else {
            ENTITY_REACH
        };
        let (distance, id) = self
            .entity_boxes()
            .filter_map(|(id, aabb)| Some((aabb.distance_along(eye, direction.as_dvec3())?, id)))
            // Someone who stands in the same spot must not be in the way of everything.
            .filter(|&(distance, _)| distance > 0.0 && distance <= reach)
            .min_by(|a, b| a.0.total_cmp(&b.0))?;
        let is_reachable = self.player.may_act()
            && self.world.terrain().first_solid(eye, direction, distance).is_none();
        is_reachable.then_some(id)
    }

    pub(crate) fn dig_seconds(self, pos: NodePos) -> Option<f32> {
        if self.player.screen().abilities.instant_dig {
            return Some(0.0);
        }
        let groups = &self.world.terrain().def_at(pos).groups;
        let tools = [self.player.held_kind(), self.player.hand_kind()];
        tools
            .into_iter()
            .filter_map(|tool| self.player.items().dig_seconds(tool, groups))
            .reduce(f32::min)
            .map(|seconds| self.player.hastened(seconds))
    }

    pub(crate) fn tool_hint(self) -> Option<&'a str> {
        let (player, items) = (self.player, self.player.items());
        let groups = &self.world.terrain().def_at(self.node()?.pos).groups;
        let harvests = |tool: Option<&str>| {
            items.dig_seconds(tool, groups).is_some() && items.harvests(tool, groups)
        };
        if player.screen().abilities.instant_dig
            || player.holds_wand()
            || harvests(player.held_kind())
        {
            return None;
        }
        items.defs().iter().map(|def| def.name.as_str()).find(|&name| harvests(Some(name)))
    }

    /// The item that places the node in the crosshair.
    pub(crate) fn item_of_node(self) -> Option<&'a str> {
        let name = &self.world.terrain().def_at(self.node()?.pos).name;
        let item =
            self.player.items().defs().iter().find(|item| item.places.as_ref() == Some(name))?;
        Some(&item.name)
    }

    /// `None` if the item in hand cannot be placed against `hit`.
    pub(super) fn placement(self, hit: &Hit) -> Option<Placement> {
        let (terrain, movement) = (self.world.terrain(), self.player.movement());
        let item =
            self.player.held_def().filter(|item| item.can_go_on(&terrain.def_at(hit.pos).name))?;
        let content = terrain.nodes.id(item.places.as_ref()?)?;
        let bodies: Vec<_> =
            self.entity_boxes().map(|(_, aabb)| aabb).chain([movement.body().aabb()]).collect();
        let aim = Aim::new(hit, movement.look());
        let (pos, node) = plan_placement(&terrain, content, aim, &bodies)?;
        self.player.is_within_border(pos).then_some(Placement { aim, content, pos, node })
    }

    /// The collision boxes of all entities but the player.
    fn entity_boxes(self) -> impl Iterator<Item = (EntityId, Aabb)> {
        let others = self.world.entities().iter().filter(move |&(id, _)| id != self.player.id());
        others.filter_map(|(id, entity)| {
            let [width, height] = entity.appearance.size?;
            Some((id, Aabb::standing(entity.pose.position, width, height)))
        })
    }
}
