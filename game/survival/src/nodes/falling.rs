//! Sand and gravel fall as entities, and become nodes again where they land.

use glam::DVec3;
use loam_items::Stack;
use loam_protocol::{EntityId, Figure};
use loam_sim::{Ctx, Entity, EntityState, TypedState, World};
use loam_voxel::{Face, Node, NodePos};
use serde::{Deserialize, Serialize};

use super::loose::{loose_node, loosen};
use crate::{items::drops, util::WorldExt};

pub(crate) const KIND: &str = "falling";
const DELAY_TICKS: u32 = 2;
/// So many fall at once in a dimension. Each costs about 2 µs a tick.
const FALLING_MAX: usize = 4096;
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

pub(crate) fn let_fall(ctx: &mut Ctx, pos: NodePos, node: Node) {
    if !is_unsupported(ctx.world, pos) {
        return;
    }
    let state = EntityState::new(FallingState { param2: node.param2 });
    loosen(ctx, pos, Entity { state, ..loose_node(KIND, pos, node) }, FALLING_MAX);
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
