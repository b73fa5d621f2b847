//! A server's metrics at one moment. Totals count from its start, or from a room's opening.

use std::{
    collections::BTreeMap,
    ops::AddAssign,
    time::{Duration, SystemTime},
};

use crate::Stats;

/// The upper bounds of the buckets that ticks are counted in.
pub const TICK_BUCKETS_S: [f64; 11] =
    [0.001, 0.0025, 0.005, 0.01, 0.025, 0.04, 0.05, 0.1, 0.25, 1.0, f64::INFINITY];

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Metrics {
    /// Logged in, whether in a room or not.
    pub players: usize,
    pub accounts: usize,
    pub logins: u64,
    /// Connections that ended before or after their login, by the reason that they were given.
    pub disconnections: BTreeMap<String, u64>,
    pub traffic: Traffic,
    /// Waiting to go out, to all players together.
    pub backlog_bytes: usize,
    pub queues: Vec<(&'static str, usize)>,
    pub rooms: Vec<RoomMetrics>,
    pub room_failures: u64,
    /// The server's own rooms that have failed, and have not been opened again.
    pub(crate) failed_rooms: Vec<String>,
    pub(crate) is_saving_accounts_failing: bool,
    /// This and the next are about the backups in `backup.dir`.
    pub last_backup_at: Option<SystemTime>,
    pub is_backup_failing: bool,
    /// `None` for a single server.
    pub network: Option<NetworkMetrics>,
}

/// The whole network, as this server sees it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NetworkMetrics {
    pub servers: usize,
    pub rooms: usize,
    pub players: usize,
    /// The rooms that no server can open.
    pub stuck_rooms: usize,
    /// Those of them that are the server's own.
    pub(crate) stuck_names: Vec<String>,
    pub is_in_touch: bool,
    pub is_draining: bool,
    pub written: loam_cluster::Totals,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RoomMetrics {
    /// The name of a room of the server's. Players' rooms share a few labels, whatever their names.
    pub label: String,
    pub is_suspended: bool,
    pub is_saving_failing: bool,
    /// Whether the network's store lacks its world's last changes, and whether that has frozen the world.
    pub is_behind: bool,
    pub is_frozen: bool,
    pub ticks: TickTotals,
    pub queues: Vec<(&'static str, usize)>,
    /// The statistics of its world, if it has one. The times of single ticks are left out.
    pub stats: Option<Stats>,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TickTotals {
    /// How many ticks fell into each of [`TICK_BUCKETS_S`].
    pub buckets: [u64; TICK_BUCKETS_S.len()],
    pub by_phase: BTreeMap<&'static str, Duration>,
}

/// Players' messages, without what QUIC adds to them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    pub received_messages: u64,
    pub received_bytes: u64,
    pub sent_messages: u64,
    pub sent_bytes: u64,
}

impl Metrics {
    pub(super) fn problems(&self) -> Vec<String> {
        let unsaved = self.rooms.iter().filter(|room| room.is_saving_failing);
        let unsaved = unsaved.map(|room| format!("the room {} cannot save", room.label));
        let failed = self.failed_rooms.iter().map(|name| format!("the room {name} has failed"));
        let accounts =
            self.is_saving_accounts_failing.then(|| "accounts cannot be saved".to_owned());
        let behind = self.rooms.iter().filter(|room| room.is_behind).map(|room| {
            let state = if room.is_frozen { "is frozen" } else { "cannot save to the store" };
            format!("the room {} {state}", room.label)
        });
        let of_network = self.network.iter().flat_map(|it| {
            let stuck =
                it.stuck_names.iter().map(|name| format!("no server can open the room {name}"));
            stuck.chain((!it.is_in_touch).then(|| "etcd does not answer".to_owned()))
        });
        unsaved.chain(failed).chain(accounts).chain(behind).chain(of_network).collect()
    }
}

impl TickTotals {
    /// `laps` are the parts of a tick, each with the time at which it ended.
    pub(crate) fn add(&mut self, began: Duration, laps: &[(&'static str, Duration)]) {
        let mut last = began;
        for &(phase, ended) in laps {
            *self.by_phase.entry(phase).or_default() +=
                ended.saturating_sub(std::mem::replace(&mut last, ended));
        }
        let took = last.saturating_sub(began).as_secs_f64();
        self.buckets[TICK_BUCKETS_S.partition_point(|&bound| bound < took)] += 1;
    }
}

impl AddAssign for Traffic {
    fn add_assign(&mut self, other: Self) {
        self.received_messages += other.received_messages;
        self.received_bytes += other.received_bytes;
        self.sent_messages += other.sent_messages;
        self.sent_bytes += other.sent_bytes;
    }
}
