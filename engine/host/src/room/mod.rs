//! A room: the people in it, and the world that they are in, which travel replaces.
//!
//! A room takes [`ToRoom`] messages from the lobby and sends [`ToLobby`] messages back. It decides
//! nothing about who may do what.

mod current;
mod download;
mod handle;
mod live_map;
mod members;
mod metrics;
mod offer;
mod opening;
mod preload;
mod reload;
mod replay;
mod travel;

use std::{collections::VecDeque, sync::Arc, time::Duration};

use crossbeam::channel::{Receiver, Sender, TryRecvError};
use loam_cluster::ClusterError;
use loam_jobs::{Fork, Pool};
use loam_protocol::{Event, Text};
use loam_sim::EndReason;
use loam_store::{Deletion, ReplicaState};

pub use self::live_map::{MapMarks, MapRequest};
use self::{
    current::Current, members::Members, metrics::Reporter, preload::Preloader, reload::Reloader,
    replay::Replays, travel::Travel,
};
pub(crate) use self::{handle::RoomHandle, opening::SharedServices};
use crate::{
    HostError, Settings,
    level::Level,
    messages::{LobbySender, MemberId, Requester, RoleList, ToLobby, ToRoom, WorldSerial},
    monitor,
    room_commands::{CommandSource, learn_roles},
};

/// An empty room with nothing to do goes on for this many ticks, so that what was set going settles.
const LINGER_TICKS: u32 = 400;
/// With no world yet, a room only waits for its worker, and looks this often.
const OPENING_INTERVAL: Duration = Duration::from_millis(5);

pub(crate) struct Room {
    name: String,
    services: Arc<SharedServices>,
    settings: Arc<Settings>,
    inbox: Receiver<ToRoom>,
    lobby: LobbySender,
    members: Members,
    current: Option<Current>,
    world_serial: WorldSerial,
    travel: Option<Travel>,
    preloader: Preloader,
    reloader: Reloader,
    replays: Replays,
    deletions: Vec<Deletion>,
    roles: Arc<RoleList>,
    /// The console's lines, while there is no world to take them.
    held_commands: VecDeque<String>,
    backup_save: Option<BackupSave>,
    /// Ticks until an idle room is suspended, and 0 while it is.
    ticks_left: u32,
    is_paused: bool,
    /// What the lobby has last been told.
    replica: Option<ReplicaState>,
    metrics: Reporter,
    /// `Some` once the room has closed.
    outcome: Option<Result<(), HostError>>,
    worker: Pool,
    fork: Fork,
}

/// A save point that a backup waits for.
struct BackupSave {
    world_serial: WorldSerial,
    number: u64,
    /// Is told the cause if the save fails, and is dropped once it has ended.
    failure: Sender<String>,
}

impl Room {
    fn new(
        name: String,
        services: Arc<SharedServices>,
        settings: Arc<Settings>,
        inbox: Receiver<ToRoom>,
        lobby: LobbySender,
    ) -> Self {
        Self {
            name,
            fork: Fork::new(&services.workers.helpers),
            members: Members::new(lobby.clone()),
            preloader: Preloader::new(Arc::clone(&services), lobby.clone()),
            services,
            settings,
            inbox,
            lobby,
            current: None,
            world_serial: WorldSerial::default(),
            travel: None,
            reloader: Reloader::new(),
            replays: Replays::new(),
            deletions: Vec::new(),
            roles: Arc::default(),
            held_commands: VecDeque::new(),
            backup_save: None,
            ticks_left: LINGER_TICKS,
            is_paused: false,
            replica: None,
            metrics: Reporter::default(),
            outcome: None,
            worker: Pool::for_io("room-io"),
        }
    }

    fn tick(&mut self, clock: &dyn Fn() -> Duration) {
        let now = clock();
        monitor::enter("orders");
        self.receive_from_lobby(clock);
        if self.is_suspended() || self.outcome.is_some() {
            return;
        }
        monitor::enter("travel");
        self.advance_travel(clock);
        monitor::enter("reload");
        if let Some(current) = &mut self.current {
            self.reloader.advance(current, self.world_serial, &self.worker, &self.lobby);
        }
        monitor::enter("receive");
        let lobby_commands = &self.services.lobby_commands;
        self.members.receive(self.current.as_mut(), &self.fork, &self.name, lobby_commands, now);
        self.replays.send_finished(&self.lobby);
        self.tick_world(now, clock);
        self.report_backup_save();
        self.report_replica();
        monitor::enter("flush");
        self.members
            .flush(&self.fork, self.peek().map(|it| it.viewers.turns()).unwrap_or_default());
        monitor::enter("suspend");
        self.count_idleness();
        self.report_metrics(now);
    }

    fn tick_world(&mut self, now: Duration, clock: &dyn Fn() -> Duration) {
        let Some(current) = &mut self.current else { return };
        self.members.let_in(current, &self.worker);
        let Current { level, commands, offer, live_map, .. } = current;
        level.is_paused = self.is_paused;
        for line in self.held_commands.drain(..) {
            commands.submit(level, CommandSource::Console, &line);
        }
        level.tick(commands, now, clock);
        live_map.advance(level, offer);
        if let Some(result) = level.sim.take_match_result() {
            self.lobby.send(ToLobby::MatchOver(self.world_serial, result));
        }
        self.members.submit_commands(current);
        self.members.carry_out_requests(current);
    }

    /// `None` while the room is suspended, until a message comes.
    fn due_at(&self, now: Duration) -> Option<Duration> {
        let due_at =
            self.current.as_ref().map_or(now + OPENING_INTERVAL, |it| it.level.pacer.due_at());
        (!self.is_suspended()).then_some(due_at)
    }

    fn is_suspended(&self) -> bool {
        self.ticks_left == 0
    }

    /// For tools and tests that reach into the world, which then keeps running.
    pub(crate) fn level(&mut self, now: Duration) -> Option<&mut Level> {
        self.wake(now);
        self.current.as_mut().map(|current| &mut current.level)
    }

    pub(crate) fn fork(&self) -> &Fork {
        &self.fork
    }

    pub(crate) fn peek(&self) -> Option<&Level> {
        self.current.as_ref().map(|current| &current.level)
    }

    pub(crate) fn is_saving_for_backup(&self) -> bool {
        self.backup_save.is_some() || !self.inbox.is_empty()
    }

    fn report_metrics(&mut self, now: Duration) {
        let (level, is_suspended) =
            (self.current.as_ref().map(|it| &it.level), self.is_suspended());
        if self.settings.metrics.is_some()
            && let Some(report) =
                self.metrics.end_tick(now, level, self.replica, self.inbox.len(), is_suspended)
        {
            self.lobby.send(ToLobby::Metrics(Box::new(report)));
        }
    }

    fn report_backup_save(&mut self) {
        let Some(save) = &self.backup_save else { return };
        // A world is left only once it has been saved.
        if let Some(level) = self.peek().filter(|_| save.world_serial == self.world_serial) {
            match level.saver().outcome(save.number) {
                None => return,
                Some(Ok(())) => {}
                Some(Err(cause)) => _ = save.failure.try_send(cause),
            }
        }
        self.backup_save = None;
    }

    /// A world that has gone on elsewhere ends the room, with no save.
    fn report_replica(&mut self) {
        let state = self.peek().and_then(|level| level.saver().store().replica_state());
        if std::mem::replace(&mut self.replica, state) != state {
            self.lobby.send(ToLobby::Replica(state));
        }
        if let Some(level) = self.peek().filter(|_| state == Some(ReplicaState::Lost)) {
            self.outcome = Some(Err(ClusterError::Lost(level.name().to_owned()).into()));
        }
    }

    fn wait_for_workers(&mut self) {
        self.preloader.wait();
        self.members.wait_for_records();
        self.replays.wait();
        self.reloader.wait();
        if let Some(current) = &mut self.current {
            current.level.wait_for_workers();
        }
    }

    fn wake(&mut self, now: Duration) {
        if std::mem::replace(&mut self.ticks_left, LINGER_TICKS) == 0 {
            if let Some(current) = &mut self.current {
                current.level.pacer.resume(now);
            }
            self.lobby.send(ToLobby::Suspended(false));
        }
    }

    fn count_idleness(&mut self) {
        let is_busy = !self.members.is_empty()
            || self.travel.is_some()
            || self.preloader.is_busy()
            || self.backup_save.is_some()
            || self.reloader.is_busy()
            || self.replays.is_busy();
        let idle = self.current.as_mut().filter(|current| !is_busy && !current.is_busy());
        self.ticks_left = match idle {
            Some(_) if self.ticks_left > 1 => self.ticks_left - 1,
            Some(Current { level, .. }) => {
                if level.suspend() {
                    0
                } else {
                    LINGER_TICKS
                }
            }
            None => LINGER_TICKS,
        };
        if self.is_suspended() {
            self.preloader.clear();
            self.lobby.send(ToLobby::Suspended(true));
        }
    }

    fn receive_from_lobby(&mut self, clock: &dyn Fn() -> Duration) {
        while self.outcome.is_none() {
            match self.inbox.try_recv() {
                Ok(message) => {
                    if message.wakes_the_room() {
                        self.wake(clock());
                    }
                    self.handle_message(message, clock);
                }
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => {
                    self.close(Requester::Timer(self.lobby.room()), EndReason::Shutdown)
                }
            }
        }
    }

    fn handle_message(&mut self, message: ToRoom, clock: &dyn Fn() -> Duration) {
        let (is_awake, world_serial) = (!self.is_suspended(), self.world_serial);
        let playing = self.current.as_mut().filter(|current| current.level.is_playing());
        match (message, playing) {
            (ToRoom::Admit(id, connection, name), _) => self.members.add(id, connection, name),
            (ToRoom::AssignRole(serial, id, role, rights), _) if serial == world_serial => {
                if let Some(current) = &mut self.current {
                    self.members.assign_role(id, role, rights, current);
                }
            }
            (ToRoom::Release(id), _) => self.members.release(id, self.current.as_mut()),
            (ToRoom::RequestHandled(id), _) => self.members.note_request_handled(id),
            (ToRoom::StartMatch(serial), Some(Current { level, .. })) if serial == world_serial => {
                level.viewers.restart_recording();
                level.sim.start_match();
            }
            (ToRoom::SetComputers(serial, seatings), Some(current)) if serial == world_serial => {
                current.level.set_computers(&seatings)
            }
            (ToRoom::Command(None, line), _) => self.held_commands.push_back(line),
            (ToRoom::Command(Some(id), line), playing) => {
                match playing.zip(self.members.entity(id)) {
                    Some((current, entity)) => current.submit(CommandSource::Player(entity), &line),
                    None => self
                        .lobby
                        .answer(Requester::Chat(id), Err(Text::key("command-needs-world"))),
                }
            }
            (ToRoom::OfferChat(id, line), _) => self.offer_chat(id, line),
            (ToRoom::RecordChat(kind, text), Some(current)) if is_awake => {
                current.level.viewers.record_event(&Event::Chat(kind, text))
            }
            (ToRoom::Travel(requester, destination), _) => {
                self.begin_travel(requester, destination, clock)
            }
            (ToRoom::Preload(requester, destination), _) => self.preloader.begin(
                self.current.as_ref(),
                &self.worker,
                Some(requester),
                destination,
            ),
            (ToRoom::Replay { requester, of_last_map, own_worlds, file }, _) => {
                if let Err(reason) = self.replays.make(
                    self.current.as_ref(),
                    &self.worker,
                    requester,
                    of_last_map,
                    own_worlds,
                    file,
                ) {
                    self.lobby.answer(requester, Err(reason));
                }
            }
            (ToRoom::Complete(line, answer), playing) => {
                let completions =
                    playing.map(|current| current.commands.complete(&current.level, None, &line));
                _ = answer.send(completions.unwrap_or_default());
            }
            (ToRoom::Reload(settings, requester), _) => {
                self.reloader.ask(requester);
                self.settings = settings;
                if let Some(current) = &mut self.current {
                    current.level.reload(&self.settings);
                }
            }
            // Any other world is a throwaway, has been saved, or has not been played in.
            (ToRoom::Save(failure), playing) => {
                let persistent = playing
                    .filter(|current| is_awake && !current.level.saver().store().is_throwaway());
                self.backup_save = persistent.map(|current| BackupSave {
                    world_serial,
                    number: current.level.land.saver.request(),
                    failure,
                });
            }
            (ToRoom::ForgetAccounts(deletions), _) => {
                if let Some(current) = &mut self.current {
                    current.level.forget_accounts(&deletions);
                }
                self.deletions.extend(deletions);
            }
            (ToRoom::Roles(roles), _) => {
                if let Some(current) = &mut self.current {
                    learn_roles(&mut current.level, &roles);
                }
                self.roles = roles;
            }
            (ToRoom::CancelConsoleCommands, playing) => {
                if let Some(Current { level, commands, .. }) = playing {
                    commands.cancel(level, CommandSource::Console);
                }
                for _ in self.held_commands.drain(..) {
                    self.lobby.answer(Requester::Console, Err(Text::key("command-cancelled")));
                }
            }
            (ToRoom::LiveMap(request), Some(Current { level, live_map, .. })) => {
                live_map.take(level, request)
            }
            (ToRoom::Pause(is_paused), _) => self.is_paused = is_paused,
            (ToRoom::Close(requester, reason), _) => self.close(requester, reason),
            // These messages were meant for a world that is gone.
            (
                ToRoom::AssignRole(..)
                | ToRoom::StartMatch(_)
                | ToRoom::SetComputers(..)
                | ToRoom::LiveMap(_)
                | ToRoom::RecordChat(..),
                _,
            ) => {}
        }
    }

    /// The line goes back to the lobby, to be said, unless the game takes it.
    fn offer_chat(&mut self, id: MemberId, line: String) {
        let speaker = self.members.entity(id).zip(self.current.as_mut());
        if !speaker.is_some_and(|(entity, current)| current.level.sim.offer_chat(entity, &line)) {
            self.lobby.send(ToLobby::Chat(id, line));
        }
    }

    /// Unless the server is stopping, a world that cannot be saved keeps its room open.
    fn close(&mut self, requester: Requester, reason: EndReason) {
        monitor::enter("close");
        let world = self.peek().map(|level| level.name().to_owned()).unwrap_or_default();
        self.end_play(reason, &world);
        let saved = match &mut self.current {
            Some(current) if reason == EndReason::Shutdown => {
                current.level.save_and_wait().map_err(HostError::Unsaved)
            }
            _ => self.save_or_play_on(),
        };
        match saved {
            Err(cause) if reason != EndReason::Shutdown => {
                self.lobby.send(ToLobby::CloseFailed(requester, cause))
            }
            outcome => self.outcome = Some(outcome),
        }
    }

    fn end_play(&mut self, reason: EndReason, next_world: &str) {
        if let Some(current) = &mut self.current {
            current.level.end_play(reason);
            current.commands.end_play(&mut current.level);
        }
        if reason != EndReason::Shutdown {
            self.members.leave_world(next_world);
        }
        // Reads under way hold the world open.
        self.members.wait_for_records();
    }

    /// Call after play has ended. If saving fails, play begins again and everybody is brought back.
    fn save_or_play_on(&mut self) -> Result<(), HostError> {
        let Some(Current { level, .. }) = &mut self.current else { return Ok(()) };
        level.save_and_wait().map_err(HostError::Unsaved).inspect_err(|_| level.begin_play())
    }
}
