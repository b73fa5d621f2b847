//! A host on this thread and a pretend network, so that each tick can be measured apart from its clients.

use std::{
    collections::BTreeMap,
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use loam_client::{Client, Options};
use loam_host::{Guests, Host, Settings, WorldSpec};
use loam_jobs::thread_cpu_time;
use loam_net::{Conditions, PretendNetwork};
use loam_store::DataFolder;
use loam_survival::Survival;

pub(crate) const TICK: Duration = Duration::from_millis(50);

const SLOWING: u32 = 100;

pub(crate) struct SteppedServer {
    pub(crate) host: Host,
    network: PretendNetwork,
    now: Duration,
}

#[derive(Clone, Copy)]
pub(crate) struct TickCost {
    pub(crate) wall: Duration,
    /// Of this thread alone.
    pub(crate) cpu: Duration,
}

impl SteppedServer {
    /// Returns once the world is ready.
    pub(crate) fn open(data: &Path, world: &WorldSpec, mut settings: Settings) -> Result<Self> {
        (settings.accounts.guests, settings.backup.every_minutes) = (Guests::Loopback, 0);
        settings.data = Some(DataFolder::at(data));
        let network = PretendNetwork::new(0);
        let host = Host::open(Arc::new(Survival), world, settings, Box::new(network.clone()))?;
        let mut server = Self { host, network, now: Duration::ZERO };
        while !server.host.is_ready() {
            server.host.wait_for_workers();
            server.tick();
        }
        Ok(server)
    }

    pub(crate) fn now(&self) -> Duration {
        self.now
    }

    pub(crate) fn connect(&self, name: &str, view_range: u16) -> Result<Client> {
        let options = Options::headless(name.parse()?, view_range);
        Ok(Client::new(self.network.connect(Conditions::default()), options))
    }

    /// Within a tick, the host's clock runs [`SLOWING`] times too slowly. So it never finds itself
    /// overloaded, and yet times its phases.
    pub(crate) fn tick(&mut self) -> TickCost {
        self.now += TICK;
        self.network.set_time(self.now);
        let (began_at, cpu_before) = (Instant::now(), thread_cpu_time());
        self.host.tick(&|| self.now + began_at.elapsed() / SLOWING);
        TickCost { wall: began_at.elapsed(), cpu: thread_cpu_time().saturating_sub(cpu_before) }
    }

    /// The milliseconds that each phase has taken in all ticks so far, by a real clock.
    pub(crate) fn phase_totals(&self) -> BTreeMap<String, f64> {
        let totals = self.host.phase_totals().into_iter();
        totals.map(|(name, time)| (name.to_owned(), millis(time * SLOWING))).collect()
    }
}

pub(crate) fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
