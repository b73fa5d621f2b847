//! Experience, which digging ores and fighting earn, and enchanting and repair spend.

use glam::DVec3;
use loam_items::{MAIN_LIST, Stack};
use loam_protocol::{EntityId, Sound, SoundPlace, Text, Widget};
use loam_sim::{Player, World};

use crate::util::{ARMOUR_LIST, FieldsExt, SECOND_HAND_LIST, WorldExt};

const FIELD: &str = "experience";
const POINTS_MAX: u32 = 1_000_000;
/// One point gives mending gear so many uses back.
const USES_PER_POINT: u32 = 3;

/// The points from nothing to a level.
fn points_for(level: u32) -> u32 {
    level * (level + 7)
}

fn points(player: &Player) -> u32 {
    player.fields.number(FIELD).unwrap_or(0).min(POINTS_MAX)
}

pub(crate) fn level(player: &Player) -> u32 {
    ((4 * points(player) + 49).isqrt() - 7) / 2
}

/// For a form that spends levels, since forms hide the bar.
pub(crate) fn label(world: &World, id: EntityId) -> Widget {
    Widget::Label(Text::key("your-level").with_count("level", world.player(id).map_or(0, level)))
}

/// How far the player is towards the next level, from 0 to 1.
pub(crate) fn progress(player: &Player) -> f32 {
    let [low, high] = [0, 1].map(|more| points_for(level(player) + more));
    (points(player) - low) as f32 / (high - low) as f32
}

/// Sparks fly from `source` to the player.
pub(crate) fn earn(world: &mut World, id: EntityId, amount: u32, source: DVec3) {
    let Some(chest) = world.position_of(id).filter(|_| amount > 0).map(|it| it + DVec3::Y) else {
        return;
    };
    mend(world, id, amount);
    let Some(player) = world.player_mut(id) else { return };
    let before = level(player);
    player.fields.set(FIELD, points(player).saturating_add(amount).min(POINTS_MAX));
    let sound = if level(player) > before { "level_up" } else { "experience" };
    let pitch = if level(player) > before { 1.0 } else { 0.85 + 0.5 * progress(player) };
    world.play_sound(Some(id), Sound { pitch, ..Sound::new(sound, SoundPlace::Local) });
    for _ in 0..amount.min(4) {
        let from = source + DVec3::from([(); 3].map(|()| world.rng.f64() - 0.5)) * 0.7;
        world.send_particle("experience_spark", from, chest, 0.18, 0.45);
    }
}

/// Repairs the most worn piece of mending gear that is worn or in either hand.
fn mend(world: &mut World, id: EntityId, amount: u32) {
    let Some(player) = world.player(id) else { return };
    let places = (0..4).map(|it| (ARMOUR_LIST, it));
    let places = places.chain([(MAIN_LIST, player.selected_slot()), (SECOND_HAND_LIST, 0)]);
    let stacks =
        places.filter_map(|(list, at)| Some((list, at, player.inventory().stack(list, at)?)));
    let mending = stacks.filter(|(.., it)| it.wear > 0 && it.bonus("mending") > 0);
    let Some((list, at, stack)) = mending.max_by_key(|(.., it)| it.wear) else { return };
    let uses = world.registry.items.def(stack.kind()).map_or(1, |it| it.uses.max(1));
    let mended = (65_536 / u32::from(uses)).saturating_mul(amount.saturating_mul(USES_PER_POINT));
    let stack =
        Stack { wear: u32::from(stack.wear).saturating_sub(mended) as u16, ..stack.clone() };
    if let Some(player) = world.player_mut(id) {
        player.inventory_mut().list_mut(list)[at] = Some(stack);
    }
}

pub(crate) fn can_afford(player: &Player, levels: u32) -> bool {
    player.abilities.endless_items || level(player) >= levels
}

/// The way towards the next level is kept.
pub(crate) fn spend(player: &mut Player, levels: u32) {
    if !player.abilities.endless_items {
        let left = level(player).saturating_sub(levels);
        let step = points_for(left + 1) - points_for(left);
        player.fields.set(FIELD, points_for(left) + (progress(player) * step as f32) as u32);
    }
}

pub(crate) fn lose_half(player: &mut Player) {
    player.fields.set(FIELD, points(player) / 2);
}
