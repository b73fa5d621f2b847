//! A connection from its first message to its end.

use std::{sync::Arc, time::Duration};

use loam_net::Link;
use loam_protocol::{
    ACKS_PER_MESSAGE_MAX, Epoch, Loading, LobbyEvent, LobbyRequest, ToClient, ToServer,
};

use crate::{
    content::{Download, Loaded},
    lobby::Lobby,
    net::{Connection, Disconnect, Incoming, Progress, Roaming, Traffic},
    notice::Notice,
    options::Options,
    play::{Arrival, Play},
    player::Intent,
    time_budget::time_budget,
};

/// How often a client that is receiving files says so, since a ping would wait behind them.
const PROGRESS_PERIOD: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClientState<'a> {
    Connecting,
    /// Waiting for the host of the game to let the player in.
    AwaitingHost,
    /// In no room: see [`Client::lobby`].
    Lobby,
    /// In a room that is on its way to this world.
    Travelling(&'a str),
    Loading {
        done_bytes: u64,
        total_bytes: u64,
    },
    /// In a world: see [`Client::play`].
    Ready,
    Ended(&'a Disconnect),
}

pub struct Client {
    connection: Connection,
    roaming: Roaming,
    /// The highest so far, from which another server of a network counts on.
    epoch: Epoch,
    options: Options,
    awaits_host: bool,
    lobby: Option<Lobby>,
    /// The world that is to be entered next, and the epoch of its offer once that has come.
    destination: Option<(String, Option<Epoch>)>,
    download: Option<Download>,
    loaded: Option<Loaded>,
    play: Option<Play>,
    disconnect: Option<Disconnect>,
    last_step: Option<Duration>,
    progress_told_at: Duration,
}

impl Client {
    pub fn new(link: Box<dyn Link>, mut options: Options) -> Self {
        let (mut connection, roaming) = (Connection::new(link), Roaming::new(&options));
        connection.send(&ToServer::Hello {
            name: options.name.clone(),
            credential: std::mem::take(&mut options.credential),
            entrance: std::mem::take(&mut options.entrance),
        });
        connection.flush();
        Self {
            connection,
            roaming,
            epoch: Epoch::default(),
            options,
            awaits_host: false,
            lobby: None,
            destination: None,
            download: None,
            loaded: None,
            play: None,
            disconnect: None,
            last_step: None,
            progress_told_at: Duration::ZERO,
        }
    }

    /// Call once a frame. `clock` gives the time since any fixed moment.
    pub fn step(&mut self, clock: &dyn Fn() -> Duration, intent: &Intent) {
        if self.disconnect.is_none()
            && let Err(disconnect) = self.try_step(clock, intent)
        {
            self.connection.close(&disconnect.reason);
            self.play = None;
            self.download = None;
            self.disconnect = Some(disconnect);
        }
    }

    fn try_step(
        &mut self,
        clock: &dyn Fn() -> Duration,
        intent: &Intent,
    ) -> Result<(), Disconnect> {
        let now = clock();
        let elapsed = now.saturating_sub(self.last_step.replace(now).unwrap_or(now));
        let budget = || time_budget(clock, elapsed);
        if !self.roaming.is_searching()
            && let Err(end) = self.receive(now, budget())
        {
            let room = self.roaming.survive(end, now)?;
            self.leave_world(room.map(|it| (it, None)));
        }
        self.roam(now)?;
        if self.roaming.is_searching() {
            return Ok(());
        }
        self.load(budget())?;
        if let Some(play) = &mut self.play {
            play.advance(now, elapsed, intent);
            play.unload_blocks();
            play.update_far_land(&self.options)?;
            play.update_meshes(clock, budget());
            play.flush(&mut self.connection);
        }
        if let Some(lobby) = &mut self.lobby {
            lobby.flush(&mut self.connection);
        }
        if self.play.as_ref().is_some_and(Play::sends_sparsely) {
            self.connection.flush_sparsely(now);
        } else {
            self.connection.flush();
        }
        self.connection.log_traffic(now);
        Ok(())
    }

    fn roam(&mut self, now: Duration) -> Result<(), Disconnect> {
        match (self.roaming.advance(now, self.epoch)?, &mut self.lobby) {
            (Some(Progress::Arrived { connection, welcome, room }), Some(lobby)) => {
                self.connection.replace(*connection);
                lobby.resume(&welcome, room.is_some());
                self.leave_world(room.map(|it| (it, None)));
            }
            (Some(Progress::Refused(reason)), Some(lobby))
                if matches!(self.destination, Some((_, None))) =>
            {
                lobby.ask(LobbyRequest::Leave);
                lobby.handle(LobbyEvent::Refused(reason))?;
            }
            _ => {}
        }
        Ok(())
    }

    pub fn state(&self) -> ClientState<'_> {
        match (&self.disconnect, &self.play, &self.download) {
            (Some(disconnect), ..) => ClientState::Ended(disconnect),
            (_, Some(_), _) => ClientState::Ready,
            (.., Some(download)) => {
                let (done_bytes, total_bytes) = download.progress();
                ClientState::Loading { done_bytes, total_bytes }
            }
            _ => match (&self.destination, &self.lobby) {
                (Some((world, _)), _) => ClientState::Travelling(world),
                (_, Some(lobby)) if lobby.is_listed() => ClientState::Lobby,
                (_, Some(Lobby { room: Some(room), .. })) => ClientState::Travelling(&room.map),
                _ if self.awaits_host => ClientState::AwaitingHost,
                _ => ClientState::Connecting,
            },
        }
    }

    /// The world that the player is in.
    pub fn play(&self) -> Option<&Play> {
        self.play.as_ref()
    }

    pub fn play_mut(&mut self) -> Option<&mut Play> {
        self.play.as_mut()
    }

    /// The lobby is there from the welcome on, whether or not the player is in a room.
    pub fn lobby(&self) -> Option<&Lobby> {
        self.lobby.as_ref()
    }

    pub fn lobby_mut(&mut self) -> Option<&mut Lobby> {
        self.lobby.as_mut()
    }

    /// Both at once, for screens that show a room and its world.
    pub fn lobby_and_play(&mut self) -> (Option<&mut Lobby>, Option<&mut Play>) {
        (self.lobby.as_mut(), self.play.as_mut())
    }

    /// Sets the range in nodes, for this world and those that follow.
    pub fn set_view_range(&mut self, range: u16) {
        self.options.view_range = range;
        if let Some(play) = &mut self.play {
            play.set_view_range(range);
        }
    }

    /// See [`Options::far_range`].
    pub fn set_far_land(&mut self, range: u16, detail: u16) {
        (self.options.far_range, self.options.far_detail) = (range, detail);
    }

    pub fn traffic(&self) -> Traffic {
        self.connection.traffic()
    }

    pub fn round_trip(&self) -> Duration {
        self.connection.round_trip()
    }

    fn receive(&mut self, now: Duration, has_time: impl Fn() -> bool) -> Result<(), Disconnect> {
        while let Some(incoming) = self.connection.receive()? {
            self.roaming.note_heard(now);
            match (incoming, &mut self.play) {
                (Incoming::Control(ToClient::Event(event)), Some(play)) => play.handle(event)?,
                (Incoming::Control(message), _) => self.handle(now, message)?,
                (Incoming::Blocks(batch), Some(play)) => play.receive_blocks(batch)?,
                (Incoming::Snapshot(snapshot), Some(play)) => {
                    play.receive_snapshot(now, snapshot)?
                }
                // Blocks and snapshots may overtake the message that enters the world.
                (Incoming::Blocks(_) | Incoming::Snapshot(_), None) => {}
            }
            if !has_time() {
                break;
            }
        }
        Ok(())
    }

    fn handle(&mut self, now: Duration, message: ToClient) -> Result<(), Disconnect> {
        let is_progress =
            matches!(message, ToClient::MediaPiece { .. } | ToClient::ReplayPiece { .. })
                && now.saturating_sub(self.progress_told_at) > PROGRESS_PERIOD;
        if is_progress || message == ToClient::Ping {
            self.progress_told_at = now;
            self.connection.send(&ToServer::Pong);
        }
        if let ToClient::Offer { epoch, .. } | ToClient::Cross { epoch, .. } = message {
            self.epoch = epoch;
        }
        match (message, &mut self.lobby, &mut self.play) {
            (ToClient::Ping, ..) => {}
            (ToClient::AwaitingHost, None, _) => self.awaits_host = true,
            (ToClient::Welcome(welcome), None, _) => {
                self.roaming.note_welcome(&welcome);
                self.lobby = Some(Lobby::new(welcome));
            }
            (ToClient::Fallback(way), Some(_), _) => self.roaming.set_fallback(way),
            (ToClient::Transfer(way), Some(_), _) => self.roaming.transfer(way),
            (ToClient::Stranded, Some(_), _) => self.roaming.note_stranded(),
            (ToClient::Lobby(LobbyEvent::Chat(kind, text)), _, Some(play)) => {
                play.notify(Notice::Chat(kind, text))
            }
            (ToClient::Lobby(event), Some(lobby), _) => {
                let is_in_no_room = matches!(event, LobbyEvent::Lobby { .. });
                lobby.handle(event)?;
                if is_in_no_room {
                    self.leave_world(None);
                }
            }
            (ToClient::ReplayPiece { offset, total_bytes, bytes }, Some(lobby), _) => {
                lobby.receive_replay_piece(offset, total_bytes, &bytes)?
            }
            (ToClient::Cross { epoch, body, look }, _, Some(play)) if epoch > play.epoch() => {
                play.change_dimension(epoch, body, look, &self.options)?
            }
            (ToClient::Travelling { world }, Some(_), _) => self.leave_world(Some((world, None))),
            (ToClient::Offer { epoch, world, checksum }, Some(_), _) => {
                self.leave_world(Some((world, Some(epoch))));
                if !self.options.language.is_empty() {
                    self.connection.send(&ToServer::Load(
                        epoch,
                        Loading::Language(self.options.language.clone()),
                    ));
                }
                let is_loaded = self.loaded.as_ref().is_some_and(|loaded| {
                    loaded.checksum == checksum && loaded.content.added.is_empty()
                });
                let answer =
                    if is_loaded { Loading::Ready(checksum) } else { Loading::AskDefinitions };
                self.connection.send(&ToServer::Load(epoch, answer));
            }
            (message, ..) => self.handle_loading(now, message)?,
        }
        Ok(())
    }

    fn handle_loading(&mut self, now: Duration, message: ToClient) -> Result<(), Disconnect> {
        match (message, self.offered(), &mut self.download, &self.loaded) {
            (ToClient::Definitions(definitions), Some(_), None, _) => {
                self.download =
                    Some(Download::new(*definitions, &self.options.media, self.loaded.take())?);
            }
            (ToClient::MediaPiece { hash, bytes }, _, Some(download), _) => {
                download.receive_piece(hash, &bytes)?
            }
            (
                ToClient::Enter { epoch, world, entity, body, look, view_range_max, is_observer },
                Some(offered),
                None,
                Some(loaded),
            ) if epoch == offered => {
                let arrival =
                    Arrival { epoch, world, entity, body, look, view_range_max, is_observer, now };
                self.play = Some(Play::new(arrival, Arc::clone(&loaded.content), &self.options)?);
                self.destination = None;
            }
            (message, ..) => return Err(Disconnect::out_of_turn(&message)),
        }
        Ok(())
    }

    fn offered(&self) -> Option<Epoch> {
        self.destination.as_ref()?.1
    }

    /// Leaves the world, and keeps whatever chat has not been read in it.
    fn leave_world(&mut self, destination: Option<(String, Option<Epoch>)>) {
        (self.destination, self.download) = (destination, None);
        for notice in self.play.take().into_iter().flat_map(|mut play| play.take_notices()) {
            if let (Notice::Chat(kind, text), Some(lobby)) = (notice, &mut self.lobby) {
                lobby.push_chat(kind, text);
            }
        }
    }

    fn load(&mut self, has_time: impl Fn() -> bool) -> Result<(), Disconnect> {
        let Some((epoch, download)) = self.offered().zip(self.download.as_mut()) else {
            return Ok(());
        };
        for missing in download.check_cache(has_time).chunks(ACKS_PER_MESSAGE_MAX) {
            self.connection.send(&ToServer::Load(epoch, Loading::AskMedia(missing.to_vec())));
        }
        if let Some(download) = self.download.take_if(|download| download.is_complete()) {
            let loaded = self.loaded.insert(download.finish(&self.options)?);
            self.connection.send(&ToServer::Load(epoch, Loading::Ready(loaded.checksum)));
        }
        Ok(())
    }
}
