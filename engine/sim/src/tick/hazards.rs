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

/// What one check of a player's surroundings does to them.
struct Exposure {
    breath: u16,
    drowning: Option<Damage>,
    from_node: Option<Damage>,
}

pub(super) fn run(ctx: &mut Ctx) {
    // Whoever is moved by the hooks of another player is looked at in their next turn.
    let world = &*ctx.world;
    let exposed = world.filter_map_players(|id, player| {
        let feet = world.terrain().map.content(NodePos::containing(player.body.position));
        let is_due = (world.game_time() + u64::from(id.0)).is_multiple_of(CHECK_TICKS);
        let is_checked = is_due && Exposure::of(world, player).is_some();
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
    let exposure = ctx.world.player(id).and_then(|player| Exposure::of(ctx.world, player));
    let Some(Exposure { breath, drowning, from_node }) = exposure else { return };
    if let Some(player) = ctx.world.player_mut(id) {
        player.vitals.breath = breath;
    }
    for damage in [drowning, from_node].into_iter().flatten() {
        ctx.inflict(id, damage);
    }
}

impl Exposure {
    /// `None` if the check changes nothing.
    fn of(world: &World, player: &Player) -> Option<Self> {
        let (terrain, rules, before) =
            (world.terrain(), world.registry.health, player.vitals.breath);
        let is_submerged =
            !player.abilities.invulnerable && terrain.liquid_at(player.body.eye()).is_some();
        let (breath, drowns) = if world.registry.counts_own_breath {
            (before, false)
        } else if is_submerged {
            (before.saturating_sub(1), before == 0)
        } else {
            (before.saturating_add(BREATH_REGAINED).min(rules.full_vitals().breath), false)
        };
        let drowning = drowns.then(|| Damage {
            amount: rules.drowning_damage,
            kind: DamageKind::Drowning,
            message: Text::key("death-drowned"),
        });
        let from_node = terrain.harm_in(&player.body.aabb()).map(|def| Damage {
            amount: def.damage_per_s.div_ceil(2),
            kind: DamageKind::Node,
            message: Text::key("death-node").with_item("node", &def.name),
        });
        (breath != before || drowns || from_node.is_some()).then_some(Self {
            breath,
            drowning,
            from_node,
        })
    }
}
