//! How liquids flow. A node first takes its level from its neighbours, then spreads.

use glam::IVec3;
use loam_voxel::{ContentId, Face, Map, Node, NodeFlags, NodePos, NodeRegistry};

use super::{
    quota::Quota,
    slope::{Ground, ways_down},
};
use crate::{
    content::{FALLING, Fluid},
    map::NodeMap,
    seam::Ctx,
    world::WorldParts,
};

pub(super) fn run(ctx: &mut Ctx) {
    let mut quota = Quota::new(ctx.world);
    while quota.take(ctx.world, 1) {
        let WorldParts { dimension, clock, .. } = ctx.world.parts();
        let is_active = |pos| dimension.activity.active().contains(pos);
        let Some((pos, _)) = dimension.fluids.queue.pop_due(clock.game_time(), is_active) else {
            break;
        };
        ctx.profiled(pos.block(), None, |ctx| flow(ctx, pos));
    }
}

fn flow(ctx: &mut Ctx, pos: NodePos) {
    let dimension = ctx.world.dimension();
    let mut around = Surroundings::of(&dimension.nodes, pos);
    let node = around.node;
    let Some(fluid) = dimension.fluids.find(node.content) else { return };
    let due = if node.content == fluid.flowing {
        around.due_node(dimension.nodes.defs(), fluid)
    } else {
        node
    };
    if due != node {
        ctx.set_node(pos, due);
        // A hook may have hardened the node, or what is beside it.
        around = Surroundings::of(&ctx.world.dimension().nodes, pos);
    }
    let Some(level) = fluid.level(around.node) else { return };
    let nodes = &ctx.world.dimension().nodes;
    let defs = nodes.defs();
    if gives_way(defs, around.below) {
        return flood(
            ctx,
            pos.neighbour(Face::Down),
            Node { content: fluid.flowing, param2: FALLING },
        );
    }
    if node.content != fluid.source && is_hole(defs, fluid, around.below)
        || around.below == fluid.flowing
    {
        return;
    }
    let Some(next) = fluid.beyond(level) else { return };
    let is_dry = around.sides.map(|side| gives_way(defs, side.content));
    if !is_dry.contains(&true) {
        return;
    }
    let ways = ways_from(nodes.map(), defs, fluid, pos);
    for (index, side) in Face::SIDES.into_iter().enumerate() {
        if is_dry[index] && ways[index] && !ctx.world.bars_flow(pos, pos.neighbour(side)) {
            flood(ctx, pos.neighbour(side), next);
        }
    }
}

fn flood(ctx: &mut Ctx, pos: NodePos, node: Node) {
    let old = ctx.world.dimension().map().content(pos);
    if !gives_way(&ctx.world.registry.nodes, old) {
        return;
    }
    if old != ContentId::AIR {
        ctx.dig(None, pos);
    }
    ctx.set_node(pos, node);
}

/// A node and its neighbours, each as the kind that it acts as.
struct Surroundings {
    node: Node,
    above: ContentId,
    below: ContentId,
    sides: [Node; 4],
}

impl Surroundings {
    fn of(nodes: &NodeMap, pos: NodePos) -> Self {
        let (around, defs) = (nodes.map().neighbours(pos), nodes.defs());
        let acting = |node: Node| Node { content: defs.acting(node.content), ..node };
        let content = |face| defs.acting(around.content(face));
        let mut sides = [Node::AIR; 4];
        for (slot, side) in sides.iter_mut().zip(Face::SIDES) {
            *slot = acting(around.node(side));
        }
        let node = acting(around.centre());
        Self { node, above: content(Face::Up), below: content(Face::Down), sides }
    }

    /// What a flowing node in these surroundings should be.
    fn due_node(&self, defs: &NodeRegistry, fluid: Fluid) -> Node {
        let Self { above, below, sides, .. } = *self;
        let is_supported = below == fluid.source || defs.flags(below).contains(NodeFlags::SOLID);
        let sources = sides.iter().filter(|side| side.content == fluid.source);
        if fluid.renews && is_supported && sources.count() >= 2 {
            Node::new(fluid.source)
        } else if fluid.level(Node::new(above)).is_some() {
            Node { content: fluid.flowing, param2: FALLING }
        } else {
            let highest = sides.into_iter().filter_map(|side| fluid.level(side)).max();
            highest.and_then(|level| fluid.beyond(level)).unwrap_or(Node::AIR)
        }
    }
}

/// Whether the node is air, or something flimsy that a liquid washes away.
#[inline]
fn gives_way(defs: &NodeRegistry, content: ContentId) -> bool {
    if content == ContentId::AIR {
        return true;
    }
    let is_firm = defs.flags(content).intersects(NodeFlags::LIQUID | NodeFlags::SOLID);
    let def = || defs.def(content);
    !is_firm && (def().replaceable || def().attached && !def().climbable)
}

fn is_open_to(defs: &NodeRegistry, fluid: Fluid, content: ContentId) -> bool {
    defs.acting(content) == fluid.flowing || gives_way(defs, content)
}

/// Whether the liquid would run down into a node of this kind.
fn is_hole(defs: &NodeRegistry, fluid: Fluid, content: ContentId) -> bool {
    is_open_to(defs, fluid, content) || defs.acting(content) == fluid.source
}

/// For each side, whether the liquid at `pos` spreads that way.
fn ways_from(map: &Map, defs: &NodeRegistry, fluid: Fluid, pos: NodePos) -> [bool; 4] {
    let mut level = map.cursor(pos);
    let mut floor = level;
    // Land is mostly of a few kinds, so the last answer is nearly always the next.
    let mut last = ([ContentId::IGNORE; 2], Ground::Shut);
    ways_down(fluid.reach.div_ceil(2), |x, z| {
        let at = NodePos(pos.0 + IVec3::new(x, 0, z));
        let kinds @ [beside, below] = [level.content(at), floor.content(NodePos(at.0 - IVec3::Y))];
        if kinds != last.0 {
            let ground = match is_open_to(defs, fluid, beside) {
                false => Ground::Shut,
                true if is_hole(defs, fluid, below) => Ground::Hole,
                true => Ground::Level,
            };
            last = (kinds, ground);
        }
        last.1
    })
}
