//! Circuits, and the machines that they drive.
//!
//! A change only queues node events, and each [`Stage`] deals with all of its events against one state
//! of the world. So no order of neighbours is ever seen, and a machine works alike wherever it stands
//! and whichever way it faces.

mod devices;
mod dispensers;
mod gates;
mod hoppers;
mod parts;
mod pistons;
mod power;
mod wires;

use loam_sim::{Ctx, World};
use loam_voxel::{Face, Node, NodePos};

pub(crate) use self::parts::Circuits;
use self::parts::Part;

/// The game ticks in one tick of a circuit.
const CIRCUIT_TICK: u32 = 2;

/// No stage runs while an earlier one has work.
#[derive(Clone, Copy)]
enum Stage {
    /// Gates whose delay is over change their outputs.
    Fire,
    Wires,
    /// Observers note what they have seen.
    Observe,
    /// Gates and devices look at their inputs, which have now settled.
    Check,
    Pistons,
    /// Hoppers and dispensers.
    Carry,
}

impl Stage {
    const ALL: [Self; 6] =
        [Self::Fire, Self::Wires, Self::Observe, Self::Check, Self::Pistons, Self::Carry];

    fn queue(self, world: &mut World, pos: NodePos) {
        world.queue_node_event(pos, self as u8);
    }
}

impl Circuits {
    pub(crate) fn run(&self, ctx: &mut Ctx, stage: u8, places: &[NodePos], is_from_tick: bool) {
        match Stage::ALL.get(usize::from(stage)) {
            Some(Stage::Fire) => self.fire(ctx.world, places),
            Some(Stage::Wires) => self.solve_wires(ctx.world, places),
            Some(Stage::Observe) => {
                for &pos in places {
                    self.observe(ctx.world, pos);
                }
            }
            Some(Stage::Check) => {
                for &pos in places {
                    self.check(ctx, pos);
                }
            }
            Some(Stage::Pistons) => self.work_pistons(ctx, places, is_from_tick),
            Some(Stage::Carry) => {
                self.work_hoppers(ctx.world, places);
                for &pos in places {
                    self.dispense(ctx, pos);
                }
            }
            None => {}
        }
    }

    pub(crate) fn on_placed(&self, world: &mut World, pos: NodePos, node: Node) {
        self.update(world, pos);
        // An observer that was pushed while on has left its scheduled tick behind.
        if self.part(node) == Part::Observer && self.role(node).is_on {
            world.schedule(pos, CIRCUIT_TICK, 0);
        }
        if self.part(node).gives_power() {
            self.update_around(world, pos);
        }
    }

    pub(crate) fn on_removed(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {
        match self.part(node) {
            Part::Wire => Stage::Wires.queue(ctx.world, pos),
            Part::Piston { .. } | Part::PistonHead => self.remove_rest_of_piston(ctx, pos, node),
            // A placeholder gives no power, but may have held a piston's head.
            Part::Moving => return self.repair_pistons_around(ctx, pos),
            _ => {}
        }
        self.update_around(ctx.world, pos);
    }

    /// The place was written with no hooks, and perhaps without its timer or its scheduled tick.
    pub(crate) fn on_rewritten(&self, ctx: &mut Ctx, pos: NodePos, old: Node) {
        self.repair_piston(ctx, pos);
        match self.part(old) {
            Part::Wire => Stage::Wires.queue(ctx.world, pos),
            Part::Piston { .. } | Part::PistonHead | Part::Moving => {
                self.repair_pistons_around(ctx, pos)
            }
            _ => {}
        }
        let role = self.role(ctx.world.node(pos));
        if role.is_on && matches!(role.part, Part::Button | Part::Plate | Part::Observer) {
            ctx.world.schedule(pos, CIRCUIT_TICK, 0);
        }
        self.on_contents_changed(ctx.world, pos);
    }

    pub(crate) fn on_neighbour_changed(&self, world: &mut World, pos: NodePos, side: Face) {
        self.update(world, pos);
        self.alert(world, pos, side);
    }

    pub(crate) fn on_scheduled(&self, world: &mut World, pos: NodePos, node: Node) {
        match self.part(node) {
            Part::Piston { .. } => Stage::Pistons.queue(world, pos),
            Part::Hopper | Part::Dispenser => Stage::Carry.queue(world, pos),
            _ => Stage::Fire.queue(world, pos),
        }
    }

    pub(crate) fn on_touched(&self, world: &mut World, pos: NodePos) {
        match self.role(world.node(pos)) {
            role if role.part == Part::Plate && !role.is_on => Stage::Fire.queue(world, pos),
            role if role.part == Part::Hopper => hoppers::wake(world, pos),
            _ => {}
        }
    }

    /// Comparators read a container, and hoppers may have work.
    pub(crate) fn on_contents_changed(&self, world: &mut World, pos: NodePos) {
        for pos in [pos].into_iter().chain(crate::nodes::double_chests::other_half(world, pos)) {
            self.update(world, pos);
            self.update_around(world, pos);
        }
    }

    fn check(&self, ctx: &mut Ctx, pos: NodePos) {
        match self.part(ctx.world.node(pos)) {
            Part::Inverter | Part::Repeater { .. } | Part::Comparator { .. } => {
                self.check_gate(ctx.world, pos)
            }
            Part::Hopper => hoppers::wake(ctx.world, pos),
            Part::Rail => self.check_rails(ctx.world, pos),
            _ => self.check_device(ctx, pos),
        }
    }

    /// Changes a part's state. That is no change to anything but circuits, so it runs no hook.
    fn switch(&self, world: &mut World, pos: NodePos, node: Node) {
        // A lever or a button may have a lock.
        let can_be_locked = world.terrain().def_at(pos).usable && world.metadata(pos).is_some();
        _ = if can_be_locked { world.swap_node(pos, node) } else { world.set_node(pos, node) };
        self.update(world, pos);
        self.update_around(world, pos);
        for side in Face::ALL {
            self.alert(world, pos.neighbour(side), side.opposite());
        }
    }

    /// Has the part at `pos` look at its inputs.
    fn update(&self, world: &mut World, pos: NodePos) {
        match self.part(world.node(pos)) {
            Part::Wire => Stage::Wires.queue(world, pos),
            Part::Piston { .. } => Stage::Pistons.queue(world, pos),
            part if part.takes_power() => Stage::Check.queue(world, pos),
            _ => {}
        }
    }

    /// Updates all that power from `pos` can reach: its neighbours, and theirs through a conductor.
    fn update_around(&self, world: &mut World, pos: NodePos) {
        for side in Face::ALL {
            self.update_through(world, pos, side, true);
        }
    }

    fn update_through(&self, world: &mut World, pos: NodePos, side: Face, updates_wires: bool) {
        let next = pos.neighbour(side);
        let beyond =
            self.role(world.node(next)).conducts.then_some(Face::ALL).into_iter().flatten();
        let beyond =
            beyond.filter(|&face| face != side.opposite()).map(|face| next.neighbour(face));
        for pos in beyond.chain([next]) {
            if updates_wires || self.part(world.node(pos)) != Part::Wire {
                self.update(world, pos);
            }
        }
    }

    /// Something has changed on that `side` of what may be an observer.
    fn alert(&self, world: &mut World, pos: NodePos, side: Face) {
        let node = world.node(pos);
        if self.part(node) == Part::Observer && facing(world, node) == side.opposite() {
            Stage::Observe.queue(world, pos);
        }
    }
}

/// Where a gate gives its output, or a piston pushes: north, before it is turned.
fn facing(world: &World, node: Node) -> Face {
    world.registry.nodes.def(node.content).rotation(node.param2).face(Face::North)
}

/// The side on which a part is held.
fn mount(world: &World, node: Node) -> Face {
    world.registry.nodes.def(node.content).mount(node.param2)
}
