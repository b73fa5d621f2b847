//! The front door and the room behind it.

use std::time::Duration;

use loam_net::Listener;
use loam_protocol::Text;
use loam_sim::{GameFactory, Sim};

use crate::{HostError, Settings, Stats, WorldSpec, login::Logins, room::Room};

/// It never sleeps and reads no clock of its own, so a test can run a day in seconds.
pub struct Host {
    room: Room,
    logins: Logins,
}

impl Host {
    /// Call on the thread that will tick it: the game is made here.
    pub fn open(
        games: &dyn GameFactory,
        world: &WorldSpec,
        settings: Settings,
        listener: Box<dyn Listener>,
    ) -> Result<Self, HostError> {
        let (sim, land) = world.open(games, &settings)?;
        let logins = Logins::new(listener, &sim.world.registry);
        Ok(Self { room: Room::new(world.name(), sim, land, settings), logins })
    }

    /// `clock` gives the time since any fixed moment.
    pub fn tick(&mut self, clock: &dyn Fn() -> Duration) {
        let started = clock();
        if self.room.is_ready() {
            self.logins.tick(&mut self.room, started);
        }
        self.room.tick(started, clock);
        self.room.pacer.end_tick(started, clock());
    }

    /// When, on that clock, the next tick is due.
    pub fn next_tick_at(&self) -> Duration {
        self.room.pacer.due_at
    }

    /// Whether the spawn and the force-loaded areas have been loaded. Nobody gets in before.
    pub fn is_ready(&self) -> bool {
        self.room.is_ready()
    }

    /// Whether a command has asked the server to stop.
    pub fn is_stopping(&self) -> bool {
        self.room.is_stopping
    }

    /// Stops the world and the players in it. Land still loads, and commands still run.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.room.is_paused = is_paused;
    }

    /// Queues a line of the console. Each command finishes before the next starts.
    pub fn submit(&mut self, line: &str) {
        self.room.submit_console(line);
    }

    /// How many of the console's commands have not finished.
    pub fn pending_commands(&self) -> usize {
        self.room.pending_console_commands()
    }

    /// What the console's commands have answered, a line each, in English.
    pub fn take_replies(&mut self) -> Vec<String> {
        std::mem::take(&mut self.room.replies)
    }

    pub fn sim(&mut self) -> &mut Sim {
        &mut self.room.sim
    }

    pub fn stats(&self) -> Stats {
        self.room.stats()
    }

    /// Blocks until the workers and the disk have caught up, so that a test need not sleep.
    pub fn wait_for_workers(&mut self) {
        self.logins.wait_for_workers();
        self.room.wait_for_workers();
    }

    /// Sends everyone away, saves, and waits for that.
    pub fn close(mut self) -> Result<(), HostError> {
        let reason = Text::key("end-shutdown");
        self.logins.close_all(&reason);
        self.room.close(&reason).map_err(HostError::Unsaved)
    }
}
