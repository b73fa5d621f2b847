//! Commands about a room's maps: travel, rotations, stored worlds and replays.

use std::{
    path::Path,
    time::{Duration, SystemTime},
};

use loam_commands::{ANYONE, Tree};
use loam_formats::REPLAY_EXTENSION;
use loam_protocol::Text;

use super::{
    handler::{CommandResult, Handler, LobbyCall, Response, done, reply, reply_list},
    rooms::edit_room,
};
use crate::{
    destination::Destination,
    files::typed_path,
    lobby::{actions, network::Note, parts::Parts, rooms::RoomEntry, worlds::is_path},
    messages::ToRoom,
};

/// `world list` ends with an ellipsis after so many.
const LISTED_WORLDS_MAX: usize = 1000;

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(ANYONE, "travel", last_travel);
    tree.add(ANYONE, "travel <destination:text>", |lobby, call| {
        actions::travel(lobby, &call.actor, &call.text("destination")?)?;
        Ok(Response::Later)
    });
    tree.add(ANYONE, "preload <destination:text>", preload);
    tree.add(ANYONE, "rotation list", show_rotation);
    tree.add(ANYONE, "rotation add <destination:text>", add_to_rotation);
    tree.add(ANYONE, "rotation clear", |lobby, call| {
        edit_room(lobby, call, |room| room.rotation_mut().clear())
    });
    tree.add(ANYONE, "rotation next", |lobby, call| {
        let room = lobby.rooms.ready_to_travel(&mut lobby.members, &call.actor, lobby.env.now())?;
        room.travel_to_next_map(call.actor.requester())?;
        Ok(Response::Later)
    });
    tree.add(ANYONE, "world list", list_worlds);
    tree.add(ANYONE, "world delete <name:text>", delete_world);
    tree.add(ANYONE, "replay save [file:text]", |lobby, call| replay(lobby, call, false));
    tree.add(ANYONE, "replay last [file:text]", |lobby, call| replay(lobby, call, true));
}

fn last_travel(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let room = lobby.rooms.of(&call.actor)?;
    let steps =
        room.last_travel().iter().map(|(name, took)| format!("{name} {} ms", took.as_millis()));
    reply(
        Text::key("travel-last")
            .with("world", &room.destination().name)
            .with("steps", Vec::from_iter(steps).join(", ")),
    )
}

fn preload(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let room = lobby.rooms.ready_to_travel(&mut lobby.members, &call.actor, lobby.env.now())?;
    let (shared, typed) = (lobby.network.view().worlds(), call.text("destination")?);
    let destination = lobby.worlds.parse_destination(&lobby.env, shared, &call.actor, &typed)?;
    room.send(ToRoom::Preload(call.actor.requester(), destination));
    lobby.console.note_passed_to_room(call.actor.requester());
    Ok(Response::Later)
}

fn add_to_rotation(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let typed = call.text("destination")?;
    let room = lobby.rooms.ready_to_travel(&mut lobby.members, &call.actor, lobby.env.now())?;
    room.rotation().check_not_full()?;
    let shared = lobby.network.view().worlds();
    // What is stored is read back with the console's rights, under which a player's label might name another's world.
    let (world, options) = typed.split_at(typed.find('?').unwrap_or(typed.len()));
    if is_path(world) && !call.actor.is_console() {
        return Err(Text::key("travel-bad-name").with("world", world));
    }
    let destination = lobby.worlds.parse_destination(&lobby.env, shared, &call.actor, &typed)?;
    let stored = match destination.world.dir.strip_prefix(lobby.env.worlds_dir()) {
        Ok(folder) if !call.actor.is_console() => format!("{}{options}", folder.display()),
        _ => typed,
    };
    room.rotation_mut().push((stored, destination));
    lobby.saved_rooms.update(&lobby.env, room);
    show_rotation(lobby, call)
}

fn show_rotation(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let describe = |map: &Destination| match &map.world.mode {
        Some(mode) => format!("{} ({mode})", map.name),
        None => map.name.clone(),
    };
    reply_list(
        "rotation-list",
        lobby.rooms.of(&call.actor)?.rotation().destinations().map(describe),
    )
}

/// An operator sees all worlds, and any other player only their own.
fn list_worlds(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let describe = |folder: String| match lobby.worlds.in_folder(&folder) {
        Some(world) if world.owner.is_of_computer() => format!("{folder} ({})", world.label),
        Some(world) => format!("{folder} ({}: {})", world.owner, world.label),
        None => folder,
    };
    let worlds: Vec<_> = match call.actor.name().filter(|_| !call.actor.is_operator()) {
        Some(name) => lobby.worlds.owned_by(name).map(|(_, label)| label.to_owned()).collect(),
        None => {
            let shared = lobby.network.view().worlds();
            let mut all = lobby
                .worlds
                .stored(&lobby.env, shared, LISTED_WORLDS_MAX + 1)
                .into_iter()
                .map(describe);
            let mut listed = Vec::from_iter(all.by_ref().take(LISTED_WORLDS_MAX));
            listed.extend(all.next().map(|_| "…".to_owned()));
            listed
        }
    };
    let or_none =
        |names: Vec<String>| if names.is_empty() { "-".to_owned() } else { names.join(", ") };
    reply(
        Text::key("world-list")
            .with("worlds", or_none(worlds))
            .with("templates", or_none(lobby.worlds.templates(&lobby.env))),
    )
}

fn delete_world(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    // The lobby learns where a room has gone only when it arrives.
    let may_be_going_there = |room: &RoomEntry| {
        room.is_travelling()
            && room.access().owner().is_some()
            && room.access().check_manages(&call.actor).is_ok()
    };
    let is_in_use = |dir: &Path| {
        let mut planned = lobby.network.view().plans().values().flat_map(|it| it.blueprint.maps());
        lobby.rooms.iter().any(|room| may_be_going_there(room) || room.needs_folder(dir))
            || planned.any(|map| map.world().is_some_and(|it| dir.ends_with(it)))
    };
    lobby.network.check_in_touch()?;
    let folder = lobby.worlds.delete(
        &lobby.env,
        lobby.network.view().worlds(),
        &lobby.records,
        &call.actor,
        &call.text("name")?,
        is_in_use,
    )?;
    lobby.network.tell(Note::WorldDeleted(folder));
    done()
}

/// A player's replay goes to their own machine. Only the console can name a file on the server's.
fn replay(lobby: &mut Parts, call: &LobbyCall, wants_last: bool) -> CommandResult {
    let in_folder = |name: String| {
        let file = lobby.env.data().path().join("replays").join(name);
        if file.extension().is_some() { file } else { file.with_extension(REPLAY_EXTENSION) }
    };
    let file = match call.optional_text("file") {
        Some(_) if !call.actor.is_console() => return Err(Text::key("replay-no-file")),
        Some(path) if is_path(&path) => Some(typed_path(&path)?),
        Some(name) => Some(in_folder(name)),
        None if call.actor.requester().member().is_some() => None,
        None => {
            let time = humantime::format_rfc3339_seconds(
                SystemTime::UNIX_EPOCH + Duration::from_secs(lobby.env.wall_s()),
            );
            let stem =
                format!("{time}-room{}", lobby.rooms.of(&call.actor)?.id().0).replace(':', "");
            let names = (1..).map(|n| if n == 1 { stem.clone() } else { format!("{stem}-{n}") });
            names.map(in_folder).find(|file| !file.exists())
        }
    };
    actions::request_replay(lobby, &call.actor, wants_last, file)?;
    Ok(Response::Later)
}
