//! Which changes of a node come by themselves or by use, so that an `undo` may overwrite them.

use loam_sim::World;
use loam_voxel::{ContentId, Node};

use super::kinds::NodeKinds;
use crate::{
    content::{Behaviour, Variant},
    util::{WorldExt, is_in_group},
};

/// Whether `now` is what has become of `then`, as a lit lamp has of a dark one.
pub(crate) fn is_state_of(nodes: &NodeKinds, world: &World, now: Node, then: Node) -> bool {
    let registry = &world.registry.nodes;
    let is_half = |node| matches!(nodes.of(node).variant, Variant::Top | Variant::Head);
    let is_soil = |node| {
        matches!(nodes.of(node).behaviour, Behaviour::Grass | Behaviour::Farmland)
            || world.name_of(node) == "dirt"
    };
    let is_empty = |node: Node| {
        let kind = nodes.of(node);
        let is_piston = matches!(kind.behaviour, Behaviour::Piston | Behaviour::StickyPiston);
        registry.def(node.content).replaceable
            || kind.behaviour == Behaviour::Moving
            || is_piston && kind.variant == Variant::Head
    };
    let was_in = |group| is_in_group(registry.def(then.content), group);
    let [acting, old_acting] = [now, then].map(|node| Node::new(registry.acting(node.content)));
    acting == old_acting
        || nodes.are_partners(now, then) && !is_half(now) && !is_half(then)
        || is_soil(now) && is_soil(then)
        || grows_into(nodes, old_acting, acting)
        || grows_into(nodes, acting, old_acting)
        || is_empty(now) && (is_empty(then) || was_in("falling") || was_in("leaves"))
        || was_in("lava") && matches!(world.name_of(now), "obsidian" | "cobblestone" | "stone")
}

fn grows_into(nodes: &NodeKinds, young: Node, grown: Node) -> bool {
    let next = |&stage: &ContentId| nodes.of(Node::new(stage)).next_stage;
    std::iter::successors(Some(young.content), next).any(|stage| stage == grown.content)
}
