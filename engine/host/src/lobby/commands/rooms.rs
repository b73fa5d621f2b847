//! Commands about rooms, their maps and their replays.

use std::time::{Duration, SystemTime};

use loam_commands::{ANYONE, Arguments, Tree};
use loam_formats::REPLAY_EXTENSION;
use loam_protocol::{Arg, Entrance, Password, Privileges, Text};

use super::{Handler, Reply, Run, SERVER, done, later, listed, reply, word};
use crate::{
    lobby::{
        Lobby,
        hall::{Hall, room_key, room_password_hash},
        maps::{Options, is_path, worlds_in},
    },
    messages::Requester,
};

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add_handler(ANYONE, "lobby", leave);
    tree.add_handler(ANYONE, "room list", list);
    tree.add_handler(Privileges::ROOMS, "room create <name:word> [destination:text]", create);
    tree.add_handler(ANYONE, "room close [name:text]", close);
    tree.add_handler(ANYONE, "room join <name:word> [password:text]", |lobby, requester, call| {
        join(lobby, requester, call, false)
    });
    tree.add_handler(
        ANYONE,
        "room observe <name:word> [password:text]",
        |lobby, requester, call| join(lobby, requester, call, true),
    );
    tree.add_handler(ANYONE, "room leave", leave);
    tree.add_handler(ANYONE, "room kick <player:word>", |lobby, requester, call| {
        lobby.kick_from_room(requester, &word(call, "player")?).map(done)
    });
    tree.add_handler(ANYONE, "room owner <player:word>", |lobby, requester, call| {
        lobby.name_owner(requester, &word(call, "player")?).map(done)
    });
    tree.add_handler(ANYONE, "room password [password:text]", |lobby, requester, call| {
        let password = Password(call.optional("password").unwrap_or_default());
        change(lobby, requester, |hall| hall.password_hash = room_password_hash(&password))
    });
    tree.add_handler(ANYONE, "room observers <state:on|off>", |lobby, requester, call| {
        let is_allowed = word(call, "state")? == "on";
        let hall = lobby.hall(lobby.room_of(requester)?)?;
        if is_allowed && !hall.is_throwaway && !lobby.owns_world(requester, hall) {
            return Err(Text::key("room-not-world-owner"));
        }
        change(lobby, requester, |hall| hall.observer_setting = Some(is_allowed))
    });
    tree.add_handler(ANYONE, "room limit <players:1..65535>", |lobby, requester, call| {
        change(lobby, requester, |hall| hall.players_max = call.optional("players"))
    });
    tree.add_handler(ANYONE, "travel", last_travel);
    tree.add_handler(ANYONE, "travel <destination:text>", |lobby, requester, call| {
        lobby.travel(requester, &word(call, "destination")?).map(later)
    });
    tree.add_handler(ANYONE, "preload <destination:text>", |lobby, requester, call| {
        lobby.preload(requester, &word(call, "destination")?).map(later)
    });
    tree.add_handler(ANYONE, "rotation list", show_rotation);
    tree.add_handler(ANYONE, "rotation add <destination:text>", |lobby, requester, call| {
        lobby.add_to_rotation(requester, word(call, "destination")?)?;
        show_rotation(lobby, requester, call)
    });
    tree.add_handler(ANYONE, "rotation clear", |lobby, requester, _| {
        change(lobby, requester, |hall| (hall.rotation, hall.missing_maps) = Default::default())
    });
    tree.add_handler(ANYONE, "rotation next", |lobby, requester, _| {
        let room = lobby.steered_room(requester)?;
        let next = lobby.next_map(room)?;
        lobby.send_room(requester, room, next).map(later)
    });
    tree.add_handler(ANYONE, "world list", list_worlds);
    tree.add_handler(ANYONE, "world delete <name:text>", |lobby, requester, call| {
        lobby.delete_world(requester, &word(call, "name")?).map(done)
    });
    tree.add_handler(ANYONE, "replay save [file:text]", |lobby, requester, call| {
        replay(lobby, requester, call, false)
    });
    tree.add_handler(ANYONE, "replay last [file:text]", |lobby, requester, call| {
        replay(lobby, requester, call, true)
    });
}

fn list(lobby: &mut Lobby, _: Requester, _: &Arguments) -> Run {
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
fn create(lobby: &mut Lobby, requester: Requester, call: &Arguments) -> Run {
    let (name, typed) =
        (word(call, "name")?, call.optional::<String>("destination").unwrap_or_default());
    let (name, typed) = name
        .split_once('?')
        .map_or((&*name, typed.clone()), |(name, options)| (name, format!("?{options}&{typed}")));
    let name = lobby.check_new_room(requester, name)?;
    lobby.afford_chore(requester)?;
    let (world, options) = Options::parse(&typed)?;
    let may_create = world.is_empty() || options.mode.is_some() || options.seed.is_some();
    // A room's name is never a path, even from the console.
    if world.is_empty() && is_path(&name) {
        return Err(Text::key("travel-bad-name").with("world", name));
    }
    let found = lobby.resolve(
        requester,
        if world.is_empty() { &name } else { world },
        options.clone(),
        may_create,
    )?;
    // A throwaway copy has to be asked for by name.
    let is_unasked_copy =
        world.is_empty() && found.purpose == crate::destination::Purpose::Template;
    let destination =
        if is_unasked_copy { lobby.new_map(requester, &name, options)? } else { found };
    let room = lobby.open_room(requester, name, destination).id;
    let observes = !lobby.privileges(requester).contains(Privileges::PLAY);
    requester.member().and_then(|id| lobby.move_into(id, room, observes));
    Ok(Reply::Later)
}

fn close(lobby: &mut Lobby, requester: Requester, call: &Arguments) -> Run {
    let name = call.optional::<String>("name");
    let room =
        name.as_ref().map_or_else(|| lobby.room_of(requester), |name| lobby.room_named(name));
    // One of the server's own that could not open is struck off.
    if room.is_err()
        && lobby.demand(requester, SERVER).is_ok()
        && name.is_some_and(|it| lobby.records.rooms.remove(&room_key(&it)).is_some())
    {
        return Ok(done(()));
    }
    lobby.close_room(requester, room?).map(later)
}

fn join(lobby: &mut Lobby, requester: Requester, call: &Arguments, observes: bool) -> Run {
    let room = lobby.room_named(&word(call, "name")?)?;
    if requester == Requester::Console {
        lobby.console.room = room;
        return reply(Text::key("room-console-in").with("room", &lobby.hall(room)?.name));
    }
    let entrance = Entrance {
        room: None,
        password: Password(call.optional("password").unwrap_or_default()),
        observes,
    };
    lobby.join(lobby.player(requester)?.0, room, &entrance).map(|()| Reply::Now(Vec::new()))
}

fn leave(lobby: &mut Lobby, requester: Requester, _: &Arguments) -> Run {
    let (id, _) = lobby.player(requester)?;
    lobby.room_of(requester)?;
    lobby.leave_room(id, false);
    Ok(Reply::Now(Vec::new()))
}

fn change(lobby: &mut Lobby, requester: Requester, edit: impl FnOnce(&mut Hall)) -> Run {
    let room = lobby.check_controls(requester, lobby.room_of(requester)?)?;
    edit(lobby.hall_mut(room)?);
    lobby.keep_room(room);
    Ok(done(()))
}

fn last_travel(lobby: &mut Lobby, requester: Requester, _: &Arguments) -> Run {
    let hall = lobby.hall(lobby.room_of(requester)?)?;
    let steps =
        hall.last_travel.iter().map(|(name, took)| format!("{name} {} ms", took.as_millis()));
    reply(
        Text::key("travel-last")
            .with("world", &hall.destination.name)
            .with("steps", Vec::from_iter(steps).join(", ")),
    )
}

fn show_rotation(lobby: &mut Lobby, requester: Requester, _: &Arguments) -> Run {
    let describe = |(_, it): &(String, crate::destination::Destination)| match &it.world.mode {
        Some(mode) => format!("{} ({mode})", it.name),
        None => it.name.clone(),
    };
    listed("rotation-list", lobby.hall(lobby.room_of(requester)?)?.rotation.iter().map(describe))
}

fn list_worlds(lobby: &mut Lobby, requester: Requester, _: &Arguments) -> Run {
    let describe = |folder: String| match lobby.records.worlds.get(&folder) {
        Some(world) if world.owner.is_of_computer() => format!("{folder} ({})", world.label),
        Some(world) => format!("{folder} ({}: {})", world.owner, world.label),
        None => folder,
    };
    let worlds: Vec<_> =
        match lobby.player(requester).ok().filter(|(_, it)| !it.privileges.contains(SERVER)) {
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
fn replay(lobby: &mut Lobby, requester: Requester, call: &Arguments, wants_last: bool) -> Run {
    let in_folder = |name: String| {
        let file = lobby.data.path().join("replays").join(name);
        if file.extension().is_some() { file } else { file.with_extension(REPLAY_EXTENSION) }
    };
    let file = match call.optional::<String>("file") {
        Some(_) if requester != Requester::Console => return Err(Text::key("replay-no-file")),
        Some(path) if is_path(&path) => Some(crate::files::typed_path(&path)?),
        Some(name) => Some(in_folder(name)),
        None if requester.member().is_some() => None,
        None => {
            let time = humantime::format_rfc3339_seconds(
                SystemTime::UNIX_EPOCH + Duration::from_secs(lobby.wall_s()),
            );
            let stem = format!("{time}-room{}", lobby.room_of(requester)?.0).replace(':', "");
            let names = (1..).map(|n| if n == 1 { stem.clone() } else { format!("{stem}-{n}") });
            names.map(in_folder).find(|file| !file.exists())
        }
    };
    lobby.ask_replay(requester, wants_last, file).map(later)
}
