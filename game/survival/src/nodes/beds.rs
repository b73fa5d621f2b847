//! A bed is two nodes, a foot and a head, which come and go together. Sleeping is in `players/sleep.rs`.

use loam_sim::World;
use loam_voxel::{Face, Node, NodePos};

use super::kinds::NodeKinds;
use crate::{
    content::{Behaviour, Variant},
    util::is_vacant,
};

/// The side of the foot on which the head lies.
pub(crate) fn headwards(half: Node) -> Face {
    Face::SIDES[usize::from(half.param2 & 3)]
}

pub(crate) fn has_room(world: &World, pos: NodePos, foot: Node) -> bool {
    is_vacant(world, pos.neighbour(headwards(foot)))
}

/// Where the half that belongs to `half` lies, if it does.
pub(crate) fn other_half(
    nodes: &NodeKinds,
    world: &World,
    pos: NodePos,
    half: Node,
) -> Option<NodePos> {
    let (side, variant) = match nodes.of(half).variant {
        Variant::Base => (headwards(half), Variant::Head),
        _ => (headwards(half).opposite(), Variant::Base),
    };
    let other = world.node(pos.neighbour(side));
    let is_partner = nodes.are_partners(half, other) && nodes.of(other).variant == variant;
    (is_partner && headwards(other) == headwards(half)).then_some(pos.neighbour(side))
}

pub(crate) fn is_foot(nodes: &NodeKinds, world: &World, pos: NodePos) -> bool {
    let kind = nodes.at(world, pos);
    (kind.behaviour, kind.variant) == (Behaviour::Bed, Variant::Base)
}

/// Where a body fits: on the bed, or else beside it.
pub(crate) fn bedside(world: &World, bed: NodePos) -> Option<NodePos> {
    let terrain = world.terrain();
    let sides = Face::SIDES.map(|side| bed.neighbour(side));
    [bed.neighbour(Face::Up)].into_iter().chain(sides).find(|&feet| {
        terrain.has_room(feet, 2)
            && terrain.def_at(feet.neighbour(Face::Down)).solid
            && terrain.def_at(feet).damage_per_s == 0
    })
}
