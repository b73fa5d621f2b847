//! Who may change a seat.

use loam_protocol::{Occupant, PlayerName, Privileges, SeatChange, Text};

use super::entry::RoomEntry;
use crate::{
    lobby::{actor::Actor, env::Env, members::Members},
    messages::Requester,
};

/// Players change their own seat, and whoever manages the room changes any. Seats are counted from 0.
pub(crate) fn change_seat(
    env: &Env,
    members: &mut Members,
    room: &mut RoomEntry,
    actor: &Actor,
    seat: u8,
    change: &SeatChange,
) -> Result<(), Text> {
    let (at, manages) = (usize::from(seat), room.access().check_manages(actor));
    let no_seat = || Text::key("seat-unknown").with("seat", at + 1);
    let occupant = room.game_mut()?.seats().get(at).ok_or_else(no_seat)?.occupant.clone();
    if *change != SeatChange::Take && !actor.is(occupant.name()) && manages.is_err() {
        return Err(Text::key("seat-not-yours"));
    }
    match change {
        SeatChange::Take if occupant.name().is_some() => Err(Text::key("seat-taken")),
        SeatChange::Take => sit(env, members, room, actor, at),
        SeatChange::Give(name) => {
            let observer = members.find_in(room.id(), name.as_str())?.actor(Requester::Menu);
            if room.has_seat(name) {
                return Err(Text::key("seat-not-observer").with("player", name));
            }
            sit(env, members, room, &observer, at)
        }
        SeatChange::Empty => replace_occupant(members, room, at, Occupant::Nobody),
        SeatChange::Computer => {
            manages?;
            replace_occupant(members, room, at, Occupant::Computer)
        }
        choice => room.game_mut()?.choose(at, choice),
    }
}

fn sit(
    env: &Env,
    members: &mut Members,
    room: &mut RoomEntry,
    player: &Actor,
    at: usize,
) -> Result<(), Text> {
    let (_, name) = player.player()?;
    player.require(Privileges::PLAY)?;
    let info = room.info(env, members);
    let game = room.game_mut()?;
    if game.seat_of(name).is_some() {
        game.check_before_play()?;
    } else if !matches!(game.seats()[at].occupant, Occupant::Player(_))
        && info.players >= info.players_max
    {
        return Err(Text::key("room-full").with("room", info.name).with("max", info.players_max));
    }
    game.vacate(name);
    set_observes(members, name, false);
    replace_occupant(members, room, at, Occupant::Player(name.clone()))
}

/// A player who had the seat becomes an observer.
fn replace_occupant(
    members: &mut Members,
    room: &mut RoomEntry,
    at: usize,
    occupant: Occupant,
) -> Result<(), Text> {
    let game = room.game_mut()?;
    if let Occupant::Player(name) = &game.seats()[at].occupant {
        set_observes(members, name, true);
    }
    game.put(at, occupant);
    Ok(())
}

fn set_observes(members: &mut Members, name: &PlayerName, observes: bool) {
    if let Some(member) = members.named_mut(name) {
        member.set_observes(observes);
    }
}
