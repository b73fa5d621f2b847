//! Commands for talking, and for seeing who is online.

use loam_commands::{ANYONE, MODERATE, Tree};
use loam_protocol::{ChatKind, Text};

use super::handler::{
    CommandResult, Handler, LobbyCall, Response, done, no_reply, reply, reply_list,
};
use crate::lobby::{listing::REMOTE_PLAYERS_MAX, members::Member, parts::Parts};

/// Further players cannot be ignored.
const IGNORED_MAX: usize = 256;

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(ANYONE, "who", who);
    tree.add(ANYONE, "motd", |lobby, _| {
        Ok(Response::Lines(lobby.env.motd().split('\n').map(Text::plain).collect()))
    });
    tree.add(ANYONE, "tell <player:word> <text:text>", tell);
    tree.add(ANYONE, "team <text:text>", |lobby, call| {
        lobby.chat().tell_team(&call.actor, &call.text("text")?)?;
        no_reply()
    });
    tree.add(ANYONE, "ignore [player:word]", |lobby, call| ignore(lobby, call, true));
    tree.add(ANYONE, "unignore <player:word>", |lobby, call| ignore(lobby, call, false));
    tree.add(MODERATE, "say <text:text>", |lobby, call| {
        lobby.chat().tell_everyone(&call.actor, &call.text("text")?);
        done()
    });
}

fn who(lobby: &mut Parts, _: &LobbyCall) -> CommandResult {
    let describe = |member: &Member| {
        let room = member.room().and_then(|room| lobby.rooms.get(room));
        let place = room.map(|room| format!("{}, ", room.name())).unwrap_or_default();
        let role =
            if room.is_some_and(|room| !room.is_player(member)) { "observing, " } else { "" };
        format!("{} ({place}{role}{} ms)", member.name(), member.connection().latency_ms())
    };
    let view = lobby.network.view();
    let remote = view.remote_players().filter(|it| lobby.members.id_of(&it.name).is_none());
    let remote = remote.take(REMOTE_PLAYERS_MAX).map(|player| {
        let place =
            view.room_of(player).map(|room| format!("{}, ", room.name())).unwrap_or_default();
        let role = if player.is_observer { "observing, " } else { "" };
        format!("{} ({place}{role}{} ms)", player.name, player.latency_ms)
    });
    reply_list("players-list", lobby.members.iter().map(describe).chain(remote))
}

fn tell(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let echo = lobby.chat().whisper(&call.actor, &call.text("player")?, &call.text("text")?)?;
    let Ok(speaker) = lobby.members.of(&call.actor) else { return reply(echo) };
    speaker.tell(ChatKind::Whisper, echo);
    no_reply()
}

fn ignore(lobby: &mut Parts, call: &LobbyCall, is_ignored: bool) -> CommandResult {
    let (id, own_name) = call.actor.player()?;
    let mut ignored = lobby.members.of(&call.actor)?.ignored().to_vec();
    if call.optional_text("player").is_some() {
        let name = call.arguments.player_name()?;
        ignored.retain(|other| *other != name);
        if is_ignored {
            ignored.push(name);
        }
        if ignored.len() > IGNORED_MAX {
            return Err(Text::key("ignore-full").with("max", IGNORED_MAX));
        }
        lobby.accounts.set_ignored(own_name, &ignored);
        if let Some(member) = lobby.members.get_mut(id) {
            member.set_ignored(ignored.clone());
        }
    }
    reply_list("ignore-list", ignored.iter())
}
