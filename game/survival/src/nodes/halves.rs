//! What doors and beds share: each is two nodes, which come and go together.

use loam_sim::{Ctx, World};
use loam_voxel::{Face, Node, NodePos};

use super::{beds, doors, kinds::NodeKinds};
use crate::content::{Behaviour, Variant};

/// Adds a door's top, or a bed's head, if there is room.
pub(crate) fn add_other_half(nodes: &NodeKinds, ctx: &mut Ctx, pos: NodePos, half: Node) {
    let kind = nodes.of(half);
    let (side, variant) = match (kind.behaviour, kind.variant) {
        (Behaviour::Door, Variant::Base) => (Face::Up, Variant::Top),
        (Behaviour::Bed, Variant::Base) => (beds::headwards(half), Variant::Head),
        _ => return,
    };
    if ctx.world.terrain().def_at(pos.neighbour(side)).replaceable
        && let Some(other) = nodes.partner(half, variant)
    {
        ctx.set_node(pos.neighbour(side), other);
    }
}

/// `half` has gone from `pos`.
pub(crate) fn remove_other_half(nodes: &NodeKinds, ctx: &mut Ctx, pos: NodePos, half: Node) {
    if let Some(other) = other_half(nodes, ctx.world, pos, half) {
        ctx.set_node(other, Node::AIR);
    }
}

/// `half` has been overwritten, perhaps by a node that its other half still fits.
pub(crate) fn remove_other_half_if_single(
    nodes: &NodeKinds,
    ctx: &mut Ctx,
    pos: NodePos,
    half: Node,
) {
    if let Some(other) = other_half(nodes, ctx.world, pos, half) {
        remove_if_single(nodes, ctx, other);
    }
}

/// `half` has been written by an edit that may have left the other out.
pub(crate) fn complete_or_remove(nodes: &NodeKinds, ctx: &mut Ctx, pos: NodePos, half: Node) {
    add_other_half(nodes, ctx, pos, half);
    remove_if_single(nodes, ctx, pos);
}

fn remove_if_single(nodes: &NodeKinds, ctx: &mut Ctx, pos: NodePos) {
    let node = ctx.world.node(pos);
    let is_half = matches!(nodes.of(node).behaviour, Behaviour::Door | Behaviour::Bed);
    let is_known =
        Face::ALL.iter().all(|&face| ctx.world.node(pos.neighbour(face)) != Node::IGNORE);
    if is_half && is_known && other_half(nodes, ctx.world, pos, node).is_none() {
        ctx.set_node(pos, Node::AIR);
    }
}

fn other_half(nodes: &NodeKinds, world: &World, pos: NodePos, half: Node) -> Option<NodePos> {
    match nodes.of(half).behaviour {
        Behaviour::Door => doors::other_half(nodes, world, pos, half),
        Behaviour::Bed => beds::other_half(nodes, world, pos, half),
        _ => None,
    }
}
