//! What simply follows a signal: lamps, doors, kegs, rails, and the trigger of a dispenser.

use loam_sim::{Ctx, World};
use loam_voxel::{Node, NodePos};

use super::{
    CIRCUIT_TICK, Stage,
    gates::LAMP_WORK,
    parts::{Circuits, Part},
};
use crate::nodes::{
    doors, kegs,
    rails::{self, POWERED_REACH},
};

/// A bit of `param2`, above all that turn a node: the device has seen its signal come, and not yet go.
const POWERED: u8 = 1 << 5;
/// In units of [`World::afford`], for what makes a sound.
pub(super) const NOISY_WORK: u32 = 40;

impl Circuits {
    /// Brings every rail up to date that a signal at this one could reach.
    pub(super) fn check_rails(&self, world: &mut World, pos: NodePos) {
        let (line, own) = rails::powered_line(self.nodes(), world, pos, 2 * POWERED_REACH);
        let is_fed = Vec::from_iter(line.iter().map(|&rail| self.power(world, rail, None) > 0));
        let around = |place: usize| {
            place.saturating_sub(POWERED_REACH)..line.len().min(place + POWERED_REACH + 1)
        };
        for place in around(own) {
            let node =
                self.switched(world.node(line[place]), is_fed[around(place)].contains(&true));
            world.set_node(line[place], node);
        }
        world.charge(pos, 2 * line.len() as u32);
    }

    pub(super) fn check_device(&self, ctx: &mut Ctx, pos: NodePos) {
        let node = ctx.world.node(pos);
        let (role, halves) = (self.role(node), doors::halves(self.nodes(), ctx.world, pos));
        let is_powered = halves.iter().any(|&half| self.power(ctx.world, half, None) > 0);
        let was_powered =
            if role.part == Part::Lamp { role.is_on } else { node.param2 & POWERED != 0 };
        if is_powered == was_powered {
            return;
        }
        if !ctx.world.afford(pos, if role.part == Part::Lamp { LAMP_WORK } else { NOISY_WORK }) {
            return Stage::Check.queue(ctx.world, pos);
        }
        match role.part {
            Part::Lamp if is_powered => self.switch(ctx.world, pos, self.switched(node, true)),
            // A lamp glows on for a circuit tick, so that a brief gap does not make it flicker.
            Part::Lamp => ctx.world.schedule(pos, CIRCUIT_TICK, 0),
            Part::Keg => _ = kegs::light(self.nodes(), ctx, pos, kegs::FUSE_TICKS),
            Part::Door | Part::Dispenser if ctx.world.is_locked(pos) => {}
            Part::Door => {
                for &half in &halves {
                    remember(ctx.world, half, is_powered);
                }
                doors::set_open(self.nodes(), ctx, pos, is_powered);
            }
            Part::Dispenser => {
                remember(ctx.world, pos, is_powered);
                if is_powered {
                    ctx.world.schedule(pos, 2 * CIRCUIT_TICK, 0);
                }
            }
            _ => {}
        }
    }
}

fn remember(world: &mut World, pos: NodePos, is_powered: bool) {
    let node = world.node(pos);
    let param2 = if is_powered { node.param2 | POWERED } else { node.param2 & !POWERED };
    world.set_node(pos, Node { param2, ..node });
}
