//! The members of a room: bringing each into its world, and routing what they send.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use arrayvec::ArrayString;
use loam_commands::Grammar;
use loam_jobs::{Fork, Mailbox, Pool, Priority};
use loam_protocol::{
    CHAT_CHARS_MAX, ChatKind, EntityId, Epoch, Loading, LobbyEvent, LobbyRequest, PlayerName,
    Request, Rights, Text, ToClient, clean_line,
};
use loam_sim::{ClientInfo, HostRequest, PlayerRecord, Role};
use loam_store::StoreError;

use super::{current::Current, download::Download};
use crate::{
    connection::{Connection, Incoming, bad_message},
    level::{CLIENTS_PER_JOB, Recipient, Turns},
    messages::{LobbySender, MemberId, ToLobby, is_for_room_first, is_speech},
    room_commands::CommandSource,
    secrets::log_command,
};

/// The rest wait in the transport for the next tick.
const MESSAGES_PER_TICK_MAX: usize = 64;
const JOINS_PER_TICK_MAX: usize = 32;

pub(super) struct Members {
    members: BTreeMap<MemberId, RoomMember>,
    records: Mailbox<(MemberId, Epoch, Result<Option<PlayerRecord>, StoreError>)>,
    lobby: LobbySender,
}

struct RoomMember {
    connection: Connection,
    name: PlayerName,
    /// `None` until the lobby has assigned them a role in this world.
    role: Option<Role>,
    rights: Arc<Rights>,
    stage: Stage,
    /// Their requests that the lobby has yet to handle.
    requests_in_lobby: usize,
    /// The commands that have come in this tick.
    new_commands: Vec<String>,
    /// This tick's messages, between decoding and routing. An error ends the list.
    decoded: Vec<Result<Incoming, Text>>,
    language: ArrayString<8>,
}

/// What routing a member's messages needs of the room.
struct Router<'a> {
    room_name: &'a str,
    lobby: &'a LobbySender,
    lobby_commands: &'a Grammar,
    now: Duration,
}

enum Stage {
    Outside,
    Fetching(Epoch, Download),
    /// The client has the content. The flag is whether the player's record is being read.
    Ready(Epoch, bool),
    Inside(EntityId),
}

impl Members {
    pub(super) fn new(lobby: LobbySender) -> Self {
        Self { members: BTreeMap::new(), records: Mailbox::new(JOINS_PER_TICK_MAX), lobby }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub(super) fn are_all_inside(&self) -> bool {
        self.members.values().all(|member| member.entity().is_some())
    }

    pub(super) fn entity(&self, id: MemberId) -> Option<EntityId> {
        self.members.get(&id)?.entity()
    }

    pub(super) fn add(&mut self, id: MemberId, connection: Connection, name: PlayerName) {
        self.members.insert(id, RoomMember::new(connection, name));
    }

    pub(super) fn release(&mut self, id: MemberId, current: Option<&mut Current>) {
        let entity = self.members.remove(&id).and_then(|member| member.entity());
        if let (Some(entity), Some(current)) = (entity, current) {
            current.remove_player(entity);
        }
    }

    pub(super) fn assign_role(
        &mut self,
        id: MemberId,
        role: Role,
        rights: Arc<Rights>,
        current: &mut Current,
    ) {
        let Some(member) = self.members.get_mut(&id) else { return };
        member.rights = Arc::clone(&rights);
        let is_same_role = member.role.replace(role) == Some(role);
        match &mut member.stage {
            Stage::Inside(entity) if is_same_role => current.level.set_rights(*entity, rights),
            Stage::Inside(entity) => {
                current.remove_player(*entity);
                member.leave_world(current.level.name());
            }
            // The record that is being read may not do for the new role.
            Stage::Ready(_, is_reading) if !is_same_role => *is_reading = false,
            _ => {}
        }
    }

    /// For a new world, in which the lobby assigns roles afresh.
    pub(super) fn clear_roles(&mut self) {
        self.members.values_mut().for_each(|member| member.role = None);
    }

    pub(super) fn note_request_handled(&mut self, id: MemberId) {
        if let Some(member) = self.members.get_mut(&id) {
            member.requests_in_lobby = member.requests_in_lobby.saturating_sub(1);
        }
    }

    /// Puts everybody behind a loading screen at once, since the room is about to wait for the disk.
    pub(super) fn leave_world(&mut self, next_world: &str) {
        for member in self.members.values_mut() {
            member.leave_world(next_world);
            member.connection.flush(Duration::ZERO);
        }
    }

    pub(super) fn wait_for_records(&mut self) {
        self.records.wait_for_all();
    }

    /// An error ends that one connection.
    pub(super) fn receive(
        &mut self,
        mut current: Option<&mut Current>,
        fork: &Fork,
        room_name: &str,
        lobby_commands: &Grammar,
        now: Duration,
    ) {
        let router = Router { room_name, lobby: &self.lobby, lobby_commands, now };
        let (mut members, mut failed) = (Vec::from_iter(&mut self.members), Vec::new());
        let busy = fork.filter_map("receive", &mut members, 2 * CLIENTS_PER_JOB, |(id, member)| {
            member.decode().then_some((**id, member))
        });
        for (id, member) in busy {
            let result = member.route(id, current.as_deref_mut(), &router).and_then(|()| {
                let playing = current.as_deref().filter(|current| current.level.is_playing());
                playing.map_or(Ok(()), |current| member.advance_loading(current, now))
            });
            failed.extend(result.err().map(|reason| (id, reason)));
        }
        for (id, reason) in failed {
            self.disconnect(id, reason, current.as_deref_mut());
        }
    }

    /// Lets in the members who have the content, once their records are at hand.
    pub(super) fn let_in(&mut self, current: &mut Current, worker: &Pool) {
        self.take_player_records(current);
        if !current.level.is_waking() {
            self.admit_ready_members(current, worker);
        }
    }

    pub(super) fn submit_commands(&mut self, current: &mut Current) {
        self.members.values_mut().for_each(|member| member.submit_commands(current));
    }

    /// Carries out what the game has asked for in this tick, or has the lobby do so.
    pub(super) fn carry_out_requests(&mut self, current: &mut Current) {
        for request in current.level.sim.take_requests() {
            let HostRequest::Disconnect(entity, reason) = request else {
                self.lobby.send(ToLobby::GameRequest(request));
                continue;
            };
            if let Some(&Recipient { member, .. }) = current.level.viewers.recipient(entity) {
                self.disconnect(member, reason, Some(current));
            }
        }
    }

    /// Hands the network what each member whose turn it is has been sent.
    pub(super) fn flush(&self, fork: &Fork, turns: Turns) {
        let due = self.members.iter().filter(|&(&id, _)| turns.is_due(id));
        let mut due = Vec::from_iter(due.map(|(_, member)| &member.connection));
        fork.for_each("flush", &mut due, 2 * CLIENTS_PER_JOB, |it| it.flush(turns.period()));
    }

    fn disconnect(&mut self, id: MemberId, reason: Text, current: Option<&mut Current>) {
        self.release(id, current);
        self.lobby.send(ToLobby::Disconnected(id, reason));
    }

    /// Lets in the members whose records have been read. A name is in a room only once, so its record
    /// cannot change meanwhile.
    fn take_player_records(&mut self, current: &mut Current) {
        while let Some((id, epoch, record)) = self.records.take() {
            let is_awaited = |member: &&RoomMember| matches!(member.stage, Stage::Ready(now, true) if now == epoch);
            let Some(member) = self.members.get(&id).filter(is_awaited) else { continue };
            match record {
                Ok(record) => {
                    // A rollback may have changed the record since it was read.
                    let recent = current.level.saver().recent_record(&member.name);
                    self.enter(id, recent.or(record), current);
                }
                Err(cause) => {
                    tracing::error!("{cause}");
                    self.disconnect(id, Text::key("end-record-damaged"), Some(current));
                }
            }
        }
    }

    /// Lets in the members who have the content and need nothing from the disk, and starts reading the
    /// records of the rest.
    fn admit_ready_members(&mut self, current: &mut Current, worker: &Pool) {
        let (saver, mut at_once) = (current.level.saver(), Vec::new());
        for (&id, member) in &mut self.members {
            let Stage::Ready(epoch, is_reading @ false) = &mut member.stage else { continue };
            let recent = saver.recent_record(&member.name);
            if recent.is_some() || member.role == Some(Role::Observer) {
                at_once.push((id, recent));
                continue;
            }
            let (store, name, epoch) = (Arc::clone(saver.store()), member.name.clone(), *epoch);
            let job = move || (id, epoch, store.read_player(&name));
            if let Some(ticket) = self.records.submit(worker, Priority::Urgent, job) {
                ticket.detach();
                *is_reading = true;
            }
        }
        for (id, record) in at_once.into_iter().take(JOINS_PER_TICK_MAX) {
            self.enter(id, record, current);
        }
    }

    fn enter(&mut self, id: MemberId, record: Option<PlayerRecord>, current: &mut Current) {
        let (Some(member), level) = (self.members.get_mut(&id), &mut current.level) else { return };
        let (&Stage::Ready(epoch, _), Some(role)) = (&member.stage, member.role) else { return };
        let is_reserved = level.saver().store().config().reserved_players.contains(&member.name);
        // In a game of one's own, nobody has logged in under such a name without the owner's yes.
        if is_reserved && level.settings().owner.is_none() {
            let reason = Text::key("end-player-reserved").with("player", &member.name);
            return self.disconnect(id, reason, Some(current));
        }
        let entity = level.join(
            Recipient { member: id, connection: member.connection.clone(), epoch },
            member.name.clone(),
            record,
            role,
            (
                ClientInfo {
                    media_received: 0,
                    privileges: member.rights.privileges,
                    address: member.connection.address(),
                    latency_ms: member.connection.latency_ms(),
                    language: member.language,
                },
                Arc::clone(&member.rights),
            ),
        );
        member.stage = Stage::Inside(entity);
        self.lobby.send(ToLobby::Entered(id));
    }
}

impl RoomMember {
    fn new(connection: Connection, name: PlayerName) -> Self {
        Self {
            connection,
            name,
            role: None,
            rights: Arc::default(),
            language: Default::default(),
            stage: Stage::Outside,
            requests_in_lobby: 0,
            new_commands: Vec::new(),
            decoded: Vec::new(),
        }
    }

    fn entity(&self) -> Option<EntityId> {
        if let Stage::Inside(entity) = self.stage { Some(entity) } else { None }
    }

    /// Call this after the world's tick. A command must not overtake the movement and the actions
    /// that came before it, such as marking the corner of the box that it is to fill.
    fn submit_commands(&mut self, current: &mut Current) {
        let lines = std::mem::take(&mut self.new_commands);
        let Some(entity) = self.entity() else { return };
        for line in lines {
            current.submit(CommandSource::Player(entity), &line);
        }
    }

    /// Puts the member behind a loading screen, until the next offer.
    fn leave_world(&mut self, world: &str) {
        self.connection.next_epoch();
        self.connection.send_message(&ToClient::Travelling { world: world.to_owned() });
        self.stage = Stage::Outside;
    }

    /// Returns whether there is anything to route, or to load.
    fn decode(&mut self) -> bool {
        while self.decoded.len() < MESSAGES_PER_TICK_MAX
            && !matches!(self.decoded.last(), Some(Err(_)))
            && let Some(incoming) = self.connection.receive().transpose()
        {
            self.decoded.push(incoming);
        }
        !self.decoded.is_empty() || self.entity().is_none()
    }

    fn route(
        &mut self,
        id: MemberId,
        mut current: Option<&mut Current>,
        router: &Router,
    ) -> Result<(), Text> {
        let mut decoded = std::mem::take(&mut self.decoded);
        for incoming in decoded.drain(..) {
            match (incoming?, &mut self.stage, current.as_deref_mut()) {
                (Incoming::Ignored, ..) => {}
                (Incoming::Lobby(LobbyRequest::Say(typed)), ..)
                | (Incoming::Request(Request::Say(typed)), Stage::Inside(_), Some(_)) => {
                    self.route_line(id, typed, current.as_deref(), router)
                }
                (Incoming::Lobby(request), ..) => self.forward(id, request, router),
                (
                    Incoming::Inputs(batch),
                    &mut Stage::Inside(entity),
                    Some(Current { level, .. }),
                ) => level.sim.queue_inputs(entity, &batch).map_err(bad_message)?,
                (
                    Incoming::Request(request),
                    &mut Stage::Inside(entity),
                    Some(Current { level, commands, .. }),
                ) => level.handle_request(entity, request, |level, line| {
                    commands.complete(level, Some(entity), line)
                })?,
                (
                    Incoming::Loading(step),
                    Stage::Fetching(epoch, download),
                    Some(Current { offer, .. }),
                ) => {
                    if let Loading::Language(locale) = step {
                        let tag =
                            locale.split(['.', '@']).next().unwrap_or_default().replace('-', "_");
                        let is_plain = tag.bytes().all(|it| it.is_ascii_alphabetic() || it == b'_');
                        self.language = tag.parse().ok().filter(|_| is_plain).unwrap_or_default();
                    } else if download.handle(step, offer, &self.connection)? {
                        self.stage = Stage::Ready(*epoch, false);
                    }
                }
                (incoming, ..) => return Err(incoming.out_of_turn()),
            }
        }
        self.decoded = decoded;
        Ok(())
    }

    /// Keeps a command of the room's. Chat and the lobby's commands go to the lobby.
    fn route_line(
        &mut self,
        id: MemberId,
        typed: String,
        current: Option<&Current>,
        router: &Router,
    ) {
        let line = clean_line(&typed, CHAT_CHARS_MAX);
        let is_for_room = line.starts_with('/')
            && is_for_room_first(router.lobby_commands, &line)
            && !is_speech(&line);
        // A command must not overtake an earlier request, which may move the player or change what
        // they may do. It then follows that to the lobby, which passes it to the room that they are in.
        let is_in_world =
            current.is_some_and(|it| it.level.is_playing()) && self.entity().is_some();
        if !is_for_room || !is_in_world || self.requests_in_lobby > 0 {
            return self.forward(id, LobbyRequest::Say(typed), router);
        }
        match self.connection.limit_talk(self.rights.privileges, router.now) {
            Ok(()) => {
                log_command(self.name.as_str(), Some(router.room_name), &line);
                self.new_commands.push(line);
            }
            Err(reason) => self
                .connection
                .send_message(&ToClient::Lobby(LobbyEvent::Chat(ChatKind::Error, reason))),
        }
    }

    fn forward(&mut self, id: MemberId, request: LobbyRequest, router: &Router) {
        self.requests_in_lobby += 1;
        router.lobby.send(ToLobby::Request(id, request));
    }

    fn advance_loading(
        &mut self,
        Current { level, offer, .. }: &Current,
        now: Duration,
    ) -> Result<(), Text> {
        match &mut self.stage {
            Stage::Outside if self.role.is_some() => {
                let epoch = self.connection.next_epoch();
                self.connection.send_message(&ToClient::Offer {
                    epoch,
                    world: level.name().to_owned(),
                    checksum: offer.checksum,
                });
                self.stage = Stage::Fetching(epoch, Download::new(now));
            }
            Stage::Fetching(_, download) if download.is_overdue(now) => {
                return Err(Text::key("end-login-stalled"));
            }
            Stage::Fetching(_, download) => download.send_media(&self.connection),
            Stage::Outside | Stage::Ready(..) | Stage::Inside(_) => {}
        }
        Ok(())
    }
}
