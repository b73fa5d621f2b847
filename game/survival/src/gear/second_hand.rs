//! The second hand: a shield that is raised by sneaking, a charm that wards off a death, or arrows.

use glam::DVec3;
use loam_items::Stack;
use loam_physics::Stance;
use loam_protocol::{EntityId, Text};
use loam_sim::{Player, World};

use crate::{
    items::drops,
    util::{SECOND_HAND_LIST, WorldExt},
};

/// Only an item of this group counts as worn while it is there.
const GROUP: &str = "second_hand";
/// A shield covers what comes from within this cosine of straight ahead.
const COVER: f64 = 0.2;

pub(crate) fn held(player: &Player) -> Option<&Stack> {
    player.inventory().stack(SECOND_HAND_LIST, 0)
}

pub(crate) fn gear<'a>(world: &World, player: &'a Player) -> Option<&'a Stack> {
    held(player).filter(|it| world.registry.items.rating(it.kind(), GROUP) > 0)
}

/// The shield, while it is raised.
pub(crate) fn raised<'a>(world: &World, player: &'a Player) -> Option<&'a Stack> {
    let is_shield = |it: &&Stack| world.registry.items.rating(it.kind(), "shield") > 0;
    held(player).filter(is_shield).filter(|_| player.body.stance.contains(Stance::SNEAKING))
}

/// Returns the share of a hit from that point that gets past the shield, which wears.
pub(crate) fn block(world: &mut World, id: EntityId, from: DVec3) -> f32 {
    let Some(player) = world.player(id) else { return 1.0 };
    let towards = (from - player.body.position).with_y(0.0).normalize_or_zero();
    let ahead = player.look.direction().as_dvec3().with_y(0.0).normalize_or_zero();
    let Some(shield) = raised(world, player).filter(|_| towards.dot(ahead) > COVER) else {
        return 1.0;
    };
    let percent = world.registry.items.rating_of(shield, "shield").clamp(0, 100);
    let (left, hand) = (drops::worn(shield, &world.registry.items), player.body.eye());
    world.sound_at(if left.is_some() { "shield" } else { "tool_break" }, hand);
    if let Some(player) = world.player_mut(id) {
        player.inventory_mut().list_mut(SECOND_HAND_LIST)[0] = left;
    }
    1.0 - percent as f32 / 100.0
}

/// Returns the damage that is left. If it would kill, a charm breaks instead, and leaves one point of health.
pub(crate) fn ward_off_death(world: &mut World, id: EntityId, amount: u16) -> u16 {
    let is_charm = |it: &Stack| world.registry.items.rating(it.kind(), "saves_life") > 0;
    let doomed = world
        .player(id)
        .filter(|it| amount >= it.vitals().health && held(it).is_some_and(is_charm));
    let Some((health, place)) = doomed.map(|it| (it.vitals().health, it.body.eye())) else {
        return amount;
    };
    if let Some(player) = world.player_mut(id) {
        player.inventory_mut().take(SECOND_HAND_LIST, 0, 1);
    }
    world.sound_at("enchant", place);
    world.burst_particles("spark", place, 0.8, 40);
    world.hint(id, Text::key("charm-broke"));
    health.saturating_sub(1)
}
