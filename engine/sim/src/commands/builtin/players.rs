//! Commands that act on a player; some, on any entity.

use glam::{DVec3, Vec3};
use loam_commands::{Tree, WORLD};
use loam_items::{MAIN_LIST, Stack};
use loam_physics::Look;
use loam_protocol::{EntityId, Text};
use loam_voxel::NodePos;

use crate::{
    commands::replies::{about, done},
    seam::{Call, Ctx, Handler, Outcome},
};

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(WORLD, "tp <to:point> [yaw:-360..360.0] [pitch:-90..90.0]", teleport);
    tree.add(WORLD, "tp <player:targets> <to:point> [yaw:-360..360.0] [pitch:-90..90.0]", teleport);
    tree.add(WORLD, "tp <other:target>", teleport);
    tree.add(WORLD, "tp <player:targets> <other:target>", teleport);
    tree.add(WORLD, "give <item:item> [count:1..2304]", give);
    tree.add(WORLD, "give <player:player> <item:item> [count:1..2304]", give);
    tree.add(WORLD, "clear [player:player]", clear);
    tree.add(WORLD, "damage <amount:1..1000>", damage);
    tree.add(WORLD, "damage <player:player> <amount:1..1000>", damage);
    tree.add(WORLD, "kill [player:targets]", kill);
    tree.add(WORLD, "heal [player:player]", heal);
    tree.add(
        WORLD,
        "push <east:-100..100.0> <up:-100..100.0> <north:-100..100.0> [player:targets]",
        push,
    );
    tree.add(WORLD, "speed <percent:10..500> [player:player]", set_speed);
    tree.add(
        WORLD,
        "ability <ability:fly|invulnerable|instant_dig|endless_items> <state:on|off> [player:player]",
        set_ability,
    );
}

fn teleport(ctx: &mut Ctx, call: &Call) -> Outcome {
    let id = call.target()?;
    let other = call.optional::<EntityId>("other").map(|other| call.scope().at(ctx.world, other));
    let to: DVec3 = other.map_or_else(|| call.get("to"), |it| Ok(it.origin))?;
    let dimension = other.map_or(call.dimension, |it| it.dimension);
    let radians = |name| call.optional(name).map(f32::to_radians);
    let look = radians("yaw").map(|yaw| Look::new(yaw, radians("pitch").unwrap_or(0.0)));
    if dimension != ctx.world.dimension_id() && ctx.world.entities().get(id).is_some() {
        return Err(Text::key("tp-other-dimension"));
    }
    let moved = ctx.world.entities_mut().update(id, |entity| {
        (entity.body.position, entity.body.velocity) = (to, Vec3::ZERO);
        (entity.body.on_ground, entity.look) = (false, look.unwrap_or(entity.look));
        entity.path.clear();
    });
    if moved.is_none() {
        let outside = || Text::key("command-outside-world").with("word", to);
        ctx.world
            .within(dimension, |world| world.teleport(id, to, look))
            .flatten()
            .ok_or_else(outside)?;
    }
    done(about(ctx.world, id, "tp-done").with("pos", NodePos::containing(to)))
}

fn give(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (player, item, count) = (
        call.target_player(ctx.world)?,
        call.get::<String>("item")?,
        call.optional("count").unwrap_or(1),
    );
    let given =
        count - ctx.world.give(player, Stack::new(&item, count)).map_or(0, |rest| rest.count);
    if given == 0 {
        return Err(about(ctx.world, player, "give-full"));
    }
    done(about(ctx.world, player, "give-done").with_count("count", given).with_item("item", &item))
}

fn clear(ctx: &mut Ctx, call: &Call) -> Outcome {
    let id = call.target_player(ctx.world)?;
    if let Some(player) = ctx.world.player_mut(id) {
        player.inventory_mut().list_mut(MAIN_LIST).fill(None);
    }
    done(about(ctx.world, id, "clear-done"))
}

/// An entity that is no player just goes, and drops nothing.
fn kill(ctx: &mut Ctx, call: &Call) -> Outcome {
    let id = call.target()?;
    let reply = about(ctx.world, id, "kill-removed");
    if ctx.world.entities_mut().remove(id).is_some() { done(reply) } else { damage(ctx, call) }
}

fn damage(ctx: &mut Ctx, call: &Call) -> Outcome {
    let player = call.target_player(ctx.world)?;
    ctx.force_damage(player, call.optional("amount").unwrap_or(u16::MAX), Text::key("death-other"));
    tell_health(ctx, player)
}

fn heal(ctx: &mut Ctx, call: &Call) -> Outcome {
    let player = call.target_player(ctx.world)?;
    ctx.heal(player, u16::MAX);
    tell_health(ctx, player)
}

fn tell_health(ctx: &Ctx, id: EntityId) -> Outcome {
    let health = ctx.world.player(id).map_or(0, |player| player.vitals().health);
    done(about(ctx.world, id, "health-is").with_count("health", health))
}

fn push(ctx: &mut Ctx, call: &Call) -> Outcome {
    let id = call.target()?;
    let velocity = Vec3::new(call.get("east")?, call.get("up")?, call.get("north")?);
    ctx.world.push(id, velocity);
    ctx.world.entities_mut().update(id, |entity| entity.body.velocity += velocity);
    done(about(ctx.world, id, "push-done"))
}

fn set_speed(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (id, percent) = (call.target_player(ctx.world)?, call.get("percent")?);
    if let Some(player) = ctx.world.player_mut(id) {
        player.body.mobility.speed_percent = percent;
    }
    done(about(ctx.world, id, "speed-done").with_count("percent", percent))
}

fn set_ability(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (id, ability, state) = (
        call.target_player(ctx.world)?,
        call.get::<String>("ability")?,
        call.get::<String>("state")?,
    );
    if let Some(player) = ctx.world.player_mut(id) {
        *match ability.as_str() {
            "fly" => &mut player.body.mobility.may_fly,
            "invulnerable" => &mut player.abilities.invulnerable,
            "instant_dig" => &mut player.abilities.instant_dig,
            _ => &mut player.abilities.endless_items,
        } = state == "on";
    }
    done(about(ctx.world, id, "ability-done").with("ability", ability).with("state", state))
}
