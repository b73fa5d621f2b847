//! Grass, crops, saplings and leaves.

use loam_sim::{Cause, Ctx, World};
use loam_voxel::{Face, Node, NodeFlags, NodePos, Region};

use super::kinds::NodeKinds;
use crate::{
    content::Variant,
    util::{WorldExt, set_named},
};

const LIGHT_TO_GROW: u8 = 9;
/// Farmland is wet within this many nodes of water.
const WATER_NODES: i32 = 4;
/// Leaves live within this many nodes of a log.
const LOG_NODES: i32 = 4;
/// The `param2` of leaves that a player has placed, and that never decay.
const KEPT: u8 = 1;

fn is_lit(world: &mut World, pos: NodePos) -> bool {
    world.light(pos).is_some_and(|light| light.sky().max(light.lamp()) >= LIGHT_TO_GROW)
}

fn is_covered(world: &World, pos: NodePos) -> bool {
    let above = world.node(pos.neighbour(Face::Up)).content;
    world.registry.nodes.flags(above).intersects(NodeFlags::OPAQUE_CUBE | NodeFlags::LIQUID)
}

pub(crate) fn spread_grass(nodes: &NodeKinds, ctx: &mut Ctx, pos: NodePos, grass: Node) {
    let world = &mut *ctx.world;
    let near = pos.offset(world.rng.i32(-1..=1), world.rng.i32(-1..=1), world.rng.i32(-1..=1));
    if is_covered(world, pos) {
        set_named(ctx, pos, "dirt", 0);
    } else if world.name_at(near) == "dirt"
        && !is_covered(world, near)
        && is_lit(world, near.neighbour(Face::Up))
        && let Some(grass) = nodes.partner(Node::new(grass.content), Variant::Base)
    {
        ctx.set_node(near, grass);
    }
}

/// Puts that kind of farmland at `pos`, wet or dry as the land around has it.
pub(crate) fn till(nodes: &NodeKinds, ctx: &mut Ctx, pos: NodePos, farmland: Node) {
    let around = Region::between(
        pos.offset(-WATER_NODES, 0, -WATER_NODES),
        pos.offset(WATER_NODES, 1, WATER_NODES),
    );
    let is_wet = around.nodes().any(|pos| ctx.world.is_in(pos, "water"));
    let variant = if is_wet { Variant::Wet } else { Variant::Base };
    if let Some(node) = nodes.partner(Node::new(farmland.content), variant) {
        ctx.set_node(pos, node);
    }
}

pub(crate) fn water_or_dry(nodes: &NodeKinds, ctx: &mut Ctx, pos: NodePos, farmland: Node) {
    let is_fallow = nodes.of(farmland).variant == Variant::Base
        && !ctx.world.is_in(pos.neighbour(Face::Up), "crop");
    if is_covered(ctx.world, pos) || is_fallow && ctx.world.one_in(4) {
        set_named(ctx, pos, "dirt", 0);
    } else {
        till(nodes, ctx, pos, farmland);
    }
}

/// A crop on wet land ripens in about seven minutes, and a sapling takes about five.
pub(crate) fn grow_by_chance(nodes: &NodeKinds, ctx: &mut Ctx, pos: NodePos) {
    let chances =
        if nodes.at(ctx.world, pos.neighbour(Face::Down)).variant == Variant::Wet { 2 } else { 5 };
    if ctx.world.one_in(chances) && is_lit(ctx.world, pos) {
        grow(nodes, ctx, pos);
    }
}

/// Returns `false` if nothing there can grow.
pub(crate) fn grow(nodes: &NodeKinds, ctx: &mut Ctx, pos: NodePos) -> bool {
    let world = &mut *ctx.world;
    if world.is_in(pos, "crop") {
        let next = nodes.at(world, pos).next_stage;
        return next.is_some_and(|next| ctx.set_node(pos, Node::new(next)).is_some());
    }
    if !world.is_in(pos, "sapling") || world.is_in(pos.neighbour(Face::Down), "cracky") {
        return false;
    }
    let seed = world.rng.u64(..);
    let Some(generator) = world.registry.generators.first() else { return false };
    let tree = generator.grow(&world.terrain().def_at(pos).name, pos, seed);
    let is_free = |world: &World, at: NodePos| {
        at == pos || world.terrain().def_at(at).replaceable || world.is_in(at, "leaves")
    };
    let is_wood = |node: Node| world.registry.nodes.def(node.content).groups.contains_key("log");
    if tree.is_empty() || tree.iter().any(|&(at, node)| is_wood(node) && !is_free(world, at)) {
        return false;
    }
    for (at, node) in tree {
        if is_free(world, at) {
            world.set_node(at, node);
        }
    }
    true
}

pub(crate) fn keep_if_placed_by_hand(world: &mut World, pos: NodePos, leaves: Node) {
    if matches!(world.cause(), Cause::Player(_)) {
        world.set_node(pos, Node { param2: KEPT, ..leaves });
    }
}

/// A log has gone from `pos`. The leaves that it may have held are checked over the next seconds.
pub(crate) fn loosen_leaves(world: &mut World, pos: NodePos) {
    let is_loose =
        |world: &World, at: NodePos| world.is_in(at, "leaves") && world.node(at).param2 != KEPT;
    for at in Region::at(pos).grown(LOG_NODES).nodes() {
        if is_loose(world, at) {
            let delay = world.rng.u32(20..300);
            world.schedule(at, delay, 0);
        }
    }
}

pub(crate) fn decay(ctx: &mut Ctx, pos: NodePos) {
    let holds = |at| ctx.world.is_in(at, "log") || ctx.world.node(at) == Node::IGNORE;
    if ctx.world.node(pos).param2 != KEPT && !Region::at(pos).grown(LOG_NODES).nodes().any(holds) {
        ctx.dig(None, pos);
    }
}
