//! Acting on what rooms report.

use std::time::Duration;

use loam_protocol::{MatchPhase, RoomId, Text};
use loam_sim::HostRequest;

use super::{
    actions,
    commands::LobbyCommands,
    network::{Ending, Errand, Refusal},
    parts::Parts,
    requests,
    rooms::MAIN_ROOM,
};
use crate::{
    HostError,
    messages::{Requester, ToLobby, ToRoom},
};

pub(super) fn handle(lobby: &mut Parts, commands: &LobbyCommands, id: RoomId, message: ToLobby) {
    let Some(room) = lobby.rooms.get_mut(id) else { return };
    match message {
        ToLobby::Entered(member) => {
            if let Some(player) = lobby
                .members
                .get(member)
                .filter(|it| !it.has_chat_log())
                .map(|it| it.name().as_str())
            {
                tracing::info!(
                    event = "enter",
                    player,
                    room = room.name(),
                    "{player} entered {}",
                    room.name()
                );
            }
            room.greet(&mut lobby.members, member)
        }
        ToLobby::Disconnected(member, reason) => actions::disconnect(lobby, member, &reason),
        ToLobby::Request(member, request) => {
            requests::handle(lobby, commands, member, request);
            if let Some(room) = lobby.rooms.get(id) {
                room.send(ToRoom::RequestHandled(member));
            }
        }
        ToLobby::ScheduledCommand(command, arguments) => {
            commands.run_scheduled(lobby, id, command, arguments)
        }
        ToLobby::Command(member, line) => commands.run_own(lobby, Requester::Chat(member), &line),
        ToLobby::ConsoleAnswer(answer) => lobby.console.answer_in_english(answer),
        ToLobby::Answer(requester, answer) => lobby.answer(requester, answer),
        ToLobby::Notice(text) => room.announce(&lobby.members, text),
        ToLobby::GameChat(kind, text) => room.log_chat(kind, text),
        ToLobby::Chat(member, line) => {
            let actor = lobby.actor(Requester::Chat(member));
            // One who has moved on meanwhile did not say it to their new room.
            if actor.room() == Some(id)
                && let Err(reason) = lobby.chat().say(&actor, &line)
            {
                lobby.answer(actor.requester(), Err(vec![reason]));
            }
        }
        ToLobby::GameRequest(request) => carry_out(lobby, commands, id, request),
        ToLobby::Arrived { destination, world, reserved } => {
            let (lineup, is_throwaway) =
                (lobby.env.games().lineup(&world.mode), world.is_throwaway);
            room.arrive(&mut lobby.members, destination, world, lineup);
            lobby.saved_rooms.update(&lobby.env, room);
            match lobby.env.settings().owner {
                _ if is_throwaway => {}
                Some(_) => lobby.accounts.note_belongings(&reserved),
                None => actions::reserve_names(lobby, reserved),
            }
        }
        ToLobby::Travelled { requester, steps, result } => {
            let took: Duration = steps.iter().map(|(_, took)| *took).sum();
            let done = Text::key(if room.is_arena() { "travel-done-arena" } else { "travel-done" })
                .with("world", &room.destination().name)
                .with("ms", took.as_millis());
            room.finish_travel(steps, lobby.env.now());
            answer_with_result(lobby, requester, result.map(|()| done));
        }
        ToLobby::Preloaded(requester, result) => {
            answer_with_result(lobby, requester, result.map(|()| Text::key("preload-done")))
        }
        ToLobby::MatchOver(serial, result) => {
            let is_current = room.world().is_some_and(|world| world.serial == serial);
            if is_current && room.game().is_some_and(|game| game.phase() == MatchPhase::Playing) {
                room.announce(&lobby.members, result);
                room.end_match(lobby.env.now());
            }
        }
        ToLobby::Replay(requester, file) => {
            if let Some(member) = requester.member().and_then(|id| lobby.members.get_mut(id)) {
                member.begin_replay_download(file);
            }
        }
        ToLobby::Metrics(metrics) => lobby.counters.update_room(room, *metrics),
        ToLobby::Suspended(is_suspended) => room.set_suspended(is_suspended),
        ToLobby::Replica(state) => room.set_replica(state),
        ToLobby::CloseFailed(requester, cause) => {
            room.cancel_closing();
            answer_with_result(lobby, requester, Err(cause));
        }
        ToLobby::Closed(outcome) => remove_room(lobby, id, outcome),
    }
}

/// Only the main room's game acts on the whole server.
fn carry_out(lobby: &mut Parts, commands: &LobbyCommands, room: RoomId, request: HostRequest) {
    let requester = Requester::Timer(room);
    match (request, room == MAIN_ROOM) {
        (HostRequest::Stop, true) => lobby.env.request_stop(),
        (HostRequest::Stop, false) => {
            if let Err(reason) = lobby.rooms.close(&lobby.actor(requester), room) {
                lobby.answer(requester, Err(vec![reason]));
            }
        }
        (HostRequest::Ban(name), true) => commands.run(lobby, requester, format!("ban {name}")),
        (HostRequest::Unban(name), true) => commands.run(lobby, requester, format!("unban {name}")),
        (request, _) => tracing::warn!("only the main room's game can ask for this: {request:?}"),
    }
}

fn remove_room(lobby: &mut Parts, id: RoomId, outcome: Result<(), HostError>) {
    let Some(room) = lobby.rooms.get(id) else { return };
    let key = match &outcome {
        Ok(()) => "room-closed",
        Err(HostError::Crashed) => "room-crashed",
        Err(_) => "room-failed",
    };
    let notice = Text::key(key).with("room", room.name());
    let ending = match &outcome {
        Ok(()) if room.is_moving() => Ending::Moved,
        Ok(()) => Ending::Closed,
        Err(cause) => {
            let is_transient = matches!(cause, HostError::Cluster(it) if it.is_transient());
            Ending::Failed(Refusal { cause: cause.to_string(), is_transient })
        }
    };
    let goes_on = lobby.network.is_joined() && !matches!(ending, Ending::Closed);
    lobby.network.send(Errand::Ended(id, ending));
    let (world, now) = (room.destination().name.clone(), lobby.env.now());
    let members =
        Vec::from_iter(room.members(&lobby.members).map(|it| (it.id(), room.entrance_for(it))));
    for (member, entrance) in members.into_iter().rev() {
        if goes_on {
            lobby.rooms.begin_journey(&mut lobby.members, member, entrance, &world, now);
        } else {
            lobby.rooms.evict(&mut lobby.members, member, notice.clone(), now);
        }
    }
    let Some(room) = lobby.rooms.remove(id) else { return };
    lobby.console.note_room_closed(&lobby.env, id);
    lobby.counters.remove_room(&room, outcome.is_err(), goes_on);
    match &outcome {
        Ok(()) if goes_on => tracing::info!("the room {} goes on at another server", room.name()),
        Ok(()) => {
            tracing::info!("the room {} has closed", room.name());
            lobby.saved_rooms.note_closed(room.name(), room.access());
        }
        Err(cause) => {
            tracing::error!("the room {} has closed: {cause}", room.name());
            if !goes_on {
                lobby.saved_rooms.note_failed(room.name(), room.access(), notice.clone());
            }
        }
    }
    if let Some(requester) =
        room.waiting_requester().filter(|it| *it != Requester::Timer(id) || outcome.is_ok())
    {
        answer_with_result(lobby, requester, outcome.map(|()| notice));
    }
}

/// Answers a request that a room has carried out. A cause may name the server's files, so only
/// operators are told it.
fn answer_with_result(lobby: &mut Parts, requester: Requester, result: Result<Text, HostError>) {
    match result {
        Ok(done) if requester == Requester::Console => {
            lobby.answer_once_stored(requester, vec![done])
        }
        Ok(done) => lobby.answer(requester, Ok(vec![done])),
        Err(cause) if lobby.actor(requester).is_operator() => {
            lobby.answer(requester, Err(vec![Text::plain(cause.to_string())]))
        }
        Err(cause) => {
            tracing::warn!("{cause}");
            lobby.answer(requester, Err(vec![Text::key("travel-no-cause")]));
        }
    }
}
