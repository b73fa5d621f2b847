//! Acting on a client's [`LobbyRequest`]: a line of chat, a command, or a choice in a menu.

use loam_protocol::{CHAT_CHARS_MAX, LobbyRequest, RoomSettings, Text, clean_line};

use super::{
    actions,
    actor::Actor,
    commands::LobbyCommands,
    parts::Parts,
    rooms::{Blueprint, RoomEntry, change_seat},
    worlds::TravelOptions,
};
use crate::{
    messages::is_speech,
    messages::{MemberId, Requester},
    secrets::log_command,
};

pub(super) fn handle(
    lobby: &mut Parts,
    commands: &LobbyCommands,
    id: MemberId,
    request: LobbyRequest,
) {
    let via =
        if matches!(request, LobbyRequest::Say(_)) { Requester::Chat } else { Requester::Menu };
    let Some(actor) = lobby.members.get(id).map(|member| member.actor(via)) else { return };
    if let Err(reason) = carry_out(lobby, commands, &actor, request) {
        lobby.answer(actor.requester(), Err(vec![reason]));
    }
}

fn carry_out(
    lobby: &mut Parts,
    commands: &LobbyCommands,
    actor: &Actor,
    request: LobbyRequest,
) -> Result<(), Text> {
    let ((id, name), now) = (actor.player()?, lobby.env.now());
    // Typed lines have a limit of their own.
    if !matches!(request, LobbyRequest::Say(_))
        && let Some(member) = lobby.members.get_mut(id)
    {
        member.limit_request(now)?;
    }
    match request {
        LobbyRequest::Say(typed) => say(lobby, commands, actor, &typed)?,
        LobbyRequest::Create(_) | LobbyRequest::Join(_) if actor.room().is_some() => {
            return Err(Text::key("room-leave-first"));
        }
        LobbyRequest::Create(draft) => create_room(lobby, actor, draft)?,
        LobbyRequest::Join(entrance) => actions::enter_room(lobby, actor, entrance)?,
        LobbyRequest::Leave => actions::leave_room(lobby, actor)?,
        LobbyRequest::Kick(other) => actions::kick_from_room(lobby, actor, other.as_str())?,
        LobbyRequest::HandOver(heir) => actions::hand_over(lobby, actor, heir.as_str())?,
        LobbyRequest::Close => lobby.rooms.close(actor, lobby.rooms.of(actor)?.id())?,
        LobbyRequest::Travel(typed) => {
            actions::travel(lobby, actor, &clean_line(&typed, CHAT_CHARS_MAX))?
        }
        LobbyRequest::FillSeats => lobby.rooms.managed_by(actor)?.game_mut()?.fill_with_computers(),
        LobbyRequest::Start => lobby.rooms.managed_by(actor)?.game_mut()?.force_start()?,
        LobbyRequest::Seat(seat, change) => change_seat(
            &lobby.env,
            &mut lobby.members,
            lobby.rooms.of_mut(actor)?,
            actor,
            seat,
            &change,
        )?,
        LobbyRequest::Ready(is_ready) => {
            lobby.rooms.of_mut(actor)?.game_mut()?.set_ready(name, is_ready)?
        }
        LobbyRequest::AskReplay => actions::request_replay(lobby, actor, false, None)?,
        LobbyRequest::LogOut => actions::log_out(lobby, name),
    }
    Ok(())
}

fn say(
    lobby: &mut Parts,
    commands: &LobbyCommands,
    actor: &Actor,
    typed: &str,
) -> Result<(), Text> {
    let (member, line) = (lobby.members.of(actor)?, clean_line(typed, CHAT_CHARS_MAX));
    if line.is_empty() {
        return Ok(());
    }
    member.connection().limit_talk(member.privileges(), lobby.env.now())?;
    if !line.starts_with('/') {
        return lobby.chat().offer(actor, &line);
    }
    if is_speech(&line) {
        lobby.chat().speaker(actor)?;
    }
    let member = lobby.members.of(actor)?;
    log_command(member.name().as_str(), lobby.rooms.of(actor).ok().map(RoomEntry::name), &line);
    commands.run(lobby, actor.requester(), line);
    Ok(())
}

fn create_room(lobby: &mut Parts, actor: &Actor, draft: RoomSettings) -> Result<(), Text> {
    let name = actions::check_new_room(lobby, actor, &draft.name)?;
    let Parts { env, members, worlds, network, .. } = lobby;
    members.limit_costly_request(actor, env.now())?;
    let seed =
        Some(draft.seed.trim()).filter(|seed| !seed.is_empty()).and_then(|seed| seed.parse().ok());
    let options = TravelOptions {
        mode: draft.mode,
        seed: None,
        players_max: draft.players_max.map(|max| max.max(1)),
    };
    let destination = match &draft.map {
        Some(map) => worlds.resolve(env, network.view().worlds(), actor, map, options, false)?,
        None => worlds.create(env, actor, &name, TravelOptions { seed, ..options })?,
    };
    let mut blueprint = Blueprint::new(actor, name, destination);
    blueprint.access.set_password(&draft.password);
    blueprint.access.set_allows_observers(draft.allows_observers);
    actions::open_room(lobby, actor, blueprint)
}
