//! The game's own commands.

use loam_protocol::{Privileges, Text};
use loam_sim::{
    Ctx, Role,
    commands::{Call, Handler, Outcome, Progress, Tree, WORLD},
};

use crate::{creatures, dimensions, imported::other_lists, players::mode::Mode, villages};

pub(crate) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(WORLD, "gamemode <mode:survival|creative|spectator> [player:player]", set_mode);
    tree.add(WORLD, "summon <creature:creature> [at:point]", summon);
    tree.add(Privileges::PLAY, "unpack", other_lists::unpack);
    tree.add(WORLD, "locate gate", locate_gate);
    tree.add(WORLD, "locate village", |ctx, call| villages::locate(ctx.world, call.origin));
    tree.add(WORLD, "kill creatures [creature:creature]", remove_creatures);
}

fn locate_gate(ctx: &mut Ctx, call: &Call) -> Outcome {
    located(dimensions::nearest_gate(ctx.world, call.origin), call.origin)
}

pub(crate) fn located(place: Option<loam_voxel::NodePos>, origin: glam::DVec3) -> Outcome {
    let place = place.ok_or_else(|| Text::key("locate-none"))?;
    let reply = Text::key("locate-done").with("place", place.to_string().replace(',', " "));
    Ok(Progress::Done(reply.with_count("distance", place.centre().distance(origin) as u64)))
}

fn set_mode(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (id, name) = (call.target_player(ctx.world)?, call.get::<String>("mode")?);
    if ctx.world.player(id).is_some_and(|player| player.role() == Role::Observer) {
        return Err(Text::key("gamemode-observer"));
    }
    ctx.world.close_form(id);
    if let Some(mode) = Mode::named(&name) {
        mode.grant(ctx.world, id);
    }
    Ok(Progress::Done(Text::key("gamemode-done").with("mode", name)))
}

fn summon(ctx: &mut Ctx, call: &Call) -> Outcome {
    let name = call.get::<String>("creature")?;
    let mut place = call.optional("at").unwrap_or(call.origin);
    // A whole height names the node to stand in, whose floor is half a node lower.
    if place.y.fract() == 0.0 && place != call.origin {
        place.y -= 0.5;
    }
    let spawned = creatures::species(&name)
        .and_then(|species| ctx.world.entities_mut().spawn(species.make(place)).ok());
    spawned.ok_or_else(|| Text::key("figure-crowded"))?;
    Ok(Progress::Done(Text::key("summon-done").with_item("creature", &name)))
}

fn remove_creatures(ctx: &mut Ctx, call: &Call) -> Outcome {
    let only = call.optional::<String>("creature");
    let is_meant = |kind: &str| {
        creatures::species(kind).is_some() && only.as_ref().is_none_or(|only| only == kind)
    };
    let ids: Vec<_> = ctx
        .world
        .entities()
        .iter()
        .filter(|(_, it)| is_meant(&it.kind))
        .map(|(id, _)| id)
        .collect();
    for &id in &ids {
        ctx.world.entities_mut().remove(id);
    }
    Ok(Progress::Done(Text::key("kill-done").with_count("count", ids.len())))
}
