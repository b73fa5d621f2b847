//! Commands for a network of servers.

use loam_commands::{SERVER, Tree};
use loam_protocol::{Arg, ROOM_NAME_CHARS_MAX, Text, clean_line};

use super::handler::{CommandResult, Handler, LobbyCall, Response};
use crate::lobby::{
    actor::Actor,
    network::{Hosting, Order, Plan, View},
    parts::Parts,
    rooms::MAIN_ROOM,
};

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(SERVER, "cluster status", status);
    tree.add(SERVER, "cluster move <room:word> <server:word>", move_room);
    tree.add(SERVER, "cluster drain [server:word]", |lobby, call| drain(lobby, call, true));
    tree.add(SERVER, "cluster undrain [server:word]", |lobby, call| drain(lobby, call, false));
}

pub(super) fn describe_plan(view: &View, plan: &Plan, reader: &Actor) -> Text {
    let cause = view
        .refusals(plan.id)
        .next()
        .filter(|_| reader.is_operator())
        .map(|it| Arg::Plain(it.cause.clone()));
    let line = match view.hosting(plan) {
        Some(Hosting { info: Some(info), server, .. }) => Text::key("room-is-on")
            .with("mode", &info.mode)
            .with("map", &info.map)
            .with("players", format!("{}/{}", info.players, info.players_max))
            .with("observers", info.observers)
            .with("owner", info.owner.as_ref().map_or("-", |it| it.as_str()))
            .with("server", server),
        None if let Some(server) =
            view.pinned_to(plan).filter(|&it| !view.servers().contains_key(it)) =>
        {
            Text::key("room-is-waiting").with("server", server)
        }
        _ if view.is_stuck(plan) || cause.is_some() => Text::key("room-is-stuck")
            .with_arg("cause", cause.unwrap_or_else(|| Arg::Key("room-no-server".to_owned()))),
        _ => Text::key("room-is-opening"),
    };
    line.with("room", plan.name())
}

/// Tells the console which server has the room, if one has.
pub(super) fn on_server(view: &View, plan: &Plan) -> Option<Text> {
    Some(
        Text::key("room-on-server")
            .with("room", plan.name())
            .with("server", &view.hosting(plan)?.server),
    )
}

/// For a console that is in the main room, while another server has that.
pub(super) fn console_elsewhere(lobby: &Parts, actor: &Actor) -> Option<Text> {
    let is_alone = actor.is_console()
        && actor.room() == Some(MAIN_ROOM)
        && lobby.rooms.get(MAIN_ROOM).is_none();
    let view = lobby.network.view();
    on_server(view, view.plans().values().find(|it| is_alone && it.blueprint.is_main)?)
}

fn joined(lobby: &Parts) -> Result<&View, Text> {
    lobby.network.is_joined().then(|| lobby.network.view()).ok_or_else(|| Text::key("cluster-off"))
}

/// The server that the call names, or else this one.
fn server_named(view: &View, call: &LobbyCall) -> Result<String, Text> {
    let name =
        call.optional_text("server").map_or(view.own_name().to_owned(), |it| it.to_lowercase());
    let known = Vec::from_iter(view.servers().keys().map(String::as_str));
    let unknown = || {
        Text::key("command-bad-choice")
            .with("word", clean_line(&name, 200))
            .with("choices", known.join(", "))
    };
    known.contains(&&*name).then(|| name.clone()).ok_or_else(unknown)
}

fn status(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let view = joined(lobby)?;
    let all = Text::key("cluster-is")
        .with_count("servers", view.servers().len())
        .with_count("rooms", view.plans().len())
        .with_count("players", view.player_count())
        .with("server", view.own_name());
    let servers = view.servers().iter().map(|(name, entry)| {
        Text::key(if entry.is_draining { "cluster-server-draining" } else { "cluster-server" })
            .with("server", name)
            .with("address", &entry.address)
            .with("version", &entry.version)
            .with("players", view.player_count_on(name))
            .with("rooms", view.rooms_on(name).count())
    });
    let rooms = view.plans().values().map(|plan| describe_plan(view, plan, &call.actor));
    let warnings = view.plans().values().filter_map(|plan| view.missing_mods_warning(plan));
    let warnings = warnings.chain(lobby.network.check_in_touch().err());
    Ok(Response::Lines([all].into_iter().chain(servers).chain(rooms).chain(warnings).collect()))
}

fn move_room(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let (view, typed) = (joined(lobby)?, call.text("room")?);
    let unknown =
        || Text::key("room-unknown").with("room", clean_line(&typed, ROOM_NAME_CHARS_MAX));
    let (plan, to) = (view.plan(&typed).ok_or_else(unknown)?, server_named(view, call)?);
    if let Some(server) = view.pinned_to(plan).filter(|&it| *it != to) {
        return Err(Text::key("cluster-pinned").with("room", plan.name()).with("server", server));
    }
    if view.servers()[&to].is_draining {
        return Err(Text::key("cluster-draining").with("server", to));
    }
    if view.hosting(plan).is_some_and(|it| it.is_behind) {
        return Err(Text::key("cluster-behind").with("room", plan.name()));
    }
    let lost = view.mods_lost_on(&to, plan);
    if !lost.is_empty() {
        let refusal = Text::key("cluster-lacks-mods").with("room", plan.name());
        return Err(refusal.with("server", to).with("mods", lost.join(", ")));
    }
    let order = Order::Move { room: plan.name().to_owned(), to };
    lobby.network.order(call.actor.requester(), order)?;
    Ok(Response::Later)
}

fn drain(lobby: &mut Parts, call: &LobbyCall, is_draining: bool) -> CommandResult {
    let view = joined(lobby)?;
    let server = server_named(view, call)?;
    if is_draining && view.servers().iter().all(|(name, it)| *name == server || it.is_draining) {
        return Err(Text::key("cluster-alone").with("server", server));
    }
    lobby.network.order(call.actor.requester(), Order::Drain { server, is_draining })?;
    Ok(Response::Later)
}
