//! The members of a room: bringing each into its world, and routing what they send.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use arrayvec::ArrayString;
use bytes::Bytes;
use loam_commands::Grammar;
use loam_jobs::Priority;
use loam_net::Channel;
use loam_protocol::{
    CHAT_CHARS_MAX, ChatKind, EntityId, Epoch, Loading, LobbyEvent, LobbyRequest,
    MEDIA_PIECE_BYTES, MediaHash, PlayerName, Request, Rights, Text, ToClient, Wire, clean_line,
};
use loam_sim::{ClientInfo, HostRequest, PlayerRecord, Role};
use rustc_hash::FxHashSet;

use super::{Current, Room, offer::Offer};
use crate::{
    connection::{Connection, Incoming, bad_message, sending_time},
    level::{CLIENTS_PER_JOB, Level},
    messages::{LobbySender, MemberId, ToLobby, is_for_room_first, is_speech},
    room_commands::CommandSource,
    secrets::log_command,
};

/// The rest wait in the transport for the next tick.
const MESSAGES_PER_TICK_MAX: usize = 64;
pub(super) const JOINS_PER_TICK_MAX: usize = 32;
/// Media is sent only while less than this waits to go out.
const MEDIA_BACKLOG_BYTES: usize = 256 << 10;
/// For getting ready, beyond the time that its downloads are allowed.
const LOADING_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct RoomMember {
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

struct Download {
    deadline: Duration,
    has_definitions: bool,
    /// What is left to send of each file that was asked for.
    unsent: VecDeque<(MediaHash, Bytes)>,
    asked: FxHashSet<MediaHash>,
}

impl RoomMember {
    pub(super) fn new(connection: Connection, name: PlayerName) -> Self {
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

    pub(super) fn entity(&self) -> Option<EntityId> {
        if let Stage::Inside(entity) = self.stage { Some(entity) } else { None }
    }

    pub(super) fn flush(&self) {
        self.connection.flush(Duration::ZERO);
    }

    /// For a new world, in which the lobby assigns roles afresh.
    pub(super) fn clear_role(&mut self) {
        self.role = None;
    }

    pub(super) fn note_request_handled(&mut self) {
        self.requests_in_lobby = self.requests_in_lobby.saturating_sub(1);
    }

    /// Call this after the world's tick. A command must not overtake the movement and the actions
    /// that came before it, such as marking the corner of the box that it is to fill.
    pub(super) fn submit_commands(&mut self, current: &mut Current) {
        let lines = std::mem::take(&mut self.new_commands);
        let Some(entity) = self.entity() else { return };
        for line in lines {
            current.submit(CommandSource::Player(entity), &line);
        }
    }

    /// Puts the member behind a loading screen, until the next offer.
    pub(super) fn leave_world(&mut self, world: &str) {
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
        current: &mut Option<Current>,
        router: &Router,
    ) -> Result<(), Text> {
        let mut decoded = std::mem::take(&mut self.decoded);
        for incoming in decoded.drain(..) {
            match (incoming?, &mut self.stage, &mut *current) {
                (Incoming::Ignored, ..) => {}
                (Incoming::Lobby(LobbyRequest::Say(typed)), ..)
                | (Incoming::Request(Request::Say(typed)), Stage::Inside(_), Some(_)) => {
                    self.route_line(id, typed, current.as_ref(), router)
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
                let (has_definitions, unsent, asked) = Default::default();
                let download =
                    Download { deadline: now + LOADING_TIMEOUT, has_definitions, unsent, asked };
                self.stage = Stage::Fetching(epoch, download);
            }
            Stage::Fetching(_, download) if now > download.deadline => {
                return Err(Text::key("end-login-stalled"));
            }
            Stage::Fetching(_, download) => download.send_media(&self.connection),
            Stage::Outside | Stage::Ready(..) | Stage::Inside(_) => {}
        }
        Ok(())
    }
}

impl Download {
    /// Returns whether the client is ready.
    fn handle(
        &mut self,
        step: Loading,
        offer: &Offer,
        connection: &Connection,
    ) -> Result<bool, Text> {
        match step {
            Loading::AskDefinitions if !self.has_definitions => {
                let time = sending_time(offer.message.len());
                (self.has_definitions, self.deadline) = (true, self.deadline + time);
                connection.extend_timeout(time);
                connection.send(Channel::Control, offer.message.clone());
            }
            Loading::AskMedia(hashes) if self.has_definitions => {
                for hash in hashes {
                    let file = offer.files.get(&hash).filter(|_| self.asked.insert(hash));
                    let file = file.ok_or_else(|| {
                        bad_message("it asked for an unknown file, or for one twice")
                    })?;
                    self.deadline += sending_time(file.len());
                    self.unsent.push_back((hash, file.clone()));
                }
            }
            Loading::Ready(theirs) if self.unsent.is_empty() => {
                return match &offer.checksum.differences(&theirs)[..] {
                    [] => Ok(true),
                    parts => Err(Text::key("end-content-differs").with("parts", parts.join(", "))),
                };
            }
            step => return Err(Incoming::Loading(step).out_of_turn()),
        }
        Ok(false)
    }

    fn send_media(&mut self, connection: &Connection) {
        let mut room_bytes = connection.download_room(MEDIA_BACKLOG_BYTES);
        while room_bytes > 0
            && let Some((hash, file)) = self.unsent.front_mut()
        {
            let bytes = file.split_to(file.len().min(MEDIA_PIECE_BYTES));
            let piece = ToClient::MediaPiece { hash: *hash, bytes }.encode();
            room_bytes = room_bytes.saturating_sub(piece.len());
            connection.send(Channel::Control, piece);
            self.unsent.pop_front_if(|(_, file)| file.is_empty());
        }
    }
}

impl Room {
    /// An error ends that one connection.
    pub(super) fn receive_from_members(&mut self, now: Duration) {
        let router = Router {
            room_name: &self.name,
            lobby: &self.lobby,
            lobby_commands: &self.services.lobby_commands,
            now,
        };
        let (mut members, mut failed) = (Vec::from_iter(&mut self.members), Vec::new());
        let busy =
            self.fork.filter_map("receive", &mut members, 2 * CLIENTS_PER_JOB, |(id, member)| {
                member.decode().then_some((**id, member))
            });
        for (id, member) in busy {
            let result = member.route(id, &mut self.current, &router).and_then(|()| {
                let playing = self.current.as_ref().filter(|current| current.level.is_playing());
                playing.map_or(Ok(()), |current| member.advance_loading(current, now))
            });
            if let Err(reason) = result {
                failed.push((id, reason));
            }
        }
        for (id, reason) in failed {
            self.disconnect(id, reason);
        }
        self.take_player_records();
        self.admit_ready_members();
    }

    /// Hands the network what each member whose turn it is has been sent.
    pub(super) fn flush_members(&self) {
        let turns = self.peek().map(Level::turns).unwrap_or_default();
        let due = self.members.iter().filter(|&(&id, _)| turns.is_due(id));
        let mut due = Vec::from_iter(due.map(|(_, member)| &member.connection));
        self.fork.for_each("flush", &mut due, 2 * CLIENTS_PER_JOB, |it| it.flush(turns.period()));
    }

    pub(super) fn assign_role(&mut self, id: MemberId, role: Role, rights: Arc<Rights>) {
        let (Some(member), Some(current)) = (self.members.get_mut(&id), &mut self.current) else {
            return;
        };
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

    pub(super) fn release(&mut self, id: MemberId) {
        let entity = self.members.remove(&id).and_then(|member| member.entity());
        if let (Some(entity), Some(current)) = (entity, &mut self.current) {
            current.remove_player(entity);
        }
    }

    /// Carries out what the game has asked for in this tick, or has the lobby do so.
    pub(super) fn carry_out_requests(&mut self) {
        let requests = self.current.as_mut().map(|it| it.level.sim.take_requests());
        for request in requests.into_iter().flatten() {
            let HostRequest::Disconnect(entity, reason) = request else {
                self.lobby.send(ToLobby::GameRequest(request));
                continue;
            };
            if let Some((&id, _)) = self.members.iter().find(|(_, it)| it.entity() == Some(entity))
            {
                self.disconnect(id, reason);
            }
        }
    }

    /// The line goes back to the lobby, to be said, unless the game takes it.
    pub(super) fn offer_chat(&mut self, id: MemberId, line: String) {
        let speaker = self.members.get(&id).and_then(RoomMember::entity).zip(self.current.as_mut());
        if !speaker.is_some_and(|(entity, current)| current.level.sim.offer_chat(entity, &line)) {
            self.lobby.send(ToLobby::Chat(id, line));
        }
    }

    fn disconnect(&mut self, id: MemberId, reason: Text) {
        self.release(id);
        self.lobby.send(ToLobby::Disconnected(id, reason));
    }

    /// Lets in the members whose records have been read. A name is in a room only once, so its record
    /// cannot change meanwhile.
    fn take_player_records(&mut self) {
        while let Some((id, epoch, record)) = self.records.take() {
            let is_awaited = |member: &&RoomMember| matches!(member.stage, Stage::Ready(now, true) if now == epoch);
            let Some(member) = self.members.get(&id).filter(is_awaited) else { continue };
            match record {
                Ok(record) => {
                    // A rollback may have changed the record since it was read.
                    let recent =
                        self.peek().and_then(|level| level.saver().recent_record(&member.name));
                    self.enter(id, recent.or(record));
                }
                Err(cause) => {
                    tracing::error!("{cause}");
                    self.disconnect(id, Text::key("end-record-damaged"));
                }
            }
        }
    }

    /// Lets in the members who have the content and need nothing from the disk, and starts reading the
    /// records of the rest.
    fn admit_ready_members(&mut self) {
        let Some(current) = self.current.as_ref().filter(|it| !it.level.is_waking()) else {
            return;
        };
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
            if let Some(ticket) = self.records.submit(&self.worker, Priority::Urgent, job) {
                ticket.detach();
                *is_reading = true;
            }
        }
        for (id, record) in at_once.into_iter().take(JOINS_PER_TICK_MAX) {
            self.enter(id, record);
        }
    }

    fn enter(&mut self, id: MemberId, record: Option<PlayerRecord>) {
        let (Some(member), Some(Current { level, .. })) =
            (self.members.get_mut(&id), &mut self.current)
        else {
            return;
        };
        let (&Stage::Ready(epoch, _), Some(role)) = (&member.stage, member.role) else { return };
        let is_reserved = level.saver().store().config().reserved_players.contains(&member.name);
        if is_reserved && !self.settings.is_owner(&member.name) {
            let reason = Text::key("end-player-reserved").with("player", &member.name);
            return self.disconnect(id, reason);
        }
        let entity = level.join(
            (id, member.connection.clone(), epoch),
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
