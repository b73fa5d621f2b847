//! How strong a signal is where.
//!
//! A part powers its neighbours. Some also drive a solid node, which then powers all of its own; a
//! wire's drive reaches no other wire.

use loam_sim::World;
use loam_voxel::{Face, Lead, Node, NodePos};

use super::{
    facing, mount,
    parts::{Circuits, Part},
};

pub(super) const FULL: u8 = 15;
/// A comparator keeps its output in `param2`, above the two bits that turn it.
pub(super) const OUTPUT_SHIFT: u8 = 2;

pub(super) fn leads(world: &World, pos: NodePos) -> [Lead; 4] {
    let mut map = world.terrain().map.cursor(pos);
    world.registry.nodes.wire_leads(|by| map.node(NodePos(pos.0 + by)))
}

impl Circuits {
    /// The strongest signal from any side but `except`.
    pub(super) fn power(&self, world: &World, pos: NodePos, except: Option<Face>) -> u8 {
        let sides = Face::ALL.into_iter().filter(|&side| Some(side) != except);
        sides.map(|side| self.input(world, pos, side, true)).max().unwrap_or(0)
    }

    /// What reaches `pos` from one side.
    pub(super) fn input(&self, world: &World, pos: NodePos, side: Face, counts_wires: bool) -> u8 {
        let from = |pos: NodePos, side: Face, node: Node| match self.part(node) {
            Part::None => (0, false),
            Part::Wire if !counts_wires => (0, false),
            _ => self.output(world, pos.neighbour(side), node, side.opposite()),
        };
        let (next, map) = (pos.neighbour(side), world.terrain().map);
        let node = map.node(next);
        if !self.role(node).conducts {
            return from(pos, side, node).0;
        }
        let around = Face::ALL.into_iter().zip(map.contents_around(next));
        let sources = around.filter(|&(_, content)| self.part(Node::new(content)).gives_power());
        let drives = sources.map(|(face, _)| from(next, face, map.node(next.neighbour(face))));
        drives.filter(|&(_, drives)| drives).map(|(strength, _)| strength).max().unwrap_or(0)
    }

    /// What a part gives towards one side, and whether that drives a solid node.
    pub(super) fn output(
        &self,
        world: &World,
        pos: NodePos,
        node: Node,
        towards: Face,
    ) -> (u8, bool) {
        let role = self.role(node);
        let when = |holds: bool, strength: u8| if holds { strength } else { 0 };
        match role.part {
            Part::PowerBlock => (FULL, false),
            Part::Wire if node.param2 > 0 => {
                let runs = |index: usize| leads(world, pos)[index] != Lead::None;
                let runs = Face::SIDES.iter().position(|&side| side == towards).is_some_and(runs);
                (when(towards == Face::Down || runs, node.param2.min(FULL)), true)
            }
            _ if !role.is_on => (0, false),
            Part::Lever | Part::Button | Part::Plate => (FULL, towards == mount(world, node)),
            Part::Inverter => (when(towards != mount(world, node), FULL), towards == Face::Up),
            Part::Repeater { .. } | Part::Observer => {
                (when(towards == facing(world, node), FULL), true)
            }
            Part::Comparator { .. } => {
                (when(towards == facing(world, node), node.param2 >> OUTPUT_SHIFT & FULL), true)
            }
            _ => (0, false),
        }
    }
}
