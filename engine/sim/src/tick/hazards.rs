//! What the surroundings do to players: falls, water and harmful nodes. The game's
//! [`HealthRules`](crate::HealthRules) say how much.

use loam_protocol::{EntityId, Text};
use loam_voxel::NodePos;

use crate::{
    TICKS_PER_SECOND,
    content::NodeHooks,
    players::Player,
    seam::{Ctx, Damage, DamageKind},
    world::World,
};

/// Breath and harmful nodes are checked twice a second.
const CHECK_TICKS: u64 = TICKS_PER_SECOND as u64 / 2;
const BREATH_REGAINED: u16 = 5;

pub(super) fn run(ctx: &mut Ctx) {
    // Whoever is moved by the hooks of another player is looked at in their next turn.
    let world = &*ctx.world;
    let exposed = world.filter_map_players(|id, player| {
        let feet = world.terrain().map.content(NodePos::containing(player.body.position));
        let is_due = (world.game_time() + u64::from(id.0)).is_multiple_of(CHECK_TICKS);
        let is_checked = is_due && !is_at_ease(world, player);
        (is_checked || world.registry.hooks(feet).contains(NodeHooks::TOUCHED))
            .then_some((id, is_checked))
    });
    for (id, is_checked) in exposed {
        if is_checked {
            check_surroundings(ctx, id);
        }
        if let Some(player) = ctx.world.player(id).filter(|it| it.is_present()) {
            ctx.touch(NodePos::containing(player.body.position));
        }
    }
}

/// Whether [`check_surroundings`] would do nothing.
fn is_at_ease(world: &World, player: &Player) -> bool {
    player.vitals.breath == world.registry.health.full_vitals().breath
        && world.terrain().liquid_at(player.body.eye()).is_none()
        && world.terrain().harm_in(&player.body.aabb()).is_none()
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
