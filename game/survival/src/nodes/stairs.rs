//! Stairs that meet at a right angle become a corner.

use loam_sim::World;
use loam_voxel::{Face, Node, NodePos, Rotation};

use super::kinds::NodeKinds;
use crate::content::{Behaviour, Variant};

/// Looks at the stair that has been placed, and at those beside it. A corner stays one until it is dug.
pub(crate) fn join(nodes: &NodeKinds, world: &mut World, pos: NodePos) {
    let places = [pos].into_iter().chain(Face::SIDES.map(|side| pos.neighbour(side)));
    for (pos, corner) in
        Vec::from_iter(places.filter_map(|it| Some((it, corner(nodes, world, it)?))))
    {
        world.set_node(pos, corner);
    }
}

/// The top of a straight stair, and the side that its high step is on.
fn straight(nodes: &NodeKinds, world: &World, pos: NodePos) -> Option<(Face, Face)> {
    let node = world.node(pos);
    let (kind, rotation) = (nodes.of(node), Rotation::from_facedir(node.param2));
    (kind.behaviour == Behaviour::Stairs && kind.variant == Variant::Base && !kind.is_imported)
        .then(|| (rotation.face(Face::Up), rotation.face(Face::North)))
        .filter(|(top, _)| top.axis() == 1)
}

fn corner(nodes: &NodeKinds, world: &World, pos: NodePos) -> Option<Node> {
    let (top, back) = straight(nodes, world, pos)?;
    let across = |side: Face| {
        let (other_top, other_back) = straight(nodes, world, pos.neighbour(side))?;
        (other_top == top && other_back.axis() != back.axis()).then_some(other_back)
    };
    // A stair in the middle of a row stays straight.
    let ends_row = |side: Face| straight(nodes, world, pos.neighbour(side)) != Some((top, back));
    let outer = across(back).filter(|it| ends_row(it.opposite())).map(|it| (Variant::Outer, it));
    let inner =
        || across(back.opposite()).filter(|&it| ends_row(it)).map(|it| (Variant::Inner, it));
    let (variant, other) = outer.or_else(inner)?;
    // A corner is high towards its north and its east.
    let turned = |[north, east]: [Face; 2]| {
        Rotation::with_top_and_back(top, north).filter(|it| it.face(Face::East) == east)
    };
    let param2 = turned([back, other]).or_else(|| turned([other, back]))?.facedir();
    nodes.partner(Node { param2, ..world.node(pos) }, variant)
}
