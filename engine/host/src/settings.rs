//! What an operator can tune.

use std::{fmt::Display, net::SocketAddr, num::NonZeroUsize, ops::RangeInclusive};

use loam_jobs::Pool;
use loam_protocol::{DEFAULT_PORT, PlayerName, VIEW_RANGES};
use serde::{Deserialize, Serialize};

use crate::HostError;

pub(crate) const TICK_RATES: RangeInclusive<f32> = 1.0..=10_000.0;
const THREADS_MAX: usize = 1024;

/// The keys of `server.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The UDP port, on every address.
    pub port: u16,
    /// One address and port to listen on instead.
    pub listen: Option<SocketAddr>,
    /// Shown in the list of servers.
    pub message: String,
    pub players_max: u32,
    /// In nodes.
    pub view_range_max: u16,
    pub tick: TickSettings,
    pub map: MapSettings,
    pub save: SaveSettings,
    /// In a game of one's own: who may use every command, when connecting from this machine.
    #[serde(skip)]
    pub owner: Option<PlayerName>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TickSettings {
    /// Ticks a second.
    pub rate: f32,
    pub frozen: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MapSettings {
    /// A block that nobody has used for this long is unloaded.
    pub unload_after_s: u32,
    /// Past this, the blocks that have been unused longest are unloaded at once.
    pub memory_mib: u32,
    /// For generating; 0 is one for each processor.
    pub threads: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SaveSettings {
    /// Between save points.
    pub interval_ms: u32,
    /// Past this much unsaved land generation pauses, and at twice as much the room freezes.
    pub unsaved_mib: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            port: DEFAULT_PORT,
            listen: None,
            message: "A Loam server".to_owned(),
            players_max: 1000,
            view_range_max: 256,
            tick: TickSettings::default(),
            map: MapSettings::default(),
            save: SaveSettings::default(),
            owner: None,
        }
    }
}

impl Default for TickSettings {
    fn default() -> Self {
        Self { rate: loam_sim::TICKS_PER_SECOND as f32, frozen: false }
    }
}

impl Default for MapSettings {
    fn default() -> Self {
        Self { unload_after_s: 60, memory_mib: 1024, threads: 0 }
    }
}

impl Default for SaveSettings {
    fn default() -> Self {
        Self { interval_ms: 1000, unsaved_mib: 256 }
    }
}

impl Settings {
    /// Names the first value that is out of range.
    pub fn check(&self) -> Result<(), HostError> {
        within("view_range_max", self.view_range_max, VIEW_RANGES)?;
        within("tick.rate", self.tick.rate, TICK_RATES)?;
        within("map.threads", self.map.threads, 0..=THREADS_MAX)?;
        within("save.interval_ms", self.save.interval_ms, 1..=3_600_000)?;
        within("save.unsaved_mib", self.save.unsaved_mib, 1..=65_536)
    }

    pub(crate) fn threads(&self) -> NonZeroUsize {
        NonZeroUsize::new(self.map.threads).unwrap_or_else(Pool::default_threads)
    }
}

fn within<T: PartialOrd + Display>(
    key: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), HostError> {
    let expected = || format!("from {} to {}, not {value}", range.start(), range.end());
    range
        .contains(&value)
        .then_some(())
        .ok_or_else(|| HostError::Setting { key, expected: expected() })
}
