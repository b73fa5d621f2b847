//! Hunger, healing, wings, death and coming back.

use glam::DVec3;
use loam_items::{CRAFT_LIST, MAIN_LIST};
use loam_physics::Stance;
use loam_protocol::{EntityId, Text, Vitals};
use loam_sim::{Ctx, Difficulty, Player, World};
use loam_voxel::{Node, NodePos};

use crate::{
    content::Behaviour,
    gear::effects,
    items::{armour, drops},
    nodes::{beds, kinds::NodeKinds},
    progress::{experience, stats},
    util::{ARMOUR_LIST, FieldsExt, SECOND, SECOND_HAND_LIST, WorldExt, floor_of},
};

/// The player's fields that hold their bed, where they last stood by it, and where they last died.
pub(crate) const HOME: &str = "home";
pub(crate) const BEDSIDE: &str = "bedside";
pub(crate) const GRAVES: [&str; 2] = ["grave", "old_grave"];
/// The field that is set while it is wings that let them fly.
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

/// Wings let their wearer fly, and each second in the air wears them.
fn tick_wings(world: &mut World, id: EntityId) {
    let Some(player) = world.player(id).filter(|player| !player.abilities.endless_items) else {
        return;
    };
    let has_wings = armour::wears(player, "dragon_wings");
    if !has_wings && !player.fields.contains_key(WINGED) {
        return;
    }
    let is_flying = has_wings && player.body.stance.contains(Stance::FLYING);
    let used = player.inventory().stack(ARMOUR_LIST, 1).filter(|_| is_flying);
    let left = used.map(|wings| drops::worn(wings, &world.registry.items));
    let Some(player) = world.player_mut(id) else { return };
    player.body.mobility.may_fly = has_wings;
    if has_wings {
        player.fields.set(WINGED, "yes");
    } else {
        player.fields.remove(WINGED);
    }
    if let Some(left) = left {
        player.inventory_mut().list_mut(ARMOUR_LIST)[1] = left;
    }
}

/// Call once a second.
pub(crate) fn tick(ctx: &mut Ctx, id: EntityId) {
    tick_wings(ctx.world, id);
    tick_hunger(ctx, id);
}

fn tick_hunger(ctx: &mut Ctx, id: EntityId) {
    let world = &mut *ctx.world;
    let is_mortal = |player: &&Player| player.is_alive() && !player.abilities.invulnerable;
    let Some(player) = world.player(id).filter(is_mortal) else { return };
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
    let Some(Player { fields, .. }) = world.player_mut(id) else { return };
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
}

/// Warns as soon as the food is raised, so that nobody chews in vain.
pub(crate) fn warn_if_full(world: &mut World, id: EntityId) {
    if world.held_rating(id, "food") > 0
        && world.held_rating(id, "always_edible") == 0
        && world.player(id).is_some_and(|it| food(it) >= FOOD_MAX)
    {
        world.hint(id, Text::key("not-hungry"));
    }
}

/// Returns what was eaten. A full player still eats what is in the group `treat`.
pub(crate) fn eat(world: &mut World, id: EntityId) -> Option<String> {
    let (gain, meal) =
        (world.held_rating(id, "food").unsigned_abs(), world.held_name(id).to_owned());
    let is_treat = world.held_rating(id, "always_edible") > 0;
    let player = world.player_mut(id).filter(|player| is_treat || food(player) < FOOD_MAX)?;
    let mouth = player.body.eye();
    player.fields.set("food", (food(player) + gain).min(FOOD_MAX));
    drops::use_up_held(world, id);
    world.sound_at("eat", mouth);
    Some(meal)
}

pub(crate) fn die(world: &mut World, id: EntityId) {
    let keeps = world.is_rule_on("keep_inventory");
    let dimension = world.dimension_id();
    stats::add(world, id, "deaths", 1);
    if let Some(player) = world.player_mut(id) {
        effects::clear(player);
    }
    let Some(player) =
        world.player_mut(id).filter(|player| !keeps && !player.abilities.endless_items)
    else {
        return;
    };
    let place = player.body.position + DVec3::Y * 0.5;
    experience::lose_half(player);
    // The last grave is marked too, until the player has been back there.
    if let Some(last) = player.fields.remove(GRAVES[0]) {
        player.fields.insert(GRAVES[1].to_owned(), last);
        let dimension = player.fields.number(&dimension_field(GRAVES[0])).unwrap_or(0);
        player.fields.set(&dimension_field(GRAVES[1]), dimension);
    }
    player.fields.set(GRAVES[0], NodePos::containing(place));
    player.fields.set(&dimension_field(GRAVES[0]), dimension.0);
    let carried = [MAIN_LIST, ARMOUR_LIST, CRAFT_LIST, SECOND_HAND_LIST]
        .map(|list| (list, player.inventory().list(list).to_vec()));
    for (list, slots) in carried {
        for (index, slot) in slots.into_iter().enumerate() {
            // What cannot be dropped stays with its owner.
            if slot.is_some_and(|stack| world.drop_item(place, stack).is_ok())
                && let Some(player) = world.player_mut(id)
            {
                player.inventory_mut().take(list, index, u16::MAX);
            }
        }
    }
}

fn dimension_field(grave: &str) -> String {
    format!("{grave}_dimension")
}

/// Where one of [`GRAVES`] is, if that is in this dimension.
pub(crate) fn grave(world: &World, player: &Player, field: &str) -> Option<NodePos> {
    let place = player.fields.pos(field)?;
    let dimension = player.fields.number(&dimension_field(field)).unwrap_or(0);
    (dimension == u32::from(world.dimension_id().0)).then_some(place)
}

pub(crate) fn respawn(nodes: &NodeKinds, world: &mut World, id: EntityId) {
    if let Some(player) = world.player_mut(id) {
        player.fields.set("food", FOOD_MAX);
    }
    super::spawn::move_to_open_ground(world, id);
    go_to_bed(nodes, world, id);
}

/// Takes the player to their bed, if they have one.
pub(crate) fn go_to_bed(nodes: &NodeKinds, world: &mut World, id: EntityId) {
    let Some(Player { fields, .. }) = world.player(id) else { return };
    let Some(bed) = fields.pos(HOME) else { return };
    let feet = if nodes.is(world, bed, Behaviour::Bed) {
        beds::bedside(world, bed)
    } else {
        // A bed in land that is not loaded is taken on trust.
        fields.pos(BEDSIDE).filter(|_| world.node(bed) == Node::IGNORE)
    };
    if let Some(feet) = feet {
        world.teleport(id, floor_of(feet), None);
    } else if let Some(player) = world.player_mut(id) {
        player.fields.remove(HOME);
        world.hint(id, Text::key("bed-gone"));
    }
}
