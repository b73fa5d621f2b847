//! A running world with the players in it. One thread owns it, and never waits while they play.

pub(crate) mod community;
mod io_worker;
mod keep_loaded;
mod laps;
mod overload;
mod pacer;
mod player_map;
mod players;
mod pregen;
mod save_problem;
mod trace;
mod viewers;

use std::{cell::OnceCell, path::Path, time::Duration};

use loam_protocol::{ChatKind, Event, Text, Translator};
use loam_sim::{Audience, Dimension, DimensionId, EndReason, Sim};

use self::{
    community::Community, keep_loaded::KeptLand, laps::Laps, pacer::Pacer, pregen::Pregen,
    save_problem::SaveProblem, trace::Tracer, viewers::Viewers,
};
pub(crate) use self::{
    io_worker::IoWorker,
    pregen::Job as PregenJob,
    viewers::{CLIENTS_PER_JOB, Recipient, Turns},
};
use crate::{
    Overload, Settings, Stats,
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

pub(crate) struct Level {
    name: String,
    pub(crate) sim: Sim,
    pub(crate) land: Land,
    /// By dimension.
    kept_land: Vec<KeptLand>,
    pub(crate) viewers: Viewers,
    pub(crate) audit_reader: IoWorker,
    pub(crate) structure_worker: IoWorker,
    pub(crate) pacer: Pacer,
    pub(crate) laps: Laps,
    pub(crate) tracer: Tracer,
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
        Self {
            name,
            kept_land: sim.world.dimension_ids().map(KeptLand::new).collect(),
            viewers: Viewers::new(&sim.world, &settings.history),
            audit_reader: IoWorker::new("audit", AUDIT_QUERIES_MAX),
            structure_worker: IoWorker::new("structures", STRUCTURE_JOBS_MAX),
            pregen: Pregen::resume(&sim.world),
            sim,
            land,
            pacer: Pacer::new(&settings.tick),
            laps: Laps::default(),
            tracer: Tracer::default(),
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
        self.viewers.begin_tick(self.pacer.ticks());
        self.laps.end("receive", clock());
        self.phase("admit", clock, |level| level.land.admit(&mut level.sim, level.now));
        self.phase("hold", clock, Self::hold_land);
        self.phase("watch", clock, Self::update_protection);
        self.phase("commands", clock, |level| {
            if !level.is_waking() {
                commands.run_commands(level);
            }
            level.community.tend(&mut level.sim.world, &mut level.land, now, level.pacer.ticks());
        });
        self.step_world(commands, clock);
        self.send_crossings();
        // Patches go before events, whose acknowledgements promise that they have gone.
        self.phase_in_each("patches", clock, Self::send_patches);
        self.phase_in_each("movement", clock, Self::send_movement);
        self.phase("events", clock, Self::send_events);
        self.phase_in_each("stream", clock, Self::send_land);
        self.phase_in_each("record", clock, Self::record);
        self.phase("dispatch", clock, |level| level.land.dispatch(level.overload().urgency_max()));
        self.phase("save", clock, |level| level.land.save(&mut level.sim));
        self.phase_in_each("unload", clock, |level, dimension| {
            let kept = &level.kept_land[dimension.index()];
            kept.unload_rest(&mut level.sim, &mut level.land, commands.holds())
        });
        self.tracer.note_tick(&self.sim, &self.land, &self.laps, self.viewers.ids().len(), clock());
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
        self.kept_land.iter().all(KeptLand::is_loaded)
    }

    /// Rules, commands and newcomers count on the land that is always loaded, so they wait while this holds.
    pub(crate) fn is_waking(&self) -> bool {
        self.is_waking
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

    pub(crate) fn stats(&self) -> Stats {
        self.stats_over(usize::MAX)
    }

    /// The tick times cover only the last `ticks` ticks.
    pub(crate) fn stats_over(&self, ticks: usize) -> Stats {
        let (blocks_read, chunks_generated) = self.land.emerged();
        Stats {
            players: self.viewers.ids().len(),
            ticks: self.pacer.tick_times(ticks),
            phase_ms: self
                .laps
                .means()
                .into_iter()
                .map(|(name, ms)| (name.to_owned(), ms))
                .collect(),
            overload: self.overload(),
            overload_max: self.pacer.overload_max(),
            entities: self.sim.world.dimensions().map(|it| it.entities().len()).sum(),
            blocks_loaded: self.sim.world.dimensions().map(|it| it.map().len()).sum(),
            block_memory_bytes: self.land.memory_bytes(),
            unsaved_bytes: self.land.unsaved_bytes(),
            blocks_read,
            chunks_generated,
            save_points: self.land.saver.save_points,
            saves_by_reason: self.land.saver.by_reason.clone(),
        }
    }

    /// What a command such as `tick rate` has set stays, unless that very setting has changed.
    pub(crate) fn reload(&mut self, new: &Settings) {
        let old = std::mem::replace(&mut self.settings, new.clone());
        for id in Vec::from_iter(self.viewers.ids()) {
            if old.player_map != new.player_map {
                self.send_map_rules(id);
            }
            if old.community.skins != new.community.skins {
                self.dress(id);
            }
        }
        self.viewers.limit_ranges(&mut self.land, new);
        self.pacer.reload(&old.tick, &new.tick);
        self.land.reconfigure(new);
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
        self.kept_land.iter_mut().for_each(|it| it.shed(&mut self.sim, &mut self.land));
        self.is_waking = true;
        self.english.take();
        self.saver().store().flush();
        loam_jobs::release_free_memory();
        is_saved
    }

    /// Players hear when saving fails, when that freezes the world, and when it works again.
    fn report_save_problem(&mut self) {
        let problem = SaveProblem::of(&self.land);
        if std::mem::replace(&mut self.save_problem, problem) != problem {
            let notice = problem.map_or_else(|| Text::key("room-resumed"), SaveProblem::notice);
            tracing::warn!("{}", self.translate(&notice));
            self.sim.world.send(Audience::Everyone, Event::Chat(ChatKind::Error, notice));
        }
    }

    fn step_world(&mut self, commands: &mut impl CommandRunner, clock: &dyn Fn() -> Duration) {
        self.report_save_problem();
        let is_halted = self.save_problem.is_some_and(SaveProblem::halts_the_world);
        let is_running = self.is_playing && !self.is_paused && !is_halted && !self.is_waking();
        let pace = self.pacer.begin_tick(self.now, is_running, self.viewers.turns().is_sparse());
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

    fn hold_land(&mut self) {
        for (kept, here) in self.kept_land.iter_mut().zip(self.sim.world.dimension_ids()) {
            let is_watched = |pos| self.viewers.is_watched(here, pos);
            kept.hold(&mut self.sim, &mut self.land, self.pacer.ticks(), is_watched);
        }
        self.is_waking &= !self.is_loaded();
        if self.is_playing && self.overload() == Overload::None {
            self.pregen.advance(&mut self.sim.world, &mut self.land);
        }
    }

    /// Keeps the audit log, claims and spawn protection in step with the settings.
    /// A world that is not kept, such as a match's, has no log, no new claims and no protected spawn.
    fn update_protection(&mut self) {
        let (settings, is_kept) = (&self.settings.save, !self.land.saver.store().is_throwaway());
        self.sim.set_audited(is_kept && settings.audit_days > 0);
        let claims = &mut self.sim.world.claims;
        let spawn_radius = settings.spawn_protection.unwrap_or(claims.stored_spawn_radius());
        (claims.plots_max, claims.spawn_radius) =
            if is_kept { (settings.claim_plots, spawn_radius) } else { (0, 0) };
        self.audit_reader.collect_finished();
    }

    fn send_crossings(&mut self) {
        for crossing in self.sim.take_crossings() {
            let player = crossing.player;
            self.viewers.send_crossing(crossing);
            self.send_map_rules(player);
        }
    }

    fn send_patches(&mut self, here: DimensionId) {
        self.viewers.send_patches(&mut self.sim, &mut self.land, here);
    }

    fn send_movement(&mut self, here: DimensionId) {
        let (skins, overload) = (&self.community.skins, self.overload());
        self.viewers.send_movement(&mut self.sim, here, skins, overload, self.now);
    }

    fn send_events(&mut self) {
        for (here, audience, event) in self.sim.take_events() {
            match (audience, &event) {
                (Audience::Everyone, Event::Chat(kind, text)) => {
                    self.lobby.send(ToLobby::GameChat(*kind, text.clone()))
                }
                (Audience::Player(id), Event::Died { cause }) => self.note_death(id, cause),
                _ => {}
            }
            self.viewers.send_event(&mut self.sim.world, here, audience, event);
        }
    }

    /// Far land comes after the blocks, and stops under any overload.
    fn send_land(&mut self, here: DimensionId) {
        let overload = self.overload();
        self.viewers.send_blocks(&mut self.sim, &mut self.land, here, overload);
        if overload == Overload::None {
            if self.settings.far.shows_buildings {
                self.land.survey_buildings(here);
            }
            self.viewers.send_far_land(&self.sim.world, &mut self.land, here, self.now);
        }
    }

    fn record(&mut self, here: DimensionId) {
        self.viewers.record(&self.sim, &mut self.land, here, self.now, self.is_playing);
    }
}
