//! Hunger, healing, armour, death and coming back.

use glam::DVec3;
use loam_items::{CRAFT_LIST, MAIN_LIST};
use loam_physics::Stance;
use loam_protocol::{EntityId, Text, Vitals};
use loam_sim::{Ctx, Difficulty, Player, World};
use loam_voxel::{Node, NodePos};

use crate::{
    items::drops,
    nodes::beds,
    util::{FieldsExt, SECOND, WorldExt, floor_of, short_name},
};

pub(crate) const ARMOUR_LIST: &str = "armour";
/// The group that each slot of that list takes.
pub(crate) const ARMOUR_PARTS: [&str; 4] = ["head", "chest", "legs", "feet"];
/// The player's fields that hold their bed, where they last stood by it, and where they last died.
pub(crate) const HOME: &str = "home";
pub(crate) const BEDSIDE: &str = "bedside";
pub(crate) const GRAVE: &str = "grave";
const GRAVE_DIMENSION: &str = "grave_dimension";
/// Set while it is wings that let them fly.
const WINGED: &str = "winged";

const FOOD_MAX: u32 = 20;
/// One point of food is worth so much effort. A second costs 1 at rest, 3 walking and 8 sprinting.
const EFFORT_PER_FOOD: u32 = 180;
const EFFORT_PER_HEALTH: u32 = 70;
/// Wounds heal only with this much food or more.
const FOOD_TO_HEAL: u32 = 14;
const HEAL_SECONDS: u64 = 3;

pub(crate) fn food(player: &Player) -> u32 {
    player.fields.number("food").unwrap_or(FOOD_MAX)
}

pub(crate) fn armour(world: &World, player: &Player) -> i32 {
    let worn = player.inventory().list(ARMOUR_LIST).iter().flatten();
    worn.map(|stack| world.registry.items.rating(stack.kind(), "armour")).sum::<i32>().clamp(0, 20)
}

pub(crate) fn wears(player: &Player, item: &str) -> bool {
    player
        .inventory()
        .list(ARMOUR_LIST)
        .iter()
        .flatten()
        .any(|stack| short_name(stack.kind()) == item)
}

/// Wings let their wearer fly, and each second in the air wears them.
fn tick_wings(world: &mut World, id: EntityId) -> Option<()> {
    let player =
        world.player(id).filter(|it| world.is_turn_of(id) && !it.abilities.endless_items)?;
    let has_wings = wears(player, "dragon_wings");
    if !has_wings && !player.fields.contains_key(WINGED) {
        return None;
    }
    let used = player
        .inventory()
        .stack(ARMOUR_LIST, 1)
        .filter(|_| has_wings && player.body.stance.contains(Stance::FLYING));
    let left = used.map(|wings| drops::worn(wings, &world.registry.items));
    let player = world.player_mut(id)?;
    player.body.mobility.may_fly = has_wings;
    if has_wings {
        player.fields.set(WINGED, "yes")
    } else {
        _ = player.fields.remove(WINGED)
    }
    left.map(|left| player.inventory_mut().list_mut(ARMOUR_LIST)[1] = left)
}

pub(crate) fn live(ctx: &mut Ctx, id: EntityId) -> Option<()> {
    let world = &mut *ctx.world;
    tick_wings(world, id);
    let player = world
        .player(id)
        .filter(|it| world.is_turn_of(id) && it.is_alive() && !it.abilities.invulnerable)?;
    let difficulty = world.difficulty();
    let food = food(player);
    let health = player.vitals().health;
    let is_due = (world.game_time() / SECOND).is_multiple_of(HEAL_SECONDS);
    let heals = is_due
        && food >= FOOD_TO_HEAL
        && health < Vitals::FULL.health
        && world.is_rule_on("natural_healing");
    let exertion = match player.body.velocity.length() > 1.0 {
        true if player.body.stance.contains(Stance::SPRINTING) => 8,
        true => 3,
        false => 1,
    };
    let effort = player.fields.number("effort").unwrap_or(0)
        + exertion
        + u32::from(heals) * EFFORT_PER_HEALTH;
    let fields = &mut world.player_mut(id)?.fields;
    fields.set("effort", effort % EFFORT_PER_FOOD);
    let left = food.saturating_sub(effort / EFFORT_PER_FOOD);
    fields.set(
        "food",
        if difficulty == Difficulty::Peaceful { (food + 1).min(FOOD_MAX) } else { left },
    );
    // Hunger alone kills only on hard.
    let health_min = [20, 10, 1, 0][difficulty as usize];
    if heals {
        ctx.heal(id, 1);
    } else if is_due && food == 0 && health > health_min {
        ctx.damage(id, 1, Text::key("death-starved"));
    }
    Some(())
}

/// As soon as the food is raised, so that nobody chews in vain.
pub(crate) fn warn_if_full(world: &mut World, id: EntityId) {
    if world.held_rating(id, "food") > 0 && world.player(id).is_some_and(|it| food(it) >= FOOD_MAX)
    {
        world.hint(id, Text::key("not-hungry"));
    }
}

pub(crate) fn eat(world: &mut World, id: EntityId) -> Option<()> {
    let gain = world.held_rating(id, "food").unsigned_abs();
    let player = world.player_mut(id)?;
    let (before, mouth) = (food(player), player.body.eye());
    if before >= FOOD_MAX {
        return None;
    }
    player.fields.set("food", (before + gain).min(FOOD_MAX));
    drops::use_up_held(world, id);
    world.sound_at("eat", mouth);
    Some(())
}

pub(crate) fn die(world: &mut World, id: EntityId) -> Option<()> {
    let keeps = world.is_rule_on("keep_inventory");
    let dimension = world.dimension_id();
    let player = world.player_mut(id).filter(|player| !keeps && !player.abilities.endless_items)?;
    let place = player.body.position + DVec3::Y * 0.5;
    player.fields.set(GRAVE, NodePos::containing(place));
    player.fields.set(GRAVE_DIMENSION, dimension.0);
    for list in [MAIN_LIST, ARMOUR_LIST, CRAFT_LIST] {
        for index in 0..world.player(id)?.inventory().list(list).len() {
            // What cannot be dropped stays with its owner.
            let stack = world.player(id)?.inventory().stack(list, index).cloned();
            if stack.is_some_and(|stack| world.drop_item(place, stack).is_ok()) {
                world.player_mut(id)?.inventory_mut().take(list, index, u16::MAX);
            }
        }
    }
    Some(())
}

/// Where they last died, if that was in this dimension.
pub(crate) fn grave(world: &World, player: &Player) -> Option<NodePos> {
    let dimension = player.fields.number(GRAVE_DIMENSION).unwrap_or(0);
    player.fields.pos(GRAVE).filter(|_| dimension == u32::from(world.dimension_id().0))
}

pub(crate) fn respawn(world: &mut World, id: EntityId) -> Option<()> {
    world.player_mut(id)?.fields.set("food", FOOD_MAX);
    go_to_bed(world, id)
}

/// `None` if they have none.
pub(crate) fn go_to_bed(world: &mut World, id: EntityId) -> Option<()> {
    let fields = &world.player(id)?.fields;
    let (bed, last_bedside) = (fields.pos(HOME)?, fields.pos(BEDSIDE));
    let feet = match world.name_at(bed) {
        "bed" | "bed_head" => beds::bedside(world, bed),
        // A bed in land that is not loaded is taken on trust.
        _ => last_bedside.filter(|_| world.node(bed) == Node::IGNORE),
    };
    let Some(feet) = feet else {
        world.player_mut(id)?.fields.remove(HOME);
        world.hint(id, Text::key("bed-gone"));
        return None;
    };
    world.teleport(id, floor_of(feet), None)
}
