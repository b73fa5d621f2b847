//! Explosions, and the fuses of lit kegs.

use std::{cell::Cell, rc::Rc};

use glam::DVec3;
use loam_protocol::{EntityId, Text};
use loam_sim::{Cause, Ctx};
use loam_voxel::{Node, NodeDef};

use super::hits::{Combat, Hit};
use crate::{
    items::drops::DropTables,
    nodes::{kegs, kinds::NodeKinds},
    util::{WorldExt, is_in_group},
};

const KEG_POWER: f32 = 4.0;
/// So many kegs go off in one tick. Others wait for the next.
const KEG_BLASTS_MAX: u32 = 4;

pub(crate) struct Explosions {
    combat: Rc<Combat>,
    nodes: Rc<NodeKinds>,
    tables: Rc<DropTables>,
    /// The game time of the latest keg's blast, and how many went off then.
    blasts: Cell<(u64, u32)>,
}

impl Explosions {
    pub(crate) fn new(combat: Rc<Combat>, nodes: Rc<NodeKinds>, tables: Rc<DropTables>) -> Self {
        Self { combat, nodes, tables, blasts: Cell::default() }
    }

    pub(crate) fn explode(&self, ctx: &mut Ctx, centre: DVec3, power: f32, breaks_nodes: bool) {
        shock_wave(&self.combat, ctx, centre, power, None, &Text::key("death-blast"));
        if !breaks_nodes {
            return;
        }
        for pos in ctx.world.blasted_nodes(centre, power, resistance) {
            let fuse = ctx.world.rng.i32(5..25);
            if ctx.world.may_harm(pos)
                && !kegs::light(&self.nodes, ctx, pos, fuse)
                && let Some(node) = ctx.set_node(pos, Node::AIR).filter(|&node| node != Node::AIR)
                && ctx.world.one_in(2)
            {
                self.tables.drop_for_node(ctx.world, None, pos, node);
            }
        }
    }

    pub(crate) fn burn_fuse(&self, ctx: &mut Ctx, id: EntityId) {
        let Some(keg) = ctx.world.entities().get(id) else { return };
        let centre = keg.body.position + DVec3::Y * 0.5;
        if kegs::is_due(keg) && self.may_blast(ctx.world.game_time()) {
            let cause = kegs::lit_by(keg).map_or_else(|| ctx.world.cause().clone(), Cause::Player);
            ctx.world.entities_mut().remove(id);
            ctx.because_of(cause, |ctx| self.explode(ctx, centre, KEG_POWER, true));
        } else if keg.age.is_multiple_of(6) {
            ctx.world.burst_particles("spark", centre + DVec3::Y * 0.6, 0.05, 2);
        }
    }

    fn may_blast(&self, now: u64) -> bool {
        let (time, count) = self.blasts.get();
        let count = if time == now { count + 1 } else { 1 };
        self.blasts.set((now, count));
        count <= KEG_BLASTS_MAX
    }
}

/// All of an explosion but what it does to nodes.
pub(crate) fn shock_wave(
    combat: &Combat,
    ctx: &mut Ctx,
    centre: DVec3,
    power: f32,
    by: Option<EntityId>,
    cause: &Text,
) {
    let reach = f64::from(power) * 2.0;
    for (id, space) in ctx.world.targets_near(centre, reach) {
        let middle = (space.min + space.max) / 2.0;
        let points = [middle, middle.with_y(space.max.y - 0.1), middle.with_y(space.min.y + 0.1)];
        let exposed = points.into_iter().filter(|&point| ctx.world.has_line(centre, point));
        let exposure = exposed.count() as f32 / 3.0;
        let impact = (1.0 - space.distance_to(centre) / reach) as f32 * exposure;
        if impact > 0.0 {
            let damage = (impact * impact + impact) * power * 3.5;
            let cause = cause.clone();
            combat.hit(ctx, id, Hit { damage, from: centre, force: impact * 16.0, cause, by });
        }
    }
    ctx.world.sound_at("explosion", centre);
    ctx.world.burst_particles("blast", centre, power / 2.0, 30);
    ctx.world.burst_particles("smoke", centre, power / 2.0, 20);
}

/// What a ray of a blast loses in each node of this kind.
pub(crate) fn resistance(def: &NodeDef) -> f32 {
    let is_in = |group| is_in_group(def, group);
    match def.solid {
        _ if is_in("blast_proof") || def.liquid.is_some() || def.name == "ignore" => f32::INFINITY,
        true if is_in("cracky") => 3.0,
        true if is_in("choppy") => 1.5,
        true => 0.5,
        false => 0.0,
    }
}
