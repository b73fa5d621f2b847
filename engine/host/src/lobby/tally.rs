//! Gathering the server's figures for its monitor.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use loam_protocol::{RoomId, Text};

use super::Lobby;
use crate::{Metrics, RoomMetrics, Traffic};

const PUBLISH_PERIOD: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Tally {
    pub(super) logins: u64,
    pub(super) traffic: Traffic,
    pub(super) room_failures: u64,
    pub(super) failed_rooms: BTreeSet<String>,
    endings: BTreeMap<String, u64>,
    /// As each last reported them.
    rooms: BTreeMap<RoomId, RoomMetrics>,
    due_at: Duration,
}

impl Tally {
    /// Returns a short name for the reason. Those are the server's own, and so are few.
    pub(super) fn count_ending<'a>(&mut self, reason: &'a Text) -> &'a str {
        let name = match reason {
            Text::Key(key, _) => key.trim_start_matches("end-"),
            Text::Plain(_) => "other",
        };
        *self.endings.entry(name.to_owned()).or_default() += 1;
        name
    }
}

impl Lobby {
    pub(super) fn note_figures(&mut self, room: RoomId, figures: RoomMetrics) -> Option<()> {
        let (hall, rooms) = (self.halls.get(&room)?, &mut self.tally.rooms);
        // Each new label is a new series to store, so players must not be able to choose them.
        let is_free = |label: &String| rooms.values().all(|it| it.label != *label);
        let label = match (rooms.get(&room), &hall.maker) {
            (Some(known), _) => known.label.clone(),
            (None, None) => hall.name.clone(),
            (None, Some(_)) => {
                (1..=rooms.len() + 1).map(|it| format!("#player-{it}")).find(is_free)?
            }
        };
        self.tally.failed_rooms.remove(&label);
        rooms.insert(room, RoomMetrics { label, ..figures });
        Some(())
    }

    pub(super) fn forget_figures(&mut self, room: RoomId) {
        self.tally.rooms.remove(&room);
    }

    pub(super) fn publish_figures(&mut self) {
        if self.settings.metrics.is_none() || self.now < self.tally.due_at {
            return;
        }
        self.tally.due_at = self.now + PUBLISH_PERIOD;
        self.members
            .values()
            .for_each(|member| self.tally.traffic += member.connection.take_traffic());
        let tally = &self.tally;
        self.services.monitor.publish(Metrics {
            players: self.members.len(),
            accounts: self.records.accounts.len(),
            logins: tally.logins,
            endings: tally.endings.clone(),
            traffic: tally.traffic,
            backlog_bytes: self.members.values().map(|it| it.connection.backlog_bytes()).sum(),
            queues: vec![
                ("logins", self.logins.len()),
                ("passwords", self.passwords.waiting()),
                ("console", self.pending_commands()),
                ("news", self.news.len()),
            ],
            rooms: tally.rooms.values().cloned().collect(),
            room_failures: tally.room_failures,
            failed_rooms: tally.failed_rooms.iter().cloned().collect(),
            last_backup_at: self.keeper.last_made_at,
            is_backup_failing: self.keeper.is_failing,
            is_saving_accounts_failing: self.records.failure.is_some(),
        });
    }
}
