//! Luanti's liquids: each queued place takes its level from its neighbours, once a round.
//!
//! The queue is not saved. A block that becomes active is looked through for liquids that can still flow.

use std::collections::VecDeque;

use loam_sim::World;
use loam_voxel::{BlockPos, ContentId, Face, Node, NodePos};
use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::{NodeSet, find_in};

const LEVEL_MAX: i8 = 7;
const FALLING: u8 = 8;
/// What falls in from above is so much higher than it was.
const FALL_GAIN: i8 = 4;
/// The rest of a round follows in the next ticks.
const PLACES_PER_TICK_MAX: usize = 20_000;

/// One node of a liquid: its source, or its flowing form.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct LiquidDef {
    id: ContentId,
    source: ContentId,
    flowing: ContentId,
    is_source: bool,
    range: i8,
    viscosity: i8,
    renews: bool,
}

#[derive(Default)]
pub(crate) struct Liquids {
    /// By content id.
    defs: Vec<Option<LiquidDef>>,
    all: NodeSet,
    floodable: NodeSet,
    /// Floodable nodes that are asked first.
    guarded: NodeSet,
    queue: VecDeque<NodePos>,
    queued: FxHashSet<NodePos>,
    left_in_round: usize,
}

#[derive(Default)]
pub(crate) struct Flowed {
    /// Each place that has changed, with its old node.
    pub(crate) changed: Vec<(NodePos, Node)>,
    /// The nodes that would take the place of guarded ones.
    pub(crate) floods: Vec<(NodePos, Node)>,
}

fn level_of(node: Node) -> i8 {
    (node.param2 & 7) as i8
}

impl Liquids {
    pub(crate) fn new(liquids: Vec<LiquidDef>, floodable: NodeSet, guarded: NodeSet) -> Self {
        let mut defs =
            vec![None; liquids.iter().map(|it| usize::from(it.id.0) + 1).max().unwrap_or(0)];
        for def in &liquids {
            defs[usize::from(def.id.0)] = Some(*def);
        }
        Self {
            defs,
            all: Vec::from_iter(liquids.iter().map(|it| it.id)).into(),
            floodable,
            guarded,
            ..Self::default()
        }
    }

    #[inline]
    fn def(&self, id: ContentId) -> Option<LiquidDef> {
        *self.defs.get(usize::from(id.0))?
    }

    pub(crate) fn push(&mut self, pos: NodePos) {
        if pos.is_in_world() && self.queued.insert(pos) {
            self.queue.push_back(pos);
        }
    }

    /// Call this after a place has changed.
    pub(crate) fn wake_around(&mut self, world: &World, pos: NodePos) {
        let (here, around) = (world.map().content(pos), world.map().contents_around(pos));
        if !self.all.contains(here) && !around.iter().any(|&id| self.all.contains(id)) {
            return;
        }
        for (pos, id) in
            Face::ALL.map(|face| pos.neighbour(face)).into_iter().zip(around).chain([(pos, here)])
        {
            if self.all.contains(id) || self.floodable.contains(id) {
                self.push(pos);
            }
        }
    }

    /// Queues the liquids of a block that can still flow or drain.
    pub(crate) fn wake_block(&mut self, world: &World, pos: BlockPos) {
        let map = world.map();
        let Some(block) = map.block(pos).filter(|block| self.all.may_be_in(block)) else { return };
        let is_flowing = |id| self.def(id).is_some_and(|it| !it.is_source);
        let has_room = |pos| map.block(pos).is_some_and(|it| self.floodable.may_be_in(it));
        let outlets = || Face::SIDES.into_iter().chain([Face::Down]);
        if !block.content.values().iter().any(|&id| is_flowing(id))
            && !has_room(pos)
            && !outlets().any(|face| has_room(pos.neighbour(face)))
        {
            return;
        }
        let mut cursor = map.cursor(pos.origin());
        let mut places = find_in(map, pos.region(), &self.all, false);
        places.retain(|&(at, id)| {
            is_flowing(id)
                || outlets().any(|face| self.floodable.contains(cursor.content(at.neighbour(face))))
        });
        for (at, _) in places {
            self.push(at);
        }
    }

    /// With `begins_round`, the places that wait now are due, unless the last round has not ended.
    pub(crate) fn flow(&mut self, world: &mut World, begins_round: bool) -> Flowed {
        if begins_round && self.left_in_round == 0 {
            self.left_in_round = self.queue.len();
        }
        let (count, mut flowed) = (self.left_in_round.min(PLACES_PER_TICK_MAX), Flowed::default());
        self.left_in_round -= count;
        for _ in 0..count {
            let Some(pos) = self.queue.pop_front() else { break };
            self.queued.remove(&pos);
            self.settle(world, pos, &mut flowed);
        }
        flowed
    }

    fn settle(&mut self, world: &mut World, pos: NodePos, flowed: &mut Flowed) {
        let (home, nodes) = (world.map().cursor(pos), &world.registry.nodes);
        let read = |pos| {
            let node = { home }.node(pos);
            Node { content: nodes.acting(node.content), ..node }
        };
        let old = read(pos);
        let own = self.def(old.content);
        if own.is_none() && !self.floodable.contains(old.content) {
            return;
        }
        let around = Face::ALL.map(|face| (face, read(pos.neighbour(face))));
        let mut feeders = around;
        for (face, node) in &mut feeders {
            if self.all.contains(node.content) && world.bars_flow(pos.neighbour(*face), pos) {
                *node = Node::AIR;
            }
        }
        let (new, is_changing) = self.due_node(old, own, &feeders);
        let is_liquid = self.all.contains(new.content);
        if new != old {
            if own.is_none() && self.guarded.contains(old.content) {
                return flowed.floods.push((pos, new));
            }
            world.set_node(pos, new);
            flowed.changed.push((pos, old));
        }
        if is_changing {
            self.push(pos);
        }
        // A liquid that has only risen changes no neighbour but those to which it now offers more than they have.
        let is_source = self.def(new.content).is_some_and(|it| it.is_source);
        for (face, node) in around {
            let offered = self.level_towards(face, new);
            let is_stirred = match self.def(node.content) {
                None => offered.is_some() && self.floodable.contains(node.content),
                Some(def) if def.is_source || new == old => false,
                Some(_) if face == Face::Up => !is_liquid,
                Some(_) => {
                    is_source
                        || offered > Some(level_of(node))
                        || offered < self.level_towards(face, old)
                }
            };
            if is_stirred {
                self.push(pos.neighbour(face));
            }
        }
    }

    /// How high a node would make its neighbour on that face.
    #[inline]
    fn level_towards(&self, face: Face, node: Node) -> Option<i8> {
        self.offer(face.opposite(), node).map(|(level, _)| level)
    }

    /// How high the neighbour on that face would make a place, if that is within its liquid's range.
    #[inline]
    fn offer(&self, face: Face, neighbour: Node) -> Option<(i8, LiquidDef)> {
        let def = self.def(neighbour.content).filter(|_| face != Face::Down)?;
        let level = match face {
            _ if def.is_source => LEVEL_MAX,
            Face::Up => (level_of(neighbour) + FALL_GAIN).min(LEVEL_MAX),
            _ if neighbour.param2 & FALLING != 0 => return None,
            _ => level_of(neighbour) - 1,
        };
        (level >= (LEVEL_MAX + 1 - def.range).max(0)).then_some((level, def))
    }

    /// What the node should become, and whether a thick liquid has further to go from there.
    fn due_node(
        &self,
        old: Node,
        own: Option<LiquidDef>,
        around: &[(Face, Node); 6],
    ) -> (Node, bool) {
        if own.is_some_and(|it| it.is_source) {
            return (old, false);
        }
        let offer = |&(face, node): &(Face, Node)| {
            self.offer(face, node)
                .filter(|(_, def)| own.is_none_or(|own| own.flowing == def.flowing))
        };
        let best = around
            .iter()
            .filter_map(offer)
            .reduce(|best, next| if next.0 > best.0 { next } else { best });
        let Some(def) = own.or(best.map(|(_, def)| def)) else { return (old, false) };
        let sources = around
            .iter()
            .filter(|&&(face, node)| face != Face::Down && node.content == def.source)
            .count();
        if def.renews && sources >= 2 {
            return (Node::new(def.source), false);
        }
        let (now, wanted) =
            (own.map_or(-1, |_| level_of(old)), best.map_or(-1, |(level, _)| level));
        let level = match wanted - now {
            gap if def.viscosity <= 1 || sources > 0 || gap == 0 => wanted,
            gap if gap.abs() > def.viscosity => now + gap / def.viscosity,
            gap => now + gap.signum(),
        };
        if level < (LEVEL_MAX + 1 - def.range).max(0) && (level < 0 || level <= now && wanted < 0) {
            return (if own.is_some() { Node::AIR } else { old }, false);
        }
        let below = around
            .iter()
            .find(|(face, _)| *face == Face::Down)
            .map_or(ContentId::IGNORE, |(_, node)| node.content);
        let falls = below == def.flowing || self.floodable.contains(below);
        (
            Node { content: def.flowing, param2: level as u8 | if falls { FALLING } else { 0 } },
            level != wanted,
        )
    }
}
