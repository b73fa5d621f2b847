//! A real server with the bundled game, and honest clients, stepped together.

use std::{sync::Arc, time::Duration};

use anyhow::{Result, bail};
use loam_client::{Client, Intent};
use loam_host::{Guests, Host, Settings, WorldSpec};
use loam_net::PretendNetwork;
use loam_survival::Survival;
use tempfile::TempDir;

pub(crate) const TICK: Duration = Duration::from_millis(50);
/// What has not come about by then never will.
const WAIT_TICKS_MAX: usize = 4000;

pub(crate) struct Stage {
    pub(crate) host: Host,
    pub(crate) network: PretendNetwork,
    pub(crate) clients: Vec<Client>,
    pub(crate) intent: Intent,
    now: Duration,
    _dir: TempDir,
}

impl Stage {
    pub(crate) fn open() -> Result<Self> {
        let (dir, network) = (TempDir::new()?, PretendNetwork::new(0));
        let world =
            WorldSpec { seed: "42".parse().ok(), ..WorldSpec::new(dir.path().join("world")) };
        let mut settings = Settings { view_range_max: 32, ..Settings::default() };
        (settings.rooms.max, settings.save.interval_ms) = (3, 60_000);
        (settings.accounts.guests, settings.backup.every_minutes) = (Guests::Loopback, 0);
        let host = Host::open(Arc::new(Survival), &world, settings, Box::new(network.clone()))?;
        let mut stage = Self {
            host,
            network,
            clients: Vec::new(),
            intent: Intent::default(),
            now: Duration::ZERO,
            _dir: dir,
        };
        stage.until("the server is ready", |stage| stage.host.is_ready())?;
        stage.command("room observers on")?;
        Ok(stage)
    }

    pub(crate) fn run(&mut self, ticks: usize) {
        for _ in 0..ticks {
            self.now += TICK;
            self.network.set_time(self.now);
            self.host.wait_for_workers();
            self.host.tick(&|| self.now);
            self.clients.iter_mut().for_each(|client| client.step(&|| self.now, &self.intent));
        }
    }

    pub(crate) fn until(
        &mut self,
        what: &str,
        mut holds: impl FnMut(&mut Self) -> bool,
    ) -> Result<()> {
        for _ in 0..WAIT_TICKS_MAX {
            if holds(self) {
                return Ok(());
            }
            self.run(1);
        }
        bail!("it never came about that {what}")
    }

    /// Runs a command of the console to its end, and returns its answer.
    pub(crate) fn command(&mut self, line: &str) -> Result<Vec<String>> {
        self.host.submit(line);
        self.until(&format!("{line:?} ends"), |stage| stage.host.pending_commands() == 0)?;
        Ok(self.host.take_replies())
    }
}
