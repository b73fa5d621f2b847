//! Fire, and what lava does to its neighbours.

use glam::DVec3;
use loam_protocol::PlayerName;
use loam_sim::{Cause, Ctx, Weather, World};
use loam_voxel::{Face, Light, Node, NodePos};

use super::{kegs, kinds::NodeKinds};
use crate::{
    content::Behaviour,
    util::{FieldsExt, WorldExt, full_name, set_named},
};

/// A fire's `param2` is its age, which it hands on. So every blaze dies down in the end.
const AGE_MAX: u8 = 15;
/// The field of fire and of lava that names who is to blame.
const LIGHTER: &str = "#lit_by";
const AGE_WITHOUT_FUEL_MAX: u8 = 3;

fn has_fuel(world: &World, pos: NodePos) -> bool {
    Face::ALL.iter().any(|&face| world.is_in(pos.neighbour(face), "flammable"))
}

/// Who is to blame for the fire or the lava at `pos`.
fn lighter(world: &World, pos: NodePos) -> Option<PlayerName> {
    world.metadata(pos)?.fields.text(LIGHTER)?.parse().ok()
}

fn blame(world: &mut World, pos: NodePos, lighter: &PlayerName) {
    // The audit log must not show the field as a player's edit.
    world.because_of(Cause::Rule, |world| {
        if let Some(metadata) = world.metadata_mut(pos) {
            metadata.fields.set(LIGHTER, lighter);
        }
    });
}

/// The cause under which the audit log has what spreads from `pos`.
fn cause_at(world: &World, pos: NodePos) -> Cause {
    lighter(world, pos).map_or_else(|| Cause::Entity(full_name("fire").into()), Cause::Player)
}

pub(crate) fn on_lit(world: &mut World, pos: NodePos) {
    if let Cause::Player(name) = world.cause().clone() {
        blame(world, pos, &name);
    }
    schedule_burn(world, pos);
}

/// Lava is blamed on whoever poured it, wherever it flows.
pub(crate) fn trace_lava(world: &mut World, pos: NodePos) {
    let around = Face::ALL.map(|face| pos.neighbour(face));
    let pourer = match world.cause() {
        // The inside of a lake burns nothing, and a note for each of its nodes would be large.
        Cause::Player(_)
            if around.iter().filter(|&&it| world.name_at(it) == "lava_source").count() > 1 =>
        {
            None
        }
        Cause::Player(name) => Some(name.clone()),
        _ => around
            .into_iter()
            .filter(|&it| world.is_in(it, "lava"))
            .find_map(|it| lighter(world, it)),
    };
    if let Some(name) = pourer {
        blame(world, pos, &name);
    }
}

pub(crate) fn schedule_burn(world: &mut World, pos: NodePos) {
    let delay = world.rng.u32(25..40);
    world.schedule(pos, delay, 0);
}

/// Returns `false` if there is no air to burn in, or a claim keeps the fire out.
pub(crate) fn ignite(nodes: &NodeKinds, ctx: &mut Ctx, pos: NodePos, age: u8) -> bool {
    let def = ctx.world.terrain().def_at(pos);
    def.replaceable
        && def.liquid.is_none()
        && !nodes.is(ctx.world, pos, Behaviour::Fire)
        && ctx.world.may_burn(pos)
        && set_named(ctx, pos, "fire", age).is_some()
}

/// To whom it is put down that the fire at `from` reaches `to`: whoever lit it, unless they could change nothing there.
fn spreader(world: &World, from: NodePos, to: NodePos, cause: Cause) -> Cause {
    match lighter(world, from) {
        Some(name) if world.is_protected_from(Some(&name), to) => Cause::Rule,
        _ => cause,
    }
}

pub(crate) fn burn(nodes: &NodeKinds, ctx: &mut Ctx, pos: NodePos, fire: Node) {
    let world = &mut *ctx.world;
    let is_rained_on = world.weather() != Weather::Clear
        && world.light(pos).is_some_and(|it| it.sky() == Light::SUN_LEVEL);
    let age = fire.param2.saturating_add(world.rng.u8(0..=1));
    if is_rained_on || age > if has_fuel(world, pos) { AGE_MAX } else { AGE_WITHOUT_FUEL_MAX } {
        ctx.set_node(pos, Node::AIR);
        return;
    }
    world.set_node(pos, Node { param2: age, ..fire });
    schedule_burn(world, pos);
    if !world.is_rule_on("fire_spreads") {
        return;
    }
    for near in Face::ALL.map(|face| pos.neighbour(face)) {
        let flammable = ctx.world.rating_at(near, "flammable");
        // Claims keep out everybody's fire, so they are asked before it is anybody's.
        if flammable > ctx.world.rng.i32(0..10) && ctx.world.may_burn(near) {
            ctx.because_of(spreader(ctx.world, pos, near, cause_at(ctx.world, pos)), |ctx| {
                if !kegs::light(nodes, ctx, near, 30) {
                    set_named(ctx, near, "fire", age + 1);
                }
            });
        }
    }
    leap(nodes, ctx, pos, age + 1);
}

pub(crate) fn spark(nodes: &NodeKinds, ctx: &mut Ctx, lava: NodePos) {
    if ctx.world.is_rule_on("fire_spreads") {
        leap(nodes, ctx, lava, AGE_MAX / 2);
    }
}

fn leap(nodes: &NodeKinds, ctx: &mut Ctx, from: NodePos, age: u8) {
    let rng = &mut ctx.world.rng;
    let to = from.offset(rng.i32(-1..=1), rng.i32(0..=2), rng.i32(-1..=1));
    if ctx.world.node(to) == Node::AIR && has_fuel(ctx.world, to) && ctx.world.may_burn(to) {
        let cause = lighter(ctx.world, from).map_or(Cause::Rule, Cause::Player);
        ctx.because_of(spreader(ctx.world, from, to, cause), |ctx| ignite(nodes, ctx, to, age));
    }
}

/// A blaze of many nodes must not drown everything else, so only some are seen and heard.
pub(crate) fn smoulder(world: &mut World, pos: NodePos) {
    if world.one_in(3) {
        world.burst_particles("smoke", pos.centre() + DVec3::Y * 0.7, 0.15, 2);
        world.sound_at("fire", pos.centre());
    }
}

/// Lava that touches water hardens: a source to obsidian, a flow to cobblestone, the water under it to stone.
pub(crate) fn harden(ctx: &mut Ctx, lava: NodePos) {
    let Some(side) =
        Face::ALL.into_iter().rfind(|&face| ctx.world.is_in(lava.neighbour(face), "water"))
    else {
        return;
    };
    match (side, ctx.world.name_at(lava)) {
        (Face::Down, _) => set_named(ctx, lava.neighbour(side), "stone", 0),
        (_, "lava_source") => set_named(ctx, lava, "obsidian", 0),
        _ => set_named(ctx, lava, "cobblestone", 0),
    };
    ctx.world.sound_at("fizz", lava.centre());
}
