//! What a room reports of itself for the server's metrics.

use std::time::Duration;

use loam_store::ReplicaState;

use super::Room;
use crate::{RoomMetrics, messages::ToLobby};

const REPORT_PERIOD: Duration = Duration::from_secs(1);

impl Room {
    /// Call at the end of the tick that began at `now`.
    pub(super) fn report_metrics(&mut self, now: Duration) {
        if self.settings.metrics.is_none() {
            return;
        }
        let level = self.current.as_ref().map(|current| &current.level);
        if let Some(level) = level.filter(|level| level.is_playing()) {
            self.tick_totals.add(now, level.laps.this_tick());
        }
        if now < self.metrics_due_at && !self.is_suspended() {
            return;
        }
        self.metrics_due_at = now + REPORT_PERIOD;
        let mut queues = level.map(|level| level.queues()).unwrap_or_default();
        queues.push(("orders", self.inbox.len()));
        self.lobby.send(ToLobby::Metrics(Box::new(RoomMetrics {
            label: String::new(),
            is_suspended: self.is_suspended(),
            is_saving_failing: level.is_some_and(|level| level.saver().failure.is_some()),
            is_behind: self.replica.is_some_and(|it| it != ReplicaState::Following),
            is_frozen: self.replica == Some(ReplicaState::Frozen),
            ticks: self.tick_totals.clone(),
            queues,
            stats: level.map(|level| level.stats_over(0)),
        })));
    }
}
