//! Commands that open, close, enter and set up rooms.

use loam_commands::{ANYONE, Tree};
use loam_protocol::{Arg, Entrance, Password, Privileges, Text};

use super::{
    cluster::{describe_plan, on_server},
    handler::{CommandResult, Handler, LobbyCall, Response, done, no_reply, reply},
};
use crate::{
    destination::Purpose,
    lobby::{
        actions,
        network::Order,
        parts::Parts,
        rooms::{Blueprint, RoomEntry},
        worlds::{TravelOptions, is_path},
    },
};

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(ANYONE, "lobby", leave);
    tree.add(ANYONE, "room list", list);
    tree.add(Privileges::ROOMS, "room create <name:word> [destination:text]", create);
    tree.add(ANYONE, "room close [name:text]", close);
    tree.add(ANYONE, "room join <name:word> [password:text]", |lobby, call| {
        join(lobby, call, false)
    });
    tree.add(ANYONE, "room observe <name:word> [password:text]", |lobby, call| {
        join(lobby, call, true)
    });
    tree.add(ANYONE, "room leave", leave);
    tree.add(ANYONE, "room kick <player:word>", |lobby, call| {
        actions::kick_from_room(lobby, &call.actor, &call.text("player")?)?;
        done()
    });
    tree.add(ANYONE, "room owner <player:word>", |lobby, call| {
        actions::hand_over(lobby, &call.actor, &call.text("player")?)?;
        done()
    });
    tree.add(ANYONE, "room password [password:text]", |lobby, call| {
        let password = Password(call.optional_text("password").unwrap_or_default());
        edit_room(lobby, call, |room| room.access_mut().set_password(&password))
    });
    tree.add(ANYONE, "room observers <state:on|off>", allow_observers);
    tree.add(ANYONE, "room limit <players:1..65535>", |lobby, call| {
        let max = call.arguments.get("players")?;
        edit_room(lobby, call, |room| room.access_mut().set_players_max(max))
    });
}

/// Changes a setting of the caller's room, if they may, and stores it.
pub(super) fn edit_room(
    lobby: &mut Parts,
    call: &LobbyCall,
    edit: impl FnOnce(&mut RoomEntry),
) -> CommandResult {
    let room = lobby.rooms.controlled_by(&call.actor)?;
    edit(room);
    lobby.saved_rooms.update(&lobby.env, room);
    done()
}

fn list(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let describe = |room: &RoomEntry| {
        let info = room.info(&lobby.env, &lobby.members);
        let state = if room.is_travelling() {
            "room-state-travelling"
        } else if room.is_suspended() {
            "room-state-suspended"
        } else {
            "room-state-running"
        };
        Text::key("room-is")
            .with("id", info.id.0)
            .with("room", info.name)
            .with("mode", info.mode)
            .with("map", info.map)
            .with("players", format!("{}/{}", info.players, info.players_max))
            .with("observers", info.observers)
            .with("owner", info.owner.map_or("-".to_owned(), |owner| owner.to_string()))
            .with_arg("state", Arg::Key(state.to_owned()))
    };
    let mut lines = Vec::from_iter(lobby.rooms.iter().map(describe));
    let remote =
        lobby.network.view().plans().values().filter(|it| lobby.rooms.find(it.name()).is_err());
    lines.extend(remote.map(|plan| describe_plan(lobby.network.view(), plan, &call.actor)));
    if lines.is_empty() {
        lines.push(Text::key("room-list-empty"));
    }
    Ok(Response::Lines(lines))
}

/// With no destination, or only its options, the world has the room's name.
fn create(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let (actor, name, typed) =
        (&call.actor, call.text("name")?, call.optional_text("destination").unwrap_or_default());
    let (name, typed) = match name.split_once('?') {
        Some((name, options)) => (name, format!("?{options}&{typed}")),
        None => (&*name, typed),
    };
    let name = actions::check_new_room(lobby, actor, name)?;
    let Parts { env, members, worlds, network, .. } = lobby;
    members.limit_costly_request(actor, env.now())?;
    let (world, options) = TravelOptions::parse(&typed)?;
    let may_create = world.is_empty() || options.mode.is_some() || options.seed.is_some();
    // A room's name is never a path, even from the console.
    if world.is_empty() && is_path(&name) {
        return Err(Text::key("travel-bad-name").with("world", name));
    }
    let found = worlds.resolve(
        env,
        network.view().worlds(),
        actor,
        if world.is_empty() { &name } else { world },
        options.clone(),
        may_create,
    )?;
    // A throwaway copy has to be asked for by name.
    let is_unasked_copy = world.is_empty() && found.purpose == Purpose::Template;
    let destination =
        if is_unasked_copy { worlds.create(env, actor, &name, options)? } else { found };
    actions::open_room(lobby, actor, Blueprint::new(actor, name, destination))?;
    Ok(Response::Later)
}

fn close(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let room = match call.optional_text("name") {
        None => lobby.rooms.of(&call.actor)?,
        Some(name) => match lobby.rooms.find(&name) {
            Err(_) if let Some(plan) = lobby.network.view().plan(&name) => {
                plan.blueprint.access.check_closes(&call.actor)?;
                lobby
                    .network
                    .order(call.actor.requester(), Order::Close { room: plan.name().to_owned() })?;
                return Ok(Response::Later);
            }
            // One of the server's own rooms that could not open is only forgotten.
            Err(_) if call.actor.is_operator() && lobby.saved_rooms.forget(&name) => return done(),
            found => found?,
        },
    };
    lobby.rooms.close(&call.actor, room.id())?;
    Ok(Response::Later)
}

fn join(lobby: &mut Parts, call: &LobbyCall, observes: bool) -> CommandResult {
    let (name, view) = (call.text("name")?, lobby.network.view());
    if call.actor.is_console() {
        let why_not = |unknown| match view.plan(&name) {
            Some(plan) => {
                on_server(view, plan).unwrap_or_else(|| describe_plan(view, plan, &call.actor))
            }
            None => lobby.saved_rooms.failure_of(&name).unwrap_or(unknown),
        };
        let room = lobby.rooms.find(&name).map_err(why_not)?;
        lobby.console.move_to(room.id());
        return reply(Text::key("room-console-in").with("room", room.name()));
    }
    let password = Password(call.optional_text("password").unwrap_or_default());
    actions::enter_room(
        lobby,
        &call.actor,
        Entrance { room: Some(name), password, observes, code: None },
    )?;
    no_reply()
}

fn leave(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    actions::leave_room(lobby, &call.actor)?;
    no_reply()
}

fn allow_observers(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let (is_allowed, room) = (call.text("state")? == "on", lobby.rooms.of(&call.actor)?);
    if is_allowed
        && !room.is_throwaway()
        && !lobby.worlds.is_owner(&lobby.env, &call.actor, room.destination())
    {
        return Err(Text::key("room-not-world-owner"));
    }
    edit_room(lobby, call, |room| room.access_mut().set_allows_observers(is_allowed))
}
