//! Doors, which are two nodes that come, go and swing together, and trapdoors and gates.

use loam_sim::{Ctx, World};
use loam_voxel::{Node, NodePos};

use crate::util::{WorldExt, is_vacant, set_named};

const TOP: &str = "loam:door_top";
/// In `param2`, above the two bits that turn the node.
pub(crate) const OPEN: u8 = 1 << 2;

/// Anything but a door with no room for its top.
pub(crate) fn has_room(world: &World, pos: NodePos, node: Node) -> bool {
    world.name_of(node) != "door" || is_vacant(world, pos.offset(0, 1, 0))
}

pub(crate) fn add_top(ctx: &mut Ctx, pos: NodePos, bottom: Node) {
    let is_free = ctx.world.terrain().def_at(pos.offset(0, 1, 0)).replaceable;
    if let Some(content) = ctx.world.content_id(TOP).filter(|_| is_free) {
        ctx.set_node(pos.offset(0, 1, 0), Node { content, ..bottom });
    }
}

pub(crate) fn remove_other_half(ctx: &mut Ctx, pos: NodePos, half: Node) {
    if let Some(other) = other_half(ctx.world, pos, half) {
        ctx.set_node(other, Node::AIR);
    }
}

pub(crate) fn swing(ctx: &mut Ctx, pos: NodePos) {
    set_open(ctx, pos, !is_open(ctx.world, pos));
}

/// For a door, a trapdoor or a gate.
pub(crate) fn set_open(ctx: &mut Ctx, pos: NodePos, opens: bool) {
    if is_open(ctx.world, pos) == opens {
        return;
    }
    let old = lowest(ctx.world, pos).param2;
    if ctx.world.is_in(pos, "door") {
        let param2 = (old ^ OPEN) & !3 | old.wrapping_add(if opens { 1 } else { 3 }) & 3;
        for pos in halves(ctx.world, pos) {
            ctx.set_node(pos, Node { param2, ..ctx.world.node(pos) });
        }
    } else {
        let shut = ctx.world.name_at(pos).trim_end_matches("_open");
        let name = if opens { format!("{shut}_open") } else { shut.to_owned() };
        // An imported one may have its lock there.
        let metadata = ctx.world.metadata(pos).cloned();
        set_named(ctx, pos, &name, old);
        if let Some(kept) = metadata
            && let Some(metadata) = ctx.world.metadata_mut(pos)
        {
            *metadata = kept;
        }
    }
    ctx.world.sound_at(if opens { "door_open" } else { "door_close" }, pos.centre());
}

/// `pos`, and the other half if a door stands there.
pub(crate) fn halves(world: &World, pos: NodePos) -> Vec<NodePos> {
    let other = world.is_in(pos, "door").then(|| other_half(world, pos, world.node(pos)));
    other.flatten().into_iter().chain([pos]).collect()
}

fn is_open(world: &World, pos: NodePos) -> bool {
    let node = lowest(world, pos);
    // An imported door that is hinged as Loam's are, and came over open, has such a name.
    let was_open = world.registry.nodes.def(node.content).name.ends_with("_c");
    world.name_at(pos).ends_with("_open")
        || world.is_in(pos, "door") && (node.param2 & OPEN != 0) != was_open
}

/// Of a door, its lower half: Luanti turns the upper one by its hinge.
fn lowest(world: &World, pos: NodePos) -> Node {
    world.node(halves(world, pos).into_iter().min_by_key(|it| it.0.y).unwrap_or(pos))
}

/// Where the half that belongs to `half` stands, if it does.
pub(crate) fn other_half(world: &World, pos: NodePos, half: Node) -> Option<NodePos> {
    let (rise, name) = if world.name_of(half) == "door" { (1, "door_top") } else { (-1, "door") };
    Some(pos.offset(0, rise, 0)).filter(|&other| world.name_at(other) == name)
}
