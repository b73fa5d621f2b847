//! Doors, which are two nodes that come, go and swing together, and trapdoors and gates.

use loam_sim::{Ctx, World};
use loam_voxel::{Node, NodePos};

use super::kinds::NodeKinds;
use crate::{
    content::{Behaviour, Variant},
    util::{WorldExt, is_vacant},
};

/// A door's bit in `param2`, above the two that turn the node.
const OPEN: u8 = 1 << 2;
/// The next bit: it hinges on the right.
const RIGHT: u8 = 1 << 3;

pub(crate) fn has_room(world: &World, pos: NodePos) -> bool {
    is_vacant(world, pos.offset(0, 1, 0))
}

/// Where the half that belongs to `half` stands, if it does.
pub(crate) fn other_half(
    nodes: &NodeKinds,
    world: &World,
    pos: NodePos,
    half: Node,
) -> Option<NodePos> {
    let (rise, variant) = if nodes.of(half).variant == Variant::Base {
        (1, Variant::Top)
    } else {
        (-1, Variant::Base)
    };
    let other = pos.offset(0, rise, 0);
    let node = world.node(other);
    (nodes.are_partners(half, node) && nodes.of(node).variant == variant).then_some(other)
}

/// `pos`, and the other half if a door stands there.
pub(crate) fn halves(nodes: &NodeKinds, world: &World, pos: NodePos) -> Vec<NodePos> {
    let is_door = nodes.is(world, pos, Behaviour::Door);
    let other = is_door.then(|| other_half(nodes, world, pos, world.node(pos)));
    other.flatten().into_iter().chain([pos]).collect()
}

/// If a door has been placed beside another, the right one of the two gets its hinges on the right.
pub(crate) fn pair_up(nodes: &NodeKinds, world: &mut World, pos: NodePos) {
    let door = world.node(pos);
    let right = loam_voxel::Rotation::from_facedir(door.param2 & 3).face(loam_voxel::Face::East);
    let is_like = |side| world.node(pos.neighbour(side)) == door;
    let Some(pos) =
        is_like(right.opposite()).then_some(pos).or(is_like(right).then(|| pos.neighbour(right)))
    else {
        return;
    };
    for half in halves(nodes, world, pos) {
        world.swap_node(half, Node { param2: door.param2 | RIGHT, ..world.node(half) });
    }
}

pub(crate) fn swing(nodes: &NodeKinds, ctx: &mut Ctx, pos: NodePos) {
    set_open(nodes, ctx, pos, !is_open(nodes, ctx.world, pos));
}

/// Opens or shuts a door, a trapdoor or a gate.
pub(crate) fn set_open(nodes: &NodeKinds, ctx: &mut Ctx, pos: NodePos, opens: bool) {
    if is_open(nodes, ctx.world, pos) == opens {
        return;
    }
    let old = lowest(nodes, ctx.world, pos);
    if nodes.of(old).behaviour == Behaviour::Door {
        let param2 = (old.param2 ^ OPEN) & !3
            | old.param2.wrapping_add(if opens == (old.param2 & RIGHT == 0) { 1 } else { 3 }) & 3;
        for pos in halves(nodes, ctx.world, pos) {
            ctx.set_node(pos, Node { param2, ..ctx.world.node(pos) });
        }
    } else if let Some(new) = nodes.partner(old, if opens { Variant::Open } else { Variant::Base })
    {
        // A trapdoor may have a lock in its metadata.
        let metadata = ctx.world.metadata(pos).cloned();
        ctx.set_node(pos, new);
        if let Some(kept) = metadata
            && let Some(metadata) = ctx.world.metadata_mut(pos)
        {
            *metadata = kept;
        }
    }
    ctx.world.sound_at(if opens { "door_open" } else { "door_close" }, pos.centre());
}

/// Turns the upper half of an imported door as the lower is turned. In Luanti it is not drawn.
pub(crate) fn align_top(nodes: &NodeKinds, world: &mut World, pos: NodePos, top: Node) {
    let Some(bottom) = other_half(nodes, world, pos, top) else { return };
    let param2 = world.node(bottom).param2;
    if top.param2 != param2 {
        world.set_node(pos, Node { param2, ..top });
    }
}

fn is_open(nodes: &NodeKinds, world: &World, pos: NodePos) -> bool {
    let node = lowest(nodes, world, pos);
    let kind = nodes.of(node);
    if kind.behaviour != Behaviour::Door {
        return kind.variant == Variant::Open;
    }
    // An imported door that is hinged as Loam's are, and came over open, has such a name.
    let was_open = kind.is_imported && world.registry.nodes.def(node.content).name.ends_with("_c");
    (node.param2 & OPEN != 0) != was_open
}

/// The node at `pos`, or a door's lower half: Luanti turns the upper one by its hinge.
fn lowest(nodes: &NodeKinds, world: &World, pos: NodePos) -> Node {
    world.node(halves(nodes, world, pos).into_iter().min_by_key(|half| half.0.y).unwrap_or(pos))
}
