//! Wires are solved a network at a time, and each is set once.
//!
//! A signal dies within 15 steps, so only that much of a network can have changed. What lies beyond
//! keeps its strength, and feeds the rest like any source.

use loam_sim::World;
use loam_voxel::{Face, Lead, NodePos};
use rustc_hash::FxHashMap;

use super::{
    Stage,
    parts::{Circuits, Part},
    power::{FULL, leads},
};

/// What solving one wire costs of its block's allowance.
const WIRE_WORK: u32 = 2;

#[derive(Default)]
struct Network {
    wires: Vec<Wire>,
    indices: FxHashMap<NodePos, u32>,
}

struct Wire {
    pos: NodePos,
    /// The distance from the nearest change.
    steps: u8,
    strength: u8,
    leads: [Lead; 4],
    joined: [Option<u32>; 4],
}

impl Network {
    fn add(&mut self, pos: NodePos, steps: u8) -> u32 {
        *self.indices.entry(pos).or_insert_with(|| {
            self.wires.push(Wire {
                pos,
                steps,
                strength: 0,
                leads: [Lead::None; 4],
                joined: [None; 4],
            });
            self.wires.len() as u32 - 1
        })
    }

    /// Strongest first, so that no wire is raised twice.
    fn spread(&mut self) {
        let mut by_strength = [const { Vec::new() }; FULL as usize + 1];
        for (index, wire) in self.wires.iter().enumerate().filter(|(_, it)| it.strength > 1) {
            by_strength[usize::from(wire.strength)].push(index);
        }
        for strength in (2..=FULL).rev() {
            for index in std::mem::take(&mut by_strength[usize::from(strength)]) {
                for next in self.wires[index].joined.into_iter().flatten().map(|it| it as usize) {
                    if self.wires[next].strength < strength - 1 {
                        self.wires[next].strength = strength - 1;
                        by_strength[usize::from(strength - 1)].push(next);
                    }
                }
            }
        }
    }
}

impl Circuits {
    pub(super) fn solve_wires(&self, world: &mut World, changes: &[NodePos]) {
        let mut network = self.survey(world, changes);
        network.spread();
        for wire in &network.wires {
            let old = world.node(wire.pos);
            let node = self.with_strength(old, wire.strength);
            let has_changed = node != old;
            if has_changed {
                world.set_node(wire.pos, node);
            }
            // Beside a change, it may also have come to point elsewhere.
            let sides = Face::SIDES.into_iter().zip(wire.leads);
            let sides = sides.filter(|&(_, lead)| {
                lead != Lead::Joins(0) && (wire.steps == 0 || lead != Lead::None)
            });
            if has_changed || wire.steps == 0 {
                for side in sides.map(|(side, _)| side).chain([Face::Down]) {
                    self.update_through(world, wire.pos, side, false);
                }
            }
            if has_changed {
                for side in Face::ALL {
                    self.alert(world, wire.pos.neighbour(side), side.opposite());
                }
            }
        }
        for run in network.wires.chunk_by(|a, b| a.pos.block() == b.pos.block()) {
            world.charge(run[0].pos, WIRE_WORK * run.len() as u32);
        }
    }

    /// The wires that may have changed, each with what it gets from anything but those.
    fn survey(&self, world: &mut World, changes: &[NodePos]) -> Network {
        let mut network = Network::default();
        for &change in changes {
            // The change may have parted a wire from one that is a step up or down.
            let around = Face::SIDES.into_iter().flat_map(|side| {
                (-1..=1).map(move |rise| change.neighbour(side).offset(0, rise, 0))
            });
            for pos in around
                .chain([change])
                .filter(|&pos| self.part(world.node(pos)) == Part::Wire)
                .collect::<Vec<_>>()
            {
                if world.is_active(pos) {
                    network.add(pos, 0);
                } else {
                    Stage::Wires.queue(world, pos);
                }
            }
        }
        let mut next = 0;
        while let Some(&Wire { pos, steps, .. }) = network.wires.get(next) {
            let (leads, mut joined) = (leads(world, pos), [None; 4]);
            let mut strength = Face::ALL
                .into_iter()
                .map(|side| self.input(world, pos, side, false))
                .max()
                .unwrap_or(0);
            for ((side, lead), joined) in Face::SIDES.into_iter().zip(leads).zip(&mut joined) {
                let Lead::Joins(rise) = lead else { continue };
                let other = pos.neighbour(side).offset(0, rise, 0);
                let is_active = other.block() == pos.block() || world.is_active(other);
                *joined = match is_active && steps < FULL {
                    true => Some(network.add(other, steps + 1)),
                    false => network.indices.get(&other).copied(),
                };
                if joined.is_none() {
                    strength = strength.max(world.node(other).param2.min(FULL).saturating_sub(1));
                }
                if !is_active {
                    Stage::Wires.queue(world, other);
                }
            }
            network.wires[next] = Wire { pos, steps, strength, leads, joined };
            next += 1;
        }
        network
    }
}
