//! A running world with the players in it. One thread owns it, and never waits while they play.

mod audit;
mod commands;
mod functions;
mod history;
mod holding;
mod overload;
mod pacer;
mod realm;
mod recorder;
mod rollback;
mod runner;
mod session;
mod sight;
mod stats;
mod streaming;
mod structures;
mod timed_secrets;
mod trace;

use std::{collections::BTreeMap, time::Duration};

use loam_net::Channel;
use loam_protocol::{ChatKind, EntityId, Event, Text, ToClient, Translator, Wire};
use loam_sim::{Audience, EndReason, Sim};

pub(crate) use self::{
    commands::help,
    runner::{Answer, Source, one_line},
};
use self::{
    functions::Functions, pacer::Pacer, realm::Realm, runner::Runner, session::Session, stats::Laps,
};
pub use self::{
    overload::Overload,
    stats::{Stats, TickTimes},
};
use crate::{
    Settings,
    land::{Land, Saver},
    monitor,
    room::{News, Post},
};

#[derive(Clone, Copy, PartialEq)]
enum Trouble {
    SaveFailed,
    /// So much is unsaved that the world must stop changing.
    Overdrawn,
}

pub(crate) struct Level {
    name: String,
    pub(crate) sim: Sim,
    land: Land,
    /// Computer players have none.
    sessions: BTreeMap<EntityId, Session>,
    /// By dimension.
    realms: Vec<Realm>,
    runner: Runner,
    functions: Functions,
    auditor: audit::Auditor,
    archivist: structures::Archivist,
    pub(crate) pacer: Pacer,
    laps: Laps,
    trace: Option<trace::Trace>,
    /// The server's folder.
    data: std::path::PathBuf,
    view_range_max: u16,
    /// For the console and the log.
    english: Translator,
    post: Post,
    now: Duration,
    is_playing: bool,
    trouble: Option<Trouble>,
    pub(crate) is_paused: bool,
}

impl Level {
    pub(crate) fn new(
        name: String,
        mut sim: Sim,
        land: Land,
        settings: &Settings,
        post: Post,
    ) -> Self {
        let mut english = Translator::new("en");
        sim.world.registry.media.iter().for_each(|(name, file)| english.add_media(name, file));
        for warning in &sim.world.registry.warnings {
            tracing::warn!("{name}: {}", loam_protocol::clean_line(warning, usize::MAX));
        }
        let ids = sim.world.dimension_ids();
        let realm = |id| sim.world.within(id, |world| Realm::new(&settings.history, world));
        let realms = ids.filter_map(realm).collect();
        Self {
            name,
            runner: Runner::new(commands::tree(&sim)),
            functions: Functions::new(),
            realms,
            auditor: audit::Auditor::default(),
            archivist: structures::Archivist::default(),
            sim,
            land,
            sessions: BTreeMap::new(),
            pacer: Pacer::new(&settings.tick),
            laps: Laps::default(),
            trace: None,
            data: settings.data.as_ref().map(|it| it.path().to_owned()).unwrap_or_default(),
            view_range_max: settings.view_range_max,
            english,
            post,
            now: Duration::ZERO,
            is_playing: false,
            trouble: None,
            is_paused: false,
        }
    }

    /// The room has received players' messages since `now`.
    pub(crate) fn tick(&mut self, now: Duration, clock: &dyn Fn() -> Duration) {
        self.now = now;
        self.laps.begin(now);
        let run = |level: &mut Self, name, work: fn(&mut Self)| {
            monitor::enter(name);
            work(level);
            level.laps.end(name, clock());
        };
        let run_in_each = |level: &mut Self, name, work: fn(&mut Self)| {
            monitor::enter(name);
            level.in_each_dimension(work);
            level.laps.end(name, clock());
        };
        run(self, "receive", Self::renew_queries);
        run_in_each(self, "admit", |level| level.land.admit(&mut level.sim, level.now));
        run_in_each(self, "hold", Self::hold_land);
        run(self, "watch", Self::keep_watch);
        run(self, "commands", Self::run_commands);
        self.step_world(clock);
        self.send_crossings();
        // Before events, whose acknowledgements promise that they have gone.
        run_in_each(self, "patches", Self::send_patches);
        run_in_each(self, "movement", Self::send_movement);
        run(self, "events", Self::send_events);
        run_in_each(self, "stream", Self::stream_blocks);
        run_in_each(self, "record", Self::record);
        run_in_each(self, "dispatch", |level| level.land.dispatch(level.overload().urgency_max()));
        run(self, "save", |level| level.land.save(&level.sim));
        run_in_each(self, "unload", Self::unload_land);
        self.trace_tick();
        self.pacer.end_tick(now, clock());
    }

    /// Whether the spawn and the areas that are always loaded have come.
    pub(crate) fn is_loaded(&self) -> bool {
        self.realms.iter().all(|realm| realm.is_loaded)
    }

    pub(crate) fn is_playing(&self) -> bool {
        self.is_playing
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    fn overload(&self) -> Overload {
        self.pacer.governor.overload
    }

    pub(crate) fn saver(&self) -> &Saver {
        &self.land.saver
    }

    pub(crate) fn wait_for_workers(&mut self) {
        self.land.wait_for_workers();
        self.auditor.wait();
        self.archivist.wait();
    }

    pub(crate) fn begin_play(&mut self) {
        self.is_playing = true;
        self.sim.begin_play();
    }

    /// Everybody leaves the world, and commands that have not finished are called off.
    pub(crate) fn end_play(&mut self, reason: EndReason) {
        if std::mem::take(&mut self.is_playing) {
            self.sim.end_play(reason);
            // What the game says in parting is still heard and recorded.
            self.send_crossings();
            self.in_each_dimension(Self::send_patches);
            self.send_events();
            self.in_each_dimension(Self::record);
        }
        let everybody = Vec::from_iter(self.sim.world.all_players().map(|(id, _)| id));
        everybody.into_iter().for_each(|id| self.leave(id));
        self.call_off_commands();
        self.functions.call_off();
        self.sim.settle_abandoned_edits();
    }

    /// Waits for the disk, so call it only while nobody plays.
    pub(crate) fn save_and_wait(&mut self) -> Result<(), String> {
        if self.saver().store().is_throwaway() {
            Ok(())
        } else {
            self.land.save_and_wait(&mut self.sim)
        }
    }

    /// Whether it needs ticks even with nobody in it.
    pub(crate) fn has_errands(&self) -> bool {
        !self.is_playing
            || self.sim.has_errands()
            || self.runner.is_busy()
            || self.functions.is_busy()
            || !self.sim.world.scripts.record.scheduled.is_empty()
            || self.trouble.is_some()
    }

    /// Saves, and gives back the memory that it can. Returns whether it can now go without ticks.
    pub(crate) fn suspend(&mut self) -> bool {
        let is_saved = self.land.save_and_wait(&mut self.sim).is_ok();
        self.in_each_dimension(|level| {
            let holds = &level.realms[level.sim.world.dimension_id().index()].holds;
            level.land.shed(&mut level.sim, holds.iter().map(|hold| hold.region));
        });
        is_saved
    }

    /// Players hear when saving fails, when that freezes the world, and when it works again.
    fn report_trouble(&mut self) {
        let failure = self.land.saver.failure.is_some().then_some(Trouble::SaveFailed);
        let trouble = self.land.is_overdrawn().then_some(Trouble::Overdrawn).or(failure);
        if std::mem::replace(&mut self.trouble, trouble) != trouble {
            let news = Text::key(match trouble {
                Some(Trouble::SaveFailed) => "room-save-failed",
                Some(Trouble::Overdrawn) => "room-overdrawn",
                None => "room-resumed",
            });
            tracing::warn!("{}", self.english.translate(&news));
            self.sim.world.send(Audience::Everyone, Event::Chat(ChatKind::Error, news));
        }
    }

    fn step_world(&mut self, clock: &dyn Fn() -> Duration) {
        self.report_trouble();
        let is_overdrawn = self.trouble == Some(Trouble::Overdrawn);
        let is_running = self.is_playing && !self.is_paused && !is_overdrawn;
        let pace = self.pacer.begin_tick(self.now, is_running);
        if is_running {
            if !pace.is_frozen {
                monitor::enter("functions");
                self.run_functions();
            }
            self.laps.end("functions", clock());
            self.sim.tick_timed(pace, &mut |phase| self.laps.end(phase.name(), clock()));
            self.sim
                .take_due_commands()
                .iter()
                .for_each(|line| _ = self.runner.submit(Source::Timer, line));
        } else if is_overdrawn {
            self.sim.refuse_actions();
        }
    }

    fn send_events(&mut self) {
        for (dimension, audience, event) in self.sim.take_events() {
            match audience {
                Audience::Player(_) => {}
                Audience::Everyone => self.record_event(&event),
                _ => self.realms[dimension.index()].recorder.note_event(&event),
            }
            if let (Audience::Everyone, Event::Chat(kind, text)) = (audience, &event) {
                self.post.send(News::Told(*kind, text.clone()));
            }
            if let (Audience::Player(id), Event::Died { cause }) = (audience, &event) {
                self.log_death(id, cause);
            }
            let message = ToClient::Event(event).encode();
            let send = |session: &Session| session.line.send(Channel::Control, message.clone());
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
