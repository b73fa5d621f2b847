//! Nodes that come loose and become entities: sand that falls, and kegs that are lit.

use glam::DVec3;
use loam_protocol::Figure;
use loam_sim::{Ctx, Entity};
use loam_voxel::{Node, NodePos};

use crate::util::full_name;

/// While there is no room for another entity, a node tries again after so long.
const CROWDED_TICKS: std::ops::Range<u32> = 10..40;
/// Those that have fallen into inactive land pile up there, and must leave room for creatures and items.
const ENTITIES_MAX: usize = 24_000;
/// So many edits take as long as an entity does to make and to show.
const SPAWN_WORK: usize = 8;

/// An entity of a node's size and look, standing in its place.
pub(super) fn loose_node(kind: &str, pos: NodePos, node: Node) -> Entity {
    let mut entity =
        Entity::new(full_name(kind), Figure::Node(node.content), pos.centre() - DVec3::Y * 0.5);
    entity.body.width = 0.96;
    entity.body.height = 0.96;
    entity.body.floats = false;
    entity.think_period = 1;
    entity
}

/// Replaces the node with `entity`, and returns whether it did. If there are `limit` of its kind
/// active already, or there is no room, the node gets a scheduled tick to try again.
pub(super) fn loosen(ctx: &mut Ctx, pos: NodePos, entity: Entity, limit: usize) -> bool {
    let entities = ctx.world.entities_mut();
    let is_loose = entities.len() < ENTITIES_MAX
        && entities.active_count_of(&entity.kind) < limit
        && entities.spawn(entity).is_ok();
    if is_loose {
        ctx.world.count_work(SPAWN_WORK);
        ctx.set_node(pos, Node::AIR);
    } else {
        let delay = ctx.world.rng.u32(CROWDED_TICKS);
        ctx.world.schedule(pos, delay, 0);
    }
    is_loose
}
