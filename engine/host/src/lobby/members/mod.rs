//! The players who are logged in.

mod member;
mod quotas;

use std::{collections::BTreeMap, time::Duration};

use loam_net::Channel;
use loam_protocol::{ChatKind, LobbyEvent, LobbyRequest, PlayerName, RoomId, Text, ToClient, Wire};
use rustc_hash::FxHashMap;

pub(crate) use self::{member::Member, quotas::Quotas};
use super::actor::Actor;
use crate::{Settings, messages::MemberId};

#[derive(Default)]
pub(crate) struct Members {
    by_id: BTreeMap<MemberId, Member>,
    by_identity: FxHashMap<String, MemberId>,
    has_changed: bool,
}

/// What one tick has received from the members.
#[derive(Default)]
pub(crate) struct Received {
    pub(crate) requests: Vec<(MemberId, LobbyRequest)>,
    /// The connections that must end, each with the reason.
    pub(crate) failures: Vec<(MemberId, Text)>,
}

impl Members {
    pub(crate) fn add(&mut self, member: Member) {
        self.by_identity.insert(member.name().identity(), member.id());
        self.by_id.insert(member.id(), member);
        self.has_changed = true;
    }

    pub(crate) fn remove(&mut self, id: MemberId) -> Option<Member> {
        let member = self.by_id.remove(&id)?;
        self.by_identity.remove(&member.name().identity());
        self.has_changed = true;
        Some(member)
    }

    pub(crate) fn get(&self, id: MemberId) -> Option<&Member> {
        self.by_id.get(&id)
    }

    pub(crate) fn get_mut(&mut self, id: MemberId) -> Option<&mut Member> {
        self.by_id.get_mut(&id)
    }

    pub(crate) fn id_of(&self, name: &PlayerName) -> Option<MemberId> {
        self.by_identity.get(&name.identity()).copied()
    }

    pub(crate) fn named(&self, name: &PlayerName) -> Option<&Member> {
        self.get(self.id_of(name)?)
    }

    pub(crate) fn named_mut(&mut self, name: &PlayerName) -> Option<&mut Member> {
        self.get_mut(self.id_of(name)?)
    }

    /// The member whose name has been typed.
    pub(crate) fn find(&self, typed: &str) -> Result<&Member, Text> {
        let id = self.by_identity.get(&typed.to_ascii_lowercase());
        let by_alias =
            || self.iter().find(|it| it.shown_name().as_str().eq_ignore_ascii_case(typed));
        id.and_then(|&id| self.get(id))
            .or_else(by_alias)
            .ok_or_else(|| Text::key("command-bad-player").with("word", typed))
    }

    /// As [`find`](Self::find), among those in one room.
    pub(crate) fn find_in(&self, room: RoomId, typed: &str) -> Result<&Member, Text> {
        let found = self.find(typed).ok().filter(|member| member.room() == Some(room));
        found.ok_or_else(|| Text::key("command-bad-player").with("word", typed))
    }

    /// Fails unless the actor is a player.
    pub(crate) fn of(&self, actor: &Actor) -> Result<&Member, Text> {
        self.get(actor.player()?.0).ok_or_else(|| Text::key("command-needs-client"))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Member> {
        self.by_id.values()
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Member> {
        self.by_id.values_mut()
    }

    pub(crate) fn identities(&self) -> impl Iterator<Item = &String> {
        self.by_identity.keys()
    }

    pub(crate) fn count(&self) -> usize {
        self.by_id.len()
    }

    /// Receives from the members who are in no room, sends replays, and pings the silent.
    /// A game's owner may be silent for any time, since their machine may sleep.
    pub(crate) fn receive(&mut self, now: Duration, settings: &Settings) -> Received {
        let mut received = Received::default();
        for (&id, member) in &mut self.by_id {
            let may_time_out = !settings.is_owner(member.name());
            if let Err(reason) =
                member.receive(now, may_time_out, |request| received.requests.push((id, request)))
            {
                received.failures.push((id, reason));
            }
        }
        received
    }

    /// Counts what costs the server much, such as a new room, travel or a replay, against a player's limit.
    pub(crate) fn limit_costly_request(
        &mut self,
        actor: &Actor,
        now: Duration,
    ) -> Result<(), Text> {
        match actor.requester().member().and_then(|id| self.get_mut(id)) {
            Some(member) => member.limit_costly_request(now),
            None => Ok(()),
        }
    }

    /// Sends a line of chat to each member who `hears` it and does not ignore the speaker.
    pub(crate) fn broadcast(
        &self,
        speaker: Option<&PlayerName>,
        hears: impl Fn(&Member) -> bool,
        kind: ChatKind,
        text: Text,
    ) {
        let message = ToClient::Lobby(LobbyEvent::Chat(kind, text)).encode();
        for member in self.iter().filter(|member| hears(member)) {
            if speaker.is_none_or(|speaker| !member.ignored().contains(speaker)) {
                member.connection().send(Channel::Control, message.clone());
            }
        }
    }

    /// Whether anything that clients or rooms are told about members has changed since the last call.
    pub(crate) fn take_changed(&mut self) -> bool {
        let mut has_changed = std::mem::take(&mut self.has_changed);
        for member in self.by_id.values_mut() {
            has_changed |= member.take_changed();
        }
        has_changed
    }
}
