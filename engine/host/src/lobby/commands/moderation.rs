//! Kicks, mutes and bans.

use std::{net::IpAddr, time::Duration};

use ipnet::IpNet;
use loam_commands::{Arguments, Tree, with_suggestion};
use loam_net::household;
use loam_protocol::{ChatKind, PlayerName, Privileges, Text, clean_line};

use super::{Handler, MODERATE, Reply, Run, SERVER, done, word};
use crate::{
    lobby::{
        Lobby,
        records::{Sanction, Table},
    },
    messages::Requester,
};

/// A reason for closing must fit one packet.
const REASON_CHARS_MAX: usize = 200;

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add_handler(MODERATE, "kick <player:word> [reason:text]", kick);
    tree.add_handler(MODERATE, "mute <player:word> [time-and-reason:text]", mute);
    tree.add_handler(MODERATE, "unmute <player:word>", |lobby, _, call| {
        let name = call.player_name()?;
        lobby
            .records
            .mutes
            .remove(&name.identity())
            .map(|_| done(()))
            .ok_or_else(|| no_sanction(name))
    });
    tree.add_handler(MODERATE, "mutes", |lobby, _, _| {
        list("mute-is", lobby.wall_s(), &mut lobby.records.mutes)
    });
    tree.add_handler(MODERATE, "ban <player-or-address:word> [time-and-reason:text]", ban);
    tree.add_handler(MODERATE, "ban-address <player:word> [time-and-reason:text]", ban_address_of);
    tree.add_handler(MODERATE, "unban <player-or-address:word>", |lobby, _, call| {
        let key = Target::read(call)?.key();
        lobby.records.bans.remove(&key).map(|_| done(())).ok_or_else(|| no_sanction(key))
    });
    tree.add_handler(MODERATE, "bans", |lobby, _, _| {
        list("ban-is", lobby.wall_s(), &mut lobby.records.bans)
    });
}

enum Target {
    Name(PlayerName),
    Address(IpAddr),
    Range(IpNet),
}

impl Target {
    fn read(call: &Arguments) -> Result<Self, Text> {
        let typed = word(call, "player-or-address")?;
        let one = |address| Self::Address(household(address));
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

    fn key(&self) -> String {
        match self {
            Self::Name(name) => name.identity(),
            Self::Address(address) => address.to_string(),
            Self::Range(range) => range.to_string(),
        }
    }
}

impl Lobby {
    /// An owner cannot act against a moderator, nor a moderator against an operator.
    pub(in crate::lobby) fn check_rank(
        &self,
        requester: Requester,
        target: &PlayerName,
    ) -> Result<(), Text> {
        let rank =
            |privileges: Privileges| (privileges.contains(SERVER), privileges.contains(MODERATE));
        let is_above =
            rank(self.privileges_of(target).unwrap_or_default()) > rank(self.privileges(requester));
        if is_above { Err(Text::key("privilege-outranked").with("player", target)) } else { Ok(()) }
    }
}

/// The message `key` takes `$time`, which is `forever` if it has no end, and `$reason`, which may be empty.
pub(in crate::lobby) fn describe_sanction(key: &str, sanction: &Sanction, wall_s: u64) -> Text {
    let left = |until_s: u64| {
        humantime::format_duration(Duration::from_secs(until_s.saturating_sub(wall_s)))
    };
    let time = sanction.until_s.map_or("forever".to_owned(), |until_s| left(until_s).to_string());
    Text::key(key).with("time", time).with("reason", &sanction.reason)
}

fn no_sanction(target: impl ToString) -> Text {
    Text::key("sanction-none-for").with("target", target)
}

/// A first word that begins with a digit is a time, such as `30m`, `12h` or `7d`.
fn read_sanction(call: &Arguments, wall_s: u64) -> Result<Sanction, Text> {
    let typed = call.optional::<String>("time-and-reason").unwrap_or_default();
    let (time, reason) = match typed.starts_with(|c: char| c.is_ascii_digit()) {
        true => {
            typed.split_once(' ').map_or((Some(&*typed), ""), |(time, reason)| (Some(time), reason))
        }
        false => (None, &*typed),
    };
    let read = |time: &str| {
        // In lower case, since `5M` would be five months.
        let seconds = humantime::parse_duration(&time.to_lowercase())
            .ok()
            .map(|it| it.as_secs())
            .filter(|&it| it > 0);
        seconds.ok_or_else(|| Text::key("command-bad-time").with("word", time))
    };
    let until_s = time.map(read).transpose()?.map(|seconds| wall_s.saturating_add(seconds));
    Ok(Sanction { until_s, reason: clean_line(reason, REASON_CHARS_MAX) })
}

fn list(key: &str, wall_s: u64, sanctions: &mut Table<Sanction>) -> Run {
    sanctions.drop_expired(wall_s);
    let line =
        |(target, it): (&String, _)| describe_sanction(key, it, wall_s).with("target", target);
    let lines =
        sanctions.iter().map(line).chain(sanctions.is_empty().then(|| Text::key("sanction-none")));
    Ok(Reply::Now(lines.collect()))
}

fn kick(lobby: &mut Lobby, requester: Requester, call: &Arguments) -> Run {
    let (id, member) = lobby.member_named(&word(call, "player")?)?;
    lobby.check_rank(requester, &member.name)?;
    let reason =
        call.optional::<String>("reason").map(|reason| clean_line(&reason, REASON_CHARS_MAX));
    let reason =
        reason.map_or(Text::key("end-kicked"), |it| Text::key("end-kicked-for").with("reason", it));
    lobby.leave_room(id, false);
    lobby.disconnect(id, &reason);
    Ok(done(()))
}

fn mute(lobby: &mut Lobby, requester: Requester, call: &Arguments) -> Run {
    let (name, wall_s) = (call.player_name()?, lobby.wall_s());
    lobby.check_rank(requester, &name)?;
    let mute = read_sanction(call, wall_s)?;
    if let Ok((_, member)) = lobby.member_named(name.as_str()) {
        member.tell(ChatKind::Error, describe_sanction("chat-muted", &mute, wall_s));
    }
    let done = describe_sanction("mute-is", &mute, wall_s).with("target", &name);
    lobby.records.mutes.drop_expired(wall_s);
    lobby.records.mutes.insert(name.identity(), mute);
    Ok(Reply::Now([done].into_iter().chain(unknown_name(lobby, &name)).collect()))
}

fn ban(lobby: &mut Lobby, requester: Requester, call: &Arguments) -> Run {
    impose_ban(lobby, requester, &Target::read(call)?, call)
}

fn ban_address_of(lobby: &mut Lobby, requester: Requester, call: &Arguments) -> Run {
    let (_, member) = lobby.member_named(&word(call, "player")?)?;
    let address = member.address.unwrap_or(std::net::Ipv4Addr::LOCALHOST.into());
    impose_ban(lobby, requester, &Target::Address(address), call)
}

fn impose_ban(lobby: &mut Lobby, requester: Requester, target: &Target, call: &Arguments) -> Run {
    let (wall_s, ban) = (lobby.wall_s(), read_sanction(call, lobby.wall_s())?);
    let is_hit = |member: &crate::lobby::Member| match target {
        Target::Name(name) => member.name == *name,
        Target::Address(address) => member.address == Some(*address),
        Target::Range(range) => member.address.is_some_and(|address| range.contains(&address)),
    };
    let hit: Vec<_> = lobby
        .members
        .iter()
        .filter(|(_, it)| is_hit(it))
        .map(|(&id, it)| (id, it.name.clone()))
        .collect();
    match target {
        Target::Name(name) => lobby.check_rank(requester, name)?,
        Target::Address(address) if address.is_loopback() => return Err(Text::key("ban-loopback")),
        Target::Address(_) | Target::Range(_) => {
            hit.iter().try_for_each(|(_, name)| lobby.check_rank(requester, name))?
        }
    }
    let warning = if let Target::Name(name) = target { unknown_name(lobby, name) } else { None };
    for (id, _) in hit {
        lobby.leave_room(id, false);
        lobby.disconnect(id, &describe_sanction("end-banned", &ban, wall_s));
    }
    let done = describe_sanction("ban-is", &ban, wall_s).with("target", target.key());
    lobby.records.bans.drop_expired(wall_s);
    lobby.records.bans.insert(target.key(), ban);
    Ok(Reply::Now([done].into_iter().chain(warning).collect()))
}

/// A warning, since a misspelt name leaves the one who was meant at large.
fn unknown_name(lobby: &Lobby, name: &PlayerName) -> Option<Text> {
    if lobby.privileges_of(name).is_some() {
        return None;
    }
    let known = lobby.records.accounts.keys().chain(lobby.identities.keys()).map(String::as_str);
    let warning = Text::key("sanction-unknown-name").with("player", name);
    Some(with_suggestion(warning, &name.identity(), known))
}
