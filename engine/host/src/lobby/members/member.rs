//! Someone who is logged in, from the welcome to the end of their connection.

use std::{net::IpAddr, sync::Arc, time::Duration};

use bytes::Bytes;
use loam_net::{Rate, RateLimit};
use loam_protocol::{
    ChatKind, Entrance, LobbyEvent, LobbyRequest, PlayerName, Privileges, Rights, RoomId, Text,
    ToClient, Token, Welcome,
};
use loam_sim::Role;
use loam_store::Account;

use crate::{
    connection::{Connection, Incoming},
    lobby::{accounts::Grants, actor::Actor},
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
/// Requests from menus. More are refused.
const REQUESTS: Rate = Rate { each: Duration::from_millis(100), burst: 40 };
/// New rooms, travel, replays and the like, from anyone but an operator. More are refused.
const COSTLY_REQUESTS: Rate = Rate { each: Duration::from_secs(5), burst: 5 };

pub(crate) struct Member {
    id: MemberId,
    connection: Connection,
    name: PlayerName,
    /// `None` for the server's own machine.
    address: Option<IpAddr>,
    is_guest: bool,
    grants: Grants,
    rights: Arc<Rights>,
    ignored: Vec<PlayerName>,
    location: Location,
    requests: RateLimit,
    costly_requests: RateLimit,
    /// A replay's file, and how much of it has been sent.
    replay: Option<(Bytes, usize)>,
    silent_since: Duration,
    pinged_at: Option<Duration>,
    has_changed: bool,
}

/// Where a member is, and what they and their room have been told since they came there.
#[derive(Default)]
struct Location {
    /// `None` in the lobby.
    room: Option<RoomId>,
    observes: bool,
    has_listing: bool,
    has_chat_log: bool,
    assigned_role: Option<(Role, Arc<Rights>)>,
    journey: Option<Journey>,
}

/// The way to a room that is on another server, or is yet to open. The member sees a loading screen meanwhile.
pub(crate) struct Journey {
    pub(crate) entrance: Entrance,
    pub(crate) began_at: Duration,
}

impl Member {
    /// A guest has no `account`.
    pub(crate) fn new(
        id: MemberId,
        connection: Connection,
        address: Option<IpAddr>,
        name: PlayerName,
        account: Option<&Account>,
        (grants, rights): (Grants, Arc<Rights>),
        now: Duration,
    ) -> Self {
        Self {
            id,
            connection,
            name: account.map_or(name, |account| account.name.clone()),
            address,
            is_guest: account.is_none(),
            grants,
            rights,
            ignored: account.map(|account| account.ignored.clone()).unwrap_or_default(),
            location: Location::default(),
            requests: RateLimit::default(),
            costly_requests: RateLimit::default(),
            replay: None,
            silent_since: now,
            pinged_at: None,
            has_changed: false,
        }
    }

    pub(crate) fn send_welcome(&self, token: Option<Token>, motd: &str) {
        let welcome = Welcome { name: self.name.clone(), is_guest: self.is_guest, token };
        self.connection.send_message(&ToClient::Welcome(welcome));
        self.send(LobbyEvent::Privileges(self.privileges()));
        self.send(LobbyEvent::Ignored(self.ignored.clone()));
        for line in motd.lines() {
            self.tell(ChatKind::Notice, Text::plain(line));
        }
    }

    pub(crate) fn send(&self, event: LobbyEvent) {
        self.connection.send_message(&ToClient::Lobby(event));
    }

    pub(crate) fn tell(&self, kind: ChatKind, text: Text) {
        self.send(LobbyEvent::Chat(kind, text));
    }

    /// The speaker is not told of being ignored.
    pub(crate) fn whisper(&self, speaker: Option<&PlayerName>, text: Text) {
        if speaker.is_none_or(|speaker| !self.ignored.contains(speaker)) {
            self.tell(ChatKind::Whisper, text);
        }
    }

    /// The member as the maker of a request. `via` is [`Requester::Chat`] or [`Requester::Menu`].
    pub(crate) fn actor(&self, via: fn(MemberId) -> Requester) -> Actor {
        Actor::online(via(self.id), self.name.clone(), Arc::clone(&self.rights), self.location.room)
    }

    pub(crate) fn id(&self) -> MemberId {
        self.id
    }

    pub(crate) fn connection(&self) -> &Connection {
        &self.connection
    }

    pub(crate) fn name(&self) -> &PlayerName {
        &self.name
    }

    pub(crate) fn shown_name(&self) -> &PlayerName {
        self.rights.title.shown_name(&self.name)
    }

    pub(crate) fn address(&self) -> Option<IpAddr> {
        self.address
    }

    pub(crate) fn is_guest(&self) -> bool {
        self.is_guest
    }

    pub(crate) fn mark_registered(&mut self) {
        (self.is_guest, self.has_changed) = (false, true);
        Arc::make_mut(&mut self.rights).is_guest = false;
    }

    pub(crate) fn privileges(&self) -> Privileges {
        self.rights.privileges
    }

    pub(crate) fn grants(&self) -> &Grants {
        &self.grants
    }

    pub(crate) fn rights(&self) -> &Arc<Rights> {
        &self.rights
    }

    /// `rights` are what `grants` add up to.
    pub(crate) fn set_rights(&mut self, grants: Grants, rights: Arc<Rights>) {
        if rights.privileges != self.privileges() {
            self.send(LobbyEvent::Privileges(rights.privileges));
        }
        (self.grants, self.rights, self.has_changed) = (grants, rights, true);
    }

    pub(crate) fn ignored(&self) -> &[PlayerName] {
        &self.ignored
    }

    pub(crate) fn set_ignored(&mut self, ignored: Vec<PlayerName>) {
        self.send(LobbyEvent::Ignored(ignored.clone()));
        self.ignored = ignored;
    }

    /// `None` in the lobby.
    pub(crate) fn room(&self) -> Option<RoomId> {
        self.location.room
    }

    /// Returns a new lease on the connection, which ends that of the member's last room.
    pub(crate) fn move_to(&mut self, room: Option<RoomId>, observes: bool) -> Connection {
        (self.location, self.has_changed) =
            (Location { room, observes, ..Location::default() }, true);
        self.connection.lease()
    }

    pub(crate) fn journey(&self) -> Option<&Journey> {
        self.location.journey.as_ref()
    }

    /// Call with a member who is in no room. It ends with the next [`move_to`](Self::move_to).
    pub(crate) fn begin_journey(&mut self, entrance: Entrance, world: &str, now: Duration) {
        self.move_to(None, false);
        self.connection.send_message(&ToClient::Travelling { world: world.to_owned() });
        self.location.journey = Some(Journey { entrance, began_at: now });
    }

    /// Leaves the member in the lobby, and tells them why.
    pub(crate) fn give_up_journey(&mut self, reason: Option<Text>) {
        if self.location.journey.is_some() {
            self.move_to(None, false);
            reason.into_iter().for_each(|it| self.send(LobbyEvent::Refused(it)));
        }
    }

    /// Whether the member wishes, or has to, observe. In a match it is the seats that decide.
    pub(crate) fn observes(&self) -> bool {
        self.location.observes
    }

    pub(crate) fn set_observes(&mut self, observes: bool) {
        (self.location.observes, self.has_changed) = (observes, true);
    }

    /// Whether the client has the whole listing of the lobby or its room, and is sent only the changes.
    pub(crate) fn has_listing(&self) -> bool {
        self.location.has_listing
    }

    pub(crate) fn mark_listing_sent(&mut self) {
        self.location.has_listing = true;
    }

    /// Whether the client has its room's chat log, and hears its chat.
    pub(crate) fn has_chat_log(&self) -> bool {
        self.location.has_chat_log
    }

    pub(crate) fn mark_chat_log_sent(&mut self) {
        self.location.has_chat_log = true;
    }

    /// The role and rights that the member's room has been told, in its current world.
    pub(crate) fn assigned_role(&self) -> Option<&(Role, Arc<Rights>)> {
        self.location.assigned_role.as_ref()
    }

    pub(crate) fn set_assigned_role(&mut self, role: Option<(Role, Arc<Rights>)>) {
        self.location.assigned_role = role;
    }

    pub(crate) fn is_downloading_replay(&self) -> bool {
        self.replay.is_some()
    }

    /// Ignored while another replay is being sent.
    pub(crate) fn begin_replay_download(&mut self, file: Bytes) {
        self.replay.get_or_insert((file, 0));
    }

    pub(crate) fn limit_request(&mut self, now: Duration) -> Result<(), Text> {
        if self.requests.spend(now, REQUESTS) { Ok(()) } else { Err(Text::key("chat-too-fast")) }
    }

    pub(super) fn limit_costly_request(&mut self, now: Duration) -> Result<(), Text> {
        let is_allowed = self.privileges().contains(Privileges::SERVER)
            || self.costly_requests.spend(now, COSTLY_REQUESTS);
        if is_allowed { Ok(()) } else { Err(Text::key("chat-too-fast")) }
    }

    pub(super) fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }

    /// An error is the reason for which the connection must end.
    pub(super) fn receive(
        &mut self,
        now: Duration,
        may_time_out: bool,
        mut on_request: impl FnMut(LobbyRequest),
    ) -> Result<(), Text> {
        // A room receives from those who are in it.
        if self.location.room.is_none() {
            for _ in 0..MESSAGES_PER_TICK_MAX {
                match self.connection.receive()? {
                    None => break,
                    Some(Incoming::Ignored) => {}
                    Some(Incoming::Lobby(request)) => on_request(request),
                    Some(other) => return Err(other.out_of_turn()),
                }
            }
        }
        self.send_replay();
        if may_time_out { self.check_alive(now) } else { Ok(()) }
    }

    fn check_alive(&mut self, now: Duration) -> Result<(), Text> {
        if let Some(extension) = self.connection.take_sign_of_life() {
            (self.silent_since, self.pinged_at) = (self.silent_since.max(now + extension), None);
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
