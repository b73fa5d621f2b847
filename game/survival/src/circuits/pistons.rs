//! Pistons. A move takes its nodes up and puts down their keepers in one tick, and each keeper holds
//! its node in metadata until a timer lands it. So at every save point each node is in just one place.

use loam_protocol::Slide;
use loam_sim::{Ctx, TICKS_PER_SECOND, World};
use loam_voxel::{Face, Node, NodePos};
use rustc_hash::FxHashMap;

use super::{
    CIRCUIT_TICK, Stage, containers,
    devices::NOISY_WORK,
    facing,
    parts::{Circuits, Part, Stroke},
};
use crate::util::{FieldsExt, WorldExt, full_name};

/// A longer line does not move.
const PUSHED_MAX: usize = 12;
const MOVE_TICKS: u32 = 2;
const TICK_MS: u32 = 1000 / TICKS_PER_SECOND;
/// In units of [`World::afford`], for each node. Most of it is light.
const NODE_WORK: u32 = 60;
// The fields of a keeper.
const NODE_FIELD: &str = "node";
const PARAM2_FIELD: &str = "param2";

struct Move {
    piston: NodePos,
    is_push: bool,
    /// The nodes that it carries, nearest first.
    load: Vec<NodePos>,
    /// Every place that it changes, but its own.
    needs: Vec<NodePos>,
    /// Of moves that need the same place, the one that outranks all others is made.
    rank: (u8, bool),
}

/// What a piston can do with a node.
#[derive(PartialEq)]
enum Pushability {
    Nothing,
    Breaks,
    Moves,
    Fixed,
    /// It is moving or not loaded, and may be any of the others soon.
    Unsure,
}

impl Circuits {
    pub(super) fn work_pistons(&self, ctx: &mut Ctx, places: &[NodePos], is_from_tick: bool) {
        let moves: Vec<_> = places.iter().filter_map(|&pos| self.plan(ctx.world, pos)).collect();
        let mut claims = FxHashMap::<NodePos, Vec<_>>::default();
        for it in &moves {
            it.needs
                .iter()
                .for_each(|&pos| claims.entry(pos).or_default().push((it.piston, it.rank)));
            // A piston that fires is not moved itself.
            claims.entry(it.piston).or_default().push((it.piston, (u8::MAX, true)));
        }
        // Timers run after this phase. A cause from between ticks has waited for this one already.
        let timeout_ms = (MOVE_TICKS + u32::from(is_from_tick)) * TICK_MS;
        for it in moves {
            let mut rivals = it
                .needs
                .iter()
                .flat_map(|pos| &claims[pos])
                .filter(|(piston, _)| *piston != it.piston);
            if rivals.any(|&(_, rank)| rank >= it.rank) {
                ctx.world.schedule(it.piston, CIRCUIT_TICK, 0);
            } else if !ctx
                .world
                .afford(it.piston, NOISY_WORK + NODE_WORK * (it.load.len() as u32 + 1))
            {
                Stage::Pistons.queue(ctx.world, it.piston);
            } else {
                self.make_move(ctx, &it, timeout_ms);
            }
        }
    }

    /// A timer of a keeper or of a closing piston has run out.
    pub(crate) fn land(&self, ctx: &mut Ctx, pos: NodePos, node: Node) -> Option<Node> {
        let landed = match self.part(node) {
            Part::Piston { stroke: Stroke::Closing, .. } => self.variant(ctx.world, node, "")?,
            Part::Moving => kept_node(ctx.world, pos).unwrap_or(Node::AIR),
            _ => return None,
        };
        // Its piston may have been taken away meanwhile.
        let is_stray =
            self.part(landed) == Part::PistonHead && self.base_of(ctx.world, pos, landed).is_none();
        ctx.set_node(pos, if is_stray { Node::AIR } else { landed })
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
    pub(super) fn repair_piston(&self, ctx: &mut Ctx, pos: NodePos) -> Option<Node> {
        let node = ctx.world.node(pos);
        match self.part(node) {
            Part::Piston { stroke: Stroke::Out, .. }
                if self.head_of(ctx.world, pos, node).is_none() =>
            {
                ctx.set_node(pos, self.variant(ctx.world, node, "")?)
            }
            Part::PistonHead if self.base_of(ctx.world, pos, node).is_none() => {
                ctx.set_node(pos, Node::AIR)
            }
            Part::Piston { stroke: Stroke::Closing, .. } | Part::Moving => {
                ctx.world.start_timer(pos, MOVE_TICKS * TICK_MS);
                None
            }
            _ => None,
        }
    }

    /// Those that point at `pos`, and heads that point away from it.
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
        let mut it = Move { piston, is_push, load: Vec::new(), needs: vec![front], rank };
        if stroke == Stroke::Out && !is_push {
            // A head that has not landed yet lets go of its node.
            let holds = self.head_of(world, piston, node).is_some()
                && self.part(world.node(front)) == Part::PistonHead;
            let stuck = front.neighbour(way);
            match self.pushability(world, piston, stuck) {
                Pushability::Moves if is_sticky && holds => it.load.push(stuck),
                _ if world.node(stuck) == Node::IGNORE && stuck.is_in_world() => {
                    return try_again(world, piston);
                }
                _ => {}
            }
            it.needs.clone_from(&it.load);
            return Some(it);
        }
        if stroke != Stroke::In || !is_push {
            return None;
        }
        loop {
            let next = *it.needs.last()?;
            match self.pushability(world, piston, next) {
                Pushability::Nothing | Pushability::Breaks => return Some(it),
                Pushability::Moves if it.load.len() < PUSHED_MAX => it.load.push(next),
                Pushability::Moves | Pushability::Fixed => return None,
                Pushability::Unsure => return try_again(world, piston),
            }
            it.needs.push(next.neighbour(way));
        }
    }

    fn pushability(&self, world: &World, piston: NodePos, pos: NodePos) -> Pushability {
        let (node, def) = (world.node(pos), world.terrain().def_at(pos));
        match self.part(node) {
            _ if !pos.is_in_world() || world.bars_flow(piston, pos) => Pushability::Fixed,
            _ if node == Node::IGNORE => Pushability::Unsure,
            Part::Moving | Part::Piston { stroke: Stroke::Closing, .. } => Pushability::Unsure,
            Part::PistonHead | Part::Piston { stroke: Stroke::Out, .. } => Pushability::Fixed,
            _ if node == Node::AIR || def.liquid.is_some() => Pushability::Nothing,
            _ if world.is_in(pos, "blast_proof") || world.name_at(pos).ends_with("chest") => {
                Pushability::Fixed
            }
            _ if containers::is_container(world, pos) || world.name_at(pos) == "sign" => {
                Pushability::Fixed
            }
            _ if !def.solid
                || def.attached
                || world.is_in(pos, "door")
                || world.is_in(pos, "bed") =>
            {
                Pushability::Breaks
            }
            _ if world.metadata(pos).is_some_and(|it| *it != Default::default()) => {
                Pushability::Fixed
            }
            _ => Pushability::Moves,
        }
    }

    fn make_move(&self, ctx: &mut Ctx, it: &Move, timeout_ms: u32) -> Option<()> {
        let node = ctx.world.node(it.piston);
        let way = facing(ctx.world, node);
        let head = self.variant(ctx.world, node, "_head")?;
        let (front, ms) = (it.piston.neighbour(way), (MOVE_TICKS * TICK_MS) as u16);
        // The hooks of an earlier move may have changed its nodes since it was planned.
        let is_as_planned = matches!(self.part(node), Part::Piston { .. })
            && it
                .load
                .iter()
                .all(|&pos| self.pushability(ctx.world, it.piston, pos) == Pushability::Moves);
        if !is_as_planned {
            return try_again(ctx.world, it.piston);
        }
        let load: Vec<_> = it.load.iter().map(|&pos| (pos, ctx.world.node(pos))).collect();
        if !it.is_push {
            // This takes the head away too.
            ctx.set_node(it.piston, self.variant(ctx.world, node, "_closing")?);
            ctx.world.start_timer(it.piston, timeout_ms);
            ctx.world.show_slide(Slide { node: head, to: it.piston, way: way.opposite(), ms });
            ctx.world.sound_at("piston_in", it.piston.centre());
            let &(from, stuck) = load.first()?;
            ctx.set_node(from, Node::AIR);
            return send(
                ctx,
                Slide { node: stuck, to: front, way: way.opposite(), ms },
                timeout_ms,
            );
        }
        let end = *it.needs.last()?;
        match self.pushability(ctx.world, it.piston, end) {
            Pushability::Breaks => {
                let cause = loam_sim::Cause::Entity(full_name("piston").into());
                ctx.because_of(cause, |ctx| ctx.dig(None, end));
            }
            Pushability::Nothing => {}
            _ => return try_again(ctx.world, it.piston),
        }
        ctx.world.push_out_of(end, way);
        for (from, node) in load.into_iter().rev().chain([(it.piston, head)]) {
            send(ctx, Slide { node, to: from.neighbour(way), way, ms }, timeout_ms);
        }
        ctx.world.sound_at("piston_out", it.piston.centre());
        ctx.set_node(it.piston, self.variant(ctx.world, node, "_out")?).map(drop)
    }

    /// Another node of the same piston, turned alike.
    fn variant(&self, world: &World, node: Node, ending: &str) -> Option<Node> {
        let is_sticky = matches!(self.part(node), Part::Piston { is_sticky: true, .. });
        let name = format!("{}piston{ending}", if is_sticky { "sticky_" } else { "" });
        Some(Node { param2: node.param2, ..world.node_named(&name)? })
    }

    /// Where its head is, landed or not.
    fn head_of(&self, world: &World, pos: NodePos, base: Node) -> Option<NodePos> {
        let front = pos.neighbour(facing(world, base));
        let there = kept_node(world, front).unwrap_or(world.node(front));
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

fn try_again<T>(world: &mut World, piston: NodePos) -> Option<T> {
    world.schedule(piston, CIRCUIT_TICK, 0);
    None
}

fn send(ctx: &mut Ctx, slide: Slide, timeout_ms: u32) -> Option<()> {
    let name = ctx.world.registry.nodes.def(slide.node.content).name.clone();
    ctx.set_node(slide.to, ctx.world.node_named("moving")?);
    let fields = &mut ctx.world.metadata_mut(slide.to)?.fields;
    fields.set(NODE_FIELD, name);
    fields.set(PARAM2_FIELD, slide.node.param2);
    ctx.world.start_timer(slide.to, timeout_ms);
    ctx.world.show_slide(slide);
    Some(())
}

fn kept_node(world: &World, pos: NodePos) -> Option<Node> {
    let fields = &world.metadata(pos).filter(|_| world.name_at(pos) == "moving")?.fields;
    let content = world.content_id(fields.text(NODE_FIELD)?)?;
    Some(Node { content, param2: fields.number(PARAM2_FIELD)? as u8 })
}
