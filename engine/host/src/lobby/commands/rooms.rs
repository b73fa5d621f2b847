//! Commands about rooms, their maps and their replays.

use std::time::{Duration, SystemTime};

use loam_formats::REPLAY_EXTENSION;
use loam_protocol::{Arg, Entrance, Password, Privileges, Text};
use loam_sim::commands::{ANYONE, Call, Tree};

use super::{Handler, Reply, Run, SERVER, done, later, listed, reply, word};
use crate::{
    lobby::{
        Lobby,
        hall::{Hall, room_key, room_password_hash},
        maps::{Options, is_path, worlds_in},
    },
    room::Asker,
};

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(ANYONE, "lobby", leave);
    tree.add(ANYONE, "room list", list);
    tree.add(Privileges::ROOMS, "room create <name:word> [destination:text]", create);
    tree.add(ANYONE, "room close [name:text]", close);
    tree.add(ANYONE, "room join <name:word> [password:text]", |lobby, asker, call| {
        join(lobby, asker, call, false)
    });
    tree.add(ANYONE, "room observe <name:word> [password:text]", |lobby, asker, call| {
        join(lobby, asker, call, true)
    });
    tree.add(ANYONE, "room leave", leave);
    tree.add(ANYONE, "room kick <player:word>", |lobby, asker, call| {
        lobby.kick_from_room(asker, &word(call, "player")?).map(done)
    });
    tree.add(ANYONE, "room owner <player:word>", |lobby, asker, call| {
        lobby.name_owner(asker, &word(call, "player")?).map(done)
    });
    tree.add(ANYONE, "room password [password:text]", |lobby, asker, call| {
        let password = Password(call.optional("password").unwrap_or_default());
        change(lobby, asker, |hall| hall.password_hash = room_password_hash(&password))
    });
    tree.add(ANYONE, "room observers <state:on|off>", |lobby, asker, call| {
        let is_allowed = word(call, "state")? == "on";
        let hall = lobby.hall(lobby.room_of(asker)?)?;
        if is_allowed && !hall.is_throwaway && !lobby.owns_world(asker, hall) {
            return Err(Text::key("room-not-world-owner"));
        }
        change(lobby, asker, |hall| hall.observer_setting = Some(is_allowed))
    });
    tree.add(ANYONE, "room limit <players:1..65535>", |lobby, asker, call| {
        change(lobby, asker, |hall| hall.players_max = call.optional("players"))
    });
    tree.add(ANYONE, "travel", last_travel);
    tree.add(ANYONE, "travel <destination:text>", |lobby, asker, call| {
        lobby.travel(asker, &word(call, "destination")?).map(later)
    });
    tree.add(ANYONE, "preload <destination:text>", |lobby, asker, call| {
        lobby.preload(asker, &word(call, "destination")?).map(later)
    });
    tree.add(ANYONE, "rotation list", show_rotation);
    tree.add(ANYONE, "rotation add <destination:text>", |lobby, asker, call| {
        lobby.add_to_rotation(asker, word(call, "destination")?)?;
        show_rotation(lobby, asker, call)
    });
    tree.add(ANYONE, "rotation clear", |lobby, asker, _| {
        change(lobby, asker, |hall| (hall.rotation, hall.missing_maps) = Default::default())
    });
    tree.add(ANYONE, "rotation next", |lobby, asker, _| {
        let room = lobby.steered_room(asker)?;
        let next = lobby.next_map(room)?;
        lobby.send_room(asker, room, next).map(later)
    });
    tree.add(ANYONE, "world list", list_worlds);
    tree.add(ANYONE, "world delete <name:text>", |lobby, asker, call| {
        lobby.delete_world(asker, &word(call, "name")?).map(done)
    });
    tree.add(ANYONE, "replay save [file:text]", |lobby, asker, call| {
        replay(lobby, asker, call, false)
    });
    tree.add(ANYONE, "replay last [file:text]", |lobby, asker, call| {
        replay(lobby, asker, call, true)
    });
}

fn list(lobby: &mut Lobby, _: Asker, _: &Call) -> Run {
    let line = |hall: &Hall| {
        let info = lobby.info(hall);
        let state = match hall {
            Hall { traveller: Some(_), .. } => "room-state-travelling",
            Hall { is_suspended: true, .. } => "room-state-suspended",
            _ => "room-state-running",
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
    let lines = lobby
        .halls
        .values()
        .map(line)
        .chain(lobby.halls.is_empty().then(|| Text::key("room-list-empty")));
    Ok(Reply::Now(lines.collect()))
}

/// With no destination, or only its options, the world has the room's name.
fn create(lobby: &mut Lobby, asker: Asker, call: &Call) -> Run {
    let (name, typed) =
        (word(call, "name")?, call.optional::<String>("destination").unwrap_or_default());
    let (name, typed) = name
        .split_once('?')
        .map_or((&*name, typed.clone()), |(name, options)| (name, format!("?{options}&{typed}")));
    let name = lobby.check_new_room(asker, name)?;
    lobby.afford_chore(asker)?;
    let (world, options) = Options::parse(&typed)?;
    let may_create = world.is_empty() || options.mode.is_some() || options.seed.is_some();
    // A room's name is never a path, even from the console.
    if world.is_empty() && is_path(&name) {
        return Err(Text::key("travel-bad-name").with("world", name));
    }
    let found = lobby.resolve(
        asker,
        if world.is_empty() { &name } else { world },
        options.clone(),
        may_create,
    )?;
    // A throwaway copy has to be asked for by name.
    let is_unasked_copy = world.is_empty() && found.purpose == crate::room::Purpose::Template;
    let destination = if is_unasked_copy { lobby.new_map(asker, &name, options)? } else { found };
    let room = lobby.open_room(asker, name, destination).id;
    let observes = !lobby.privileges(asker).contains(Privileges::PLAY);
    asker.member().and_then(|id| lobby.move_into(id, room, observes));
    Ok(Reply::Later)
}

fn close(lobby: &mut Lobby, asker: Asker, call: &Call) -> Run {
    let name = call.optional::<String>("name");
    let room = name.as_ref().map_or_else(|| lobby.room_of(asker), |name| lobby.room_named(name));
    // One of the server's own that could not open is struck off.
    if room.is_err()
        && lobby.demand(asker, SERVER).is_ok()
        && name.is_some_and(|it| lobby.records.rooms.remove(&room_key(&it)).is_some())
    {
        return Ok(done(()));
    }
    lobby.close_room(asker, room?).map(later)
}

fn join(lobby: &mut Lobby, asker: Asker, call: &Call, observes: bool) -> Run {
    let room = lobby.room_named(&word(call, "name")?)?;
    if asker == Asker::Console {
        lobby.console.room = room;
        return reply(Text::key("room-console-in").with("room", &lobby.hall(room)?.name));
    }
    let entrance = Entrance {
        room: None,
        password: Password(call.optional("password").unwrap_or_default()),
        observes,
    };
    lobby.join(lobby.player(asker)?.0, room, &entrance).map(|()| Reply::Now(Vec::new()))
}

fn leave(lobby: &mut Lobby, asker: Asker, _: &Call) -> Run {
    let (id, _) = lobby.player(asker)?;
    lobby.room_of(asker)?;
    lobby.leave_room(id, false);
    Ok(Reply::Now(Vec::new()))
}

fn change(lobby: &mut Lobby, asker: Asker, edit: impl FnOnce(&mut Hall)) -> Run {
    let room = lobby.check_controls(asker, lobby.room_of(asker)?)?;
    edit(lobby.hall_mut(room)?);
    lobby.keep_room(room);
    Ok(done(()))
}

fn last_travel(lobby: &mut Lobby, asker: Asker, _: &Call) -> Run {
    let hall = lobby.hall(lobby.room_of(asker)?)?;
    let steps =
        hall.last_travel.iter().map(|(name, took)| format!("{name} {} ms", took.as_millis()));
    reply(
        Text::key("travel-last")
            .with("world", &hall.destination.name)
            .with("steps", Vec::from_iter(steps).join(", ")),
    )
}

fn show_rotation(lobby: &mut Lobby, asker: Asker, _: &Call) -> Run {
    let describe = |(_, it): &(String, crate::room::Destination)| match &it.world.mode {
        Some(mode) => format!("{} ({mode})", it.name),
        None => it.name.clone(),
    };
    listed("rotation-list", lobby.hall(lobby.room_of(asker)?)?.rotation.iter().map(describe))
}

fn list_worlds(lobby: &mut Lobby, asker: Asker, _: &Call) -> Run {
    let describe = |folder: String| match lobby.records.worlds.get(&folder) {
        Some(world) if world.owner.is_of_computer() => format!("{folder} ({})", world.label),
        Some(world) => format!("{folder} ({}: {})", world.owner, world.label),
        None => folder,
    };
    let worlds: Vec<_> =
        match lobby.player(asker).ok().filter(|(_, it)| !it.privileges.contains(SERVER)) {
            Some((_, member)) => {
                lobby.worlds_of(&member.name).map(|(_, label)| label.to_owned()).collect()
            }
            None => worlds_in(&lobby.data.path().join("worlds")).map(describe).collect(),
        };
    let or_none =
        |names: Vec<String>| if names.is_empty() { "-".to_owned() } else { names.join(", ") };
    reply(
        Text::key("world-list")
            .with("worlds", or_none(worlds))
            .with("templates", or_none(lobby.templates().collect())),
    )
}

/// A player's goes to their own machine. Only the console can name a file on the server's.
fn replay(lobby: &mut Lobby, asker: Asker, call: &Call, wants_last: bool) -> Run {
    let in_folder = |name: String| {
        let file = lobby.data.path().join("replays").join(name);
        if file.extension().is_some() { file } else { file.with_extension(REPLAY_EXTENSION) }
    };
    let file = match call.optional::<String>("file") {
        Some(_) if asker != Asker::Console => return Err(Text::key("replay-no-file")),
        Some(path) if is_path(&path) => Some(crate::files::typed_path(&path)?),
        Some(name) => Some(in_folder(name)),
        None if asker.member().is_some() => None,
        None => {
            let time = humantime::format_rfc3339_seconds(
                SystemTime::UNIX_EPOCH + Duration::from_secs(lobby.wall_s()),
            );
            let stem = format!("{time}-room{}", lobby.room_of(asker)?.0).replace(':', "");
            let names = (1..).map(|n| if n == 1 { stem.clone() } else { format!("{stem}-{n}") });
            names.map(in_folder).find(|file| !file.exists())
        }
    };
    lobby.ask_replay(asker, wants_last, file).map(later)
}
