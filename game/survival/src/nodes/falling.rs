//! Sand and gravel fall as entities, and become nodes again where they land.

use glam::DVec3;
use loam_items::Stack;
use loam_protocol::{EntityId, Figure};
use loam_sim::{Ctx, Entity, EntityState, TypedState, World};
use loam_voxel::{Face, Node, NodePos};
use serde::{Deserialize, Serialize};

use crate::{
    items::drops,
    util::{WorldExt, full_name},
};

pub(crate) const KIND: &str = "falling";
const DELAY_TICKS: u32 = 2;
/// So many fall at once in a dimension. Each costs about 2 µs a tick.
const FALLING_MAX: usize = 4096;
/// While there is no room for another entity, a node tries again after so long.
const CROWDED_TICKS: std::ops::Range<u32> = 10..40;
/// So many edits take as long as an entity does to make and to show.
const SPAWN_WORK: usize = 8;
const HEAP_NODES_MAX: i32 = 256;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct FallingState {
    param2: u8,
}

impl TypedState for FallingState {
    fn from_memory([param2, ..]: [i32; 8]) -> Self {
        Self { param2: param2 as u8 }
    }
}

fn is_unsupported(world: &World, pos: NodePos) -> bool {
    let below = pos.neighbour(Face::Down);
    world.is_in(pos, "falling")
        && world.node(below) != Node::IGNORE
        && !world.terrain().def_at(below).solid
}

pub(crate) fn check_soon(world: &mut World, pos: NodePos) {
    if is_unsupported(world, pos) {
        world.schedule(pos, DELAY_TICKS, 0);
    }
}

/// An entity of a node's size and look, standing in its place.
pub(crate) fn loose_node(kind: &str, pos: NodePos, node: Node) -> Entity {
    let mut entity =
        Entity::new(full_name(kind), Figure::Node(node.content), pos.centre() - DVec3::Y * 0.5);
    entity.body.width = 0.96;
    entity.body.height = 0.96;
    entity.body.floats = false;
    entity.think_period = 1;
    entity
}

pub(crate) fn let_fall(ctx: &mut Ctx, pos: NodePos, node: Node) {
    if !is_unsupported(ctx.world, pos) {
        return;
    }
    let state = EntityState::new(FallingState { param2: node.param2 });
    loosen(ctx, pos, Entity { state, ..loose_node(KIND, pos, node) }, FALLING_MAX);
}

/// Replaces the node with `entity`, and returns whether it did. If there are `limit` of its kind
/// already, or there is no room, the node gets a scheduled tick to try again.
pub(crate) fn loosen(ctx: &mut Ctx, pos: NodePos, entity: Entity, limit: usize) -> bool {
    let entities = ctx.world.entities_mut();
    let is_loose = entities.count_of(&entity.kind) < limit && entities.spawn(entity).is_ok();
    if is_loose {
        ctx.world.count_work(SPAWN_WORK);
        ctx.set_node(pos, Node::AIR);
    } else {
        let delay = ctx.world.rng.u32(CROWDED_TICKS);
        ctx.world.schedule(pos, delay, 0);
    }
    is_loose
}

pub(crate) fn land(ctx: &mut Ctx, id: EntityId) {
    if !ctx.world.entities().get(id).is_some_and(|entity| entity.body.on_ground) {
        return;
    }
    let Some(entity) = ctx.world.entities_mut().remove(id) else { return };
    let Figure::Node(content) = entity.appearance.figure else { return };
    let lowest = NodePos::containing(entity.body.position + DVec3::Y * 0.1);
    // In water a column closes up, so that one piece may settle around the next.
    let mut heap = (0..HEAP_NODES_MAX).map(|rise| lowest.offset(0, rise, 0));
    let pos = heap.find(|&pos| !ctx.world.is_in(pos, "falling")).unwrap_or(lowest);
    // On a torch or a slab it breaks.
    if ctx.world.terrain().def_at(pos).replaceable {
        ctx.set_node(pos, Node { content, param2: entity.state.get::<FallingState>().param2 });
    } else {
        let stack = Stack::new(&ctx.world.registry.nodes.def(content).name, 1);
        drops::scatter(ctx.world, entity.body.position, [stack]);
    }
}
