//! `home`, `spawn`, `warp`, `tpa` and `back`.

use loam_commands::{ANYONE, Tree, WORLD};
use loam_protocol::{EntityId, Limit, Privileges, Text};
use loam_sim::{Audience, DimensionId, Player, World, commands::Call};

use super::{is_for_caller, list, player, role_of};
use crate::{
    level::{
        Level,
        community::{BACK_FIELD, Place, WARP_PREFIX, decode, encode, warps},
    },
    room_commands::{
        continuation::{CommandResult, Continuation},
        handler::Handler,
    },
};

const PLAY: Privileges = Privileges::PLAY;
/// In a player's fields, with a name after it.
const HOME_PREFIX: &str = "#home/";
const FIRST_HOME: &str = "home";
const WARPS_MAX: usize = 1024;

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(PLAY, "home [name:label]", go_home);
    tree.add(PLAY, "homes", |level, call| {
        Continuation::reply(list("home-list", homes(householder(level, call)?.1)))
    });
    tree.add(PLAY, "sethome [name:label]", set_home);
    tree.add(PLAY, "delhome <name:label>", |level, call| {
        let ((id, _), name) =
            (player(level, call, "delhome", |_| true)?, call.get::<String>("name")?);
        let removed = level
            .sim
            .world
            .player_mut(id)
            .and_then(|it| it.fields.remove(&format!("{HOME_PREFIX}{name}")));
        removed.ok_or_else(|| Text::key("home-unknown").with("name", &name))?;
        Continuation::reply(Text::key("command-done"))
    });
    tree.add(PLAY, "spawn", |level, call| {
        let ((id, _), spawn) =
            (player(level, call, "spawn", |it| it.spawn)?, level.sim.world.spawn);
        teleport(level, id, Place::new(DimensionId::OVERWORLD, spawn.position, spawn.look))
            .and_then(Continuation::reply)
    });
    tree.add(PLAY, "back", |level, call| {
        let (id, player) = player(level, call, "back", |it| it.back)?;
        let place = player.fields.get(BACK_FIELD).and_then(|it| decode(it));
        teleport(level, id, place.ok_or_else(|| Text::key("back-none"))?)
            .and_then(Continuation::reply)
    });

    tree.add(ANYONE, "warp", |level, call| {
        let open = warps(&level.sim.world)
            .into_iter()
            .filter(|(_, (_, role))| is_for_caller(level, call, role.as_ref()));
        Continuation::reply(list("warp-list", open.map(|(name, _)| name)))
    });
    tree.add(PLAY, "warp <name:label>", warp);
    tree.add(WORLD, "setwarp <name:label> [role:label]", set_warp);
    tree.add(WORLD, "setwarp <name:label> <at:point> [role:label]", set_warp);
    tree.add(WORLD, "delwarp <name:label>", |level, call| {
        let (name, rows) = (call.get::<String>("name")?, &mut level.sim.world.rows);
        rows.get(&warp_key(&name)).ok_or_else(|| Text::key("warp-unknown").with("name", &name))?;
        rows.set(&warp_key(&name), None);
        Continuation::reply(Text::key("command-done"))
    });

    tree.add(PLAY, "tpa <player:word>", ask_to_visit);
    tree.add(PLAY, "tpaccept [player:word]", |level, call| answer_visitor(level, call, true));
    tree.add(PLAY, "tpdeny [player:word]", |level, call| answer_visitor(level, call, false));
}

fn teleport(level: &mut Level, id: EntityId, to: Place) -> Result<Text, Text> {
    let (time, settings) = ((level.now(), level.land.wall_s()), level.settings().community.clone());
    level.community.teleports.begin((&level.sim.world, &settings), time, id, to)
}

/// The caller and their limit, if they may have homes.
fn householder<'a>(level: &'a Level, call: &Call) -> Result<(EntityId, &'a Player, u32), Text> {
    let (id, it) = player(level, call, "home", |_| true)?;
    let max = it.rights.limit(Limit::Homes, level.settings().community.homes);
    player(level, call, "home", |_| max > 0).map(|_| (id, it, max))
}

fn homes(player: &Player) -> impl Iterator<Item = String> {
    player.fields.keys().filter_map(|it| it.strip_prefix(HOME_PREFIX)).map(str::to_owned)
}

/// With no name, the only home will do whatever it is called.
fn go_home(level: &mut Level, call: &Call) -> CommandResult {
    let (id, player, _) = householder(level, call)?;
    let only = homes(player).next().filter(|_| homes(player).count() == 1);
    let name = call.optional("name").or(only).unwrap_or(FIRST_HOME.to_owned());
    let Some(place) = player.fields.get(&format!("{HOME_PREFIX}{name}")).and_then(|it| decode(it))
    else {
        let unknown =
            call.optional::<String>("name").map(|it| Text::key("home-unknown").with("name", it));
        return Ok(Continuation::Done(Err(unknown
            .into_iter()
            .chain([list("home-list", homes(player))])
            .collect())));
    };
    teleport(level, id, place).and_then(Continuation::reply)
}

fn set_home(level: &mut Level, call: &Call) -> CommandResult {
    let (id, player, max) = householder(level, call)?;
    let (name, place) = (call.optional("name").unwrap_or(FIRST_HOME.to_owned()), Place::of(player));
    if homes(player).all(|it| it != name) && homes(player).count() >= max as usize {
        return Err(list("home-too-many", homes(player)).with_count("max", max));
    }
    if let Some(player) = level.sim.world.player_mut(id) {
        player.fields.insert(format!("{HOME_PREFIX}{name}"), encode(&place));
    }
    Continuation::reply(Text::key("home-set").with("name", name))
}

fn warp_key(name: &str) -> Vec<u8> {
    format!("{WARP_PREFIX}{name}").into_bytes()
}

pub(super) fn pass_on_warps(world: &mut World, role: &str, heir: &str) {
    for (name, (place, kept_for)) in warps(world) {
        if kept_for.as_deref() == Some(role) {
            world.rows.set(&warp_key(&name), Some(&encode(&(place, Some(heir)))));
        }
    }
}

fn warp(level: &mut Level, call: &Call) -> CommandResult {
    let ((id, _), name) =
        (player(level, call, "warp", |it| it.warps)?, call.get::<String>("name")?);
    let found: Option<(Place, Option<String>)> =
        level.sim.world.rows.get(&warp_key(&name)).and_then(decode);
    let found = found.filter(|(_, role)| is_for_caller(level, call, role.as_ref()));
    let (place, _) = found.ok_or_else(|| Text::key("warp-unknown").with("name", name))?;
    teleport(level, id, place).and_then(Continuation::reply)
}

fn set_warp(level: &mut Level, call: &Call) -> CommandResult {
    let role = role_of(level, call)?;
    let (name, world) = (call.get::<String>("name")?, &mut level.sim.world);
    if world.rows.get(&warp_key(&name)).is_none() && warps(world).len() >= WARPS_MAX {
        return Err(Text::key("warp-too-many").with_count("max", WARPS_MAX));
    }
    let place =
        Place::new(call.dimension, call.optional("at").unwrap_or(call.origin), call.scope().look);
    world.rows.set(&warp_key(&name), Some(&encode(&(place, role))));
    Continuation::reply(Text::key("warp-set").with("name", name))
}

fn ask_to_visit(level: &mut Level, call: &Call) -> CommandResult {
    let ((id, visitor), name) = (player(level, call, "tpa", |it| it.tpa)?, call.player_name()?);
    let host = level
        .sim
        .world
        .player_named(&name)
        .filter(|&(host, it)| host != id && it.role() == visitor.role());
    let (host, _) = host.ok_or_else(|| Text::key("command-bad-player").with("word", &name))?;
    let (question, now) = (Text::key("tpa-asked").with("player", &visitor.name), level.now());
    if level.community.teleports.ask(id, host, now) {
        level.sim.world.tell(Audience::Player(host), question);
    }
    Continuation::reply(Text::key("tpa-sent").with("player", name))
}

/// If several have asked, one must be named, so that nobody slips in on another's welcome.
fn answer_visitor(level: &mut Level, call: &Call, is_welcome: bool) -> CommandResult {
    let (id, host) = player(level, call, "tpa", |it| it.tpa)?;
    let (place, host, world) = (Place::of(host), host.name.clone(), &level.sim.world);
    let wanted = call.optional::<String>("player");
    let visitors = level.community.teleports.visitors(id, level.now()).into_iter();
    let visitors = visitors.filter_map(|id| Some((id, world.player(id)?.name.to_string())));
    let visitors = Vec::from_iter(
        visitors.filter(|(_, name)| wanted.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(name))),
    );
    let [(visitor, name)] = &visitors[..] else {
        return Err(list("tpa-which", visitors.into_iter().map(|(_, name)| name)));
    };
    level.community.teleports.end_request(*visitor);
    let verdict =
        Text::key(if is_welcome { "tpa-accepted" } else { "tpa-denied" }).with("player", host);
    let begun =
        is_welcome.then(|| teleport(level, *visitor, place).unwrap_or_else(|reason| reason));
    for line in [verdict].into_iter().chain(begun) {
        level.sim.world.tell(Audience::Player(*visitor), line);
    }
    Continuation::reply(
        Text::key(if is_welcome { "tpa-welcomed" } else { "tpa-turned-down" }).with("player", name),
    )
}
