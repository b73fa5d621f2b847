//! Switches, and the parts that answer a signal after a delay.

use loam_physics::Aabb;
use loam_sim::World;
use loam_voxel::{Face, Node, NodePos};

use super::{
    CIRCUIT_TICK, facing, mount,
    parts::{Circuits, Part},
    power::{FULL, OUTPUT_SHIFT},
};
use crate::{
    nodes::containers::Container,
    util::{WorldExt, floor_of},
};

/// In ticks: how long a button stays down, and how often a plate asks whether it is still trodden on.
const BUTTON_TICKS: u32 = 20;
const PLATE_TICKS: u32 = 10;
/// In units of [`World::afford`].
const GATE_WORK: u32 = 4;
pub(super) const LAMP_WORK: u32 = 150;

impl Circuits {
    /// All gates decide before any changes.
    pub(super) fn fire(&self, world: &mut World, places: &[NodePos]) {
        let outcomes: Vec<_> =
            places.iter().map(|&pos| (pos, self.after_delay(world, pos))).collect();
        for (pos, node) in outcomes {
            let role = self.role(node);
            if node != world.node(pos) {
                self.switch(world, pos, node);
                world.charge(pos, if role.part == Part::Lamp { LAMP_WORK } else { GATE_WORK });
                if matches!(role.part, Part::Plate | Part::Button) {
                    click(world, pos, role.is_on);
                }
            }
            match role.part {
                Part::Plate if role.is_on => world.schedule(pos, PLATE_TICKS, 0),
                Part::Observer if role.is_on => world.schedule(pos, CIRCUIT_TICK, 0),
                _ => {}
            }
        }
    }

    pub(super) fn check_gate(&self, world: &mut World, pos: NodePos) {
        let node = world.node(pos);
        if self.due_state(world, pos) != node {
            let delay = if let Part::Repeater { delay } = self.part(node) { delay } else { 1 };
            world.schedule(pos, delay * CIRCUIT_TICK, 0);
        }
    }

    pub(super) fn observe(&self, world: &mut World, pos: NodePos) {
        let role = self.role(world.node(pos));
        if role.part == Part::Observer && !role.is_on {
            world.schedule(pos, CIRCUIT_TICK, 0);
        }
    }

    /// Works a lever or a button, or changes the setting of a repeater or a comparator.
    pub(crate) fn operate(&self, world: &mut World, pos: NodePos) {
        let (node, role) = (world.node(pos), self.role(world.node(pos)));
        let new = match role.part {
            Part::Lever => self.switched(node, !role.is_on),
            Part::Button if !role.is_on => self.switched(node, true),
            part => {
                let next =
                    part.next_setting().and_then(|variant| self.nodes().partner(node, variant));
                let Some(next) = next else { return };
                self.switched(next, role.is_on)
            }
        };
        self.switch(world, pos, new);
        click(world, pos, self.role(new).is_on);
        if role.part == Part::Button {
            world.schedule(pos, BUTTON_TICKS, 0);
        }
    }

    fn after_delay(&self, world: &World, pos: NodePos) -> Node {
        let (node, role) = (world.node(pos), self.role(world.node(pos)));
        match role.part {
            Part::Button => self.switched(node, false),
            Part::Plate => self.switched(node, is_trodden(world, pos)),
            Part::Observer => self.switched(node, !role.is_on),
            Part::Lamp => self.switched(node, self.power(world, pos, None) > 0),
            // A repeater always comes on, so a pulse that is shorter than its delay is lengthened, and not lost.
            Part::Repeater { .. } if !role.is_on && !self.is_locked(world, pos) => {
                self.switched(node, true)
            }
            _ => self.due_state(world, pos),
        }
    }

    /// The node that a gate's inputs call for.
    fn due_state(&self, world: &World, pos: NodePos) -> Node {
        let node = world.node(pos);
        let back = facing(world, node).opposite();
        match self.part(node) {
            Part::Inverter => {
                self.switched(node, self.input(world, pos, mount(world, node), true) == 0)
            }
            Part::Repeater { .. } if !self.is_locked(world, pos) => {
                self.switched(node, self.input(world, pos, back, true) > 0)
            }
            Part::Comparator { subtracts } => {
                let rear = self.reading(world, pos, back);
                let side = self.side_input(world, pos, |_| true);
                let output =
                    rear.checked_sub(side).map_or(0, |rest| if subtracts { rest } else { rear });
                self.switched(
                    Node { param2: node.param2 & 3 | output << OUTPUT_SHIFT, ..node },
                    output > 0,
                )
            }
            _ => node,
        }
    }

    /// How full the container behind is, also through one solid node; or else the signal.
    fn reading(&self, world: &World, pos: NodePos, back: Face) -> u8 {
        let behind = pos.neighbour(back);
        let signal = self.input(world, pos, back, true);
        let is_through = self.role(world.node(behind)).conducts && signal < FULL;
        let container = |pos| Container::at(self.nodes(), world, pos);
        let beyond = || is_through.then(|| container(behind.neighbour(back)))?;
        container(behind).or_else(beyond).map_or(signal, |container| container.fullness(world))
    }

    fn is_locked(&self, world: &World, pos: NodePos) -> bool {
        self.side_input(world, pos, Part::is_diode) > 0
    }

    fn side_input(&self, world: &World, pos: NodePos, counts: fn(Part) -> bool) -> u8 {
        let axis = facing(world, world.node(pos)).axis();
        let from = |side: Face| {
            let (at, node) = (pos.neighbour(side), world.node(pos.neighbour(side)));
            counts(self.part(node)).then(|| self.output(world, at, node, side.opposite()).0)
        };
        Face::SIDES
            .into_iter()
            .filter(|side| side.axis() != axis)
            .filter_map(from)
            .max()
            .unwrap_or(0)
    }
}

fn is_trodden(world: &World, pos: NodePos) -> bool {
    let (space, floor) = (Aabb::standing(floor_of(pos), 0.9, 0.25), floor_of(pos));
    let mut players = world.players_near(floor, 2.0).filter(|(_, it)| it.is_present());
    players.any(|(_, it)| it.body.aabb().overlaps(&space))
        || world.entities().near(floor, 2.0).any(|(_, it)| it.body.aabb().overlaps(&space))
}

fn click(world: &mut World, pos: NodePos, is_on: bool) {
    world.sound_at(if is_on { "switch_on" } else { "switch_off" }, pos.centre());
}
