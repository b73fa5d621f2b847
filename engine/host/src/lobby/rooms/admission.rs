//! Whether a member may enter a room, or stay in it, and as what.

use loam_protocol::{Entrance, Privileges, Text};

use super::{
    access::{Access, hash_room_password},
    entry::RoomEntry,
    list::Rooms,
};
use crate::{
    lobby::{
        accounts::Passwords,
        env::Env,
        members::{Member, Members},
        worlds::Worlds,
    },
    messages::Requester,
};

/// Further observers of one room are refused.
const OBSERVERS_MAX: u16 = 256;

/// Returns whether the member would be an observer.
pub(crate) fn check_admission(
    env: &Env,
    members: &Members,
    worlds: &Worlds,
    passwords: &mut Passwords,
    room: &RoomEntry,
    member: &Member,
    entrance: &Entrance,
) -> Result<bool, Text> {
    let (info, access, actor) =
        (room.info(env, members), room.access(), member.actor(Requester::Menu));
    let refuse =
        |key: &str| Err(Text::key(key).with("room", &info.name).with("max", info.players_max));
    let is_exempt = access.is_exempt(&actor);
    // A seat that is kept is its owner's way back in, past the room's limit and its password.
    let has_seat = room.has_seat(member.name());
    let is_full = info.players >= info.players_max
        || room.game().is_some_and(|game| game.open_seat().is_none());
    let observes = !has_seat
        && (entrance.observes || !actor.has(Privileges::PLAY) || is_full && room.game().is_some());
    let has_place = if observes { info.observers < OBSERVERS_MAX } else { !is_full || has_seat };
    if member.room() == Some(room.id()) {
        return refuse("room-already-in");
    }
    if room.is_closing() {
        return refuse("room-busy");
    }
    if !is_exempt && access.is_kicked(member.name(), env.now()) {
        return refuse("room-barred");
    }
    if observes && !info.allows_observers && !worlds.is_owner(env, &actor, room.destination()) {
        return refuse(if is_full && !entrance.observes {
            "room-full"
        } else {
            "room-no-observers"
        });
    }
    if !has_place {
        return refuse("room-full");
    }
    if !has_seat {
        check_password(env, passwords, (room.name(), access), member, entrance)?;
    }
    Ok(observes)
}

pub(crate) fn check_password(
    env: &Env,
    passwords: &mut Passwords,
    (room, access): (&str, &Access),
    member: &Member,
    entrance: &Entrance,
) -> Result<(), Text> {
    if !access.has_password() || access.is_exempt(&member.actor(Requester::Menu)) {
        return Ok(());
    }
    let given = hash_room_password(&entrance.password);
    let has_pass =
        env.settings().cluster().is_some() && entrance.code == access.pass_for(member.name());
    let is_right = has_pass || given == access.password_hash();
    if given.is_some() || entrance.code.is_some() && env.settings().cluster().is_some() {
        passwords.count_room_guess(member.address(), is_right, env.now())?;
    }
    let key = if given.is_some() { "room-wrong-password" } else { "room-needs-password" };
    if is_right { Ok(()) } else { Err(Text::key(key).with("room", room)) }
}

/// Where observers are not allowed, only staff and a world's owner stay as such. Before and after a
/// match, all may.
pub(crate) fn evict_observers(
    env: &Env,
    rooms: &mut Rooms,
    members: &mut Members,
    worlds: &Worlds,
) {
    let mut evicted = Vec::new();
    for room in rooms.iter().filter(|room| room.world().is_some() && !room.allows_observers()) {
        for member in room.members(members).filter(|member| room.is_watching_play(member)) {
            if !worlds.is_owner(env, &member.actor(Requester::Menu), room.destination()) {
                evicted
                    .push((member.id(), Text::key("room-no-observers").with("room", room.name())));
            }
        }
    }
    for (id, reason) in evicted {
        rooms.evict(members, id, reason, env.now());
    }
}
