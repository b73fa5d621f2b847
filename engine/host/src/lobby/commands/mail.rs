//! Commands about players who may be away: `mail` and `seen`.

use loam_commands::{ANYONE, MODERATE, Tree};
use loam_protocol::{ChatKind, Text};
use loam_store::Letter;

use super::{
    handler::{CommandResult, Handler, LobbyCall, Response, reply},
    roles::unknown,
};
use crate::{durations::roughly, lobby::parts::Parts};

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(ANYONE, "mail", read);
    tree.add(ANYONE, "mail read", read);
    tree.add(ANYONE, "mail send <player:word> <text:text>", send);
    // A letter that came a moment ago must not go unread.
    tree.add(ANYONE, "mail clear", |lobby, call| {
        let count = lobby.mail.discard(call.actor.player()?.1, |it| it.is_read);
        reply(Text::key("mail-cleared").with_count("count", count))
    });
    tree.add(ANYONE, "seen <player:word>", seen);
}

fn read(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let (letters, wall_s) = (lobby.mail.read(call.actor.player()?.1), lobby.env.wall_s());
    if letters.is_empty() {
        return reply(Text::key("mail-none"));
    }
    let line = |Letter { from, at_s, text, .. }| {
        Text::key("mail-letter")
            .with("player", from)
            .with("time", roughly(wall_s.saturating_sub(at_s)))
            .with("text", text)
    };
    Ok(Response::Lines(letters.into_iter().map(line).collect()))
}

fn send(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    if !lobby.env.settings().community.mail {
        return Err(Text::key("community-off").with("word", "mail"));
    }
    let from = lobby.chat().correspondent(&call.actor)?.to_owned();
    let typed = call.arguments.player_name()?;
    let account = lobby.accounts.get(&typed).ok_or_else(|| unknown(&typed))?;
    lobby.members.limit_costly_request(&call.actor, lobby.env.now())?;
    let sent = Text::key("mail-sent").with("player", &account.name);
    // The sender is not told of being ignored.
    if call.actor.name().is_none_or(|it| !account.ignored.contains(it)) {
        let letter =
            Letter { from, at_s: lobby.env.wall_s(), text: call.text("text")?, is_read: false };
        lobby.mail.deliver(&typed, letter)?;
        if let Some(member) = lobby.members.named(&typed) {
            member.tell(
                ChatKind::Notice,
                Text::key("mail-waiting").with_count("count", lobby.mail.unread(&typed)),
            );
        }
    }
    reply(sent)
}

fn seen(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let (name, is_moderator) = (call.arguments.player_name()?, call.actor.has(MODERATE));
    if !lobby.env.settings().community.seen && !is_moderator {
        return Err(Text::key("community-off").with("word", "seen"));
    }
    let (member, account) = (lobby.members.named(&name), lobby.accounts.get(&name));
    let line = match (member, account.map(|it| it.last_seen_s)) {
        (Some(member), _) => Text::key("seen-online").with("player", member.name()),
        _ if lobby.network.view().presence(&name).is_some() => {
            Text::key("seen-online").with("player", &name)
        }
        (None, Some(Some(at_s))) => Text::key("seen-ago")
            .with("player", &name)
            .with("time", roughly(lobby.env.wall_s().saturating_sub(at_s))),
        (None, Some(None)) => Text::key("seen-never").with("player", &name),
        (None, None) => return Err(unknown(&name)),
    };
    let address = member.and_then(|it| it.address()).or(account.and_then(|it| it.last_address));
    let address =
        address.filter(|_| is_moderator).map(|it| Text::key("seen-address").with("address", it));
    Ok(Response::Lines([line].into_iter().chain(address).collect()))
}
