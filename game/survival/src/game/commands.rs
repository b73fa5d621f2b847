//! The game's own commands.

use std::sync::Arc;

use loam_protocol::{Privileges, Text};
use loam_sim::{
    Ctx, Role,
    commands::{Call, FromClosure, Handler, Outcome, Progress, Tree, WORLD},
};

use crate::{
    content::{Catalog, Ground},
    creatures::species::{self, Bestiary},
    dimensions::gates,
    imported::other_lists,
    players::mode::Mode,
    sites::Sites,
    util::{bare_name, located},
    villages,
};

pub(super) fn add_to(tree: &mut Tree<Handler>, catalog: &Arc<Catalog>) {
    let bestiary = Arc::new(Bestiary::new(catalog));
    let for_summon = Arc::clone(&bestiary);
    tree.add(WORLD, "gamemode <mode:survival|creative|spectator> [player:player]", set_mode);
    tree.add(WORLD, "summon <creature:creature> [at:point]", move |ctx, call| {
        summon(&for_summon, ctx, call)
    });
    tree.add(Privileges::PLAY, "unpack", other_lists::unpack);
    tree.add(WORLD, "locate gate", locate_gate);
    tree.add(WORLD, "locate village", |ctx, call| villages::locate(ctx.world, call.origin));
    for (index, site) in
        catalog.sites.iter().enumerate().filter(|(_, it)| it.ground != Ground::Gate)
    {
        let (sites, name) = (Sites(Arc::clone(catalog)), bare_name(&site.name));
        let locate = Handler::from_closure(move |ctx, call| {
            located(sites.nearest(ctx.world, index, call.origin), call.origin)
        });
        // A pack's site whose name is no word of a command cannot be located.
        _ = tree.try_add_handler(WORLD, &format!("locate {name}"), locate);
    }
    tree.add(WORLD, "kill creatures [creature:creature]", move |ctx, call| {
        remove_creatures(&bestiary, ctx, call)
    });
}

fn locate_gate(ctx: &mut Ctx, call: &Call) -> Outcome {
    located(gates::nearest_gate(ctx.world, call.origin), call.origin)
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

fn summon(bestiary: &Bestiary, ctx: &mut Ctx, call: &Call) -> Outcome {
    let name = call.get::<String>("creature")?;
    let mut place = call.optional("at").unwrap_or(call.origin);
    // A whole height names the node to stand in, whose floor is half a node lower.
    if place.y.fract() == 0.0 && place != call.origin {
        place.y -= 0.5;
    }
    let spawned = bestiary
        .get(&name)
        .and_then(|species| ctx.world.entities_mut().spawn(species::make(species, place)).ok());
    spawned.ok_or_else(|| Text::key("figure-crowded"))?;
    Ok(Progress::Done(Text::key("summon-done").with_item("creature", &name)))
}

fn remove_creatures(bestiary: &Bestiary, ctx: &mut Ctx, call: &Call) -> Outcome {
    let only = call.optional::<String>("creature");
    let is_meant =
        |kind: &str| bestiary.get(kind).is_some() && only.as_ref().is_none_or(|only| only == kind);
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
