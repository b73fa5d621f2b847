//! A room: the people in it, and the world that they are in, which travel replaces.
//!
//! A room takes [`ToRoom`] messages from the lobby and sends [`ToLobby`] messages back. It decides
//! nothing about who may do what.

mod handle;
mod live_map;
mod members;
mod metrics;
mod offer;
mod opening;
mod reload;
mod replay;
mod travel;

use std::{
    collections::{BTreeMap, VecDeque},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use crossbeam::channel::{Receiver, Sender, TryRecvError};
use loam_cluster::ClusterError;
use loam_formats::Recording;
use loam_jobs::{Fork, Mailbox, Pool};
use loam_protocol::{EntityId, Epoch, Event, Text};
use loam_sim::{EndReason, PlayerRecord};
use loam_store::{Deletion, ReplicaState, StoreError};

pub use self::live_map::{MapMarks, MapRequest};
pub(crate) use self::{handle::RoomHandle, opening::SharedServices};
use self::{
    members::{JOINS_PER_TICK_MAX, RoomMember},
    offer::Offer,
    opening::Prepared,
    reload::Reloader,
    travel::{Preload, Travel},
};
use crate::{
    HostError, Settings, TickTotals,
    level::Level,
    messages::{LobbySender, MemberId, Requester, RoleList, ToLobby, ToRoom, WorldSerial},
    monitor,
    room_commands::{CommandSource, RoomCommands, learn_roles},
};

/// An empty room with nothing to do goes on for this many ticks, so that what was set going settles.
const LINGER_TICKS: u32 = 400;
/// With no world yet, a room only waits for its worker, and looks this often.
const OPENING_INTERVAL: Duration = Duration::from_millis(5);
/// Replays that one room makes at a time. Further ones are refused.
const REPLAYS_MAX: usize = 4;
/// Preloaded worlds that are being closed. The worker opens none meanwhile, so there are no more.
const CLOSINGS_MAX: usize = 2;

pub(crate) struct Room {
    name: String,
    services: Arc<SharedServices>,
    settings: Arc<Settings>,
    inbox: Receiver<ToRoom>,
    lobby: LobbySender,
    members: BTreeMap<MemberId, RoomMember>,
    current: Option<Current>,
    world_serial: WorldSerial,
    travel: Option<Travel>,
    preload: Option<Preload>,
    reloader: Reloader,
    last_serial: u64,
    /// The recording of the previous world, with its folder if that was a persistent one.
    last_recording: Option<(Arc<Recording>, Option<PathBuf>)>,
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
    tick_totals: TickTotals,
    metrics_due_at: Duration,
    /// `Some` once the room has closed.
    outcome: Option<Result<(), HostError>>,
    openings: Mailbox<(u64, Result<Prepared, HostError>)>,
    closings: Mailbox<()>,
    records: Mailbox<(MemberId, Epoch, Result<Option<PlayerRecord>, StoreError>)>,
    replays: Mailbox<ToLobby>,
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

/// The world that the room is in.
struct Current {
    commands: RoomCommands,
    level: Level,
    dir: PathBuf,
    /// The server's data folder.
    data: Option<PathBuf>,
    mode: String,
    offer: Arc<Offer>,
    live_map: live_map::LiveMap,
}

impl Current {
    fn submit(&mut self, source: CommandSource, line: &str) {
        self.commands.submit(&mut self.level, source, line);
    }

    fn remove_player(&mut self, id: EntityId) {
        self.commands.forget(id);
        self.level.leave(id);
    }

    /// Whether the world needs ticks even with nobody in it.
    fn is_busy(&self) -> bool {
        self.level.has_pending_work() || self.commands.is_busy()
    }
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
            services,
            settings,
            inbox,
            lobby,
            members: BTreeMap::new(),
            current: None,
            world_serial: WorldSerial::default(),
            travel: None,
            preload: None,
            reloader: Reloader::new(),
            last_serial: 0,
            last_recording: None,
            deletions: Vec::new(),
            roles: Arc::default(),
            held_commands: VecDeque::new(),
            backup_save: None,
            ticks_left: LINGER_TICKS,
            is_paused: false,
            replica: None,
            tick_totals: TickTotals::default(),
            metrics_due_at: Duration::ZERO,
            outcome: None,
            openings: Mailbox::new(1),
            closings: Mailbox::new(CLOSINGS_MAX),
            records: Mailbox::new(JOINS_PER_TICK_MAX),
            replays: Mailbox::new(REPLAYS_MAX),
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
        self.advance_reload();
        monitor::enter("receive");
        self.receive_from_members(now);
        while let Some(replay) = self.replays.take() {
            self.lobby.send(replay);
        }
        if let Some(current) = &mut self.current {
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
            for member in self.members.values_mut() {
                member.submit_commands(current);
            }
        }
        self.carry_out_requests();
        self.report_backup_save();
        self.report_replica();
        monitor::enter("flush");
        self.flush_members();
        monitor::enter("suspend");
        self.count_idleness();
        self.report_metrics(now);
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
        self.openings.wait_for_all();
        self.closings.wait_for_all();
        self.records.wait_for_all();
        self.replays.wait_for_all();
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
            || self.preload.as_ref().is_some_and(Preload::is_under_way)
            || self.backup_save.is_some()
            || self.reloader.is_busy()
            || !self.replays.is_idle();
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
            self.preload = None;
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
            (ToRoom::Admit(id, connection, name), _) => {
                self.members.insert(id, RoomMember::new(connection, name));
            }
            (ToRoom::AssignRole(serial, id, role, rights), _) if serial == world_serial => {
                self.assign_role(id, role, rights)
            }
            (ToRoom::Release(id), _) => self.release(id),
            (ToRoom::RequestHandled(id), _) => {
                if let Some(member) = self.members.get_mut(&id) {
                    member.note_request_handled();
                }
            }
            (ToRoom::StartMatch(serial), Some(Current { level, .. })) if serial == world_serial => {
                level.restart_recording();
                level.sim.start_match();
            }
            (ToRoom::SetComputers(serial, seatings), Some(current)) if serial == world_serial => {
                current.level.set_computers(&seatings)
            }
            (ToRoom::Command(None, line), _) => self.held_commands.push_back(line),
            (ToRoom::Command(Some(id), line), playing) => {
                match playing.zip(self.members.get(&id).and_then(RoomMember::entity)) {
                    Some((current, entity)) => current.submit(CommandSource::Player(entity), &line),
                    None => self
                        .lobby
                        .answer(Requester::Chat(id), Err(Text::key("command-needs-world"))),
                }
            }
            (ToRoom::OfferChat(id, line), _) => self.offer_chat(id, line),
            (ToRoom::RecordChat(kind, text), Some(current)) if is_awake => {
                current.level.record_event(&Event::Chat(kind, text))
            }
            (ToRoom::Travel(requester, destination), _) => {
                self.begin_travel(requester, destination, clock)
            }
            (ToRoom::Preload(requester, destination), _) => {
                self.preload(Some(requester), destination)
            }
            (ToRoom::Replay { requester, of_last_map, own_worlds, file }, _) => {
                if let Err(reason) = self.make_replay(requester, of_last_map, own_worlds, file) {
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
                let old = std::mem::replace(&mut self.settings, settings);
                if let Some(current) = &mut self.current {
                    current.level.reload(&old, &self.settings);
                }
            }
            // Any other world is a throwaway, has been saved, or has not been played in.
            (ToRoom::Save(failure), playing) => {
                let persistent = playing
                    .filter(|current| is_awake && !current.level.saver().store().is_throwaway());
                self.backup_save = persistent.map(|current| BackupSave {
                    world_serial,
                    number: current.level.request_save(),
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
            for member in self.members.values_mut() {
                member.leave_world(next_world);
                member.flush();
            }
        }
        // Reads under way hold the world open.
        self.records.wait_for_all();
    }

    /// Call after play has ended. If saving fails, play begins again and everybody is brought back.
    fn save_or_play_on(&mut self) -> Result<(), HostError> {
        let Some(Current { level, .. }) = &mut self.current else { return Ok(()) };
        level.save_and_wait().map_err(HostError::Unsaved).inspect_err(|_| level.begin_play())
    }
}
