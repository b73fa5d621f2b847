//! Someone who is logged in, from the welcome to the end of their connection.

use std::{net::IpAddr, time::Duration};

use bytes::Bytes;
use loam_net::{Allowance, Link};
use loam_protocol::{
    ChatKind, LobbyEvent, PlayerName, Privileges, RoomId, Text, ToClient, Welcome,
};
use loam_sim::Role;

use super::{
    Lobby,
    accounts::issue_token,
    login::{Newcomer, describe},
};
use crate::{
    connection::{Connection, Incoming},
    messages::{MemberId, Requester},
};

/// A client that has been silent this long is pinged, and has so much longer to answer.
const PING_AFTER: Duration = Duration::from_secs(5);
const PONG_TIMEOUT: Duration = Duration::from_secs(25);
/// The rest wait in the transport for the next tick.
const MESSAGES_PER_TICK_MAX: usize = 16;
/// A replay is sent only while less than this waits to go out, so that play goes on beside it.
const REPLAY_BACKLOG_BYTES: usize = 128 << 10;
const REPLAY_PIECE_BYTES: usize = 4 << 10;

pub(super) struct Member {
    pub(super) connection: Connection,
    pub(super) name: PlayerName,
    /// `None` for the server's own machine.
    pub(super) address: Option<IpAddr>,
    pub(super) is_guest: bool,
    pub(super) privileges: Privileges,
    pub(super) ignored: Vec<PlayerName>,
    pub(super) place: Place,
    pub(super) requests: Allowance,
    pub(super) chores: Allowance,
    /// A replay's file, and how much of it has been sent.
    pub(super) replay: Option<(Bytes, usize)>,
    silent_since: Duration,
    pinged_at: Option<Duration>,
}

/// Where a member is, and what they and their room have been told since they came there.
#[derive(Default)]
pub(super) struct Place {
    /// `None` in the lobby.
    pub(super) room: Option<RoomId>,
    pub(super) observes: bool,
    /// They have the whole list or table, and are sent its changes.
    pub(super) is_briefed: bool,
    /// They have the room's log, and hear its chat.
    pub(super) has_log: bool,
    pub(super) cast: Option<(Role, Privileges)>,
}

impl Member {
    pub(super) fn send(&self, event: LobbyEvent) {
        self.connection.send_message(&ToClient::Lobby(event));
    }

    pub(super) fn tell(&self, kind: ChatKind, text: Text) {
        self.send(LobbyEvent::Chat(kind, text));
    }

    /// An error is the reason for which the connection must end.
    fn check_alive(&mut self, now: Duration) -> Result<(), Text> {
        if let Some(excused) = self.connection.take_sign_of_life() {
            (self.silent_since, self.pinged_at) = (self.silent_since.max(now + excused), None);
        }
        match self.pinged_at {
            Some(at) if now > at + PONG_TIMEOUT => return Err(Text::key("end-timed-out")),
            None if now > self.silent_since + PING_AFTER => {
                self.connection.send_message(&ToClient::Ping);
                self.pinged_at = Some(now);
            }
            _ => {}
        }
        Ok(())
    }

    fn send_replay(&mut self) {
        let Some((file, sent)) = &mut self.replay else { return };
        // Chat waits behind it, so on a slow link it takes no more than a quarter of a second's worth.
        let backlog_max = (self.connection.bytes_per_second() / 4)
            .clamp(2 * REPLAY_PIECE_BYTES, REPLAY_BACKLOG_BYTES);
        let room_bytes = self.connection.download_room(backlog_max);
        for piece in file[*sent..].chunks(REPLAY_PIECE_BYTES).take(room_bytes / REPLAY_PIECE_BYTES)
        {
            let (offset, total_bytes) = (*sent as u32, file.len() as u32);
            self.connection.send_message(&ToClient::ReplayPiece {
                offset,
                total_bytes,
                bytes: file.slice_ref(piece),
            });
            *sent += piece.len();
        }
        self.replay.take_if(|(file, sent)| *sent == file.len());
    }
}

impl Lobby {
    pub(super) fn welcome(
        &mut self,
        id: MemberId,
        link: Box<dyn Link>,
        address: Option<IpAddr>,
        newcomer: Newcomer,
    ) {
        let Newcomer { name, entrance, wants_token } = newcomer;
        let identity = name.identity();
        // Only the name's owner gets this far while it is in use, most likely after a lost link.
        if let Some(&lingering) = self.identities.get(&identity) {
            self.disconnect(lingering, &Text::key("end-replaced"));
        }
        let token =
            wants_token.then(|| self.records.accounts.edit(&identity).map(issue_token)).flatten();
        let account = self.records.accounts.get(&identity);
        let privileges = match account {
            _ if self.settings().is_owner(&name) => Privileges::all(),
            Some(account) => account.privileges,
            None => self.settings().accounts.privileges(),
        };
        let (place, requests, chores, replay, pinged_at) = Default::default();
        let member = Member {
            connection: Connection::new(link),
            name: account.map_or(name, |account| account.name.clone()),
            address,
            is_guest: account.is_none(),
            privileges,
            ignored: account.map(|account| account.ignored.clone()).unwrap_or_default(),
            place,
            requests,
            chores,
            replay,
            pinged_at,
            silent_since: self.now,
        };
        let (player, address) = (member.name.as_str(), describe(member.connection.address()));
        tracing::info!(event = "login", player, address, "{player} logged in");
        self.tally.logins += 1;
        member.connection.send_message(&ToClient::Welcome(Welcome {
            name: member.name.clone(),
            is_guest: member.is_guest,
            token,
        }));
        member.send(LobbyEvent::Privileges(privileges));
        member.send(LobbyEvent::Ignored(member.ignored.clone()));
        self.motd().lines().for_each(|line| member.tell(ChatKind::Notice, Text::plain(line)));
        self.members.insert(id, member);
        self.identities.insert(identity, id);
        self.listing.is_stale = true;
        if let Err(reason) = self.enter_on_login(id, entrance) {
            self.answer(Requester::Menu(id), Err(vec![reason]));
        }
    }

    /// A seat that they had is kept for them.
    pub(super) fn disconnect(&mut self, id: MemberId, reason: &Text) {
        self.leave_room(id, true);
        if let Some(member) = self.members.remove(&id) {
            let (player, key) = (member.name.as_str(), self.tally.count_ending(reason));
            tracing::info!(
                event = "logout",
                player,
                reason = key,
                "{player} left: {}",
                self.english.translate(reason)
            );
            self.tally.traffic += member.connection.take_traffic();
            member.connection.close(reason);
            self.identities.remove(&member.name.identity());
            self.listing.is_stale = true;
        }
    }

    pub(super) fn attend_to_members(&mut self) {
        let (mut requests, mut lost) = (Vec::new(), Vec::new());
        for (&id, member) in &mut self.members {
            let mut attend = || {
                // A room receives from those who are in it.
                let messages_max =
                    if member.place.room.is_none() { MESSAGES_PER_TICK_MAX } else { 0 };
                for _ in 0..messages_max {
                    match member.connection.receive()? {
                        None => break,
                        Some(Incoming::Ignored) => {}
                        Some(Incoming::Lobby(request)) => requests.push((id, request)),
                        Some(other) => return Err(other.out_of_turn()),
                    }
                }
                member.send_replay();
                member.check_alive(self.now)
            };
            lost.extend(attend().err().map(|reason| (id, reason)));
        }
        requests.into_iter().for_each(|(id, request)| self.handle_request(id, request));
        lost.into_iter().for_each(|(id, reason)| self.disconnect(id, &reason));
    }

    pub(super) fn member_named(&self, name: &str) -> Result<(MemberId, &Member), Text> {
        let found = self
            .identities
            .get(&name.to_ascii_lowercase())
            .and_then(|id| Some((*id, self.members.get(id)?)));
        found.ok_or_else(|| Text::key("command-bad-player").with("word", name))
    }

    /// The player who asks, if it is one.
    pub(super) fn player(&self, requester: Requester) -> Result<(MemberId, &Member), Text> {
        let found = requester.member().and_then(|id| Some((id, self.members.get(&id)?)));
        found.ok_or_else(|| Text::key("command-needs-client"))
    }

    pub(super) fn privileges(&self, requester: Requester) -> Privileges {
        let of_member = |id| self.members.get(&id).map(|it| it.privileges).unwrap_or_default();
        requester.member().map_or(Privileges::all(), of_member)
    }

    pub(super) fn demand(&self, requester: Requester, needed: Privileges) -> Result<(), Text> {
        let refusal =
            || Text::key("privilege-lacking").with("privilege", needed.names().join(", "));
        self.privileges(requester).contains(needed).then_some(()).ok_or_else(refusal)
    }
}
