//! What a room reports of itself for the server's metrics.

use std::time::Duration;

use loam_store::ReplicaState;

use crate::{RoomMetrics, TickTotals, level::Level};

const REPORT_PERIOD: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Reporter {
    tick_totals: TickTotals,
    due_at: Duration,
}

impl Reporter {
    /// Call at the end of the tick that began at `now`. Returns a report if one is due.
    pub(super) fn end_tick(
        &mut self,
        now: Duration,
        level: Option<&Level>,
        replica: Option<ReplicaState>,
        waiting_orders: usize,
        is_suspended: bool,
    ) -> Option<RoomMetrics> {
        if let Some(level) = level.filter(|level| level.is_playing()) {
            self.tick_totals.add(now, level.laps.this_tick());
        }
        if now < self.due_at && !is_suspended {
            return None;
        }
        self.due_at = now + REPORT_PERIOD;
        let mut queues = level.map(|level| level.land.queues()).unwrap_or_default();
        queues.push(("orders", waiting_orders));
        Some(RoomMetrics {
            label: String::new(),
            is_suspended,
            is_saving_failing: level.is_some_and(|level| level.saver().failure.is_some()),
            is_behind: replica.is_some_and(|it| it != ReplicaState::Following),
            is_frozen: replica == Some(ReplicaState::Frozen),
            ticks: self.tick_totals.clone(),
            queues,
            stats: level.map(|level| level.stats_over(0)),
        })
    }
}
