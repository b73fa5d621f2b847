//! What the surroundings do to players: falls, water and harmful nodes. The game's
//! [`HealthRules`](crate::HealthRules) say how much.

use loam_protocol::{EntityId, Text};
use loam_voxel::NodePos;

use crate::{
    TICKS_PER_SECOND,
    seam::{Ctx, Damage, DamageKind},
};

/// Breath and harmful nodes are checked twice a second.
const CHECK_TICKS: u64 = TICKS_PER_SECOND as u64 / 2;
const BREATH_REGAINED: u16 = 5;
const PLAYERS_PER_PREFETCH: usize = 32;

pub(super) fn run(ctx: &mut Ctx) {
    // The game's rules for players, which come next, read the same nodes.
    let places = ctx.world.players().map(|(_, it)| NodePos::containing(it.body.position));
    for batch in Vec::from_iter(places).chunks(PLAYERS_PER_PREFETCH) {
        ctx.world.dimension().map().prefetch(batch.iter().copied(), 2);
    }
    for id in ctx.world.player_ids() {
        if (ctx.world.game_time() + u64::from(id.0)).is_multiple_of(CHECK_TICKS) {
            check_surroundings(ctx, id);
        }
        if let Some(player) = ctx.world.player(id).filter(|it| it.is_present()) {
            ctx.touch(NodePos::containing(player.body.position));
        }
    }
}

/// The player has hit the ground after dropping `depth` nodes.
pub(super) fn land(ctx: &mut Ctx, id: EntityId, depth: f32) {
    let Some(player) = ctx.world.player(id) else { return };
    let is_in_liquid = ctx.world.terrain().liquid_at(player.body.position).is_some();
    if is_in_liquid || !ctx.world.is_rule_on("fall_damage") {
        return;
    }
    let rules = ctx.world.registry.health;
    let amount = ((depth - rules.safe_fall_nodes) * rules.fall_damage_per_node).round() as u16;
    ctx.inflict(id, Damage { amount, kind: DamageKind::Fall, message: Text::key("death-fall") });
}

fn check_surroundings(ctx: &mut Ctx, id: EntityId) {
    let Some(player) = ctx.world.player(id) else { return };
    let (terrain, rules) = (ctx.world.terrain(), ctx.world.registry.health);
    let is_submerged =
        !player.abilities.invulnerable && terrain.liquid_at(player.body.eye()).is_some();
    let of_node = terrain.harm_in(&player.body.aabb()).map(|def| Damage {
        amount: def.damage_per_s.div_ceil(2),
        kind: DamageKind::Node,
        message: Text::key("death-node").with_item("node", &def.name),
    });
    let counts_own_breath = ctx.world.registry.counts_own_breath;
    let Some(breath) = ctx.world.player_mut(id).map(|it| &mut it.vitals.breath) else { return };
    if counts_own_breath {
        // It is the game's.
    } else if !is_submerged {
        *breath = breath.saturating_add(BREATH_REGAINED).min(rules.full_vitals().breath);
    } else if *breath > 0 {
        *breath -= 1;
    } else {
        let (amount, message) = (rules.drowning_damage, Text::key("death-drowned"));
        ctx.inflict(id, Damage { amount, kind: DamageKind::Drowning, message });
    }
    if let Some(damage) = of_node {
        ctx.inflict(id, damage);
    }
}
