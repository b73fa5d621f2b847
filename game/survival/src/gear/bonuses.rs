//! What a player's gear and status effects add up to, and what that does second by second.

use loam_protocol::{EntityId, Text, Vitals};
use loam_sim::{Ctx, Damage, DamageKind, Player, World};

use super::second_hand;
use crate::{
    items::armour,
    util::{ARMOUR_LIST, FieldsExt, SECOND},
};

/// A player's field that begins so holds what their effects add to a group.
pub(super) const FIELD_PREFIX: &str = "bonus:";
/// The field with the bonus that a player's speed has in it. Without one, the speed is left to others.
const SPEED_FIELD: &str = "speed";
/// No ward takes more hundredths off.
const WARD_MAX: i32 = 60;

/// The sum of a group's ratings over all that the player wears, and their effects.
pub(crate) fn of(world: &World, player: &Player, group: &str) -> i32 {
    let worn = player.inventory().list(ARMOUR_LIST).iter().flatten();
    let gear = worn.chain(second_hand::gear(world, player));
    let gear = gear.map(|stack| world.registry.items.rating_of(stack, group));
    gear.fold(of_effects(player, group), i32::saturating_add)
}

pub(crate) fn of_effects(player: &Player, group: &str) -> i32 {
    let mut fields = player.fields.iter();
    let found = fields.find(|(key, _)| key.strip_prefix(FIELD_PREFIX) == Some(group));
    found.and_then(|(key, _)| player.fields.text(key)?.parse().ok()).unwrap_or(0)
}

/// The share of a hit that gets past the player's wards.
pub(crate) fn past_wards(world: &World, player: &Player) -> f32 {
    1.0 - of(world, player, "ward").clamp(0, WARD_MAX) as f32 / 100.0
}

/// What is left of harm that comes from the surroundings.
pub(crate) fn soften(world: &World, player: &Player, damage: &Damage) -> u16 {
    let percent = match damage.kind {
        DamageKind::Fall if armour::wears(player, "drift_boots") => 100,
        DamageKind::Fall => of(world, player, "feather"),
        DamageKind::Node => of(world, player, "fire_ward"),
        _ => 0,
    };
    (u32::from(damage.amount) * (100 - percent.clamp(0, 100)).unsigned_abs()).div_ceil(100) as u16
}

/// Call once a second.
pub(crate) fn tick(ctx: &mut Ctx, id: EntityId) {
    let Some(player) = ctx.world.player(id).filter(|it| it.is_alive()) else { return };
    let [speed, gills] = ["speed", "gills"].map(|group| of(ctx.world, player, group));
    let [regeneration, poison] = ["regeneration", "poison"].map(|group| of_effects(player, group));
    let (vitals, second) = (player.vitals(), ctx.world.game_time() / SECOND);
    if speed != player.fields.text(SPEED_FIELD).and_then(|it| it.parse().ok()).unwrap_or(0)
        || speed != 0 && player.body.mobility.speed_percent == 100
    {
        set_speed(ctx.world, id, speed);
    }
    // Two breaths are lost in a second. `gills` is the hundredths of those that come back.
    if vitals.breath < Vitals::FULL.breath && ctx.world.rng.i32(0..100) < gills {
        let breath = (vitals.breath + 2).min(Vitals::FULL.breath);
        ctx.world.set_vitals(id, Vitals { breath, ..vitals }, Text::key("death-drowned"));
    }
    if regeneration > 0 {
        ctx.heal(id, regeneration.min(20) as u16);
    }
    // Poison weakens, but does not kill.
    if poison > 0 && second.is_multiple_of(2) && i32::from(vitals.health) > poison {
        ctx.damage(id, poison as u16, Text::key("death-poisoned"));
    }
}

fn set_speed(world: &mut World, id: EntityId, bonus: i32) {
    if let Some(player) = world.player_mut(id) {
        player.fields.set(SPEED_FIELD, bonus);
        player.body.mobility.speed_percent = bonus.saturating_add(100).clamp(20, 300) as u16;
    }
}
