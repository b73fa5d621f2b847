//! A running world with the players in it. One thread owns it, and never waits while they play.

pub(crate) mod community;
mod dimension;
mod entity_sync;
mod far;
mod io_worker;
mod keep_loaded;
mod kept_appearances;
mod overload;
mod pacer;
mod player_map;
mod pregen;
mod protection;
mod recorder;
mod records;
mod session;
mod stats;
mod streaming;
mod trace;
mod tracker;
mod turns;

use std::{cell::OnceCell, path::Path, time::Duration};

use loam_net::Channel;
use loam_protocol::{ChatKind, Event, Text, ToClient, Translator, Wire};
use loam_sim::{Audience, Dimension, DimensionId, EndReason, Sim};
use loam_store::ReplicaState;

use self::{
    community::Community,
    dimension::LevelDimension,
    pacer::Pacer,
    pregen::Pregen,
    session::{Session, Sessions},
    stats::Laps,
};
pub(crate) use self::{
    io_worker::IoWorker,
    pregen::Job as PregenJob,
    turns::{CLIENTS_PER_JOB, Turns},
};
use crate::{
    Overload, Settings,
    land::{Hold, Land, Saver},
    messages::{LobbySender, ToLobby},
    monitor,
};

/// Further `history` and `rollback` commands are refused while this many read the audit log.
const AUDIT_QUERIES_MAX: usize = 8;
/// Further `structure` commands are refused while this many files are being read or written.
const STRUCTURE_JOBS_MAX: usize = 4;

/// The commands' part in a tick. Commands act on a level, so it knows them only through this.
pub(crate) trait CommandRunner {
    /// Advances the commands of players, the console and `schedule`.
    fn run_commands(&mut self, level: &mut Level);

    /// Advances the functions that the world starts by itself.
    fn run_functions(&mut self, level: &mut Level);

    /// Queues a command from `schedule` whose time has come.
    fn submit_scheduled(&mut self, line: &str);

    /// The land that running commands need loaded.
    fn holds(&self) -> impl Iterator<Item = &Hold>;
}

#[derive(Clone, Copy, PartialEq)]
enum SaveProblem {
    Failed,
    /// So much is unsaved that the world must stop changing.
    OverLimit,
    /// The world is saved on this machine, but not in the network's store.
    Behind,
    /// Another server may be about to take the world over.
    Frozen,
}

pub(crate) struct Level {
    name: String,
    pub(crate) sim: Sim,
    pub(crate) land: Land,
    /// One for each connected player, and none for a computer player.
    sessions: Sessions,
    /// By dimension.
    dimensions: Vec<LevelDimension>,
    pub(crate) audit_reader: IoWorker,
    pub(crate) structure_worker: IoWorker,
    pub(crate) pacer: Pacer,
    pub(crate) laps: Laps,
    turns: Turns,
    trace: Option<trace::Trace>,
    pub(crate) community: Community,
    pub(crate) pregen: Pregen,
    settings: Settings,
    /// Translates for the console and the log. It takes a megabyte, so it is made when first needed.
    english: OnceCell<Translator>,
    lobby: LobbySender,
    now: Duration,
    is_playing: bool,
    /// From being suspended until the land that is always loaded is back.
    is_waking: bool,
    save_problem: Option<SaveProblem>,
    pub(crate) is_paused: bool,
}

impl Level {
    pub(crate) fn new(
        name: String,
        sim: Sim,
        land: Land,
        settings: &Settings,
        lobby: LobbySender,
    ) -> Self {
        for warning in &sim.world.registry.warnings {
            tracing::warn!("{name}: {}", loam_protocol::clean_line(warning, usize::MAX));
        }
        let dimensions =
            sim.world.dimensions().map(|it| LevelDimension::new(&settings.history, it)).collect();
        Self {
            name,
            dimensions,
            audit_reader: IoWorker::new("audit", AUDIT_QUERIES_MAX),
            structure_worker: IoWorker::new("structures", STRUCTURE_JOBS_MAX),
            pregen: Pregen::resume(&sim.world),
            sim,
            land,
            sessions: Sessions::default(),
            pacer: Pacer::new(&settings.tick),
            laps: Laps::default(),
            turns: Turns::default(),
            trace: None,
            community: Community::default(),
            settings: settings.clone(),
            english: OnceCell::new(),
            lobby,
            now: Duration::ZERO,
            is_playing: false,
            is_waking: false,
            save_problem: None,
            is_paused: false,
        }
    }

    /// The room has received players' messages since `now`.
    pub(crate) fn tick(
        &mut self,
        commands: &mut impl CommandRunner,
        now: Duration,
        clock: &dyn Fn() -> Duration,
    ) {
        self.now = now;
        self.laps.begin(now);
        let turns = Turns::new(self.pacer.ticks(), self.sessions.len());
        if turns.is_sparse() && !self.turns.is_sparse() {
            // A full room's memory is so large that they waste little of it.
            loam_jobs::allow_huge_pages(true);
        }
        self.turns = turns;
        self.laps.end("receive", clock());
        self.phase("admit", clock, |level| level.land.admit(&mut level.sim, level.now));
        self.phase("hold", clock, |level| {
            level.for_each_dimension(Self::hold_land);
            level.is_waking &= !level.is_loaded();
            level.advance_pregen();
        });
        self.phase("watch", clock, Self::update_protection);
        self.phase("commands", clock, |level| {
            if !level.is_waking() {
                commands.run_commands(level);
            }
            level.tend_community();
        });
        self.step_world(commands, clock);
        self.send_crossings();
        // Patches go before events, whose acknowledgements promise that they have gone.
        self.phase_in_each("patches", clock, Self::send_patches);
        self.phase_in_each("movement", clock, Self::send_movement);
        self.phase("events", clock, Self::send_events);
        self.phase_in_each("stream", clock, |level, dimension| {
            level.stream_blocks(dimension);
            level.send_far_land(dimension);
        });
        self.phase_in_each("record", clock, Self::record);
        self.phase("dispatch", clock, |level| level.land.dispatch(level.overload().urgency_max()));
        self.phase("save", clock, |level| level.land.save(&mut level.sim));
        self.phase_in_each("unload", clock, |level, dimension| {
            level.unload_land(dimension, commands.holds())
        });
        self.trace_tick(clock());
        self.pacer.end_tick(now, clock());
    }

    /// Runs one phase of the tick, under the name that metrics, traces and the watchdog show.
    fn phase(
        &mut self,
        name: &'static str,
        clock: &dyn Fn() -> Duration,
        work: impl FnOnce(&mut Self),
    ) {
        monitor::enter(name);
        work(self);
        self.laps.end(name, clock());
    }

    /// As [`phase`](Self::phase), once in each dimension.
    fn phase_in_each(
        &mut self,
        name: &'static str,
        clock: &dyn Fn() -> Duration,
        work: impl Fn(&mut Self, DimensionId),
    ) {
        self.phase(name, clock, |level| level.for_each_dimension(work));
    }

    fn for_each_dimension(&mut self, work: impl Fn(&mut Self, DimensionId)) {
        for dimension in self.sim.world.dimension_ids() {
            work(self, dimension);
        }
    }

    /// Whether the spawn and the areas that are always loaded have come.
    pub(crate) fn is_loaded(&self) -> bool {
        self.dimensions.iter().all(|dimension| dimension.is_loaded)
    }

    /// Rules, commands and newcomers count on the land that is always loaded, so they wait while this holds.
    pub(crate) fn is_waking(&self) -> bool {
        self.is_waking
    }

    pub(crate) fn turns(&self) -> Turns {
        self.turns
    }

    pub(crate) fn is_playing(&self) -> bool {
        self.is_playing
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// When the current tick began.
    pub(crate) fn now(&self) -> Duration {
        self.now
    }

    /// The server's folder.
    pub(crate) fn data_dir(&self) -> &Path {
        self.settings.data.as_ref().map_or(Path::new(""), |it| it.path())
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn lobby(&self) -> &LobbySender {
        &self.lobby
    }

    /// In English, with the game's own translations, which the lobby does not have.
    pub(crate) fn translate(&self, text: &Text) -> String {
        let english = self.english.get_or_init(|| {
            let mut english = Translator::new("en");
            for (name, file) in &self.sim.world.registry.media {
                english.add_media(name, file);
            }
            english
        });
        english.translate(text)
    }

    /// The edits of this tick so far, in all dimensions.
    pub(crate) fn edit_count(&self) -> usize {
        self.sim.world.dimensions().map(|dimension| dimension.edit_count()).sum()
    }

    /// As [`edit_count`](Self::edit_count), with the ticks and events that have been queued.
    pub(crate) fn work(&self) -> usize {
        self.sim.world.dimensions().map(Dimension::work).sum()
    }

    fn overload(&self) -> Overload {
        self.pacer.overload()
    }

    pub(crate) fn saver(&self) -> &Saver {
        &self.land.saver
    }

    pub(crate) fn wait_for_workers(&mut self) {
        self.land.wait_for_workers();
        self.audit_reader.wait();
        self.structure_worker.wait();
    }

    pub(crate) fn begin_play(&mut self) {
        self.is_playing = true;
        self.sim.begin_play();
    }

    /// Everybody leaves the world.
    pub(crate) fn end_play(&mut self, reason: EndReason) {
        if std::mem::take(&mut self.is_playing) {
            self.sim.end_play(reason);
            // What the game says in parting is still heard and recorded.
            self.send_crossings();
            self.for_each_dimension(Self::send_patches);
            self.send_events();
            self.for_each_dimension(Self::record);
        }
        for id in Vec::from_iter(self.sim.world.all_players().map(|(id, _)| id)) {
            self.leave(id);
        }
    }

    /// Waits for the disk, so call it only while nobody plays.
    pub(crate) fn save_and_wait(&mut self) -> Result<(), String> {
        if self.saver().store().is_throwaway() {
            Ok(())
        } else {
            self.land.save_and_wait(&mut self.sim)
        }
    }

    /// Whether the level needs ticks even with nobody in it.
    pub(crate) fn has_pending_work(&self) -> bool {
        !self.is_playing
            || self.sim.has_pending_work()
            || !self.sim.world.scripts.record.scheduled.is_empty()
            || self.pregen.job().is_some()
            || self.save_problem.is_some()
    }

    /// Saves, and gives back the memory that it can. Returns whether it can now go without ticks.
    pub(crate) fn suspend(&mut self) -> bool {
        let is_saved = self.land.save_and_wait(&mut self.sim).is_ok();
        self.for_each_dimension(Self::shed_land);
        self.is_waking = true;
        self.english.take();
        self.saver().store().flush();
        loam_jobs::release_free_memory();
        is_saved
    }

    /// Players hear when saving fails, when that freezes the world, and when it works again.
    fn report_save_problem(&mut self) {
        let failure = self.land.saver.failure.is_some().then_some(SaveProblem::Failed);
        let save_problem = match self.saver().store().replica_state() {
            _ if self.land.is_overdrawn() => Some(SaveProblem::OverLimit),
            Some(ReplicaState::Frozen | ReplicaState::Lost) => Some(SaveProblem::Frozen),
            Some(ReplicaState::Behind) => failure.or(Some(SaveProblem::Behind)),
            Some(ReplicaState::Following) | None => failure,
        };
        if std::mem::replace(&mut self.save_problem, save_problem) != save_problem {
            let notice = Text::key(match save_problem {
                Some(SaveProblem::Failed) => "room-save-failed",
                Some(SaveProblem::OverLimit) => "room-overdrawn",
                Some(SaveProblem::Behind) => "room-behind",
                Some(SaveProblem::Frozen) => "room-frozen",
                None => "room-resumed",
            });
            tracing::warn!("{}", self.translate(&notice));
            self.sim.world.send(Audience::Everyone, Event::Chat(ChatKind::Error, notice));
        }
    }

    fn step_world(&mut self, commands: &mut impl CommandRunner, clock: &dyn Fn() -> Duration) {
        self.report_save_problem();
        let is_halted =
            matches!(self.save_problem, Some(SaveProblem::OverLimit | SaveProblem::Frozen));
        let is_running = self.is_playing && !self.is_paused && !is_halted && !self.is_waking();
        let pace = self.pacer.begin_tick(self.now, is_running, self.turns.is_sparse());
        if is_running {
            if !pace.is_frozen {
                monitor::enter("functions");
                commands.run_functions(self);
            }
            self.laps.end("functions", clock());
            self.sim.tick_timed(pace, &mut |phase| self.laps.end(phase.name(), clock()));
            for line in self.sim.take_due_commands() {
                commands.submit_scheduled(&line);
            }
        } else if is_halted {
            self.sim.refuse_actions();
        }
    }

    fn send_events(&mut self) {
        for (dimension, audience, event) in self.sim.take_events() {
            match audience {
                Audience::Player(_) => {}
                Audience::Everyone => self.record_event(&event),
                _ => self.dimensions[dimension.index()].recorder.note_event(&event),
            }
            if let (Audience::Everyone, Event::Chat(kind, text)) = (audience, &event) {
                self.lobby.send(ToLobby::GameChat(*kind, text.clone()));
            }
            if let (Audience::Player(id), Event::Died { cause }) = (audience, &event) {
                self.note_death(id, cause);
            }
            let message = ToClient::Event(event).encode();
            let send =
                |session: &Session| session.connection.send(Channel::Control, message.clone());
            match audience {
                Audience::Everyone => self.sessions.values().for_each(send),
                Audience::Player(id) => self.sessions.get(&id).into_iter().for_each(send),
                Audience::Here => {
                    self.sessions.values().filter(|it| it.dimension == dimension).for_each(send)
                }
                Audience::Near { point, range, except } => {
                    self.sim.world.within(dimension, |world| {
                        let near =
                            world.players_near(point, range).filter(|&(id, _)| Some(id) != except);
                        near.filter_map(|(id, _)| self.sessions.get(&id)).for_each(send);
                    });
                }
                Audience::Recording => {}
            }
        }
    }
}
