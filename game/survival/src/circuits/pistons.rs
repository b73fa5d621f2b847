//! Pistons. A move takes its nodes up and puts down their placeholders in one tick, and each placeholder holds
//! its node in metadata until a timer lands it. So at every save point each node is in just one place.

use loam_protocol::Slide;
use loam_sim::{Ctx, Metadata, TICKS_PER_SECOND, World};
use loam_voxel::{Face, Node, NodePos};
use rustc_hash::FxHashMap;

use super::{
    CIRCUIT_TICK, Stage,
    devices::NOISY_WORK,
    facing,
    parts::{Circuits, Part, Stroke},
};
use crate::{
    content::{Behaviour, Variant},
    nodes::containers::Container,
    util::{FieldsExt, WorldExt, full_name, is_in_group, set_named},
};

/// A longer line does not move.
const PUSHED_MAX: usize = 12;
const MOVE_TICKS: u32 = 2;
const TICK_MS: u32 = 1000 / TICKS_PER_SECOND;
/// In units of [`World::afford`], for each node. Most of it is light.
const NODE_WORK: u32 = 60;
// The fields of a placeholder.
const NODE_FIELD: &str = "node";
const PARAM2_FIELD: &str = "param2";

struct Move {
    piston: NodePos,
    is_push: bool,
    /// The nodes that it carries, nearest first.
    load: Vec<NodePos>,
    /// Every place that it changes, but its own.
    needs: Vec<NodePos>,
    /// Where moves need the same place, only one that outranks all others is made.
    rank: (u8, bool),
}

/// What a piston can do with a node.
#[derive(PartialEq)]
enum Pushability {
    Nothing,
    Breaks,
    Moves,
    Fixed,
    /// The node is moving or not loaded, and may be any of the others soon.
    Unsure,
}

impl Circuits {
    pub(super) fn work_pistons(&self, ctx: &mut Ctx, places: &[NodePos], is_from_tick: bool) {
        let moves: Vec<_> = places.iter().filter_map(|&pos| self.plan(ctx.world, pos)).collect();
        let mut claims = FxHashMap::<NodePos, Vec<_>>::default();
        for planned in &moves {
            for &pos in &planned.needs {
                claims.entry(pos).or_default().push((planned.piston, planned.rank));
            }
            // A piston that fires is not moved itself.
            claims.entry(planned.piston).or_default().push((planned.piston, (u8::MAX, true)));
        }
        // Timers run after this phase. A cause from between ticks has waited for this one already.
        let timeout_ms = (MOVE_TICKS + u32::from(is_from_tick)) * TICK_MS;
        for planned in moves {
            let mut rivals = planned
                .needs
                .iter()
                .flat_map(|pos| &claims[pos])
                .filter(|(piston, _)| *piston != planned.piston);
            if rivals.any(|&(_, rank)| rank >= planned.rank) {
                ctx.world.schedule(planned.piston, CIRCUIT_TICK, 0);
            } else if !ctx
                .world
                .afford(planned.piston, NOISY_WORK + NODE_WORK * (planned.load.len() as u32 + 1))
            {
                Stage::Pistons.queue(ctx.world, planned.piston);
            } else {
                self.make_move(ctx, &planned, timeout_ms);
            }
        }
    }

    /// A timer of a placeholder or of a closing piston has run out.
    pub(crate) fn land(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {
        let landed = match self.part(node) {
            Part::Piston { stroke: Stroke::Closing, .. } => self.variant(node, Variant::Base),
            Part::Moving => self.kept_node(ctx.world, pos).unwrap_or(Node::AIR),
            _ => return,
        };
        // A head's piston may have been taken away meanwhile.
        let is_loose =
            self.part(landed) == Part::PistonHead && self.base_of(ctx.world, pos, landed).is_none();
        ctx.set_node(pos, if is_loose { Node::AIR } else { landed });
    }

    pub(super) fn remove_rest_of_piston(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {
        if self.part(node) == Part::PistonHead {
            if let Some(base) = self.base_of(ctx.world, pos, node) {
                ctx.dig(None, base);
            }
        } else if matches!(self.part(node), Part::Piston { stroke: Stroke::Out, .. })
            && let Some(head) = self.head_of(ctx.world, pos, node)
        {
            ctx.set_node(head, Node::AIR);
        }
    }

    /// A piston that is out and has no head is drawn in, a head with no piston goes, and a move ends.
    pub(super) fn repair_piston(&self, ctx: &mut Ctx, pos: NodePos) {
        let node = ctx.world.node(pos);
        match self.part(node) {
            Part::Piston { stroke: Stroke::Out, .. }
                if self.head_of(ctx.world, pos, node).is_none() =>
            {
                ctx.set_node(pos, self.variant(node, Variant::Base));
            }
            Part::PistonHead if self.base_of(ctx.world, pos, node).is_none() => {
                ctx.set_node(pos, Node::AIR);
            }
            Part::Piston { stroke: Stroke::Closing, .. } | Part::Moving => {
                ctx.world.start_timer(pos, MOVE_TICKS * TICK_MS);
            }
            _ => {}
        }
    }

    /// Repairs pistons that point at `pos`, and heads that point away from it.
    pub(super) fn repair_pistons_around(&self, ctx: &mut Ctx, pos: NodePos) {
        for side in Face::ALL {
            let node = ctx.world.node(pos.neighbour(side));
            let is_joined = match self.part(node) {
                Part::Piston { stroke: Stroke::Out, .. } => {
                    facing(ctx.world, node) == side.opposite()
                }
                Part::PistonHead => facing(ctx.world, node) == side,
                _ => false,
            };
            if is_joined {
                self.repair_piston(ctx, pos.neighbour(side));
            }
        }
    }

    fn plan(&self, world: &mut World, piston: NodePos) -> Option<Move> {
        let node = world.node(piston);
        let Part::Piston { is_sticky, stroke } = self.part(node) else { return None };
        let way = facing(world, node);
        let power = self.power(world, piston, Some(way));
        let front = piston.neighbour(way);
        let (is_push, rank) = (power > 0, (power, way.axis() == 1));
        let mut planned = Move { piston, is_push, load: Vec::new(), needs: vec![front], rank };
        if stroke == Stroke::Out && !is_push {
            // A head that has not landed yet lets go of its node.
            let holds = self.head_of(world, piston, node).is_some()
                && self.part(world.node(front)) == Part::PistonHead;
            let stuck = front.neighbour(way);
            match self.pushability(world, piston, stuck) {
                Pushability::Moves if is_sticky && holds => planned.load.push(stuck),
                _ if world.node(stuck) == Node::IGNORE && stuck.is_in_world() => {
                    try_again(world, piston);
                    return None;
                }
                _ => {}
            }
            planned.needs.clone_from(&planned.load);
            return Some(planned);
        }
        if stroke != Stroke::In || !is_push {
            return None;
        }
        loop {
            let next = *planned.needs.last()?;
            match self.pushability(world, piston, next) {
                Pushability::Nothing | Pushability::Breaks => return Some(planned),
                Pushability::Moves if planned.load.len() < PUSHED_MAX => planned.load.push(next),
                Pushability::Moves | Pushability::Fixed => return None,
                Pushability::Unsure => {
                    try_again(world, piston);
                    return None;
                }
            }
            planned.needs.push(next.neighbour(way));
        }
    }

    fn pushability(&self, world: &World, piston: NodePos, pos: NodePos) -> Pushability {
        let (node, def) = (world.node(pos), world.terrain().def_at(pos));
        let behaviour = self.nodes().of(node).behaviour;
        let holds_something = matches!(behaviour, Behaviour::Chest | Behaviour::Sign)
            || Container::at(self.nodes(), world, pos).is_some();
        let is_half = matches!(behaviour, Behaviour::Door | Behaviour::Bed)
            || is_in_group(def, "door")
            || is_in_group(def, "bed");
        match self.part(node) {
            _ if !pos.is_in_world() || world.bars_flow(piston, pos) => Pushability::Fixed,
            _ if node == Node::IGNORE => Pushability::Unsure,
            Part::Moving | Part::Piston { stroke: Stroke::Closing, .. } => Pushability::Unsure,
            Part::PistonHead | Part::Piston { stroke: Stroke::Out, .. } => Pushability::Fixed,
            _ if node == Node::AIR || def.liquid.is_some() => Pushability::Nothing,
            _ if holds_something || is_in_group(def, "blast_proof") => Pushability::Fixed,
            _ if is_half || !def.solid || def.attached => Pushability::Breaks,
            _ if world.metadata(pos).is_some_and(|it| *it != Default::default()) => {
                Pushability::Fixed
            }
            _ => Pushability::Moves,
        }
    }

    fn make_move(&self, ctx: &mut Ctx, planned: &Move, timeout_ms: u32) {
        let node = ctx.world.node(planned.piston);
        let way = facing(ctx.world, node);
        let head = self.variant(node, Variant::Head);
        let (front, ms) = (planned.piston.neighbour(way), (MOVE_TICKS * TICK_MS) as u16);
        // The hooks of an earlier move may have changed its nodes since it was planned.
        let is_as_planned = matches!(self.part(node), Part::Piston { .. })
            && planned
                .load
                .iter()
                .all(|&pos| self.pushability(ctx.world, planned.piston, pos) == Pushability::Moves);
        if !is_as_planned {
            return try_again(ctx.world, planned.piston);
        }
        let load: Vec<_> = planned.load.iter().map(|&pos| (pos, ctx.world.node(pos))).collect();
        if !planned.is_push {
            // This takes the head away too.
            ctx.set_node(planned.piston, self.variant(node, Variant::Closing));
            ctx.world.start_timer(planned.piston, timeout_ms);
            ctx.world.show_slide(Slide { node: head, to: planned.piston, way: way.opposite(), ms });
            ctx.world.sound_at("piston_in", planned.piston.centre());
            let Some(&(from, stuck)) = load.first() else { return };
            ctx.set_node(from, Node::AIR);
            return send(
                ctx,
                Slide { node: stuck, to: front, way: way.opposite(), ms },
                timeout_ms,
            );
        }
        let Some(&end) = planned.needs.last() else { return };
        match self.pushability(ctx.world, planned.piston, end) {
            Pushability::Breaks => {
                let cause = loam_sim::Cause::Entity(full_name("piston").into());
                ctx.because_of(cause, |ctx| ctx.dig(None, end));
            }
            Pushability::Nothing => {}
            _ => return try_again(ctx.world, planned.piston),
        }
        ctx.world.push_out_of(end, way);
        for (from, node) in load.into_iter().rev().chain([(planned.piston, head)]) {
            send(ctx, Slide { node, to: from.neighbour(way), way, ms }, timeout_ms);
        }
        ctx.world.sound_at("piston_out", planned.piston.centre());
        ctx.set_node(planned.piston, self.variant(node, Variant::Out));
    }

    /// Another node of the same piston, turned alike.
    fn variant(&self, piston: Node, variant: Variant) -> Node {
        self.nodes().partner(piston, variant).unwrap_or(piston)
    }

    /// The node that a placeholder at `pos` holds.
    fn kept_node(&self, world: &World, pos: NodePos) -> Option<Node> {
        let fields =
            &world.metadata(pos).filter(|_| self.part(world.node(pos)) == Part::Moving)?.fields;
        let content = world.content_id(fields.text(NODE_FIELD)?)?;
        Some(Node { content, param2: fields.number(PARAM2_FIELD)? as u8 })
    }

    /// Where the piston's head is, landed or not.
    fn head_of(&self, world: &World, pos: NodePos, base: Node) -> Option<NodePos> {
        let front = pos.neighbour(facing(world, base));
        let there = self.kept_node(world, front).unwrap_or(world.node(front));
        (self.part(there) == Part::PistonHead && facing(world, there) == facing(world, base))
            .then_some(front)
    }

    fn base_of(&self, world: &World, pos: NodePos, head: Node) -> Option<NodePos> {
        let behind = pos.neighbour(facing(world, head).opposite());
        let base = world.node(behind);
        let is_out = matches!(self.part(base), Part::Piston { stroke: Stroke::Out, .. });
        (is_out && facing(world, base) == facing(world, head)).then_some(behind)
    }
}

fn try_again(world: &mut World, piston: NodePos) {
    world.schedule(piston, CIRCUIT_TICK, 0);
}

/// Puts a placeholder where the sliding node will land.
fn send(ctx: &mut Ctx, slide: Slide, timeout_ms: u32) {
    let name = ctx.world.registry.nodes.def(slide.node.content).name.clone();
    set_named(ctx, slide.to, "moving", 0);
    let Some(Metadata { fields, .. }) = ctx.world.metadata_mut(slide.to) else { return };
    fields.set(NODE_FIELD, name);
    fields.set(PARAM2_FIELD, slide.node.param2);
    ctx.world.start_timer(slide.to, timeout_ms);
    ctx.world.show_slide(slide);
}
