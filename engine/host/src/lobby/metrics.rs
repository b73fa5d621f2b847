//! Counting what happens in the lobby, for the server's metrics.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use loam_protocol::{RoomId, Text};

use super::{env::Env, members::Members, rooms::RoomEntry};
use crate::{Metrics, RoomMetrics, Traffic};

const PUBLISH_PERIOD: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Counters {
    logins: u64,
    /// Disconnections, by reason.
    disconnections: BTreeMap<String, u64>,
    traffic: Traffic,
    room_failures: u64,
    /// The server's own rooms that have failed, and have not been opened again.
    failed_rooms: BTreeSet<String>,
    /// What each room has last reported.
    rooms: BTreeMap<RoomId, RoomMetrics>,
    due_at: Duration,
}

impl Counters {
    pub(crate) fn count_login(&mut self) {
        self.logins += 1;
    }

    /// Returns a short name for the reason. Reasons are the server's own, and so are few.
    pub(crate) fn count_disconnection<'a>(&mut self, reason: &'a Text) -> &'a str {
        let name = match reason {
            Text::Key(key, _) => key.trim_start_matches("end-"),
            Text::Plain(_) | Text::Coloured(_) => "other",
        };
        *self.disconnections.entry(name.to_owned()).or_default() += 1;
        name
    }

    pub(crate) fn count_traffic(&mut self, traffic: Traffic) {
        self.traffic += traffic;
    }

    pub(crate) fn update_room(&mut self, room: &RoomEntry, metrics: RoomMetrics) {
        let label = match self.rooms.get(&room.id()) {
            Some(known) => known.label.clone(),
            None if room.access().belongs_to_server() => room.name().to_owned(),
            // Each new label is a new series to store, so players must not be able to choose them.
            None => {
                let mut labels =
                    (1..=self.rooms.len() + 1).map(|number| format!("#player-{number}"));
                let is_free =
                    |label: &String| self.rooms.values().all(|other| other.label != *label);
                labels.find(is_free).expect("there are more labels than rooms")
            }
        };
        self.failed_rooms.remove(&label);
        self.rooms.insert(room.id(), RoomMetrics { label, ..metrics });
    }

    /// In a network, a room that has failed `goes_on` at another server.
    pub(crate) fn remove_room(&mut self, room: &RoomEntry, has_failed: bool, goes_on: bool) {
        self.rooms.remove(&room.id());
        self.room_failures += u64::from(has_failed);
        // A room that never opened was a mistake of whoever asked for it, who is told.
        if has_failed && !goes_on && room.access().belongs_to_server() && room.world().is_some() {
            self.failed_rooms.insert(room.name().to_owned());
        }
    }

    /// The metrics that the counters and the members give, if it is time to publish them.
    pub(crate) fn take_due(&mut self, env: &Env, members: &Members) -> Option<Metrics> {
        if env.settings().metrics.is_none() || env.now() < self.due_at {
            return None;
        }
        self.due_at = env.now() + PUBLISH_PERIOD;
        for member in members.iter() {
            self.traffic += member.connection().take_traffic();
        }
        Some(Metrics {
            players: members.count(),
            logins: self.logins,
            disconnections: self.disconnections.clone(),
            traffic: self.traffic,
            backlog_bytes: members.iter().map(|member| member.connection().backlog_bytes()).sum(),
            rooms: self.rooms.values().cloned().collect(),
            room_failures: self.room_failures,
            failed_rooms: self.failed_rooms.iter().cloned().collect(),
            ..Metrics::default()
        })
    }
}
