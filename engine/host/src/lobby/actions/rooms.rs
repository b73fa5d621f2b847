//! What players do with rooms, from a menu or by a command.

use std::path::PathBuf;

use loam_protocol::{
    ChatKind, Entrance, MatchPhase, PlayerName, Privileges, ROOM_NAME_CHARS_MAX, RoomId, Text,
    clean_line,
};

use super::rank::check_rank;
use crate::{
    destination::Purpose,
    lobby::{
        actor::Actor,
        network::{Order, Plan},
        parts::Parts,
        rooms::{Access, Blueprint, MAIN_ROOM_NAME, check_admission, check_password, room_key},
    },
    messages::ToRoom,
};

/// Returns the name as the room would have it, if the actor may open a room of that name.
pub(in crate::lobby) fn check_new_room(
    lobby: &Parts,
    actor: &Actor,
    typed: &str,
) -> Result<String, Text> {
    let limits = &lobby.env.settings().rooms;
    actor.require(Privileges::ROOMS)?;
    // Each room of a named game runs all its mods once more.
    if lobby.env.game().is_some() && !limits.open_under_named_game {
        actor.require(Privileges::WORLD)?;
    }
    let (name, all) = (clean_line(typed, ROOM_NAME_CHARS_MAX), all_rooms(lobby));
    let rooms_max = limits.max as usize * lobby.network.view().servers().len().max(1);
    let made = || all.iter().filter(|(_, access)| actor.is(access.maker())).count();
    if name.is_empty() || name.starts_with('#') {
        Err(Text::key("room-bad-name"))
    } else if all.iter().any(|(other, _)| room_key(other) == room_key(&name)) {
        Err(Text::key("room-name-taken").with("room", name))
    } else if all.len() >= rooms_max {
        Err(Text::key("room-too-many").with("max", rooms_max))
    } else if !actor.is_operator() && made() >= limits.per_player_max as usize {
        Err(Text::key("room-too-many-own").with("max", limits.per_player_max))
    } else {
        Ok(name)
    }
}

/// Where a player who names no room goes on logging in: to a seat that is kept for them, or to the
/// only room if it is open to all.
pub(super) fn room_on_login<'a>(lobby: &'a Parts, name: &PlayerName) -> Option<&'a str> {
    let seated = lobby.rooms.iter().find(|room| room.has_seat(name)).map(|room| room.name());
    seated.or(match all_rooms(lobby)[..] {
        [(only, access)] if !access.has_password() => Some(only),
        _ => None,
    })
}

/// The name and the access of each room, on this server or another.
fn all_rooms(lobby: &Parts) -> Vec<(&str, &Access)> {
    let view = lobby.network.view();
    let own = lobby.rooms.iter().filter(|room| view.plan(room.name()).is_none());
    let planned = view.plans().values().map(|it| (it.name(), &it.blueprint.access));
    own.map(|it| (it.name(), it.access())).chain(planned).collect()
}

/// Opens a new room, on this server or another, and takes the actor there. They are answered once it is open.
pub(in crate::lobby) fn open_room(
    lobby: &mut Parts,
    actor: &Actor,
    blueprint: Blueprint,
) -> Result<(), Text> {
    let Parts { env, members, rooms, accounts, roles, network, .. } = lobby;
    let (maker, observes) = (actor.requester().member(), !actor.has(Privileges::PLAY));
    if !network.is_joined() {
        let room = rooms.open(env, accounts, roles, Some(actor.requester()), blueprint);
        maker.into_iter().for_each(|id| rooms.move_member(members, id, room, observes, env.now()));
        return Ok(());
    }
    let (view, exists) = (network.view(), blueprint.map.purpose == Purpose::Existing);
    let mut plan = Plan { is_new: true, ..Plan::new(env, view.own_name(), blueprint) };
    // The main room may have been closed, to replace its world.
    plan.blueprint.is_main = actor.is_console() && room_key(plan.name()) == MAIN_ROOM_NAME;
    // A folder that the operator has put here becomes the network's by being opened here.
    if exists && plan.blueprint.map.world().is_some_and(|it| view.world(it).is_none()) {
        plan.wanted = Some(view.own_name().to_owned());
    }
    let (entrance, world) = (
        Entrance { room: Some(plan.name().to_owned()), observes, ..Entrance::default() },
        plan.blueprint.map.name.clone(),
    );
    network.order(actor.requester(), Order::Open(Box::new(plan)))?;
    maker
        .into_iter()
        .for_each(|id| rooms.begin_journey(members, id, entrance.clone(), &world, env.now()));
    Ok(())
}

/// Takes the actor to the room that the entrance names, on this server or another.
pub(in crate::lobby) fn enter_room(
    lobby: &mut Parts,
    actor: &Actor,
    entrance: Entrance,
) -> Result<(), Text> {
    let Parts { env, members, rooms, saved_rooms, passwords, network, .. } = lobby;
    let typed = entrance.room.as_deref().unwrap_or_default();
    let own = rooms.find(typed).map(|room| (room.id(), room.is_moving()));
    let Some(plan) = network.view().plan(typed).filter(|_| !matches!(own, Ok((_, false)))) else {
        let (id, _) = own.map_err(|unknown| saved_rooms.failure_of(typed).unwrap_or(unknown))?;
        return join_room(lobby, actor, id, &entrance);
    };
    network.check_in_touch()?;
    if network.view().is_stuck(plan) {
        return Err(Text::key("room-failed").with("room", plan.name()));
    }
    let member = members.of(actor)?;
    // The room's own server decides, but a slip of the finger must not cost the player the room that they are in.
    check_password(env, passwords, (plan.name(), &plan.blueprint.access), member, &entrance)?;
    rooms.begin_journey(members, member.id(), entrance, &plan.blueprint.map.name, env.now());
    Ok(())
}

pub(in crate::lobby) fn leave_room(lobby: &mut Parts, actor: &Actor) -> Result<(), Text> {
    let (id, _) = actor.player()?;
    match lobby.members.get_mut(id).filter(|it| it.journey().is_some()) {
        Some(member) => member.give_up_journey(None),
        None => {
            lobby.rooms.of(actor)?;
            lobby.rooms.leave(&mut lobby.members, id, lobby.env.now());
        }
    }
    Ok(())
}

fn join_room(
    lobby: &mut Parts,
    actor: &Actor,
    id: RoomId,
    entrance: &Entrance,
) -> Result<(), Text> {
    let Parts { env, members, rooms, worlds, passwords, .. } = lobby;
    let (member, room) = (members.of(actor)?, rooms.get(id).ok_or_else(|| Text::key("room-none"))?);
    let observes = check_admission(env, members, worlds, passwords, room, member, entrance)?;
    rooms.move_member(members, member.id(), id, observes, env.now());
    Ok(())
}

pub(in crate::lobby) fn kick_from_room(
    lobby: &mut Parts,
    actor: &Actor,
    typed: &str,
) -> Result<(), Text> {
    let (room, now) = (lobby.rooms.managed_by(actor)?.id(), lobby.env.now());
    let member = lobby.members.find_in(room, typed)?;
    check_rank(lobby, actor, member.name())?;
    let (id, room) = (member.id(), lobby.rooms.of_mut(actor)?);
    room.access_mut().record_kick(member.name(), now);
    let reason = Text::key("room-kicked").with("room", room.name());
    lobby.rooms.evict(&mut lobby.members, id, reason, now);
    Ok(())
}

/// Makes another member of the actor's room its owner.
pub(in crate::lobby) fn hand_over(
    lobby: &mut Parts,
    actor: &Actor,
    typed: &str,
) -> Result<(), Text> {
    let room = lobby.rooms.managed_by(actor)?;
    let heir = lobby.members.find_in(room.id(), typed)?.name().clone();
    // An owner can choose the map, and ownership passes on, so the server's rooms have none.
    if room.access().belongs_to_server() {
        return Err(Text::key("room-of-server"));
    }
    room.hand_over(&lobby.members, heir);
    Ok(())
}

/// The actor is answered when the travel is over.
pub(in crate::lobby) fn travel(lobby: &mut Parts, actor: &Actor, typed: &str) -> Result<(), Text> {
    let room = lobby.rooms.ready_to_travel(&mut lobby.members, actor, lobby.env.now())?;
    let shared = lobby.network.view().worlds();
    room.travel(
        actor.requester(),
        lobby.worlds.parse_destination(&lobby.env, shared, actor, typed)?,
    )
}

/// A recording shows everything, so a replay of play that goes on is not for every player.
pub(in crate::lobby) fn request_replay(
    lobby: &mut Parts,
    actor: &Actor,
    wants_last: bool,
    file: Option<PathBuf>,
) -> Result<(), Text> {
    let Parts { env, members, rooms, worlds, console, .. } = lobby;
    let (requester, room) = (actor.requester(), rooms.of(actor)?);
    members.limit_costly_request(actor, env.now())?;
    let of_last_map = wants_last
        || match room.game().map(|game| game.phase()) {
            Some(MatchPhase::Seating | MatchPhase::Starting(_)) => true,
            Some(MatchPhase::Playing) => !actor.has(Privileges::MODERATE),
            Some(MatchPhase::Over(_)) => false,
            None if room.is_throwaway() => room.access().check_manages(actor).is_err(),
            None if worlds.is_owner(env, actor, room.destination()) => false,
            None => return Err(Text::key("replay-private")),
        };
    let member = members.of(actor).ok();
    if room.is_closing() || member.is_some_and(|member| member.is_downloading_replay()) {
        return Err(Text::key("replay-busy"));
    }
    if let Some(member) = member.filter(|_| of_last_map && !wants_last) {
        member.tell(ChatKind::Notice, Text::key("replay-of-last-map"));
    }
    let own_worlds = (!actor.is_staff()).then(|| worlds.own_dirs(env, actor));
    room.send(ToRoom::Replay { requester, of_last_map, own_worlds, file });
    console.note_passed_to_room(requester);
    Ok(())
}
