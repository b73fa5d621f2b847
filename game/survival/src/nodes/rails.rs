//! A rail that is laid joins up with its neighbours, and power runs along powered ones.

use loam_sim::World;
use loam_voxel::{Face, Node, NodePos};

use super::kinds::NodeKinds;
use crate::content::{Behaviour, Variant};

/// A signal powers so many further rails each way.
pub(crate) const POWERED_REACH: usize = 8;

/// A neighbouring rail, and the side on which it lies.
type Joint = (Face, NodePos);

fn ends(world: &World, pos: NodePos) -> impl Iterator<Item = Face> + use<> {
    let ends = world.terrain().def_at(pos).rail_ends(world.node(pos).param2);
    ends.into_iter().flatten().map(|(side, _)| side)
}

/// The rail on that side, level with `pos` or a step up or down.
fn rail_beside(world: &World, pos: NodePos, side: Face) -> Option<Joint> {
    let places = [0, 1, -1].map(|rise| pos.neighbour(side).offset(0, rise, 0));
    places.into_iter().find(|&it| world.terrain().def_at(it).rail.is_some()).map(|it| (side, it))
}

/// The neighbours that the rail leads to, and that lead back.
fn joints(world: &World, pos: NodePos) -> Vec<Joint> {
    let reached = ends(world, pos).filter_map(|side| rail_beside(world, pos, side));
    reached.filter(|&(side, other)| ends(world, other).any(|it| it == side.opposite())).collect()
}

/// The node that joins `pos` to one or two neighbours. A curve is level, and has no power.
fn shaped(nodes: &NodeKinds, world: &World, pos: NodePos, joints: &[Joint]) -> Option<Node> {
    let (first, last) = (joints.first()?.0, joints.last()?.0);
    let uphill =
        Vec::from_iter(joints.iter().filter(|(_, it)| it.0.y > pos.0.y).map(|&(side, _)| side));
    let (variant, wanted) = match uphill[..] {
        [] if first.axis() == last.axis() => (Variant::Base, [first, first.opposite()]),
        [] => (Variant::Curve, [first, last]),
        [up] if first.axis() == last.axis() => (Variant::Slope, [up.opposite(), up]),
        _ => return None,
    };
    let node = nodes.partner(world.node(pos), variant)?;
    let def = world.registry.nodes.def(node.content);
    let fits = |&turn: &u8| {
        def.rail_ends(turn).is_some_and(|[(a, _), (b, _)]| {
            [a, b] == wanted || uphill.is_empty() && [b, a] == wanted
        })
    };
    Some(Node { param2: (0..4).find(fits)?, ..node })
}

/// Joins a new rail to its neighbours. Returns the rails that have changed, itself among them.
pub(crate) fn lay(nodes: &NodeKinds, world: &mut World, pos: NodePos) -> Vec<NodePos> {
    // Rails that already point here come first.
    let mut near =
        Vec::from_iter(Face::SIDES.into_iter().filter_map(|side| rail_beside(world, pos, side)));
    near.sort_by_key(|&(side, other)| ends(world, other).all(|it| it != side.opposite()));
    let (mut own, mut changes) = (Vec::new(), Vec::new());
    for (side, other) in near {
        let mut theirs = joints(world, other);
        theirs.retain(|&(_, it)| it != pos);
        theirs.push((side.opposite(), pos));
        let with_it = [&own[..], &[(side, other)]].concat();
        let agreed = shaped(nodes, world, other, &theirs)
            .filter(|_| shaped(nodes, world, pos, &with_it).is_some());
        if let Some(node) = agreed.filter(|_| theirs.len() <= 2 && with_it.len() <= 2) {
            own = with_it;
            changes.push((other, node));
        }
    }
    changes.extend(shaped(nodes, world, pos, &own).map(|node| (pos, node)));
    changes.into_iter().filter_map(|(pos, node)| world.set_node(pos, node).map(|_| pos)).collect()
}

/// The powered rails in line with this one, in order and so many each way, with its own place among them.
pub(crate) fn powered_line(
    nodes: &NodeKinds,
    world: &World,
    pos: NodePos,
    reach: usize,
) -> (Vec<NodePos>, usize) {
    let onwards = |side: Face| {
        let next = move |&from: &NodePos| {
            let joint = joints(world, from).into_iter().find(|&(way, _)| way == side);
            joint
                .map(|(_, next)| next)
                .filter(|&next| nodes.is(world, next, Behaviour::PoweredRail))
        };
        Vec::from_iter(std::iter::successors(Some(pos), next).skip(1).take(reach))
    };
    let mut halves = ends(world, pos).map(onwards);
    let before = halves.next().unwrap_or_default();
    let after = halves.next().unwrap_or_default();
    let place = before.len();
    (before.into_iter().rev().chain([pos]).chain(after).collect(), place)
}
