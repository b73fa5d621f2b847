//! What every part of the lobby reads: the settings, the folders, the games and the clock.

use std::{
    cell::OnceCell,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use loam_protocol::{CHAT_CHARS_MAX, Text, Translator, clean_line};
use loam_sim::GameFactory;
use loam_store::{DataFolder, WorldConfig};

use crate::{Monitor, Settings, WorldSpec, room::SharedServices};

/// Further lines of the message of the day are left out.
const MOTD_LINES_MAX: usize = 16;

pub(crate) struct Env {
    services: Arc<SharedServices>,
    settings: Arc<Settings>,
    data: DataFolder,
    first_world: WorldSpec,
    /// It takes a megabyte, so it is made when first needed.
    english: OnceCell<Translator>,
    /// The start of a real clock, on which each room then runs by itself. `None` in a stepped host.
    clock_start: Option<Instant>,
    now: Duration,
    /// In a stepped host, the date at which the clock read zero.
    calendar_start: SystemTime,
    is_stopping: bool,
    /// The game that the first world names, which new worlds get too.
    game: Option<String>,
}

impl Env {
    pub(crate) fn new(
        services: SharedServices,
        settings: Settings,
        data: DataFolder,
        first_world: WorldSpec,
        clock_start: Option<Instant>,
    ) -> Self {
        let stored = WorldConfig::read(&first_world.dir).ok().flatten();
        let game = match settings.cluster() {
            Some(cluster) => cluster.game().map(str::to_owned),
            None => stored.map_or_else(|| first_world.game.clone(), |it| it.game),
        };
        // Other worlds reach a game that lies inside this one by its whole path.
        let game = game.map(|name| match first_world.dir.join(&name) {
            inside if name.contains('/') && inside.is_dir() => inside.display().to_string(),
            _ => name,
        });
        let first_world = WorldSpec {
            data: Some(data.path().to_owned()),
            is_single_player: settings.owner.is_some(),
            ..first_world
        };
        Self {
            services: Arc::new(services),
            settings: Arc::new(settings),
            data,
            first_world,
            english: OnceCell::new(),
            clock_start,
            now: Duration::ZERO,
            calendar_start: SystemTime::now(),
            is_stopping: false,
            game,
        }
    }

    pub(crate) fn services(&self) -> &Arc<SharedServices> {
        &self.services
    }

    pub(crate) fn games(&self) -> &dyn GameFactory {
        &*self.services.games
    }

    pub(crate) fn monitor(&self) -> &Monitor {
        &self.services.monitor
    }

    pub(crate) fn settings(&self) -> &Arc<Settings> {
        &self.settings
    }

    pub(crate) fn set_settings(&mut self, settings: Settings) {
        self.services.workers.reconfigure(&settings);
        self.settings = Arc::new(settings);
    }

    pub(crate) fn motd(&self) -> String {
        let lines = self.settings.motd.trim().lines().take(MOTD_LINES_MAX);
        lines.map(|line| clean_line(line, CHAT_CHARS_MAX)).collect::<Vec<_>>().join("\n")
    }

    pub(crate) fn data(&self) -> &DataFolder {
        &self.data
    }

    pub(crate) fn worlds_dir(&self) -> PathBuf {
        self.data.path().join("worlds")
    }

    pub(crate) fn templates_dir(&self) -> PathBuf {
        self.data.path().join("templates")
    }

    pub(crate) fn game(&self) -> Option<&str> {
        self.game.as_deref()
    }

    pub(crate) fn first_world(&self) -> &WorldSpec {
        &self.first_world
    }

    /// In English, for the console and the log.
    pub(crate) fn translate(&self, text: &Text) -> String {
        self.english.get_or_init(|| Translator::new("en")).translate(text)
    }

    pub(crate) fn clock_start(&self) -> Option<Instant> {
        self.clock_start
    }

    /// When the current tick began.
    pub(crate) fn now(&self) -> Duration {
        self.now
    }

    pub(crate) fn set_now(&mut self, now: Duration) {
        self.now = now;
    }

    pub(crate) fn wall_time(&self) -> SystemTime {
        self.clock_start.map_or(self.calendar_start + self.now, |_| SystemTime::now())
    }

    /// Seconds since 1970, in which bans and mutes are stored.
    pub(crate) fn wall_s(&self) -> u64 {
        self.since_1970().as_secs()
    }

    pub(crate) fn since_1970(&self) -> Duration {
        self.wall_time().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
    }

    /// Sets the date of a stepped host.
    pub(crate) fn set_calendar(&mut self, time: SystemTime) {
        self.calendar_start = time - self.now;
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.is_stopping
    }

    pub(crate) fn request_stop(&mut self) {
        self.is_stopping = true;
    }
}
