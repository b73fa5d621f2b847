//! Kicks, mutes and bans.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;
use loam_commands::{MODERATE, Tree, with_suggestion};
use loam_net::address_group;
use loam_protocol::{ChatKind, PlayerName, Text, clean_line};
use loam_store::Sanction;

use super::handler::{CommandResult, Handler, LobbyCall, Response, done};
use crate::{
    durations::{read_seconds, roughly},
    lobby::{
        accounts::{SanctionKind, describe_sanction},
        actions,
        chat::SERVER_NAME,
        members::Member,
        parts::Parts,
    },
};

/// A reason for closing must fit one packet.
const REASON_CHARS_MAX: usize = 200;

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(MODERATE, "kick <player:word> [reason:text]", kick);
    tree.add(MODERATE, "mute <player:word> [time-and-reason:text]", mute);
    tree.add(MODERATE, "unmute <player:word>", |lobby, call| {
        let name = call.arguments.player_name()?;
        if lobby.moderation.lift(SanctionKind::Mute, &name.identity()) {
            done()
        } else {
            Err(no_sanction(name))
        }
    });
    tree.add(MODERATE, "mutes", |lobby, _| list(lobby, SanctionKind::Mute, "mute-is"));
    tree.add(MODERATE, "ban <player-or-address:word> [time-and-reason:text]", |lobby, call| {
        ban(lobby, call, &BanTarget::read(call)?)
    });
    tree.add(MODERATE, "ban-address <player:word> [time-and-reason:text]", |lobby, call| {
        let name = call.arguments.player_name()?;
        actions::check_rank(lobby, &call.actor, &name)?;
        let last = lobby
            .accounts
            .get(&name)
            .filter(|it| it.last_seen_s.is_some())
            .map(|it| it.last_address);
        let address = lobby
            .members
            .named(&name)
            .map(Member::address)
            .or(lobby.network.view().presence(&name).map(|it| it.address))
            .or(last);
        let address = address.ok_or_else(|| Text::key("ban-no-address").with("player", name))?;
        ban(lobby, call, &BanTarget::Address(address.unwrap_or(Ipv4Addr::LOCALHOST.into())))
    });
    tree.add(MODERATE, "unban <player-or-address:word>", |lobby, call| {
        let key = BanTarget::read(call)?.key();
        if lobby.moderation.lift(SanctionKind::Ban, &key) { done() } else { Err(no_sanction(key)) }
    });
    tree.add(MODERATE, "bans", |lobby, _| list(lobby, SanctionKind::Ban, "ban-is"));
}

enum BanTarget {
    Name(PlayerName),
    Address(IpAddr),
    Range(IpNet),
}

impl BanTarget {
    fn read(call: &LobbyCall) -> Result<Self, Text> {
        let typed = call.text("player-or-address")?;
        let one = |address| Self::Address(address_group(address));
        // What is smaller than one subscriber's network stands for all of that.
        let range = |range: IpNet| match range {
            IpNet::V4(it) if it.prefix_len() == 32 => one(range.addr()),
            IpNet::V6(it) if it.prefix_len() >= 64 => one(range.addr()),
            _ => Self::Range(range.trunc()),
        };
        let target = typed.parse().map(one).ok().or(typed.parse().map(range).ok());
        target
            .or(typed.parse().map(Self::Name).ok())
            .ok_or_else(|| Text::key("ban-bad-target").with("word", typed))
    }

    fn covers(&self, player: &PlayerName, from: Option<IpAddr>) -> bool {
        match self {
            Self::Name(name) => player == name,
            Self::Address(address) => from == Some(*address),
            Self::Range(range) => from.is_some_and(|address| range.contains(&address)),
        }
    }

    fn key(&self) -> String {
        match self {
            Self::Name(name) => name.identity(),
            Self::Address(address) => address.to_string(),
            Self::Range(range) => range.to_string(),
        }
    }
}

fn no_sanction(target: impl ToString) -> Text {
    Text::key("sanction-none-for").with("target", target)
}

/// A first word that begins with a digit is a time, such as `30m`, `12h` or `7d`.
fn read_sanction(call: &LobbyCall, wall_s: u64) -> Result<Sanction, Text> {
    let typed = call.optional_text("time-and-reason").unwrap_or_default();
    let (time, reason) = match typed.starts_with(|c: char| c.is_ascii_digit()) {
        true => {
            typed.split_once(' ').map_or((Some(&*typed), ""), |(time, reason)| (Some(time), reason))
        }
        false => (None, &*typed),
    };
    let until_s = time.map(read_seconds).transpose()?.map(|seconds| wall_s.saturating_add(seconds));
    let by = call.actor.name().map_or(SERVER_NAME, PlayerName::as_str).to_owned();
    Ok(Sanction {
        until_s,
        reason: clean_line(reason, REASON_CHARS_MAX),
        given: Some((by, wall_s)),
    })
}

fn list(lobby: &mut Parts, kind: SanctionKind, key: &str) -> CommandResult {
    let wall_s = lobby.env.wall_s();
    let sanctions = lobby.moderation.list(kind, wall_s);
    let mut lines = Vec::from_iter(sanctions.map(|(target, sanction)| {
        let line = describe_sanction(key, sanction, wall_s).with("target", target);
        match (line, &sanction.given) {
            (Text::Key(key, arguments), Some((by, at_s))) => Text::Key(key + "-by", arguments)
                .with("by", by)
                .with("ago", roughly(wall_s.saturating_sub(*at_s))),
            (line, _) => line,
        }
    }));
    if lines.is_empty() {
        lines.push(Text::key("sanction-none"));
    }
    Ok(Response::Lines(lines))
}

fn kick(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let typed = call.text("player")?;
    let name = match (lobby.members.find(&typed), lobby.network.view().remote_player(&typed)) {
        (Err(_), Some(remote)) => lobby.network.check_in_touch().map(|()| remote.name.clone())?,
        (member, _) => member?.name().clone(),
    };
    actions::check_rank(lobby, &call.actor, &name)?;
    let reason = match call.optional_text("reason") {
        Some(reason) => {
            Text::key("end-kicked-for").with("reason", clean_line(&reason, REASON_CHARS_MAX))
        }
        None => Text::key("end-kicked"),
    };
    match lobby.members.id_of(&name) {
        Some(id) => actions::expel(lobby, id, &reason),
        None => actions::expel_remote(lobby, &name, reason),
    }
    done()
}

fn mute(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let (name, wall_s) = (call.arguments.player_name()?, lobby.env.wall_s());
    actions::check_rank(lobby, &call.actor, &name)?;
    let mute = read_sanction(call, wall_s)?;
    if let Some(member) = lobby.members.named(&name) {
        member.tell(ChatKind::Error, describe_sanction("chat-muted", &mute, wall_s));
    }
    let done = describe_sanction("mute-is", &mute, wall_s).with("target", &name);
    lobby.moderation.drop_expired(SanctionKind::Mute, wall_s);
    lobby.moderation.impose(SanctionKind::Mute, name.identity(), mute);
    Ok(Response::Lines([done].into_iter().chain(warn_if_unknown(lobby, &name)).collect()))
}

fn ban(lobby: &mut Parts, call: &LobbyCall, target: &BanTarget) -> CommandResult {
    let wall_s = lobby.env.wall_s();
    let ban = read_sanction(call, wall_s)?;
    let covered = || lobby.members.iter().filter(|it| target.covers(it.name(), it.address()));
    let mut warning = None;
    match target {
        BanTarget::Name(name) => {
            actions::check_rank(lobby, &call.actor, name)?;
            warning = warn_if_unknown(lobby, name);
        }
        BanTarget::Address(address) if address.is_loopback() => {
            return Err(Text::key("ban-loopback"));
        }
        BanTarget::Address(_) | BanTarget::Range(_) => {
            let remote = lobby
                .network
                .view()
                .remote_players()
                .filter(|it| target.covers(&it.name, it.address));
            for name in covered().map(Member::name).chain(remote.map(|it| &it.name)) {
                actions::check_rank(lobby, &call.actor, name)?;
            }
        }
    }
    // Whoever bans a range may be in it.
    let room = lobby.rooms.of(&call.actor).ok().map(|it| it.name().to_owned());
    for id in Vec::from_iter(covered().map(Member::id)) {
        actions::expel(lobby, id, &describe_sanction("end-banned", &ban, wall_s));
    }
    let (banned, by) = (target.key(), call.actor.name().map_or(SERVER_NAME, PlayerName::as_str));
    tracing::info!(
        event = "ban",
        player = banned,
        room,
        by,
        reason = ban.reason,
        "{by} banned {banned}"
    );
    let done = describe_sanction("ban-is", &ban, wall_s).with("target", target.key());
    lobby.moderation.drop_expired(SanctionKind::Ban, wall_s);
    lobby.moderation.impose(SanctionKind::Ban, target.key(), ban);
    Ok(Response::Lines([done].into_iter().chain(warning).collect()))
}

/// A misspelt name would leave the player who was meant at large.
fn warn_if_unknown(lobby: &Parts, name: &PlayerName) -> Option<Text> {
    if actions::grants_of(lobby, name).is_some() || lobby.network.view().presence(name).is_some() {
        return None;
    }
    let known = lobby.accounts.identities().chain(lobby.members.identities()).map(String::as_str);
    let warning = Text::key("sanction-unknown-name").with("player", name);
    Some(with_suggestion(warning, &name.identity(), known))
}
