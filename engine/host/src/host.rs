//! The lobby and its rooms on one thread, a tick at a time.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use loam_jobs::Fork;
use loam_net::Listener;
use loam_sim::{GameFactory, Sim};

use crate::{HostError, Monitor, Settings, Stats, WorldSpec, lobby::Lobby};

/// A host never sleeps and reads no clock of its own, so a test can run a day in seconds.
pub struct Host {
    lobby: Lobby,
}

impl Host {
    /// Call on the thread that will tick it: the games are made here.
    pub fn open(
        games: Arc<dyn GameFactory>,
        world: &WorldSpec,
        settings: Settings,
        listener: Box<dyn Listener>,
    ) -> Result<Self, HostError> {
        let mut host = Self {
            lobby: Lobby::open(games, world, settings, listener, Monitor::default(), None)?,
        };
        while host.stats().is_none() {
            host.wait_for_workers();
            host.tick(&|| Duration::ZERO);
            host.lobby.take_failure()?;
        }
        Ok(host)
    }

    /// Ticks the lobby and each room that is not suspended. `clock` gives the time since any fixed
    /// moment.
    pub fn tick(&mut self, clock: &dyn Fn() -> Duration) {
        self.lobby.tick(clock());
        for room in self.lobby.handles() {
            room.tick(clock);
        }
        self.lobby.receive_from_rooms();
    }

    /// Whether play has begun in the first world. Nobody gets in before.
    pub fn is_ready(&self) -> bool {
        self.lobby.is_ready()
    }

    /// Whether a command has asked the server to stop.
    pub fn is_stopping(&self) -> bool {
        self.lobby.is_stopping()
    }

    /// Stops the worlds and the player in them, for as long as at most one is connected. Land still
    /// loads, and commands still run.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.lobby.set_paused(is_paused);
    }

    /// Sets the date, which then goes on with the clock. Bans and backups go by it.
    pub fn set_calendar(&mut self, time: SystemTime) {
        self.lobby.set_calendar(time);
    }

    /// Queues a line of the console. Each command finishes before the next starts.
    pub fn submit(&mut self, line: &str) {
        self.lobby.submit(line);
    }

    /// How many of the console's commands have not finished.
    pub fn pending_commands(&self) -> usize {
        self.lobby.pending_commands()
    }

    /// What the console's commands have answered, a line each, in English.
    pub fn take_replies(&mut self) -> Vec<String> {
        self.lobby.take_replies().into_iter().flat_map(crate::reply_lines).collect()
    }

    /// The world of the console's room, which this keeps from being suspended.
    ///
    /// # Panics
    /// If that room has closed.
    pub fn sim(&mut self) -> &mut Sim {
        let now = self.lobby.now();
        let room = self.lobby.console_handle_mut().and_then(|it| it.room_mut());
        &mut room.and_then(|room| room.level(now)).expect("the console is in a room").sim
    }

    /// The statistics of the console's room, if that has a world.
    pub fn stats(&self) -> Option<Stats> {
        Some(self.lobby.console_handle()?.room()?.peek()?.stats())
    }

    /// The time that each phase of the console's room has taken since `stats reset`.
    pub fn phase_totals(&self) -> Vec<(&'static str, Duration)> {
        let level = self.lobby.console_handle().and_then(|it| it.room()?.peek());
        level.map(|level| level.laps.totals().collect()).unwrap_or_default()
    }

    /// What the console's room forks its loops with, for measuring them.
    pub fn fork(&self) -> Option<&Fork> {
        Some(self.lobby.console_handle()?.room()?.fork())
    }

    pub fn monitor(&self) -> Monitor {
        self.lobby.monitor()
    }

    /// Blocks until the workers and the disk have caught up, so that a test need not sleep.
    pub fn wait_for_workers(&mut self) {
        self.lobby.wait_for_workers();
    }

    /// Sends everyone away, saves, and waits for that.
    pub fn close(self) -> Result<(), HostError> {
        self.lobby.close()
    }
}
