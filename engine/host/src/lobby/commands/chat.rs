//! Commands for talking, and for seeing who is online.

use loam_commands::{ANYONE, MODERATE, Tree};
use loam_protocol::{ChatKind, PlayerName, Text};

use super::handler::{
    CommandResult, Handler, LobbyCall, Response, done, no_reply, reply, reply_list,
};
use crate::lobby::{
    listing::{REMOTE_PLAYERS_MAX, players_elsewhere},
    parts::Parts,
};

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
    let describe = |name: &PlayerName, room: Option<&str>, is_observer: bool, latency_ms: u16| {
        let place = room.map(|room| format!("{room}, ")).unwrap_or_default();
        let role = if is_observer { "observing, " } else { "" };
        format!("{name} ({place}{role}{latency_ms} ms)")
    };
    let own = lobby.members.iter().map(|member| {
        let room = member.room().and_then(|room| lobby.rooms.get(room));
        let is_observer = room.is_some_and(|room| !room.is_player(member));
        describe(
            member.name(),
            room.map(|it| it.name()),
            is_observer,
            member.connection().latency_ms(),
        )
    });
    let view = lobby.network.view();
    let remote = players_elsewhere(view, &lobby.members).take(REMOTE_PLAYERS_MAX).map(|it| {
        describe(&it.name, view.room_of(it).map(|it| it.name()), it.is_observer, it.latency_ms)
    });
    reply_list("players-list", own.chain(remote))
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
