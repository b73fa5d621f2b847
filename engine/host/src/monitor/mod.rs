//! What a running server shows of itself to other threads: its metrics, and whether it is stuck.

mod heartbeat;
mod metrics;

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    time::Duration,
};

use self::heartbeat::Heartbeat;
pub(crate) use self::heartbeat::{enter, rest};
pub use self::{
    heartbeat::Stall,
    metrics::{Metrics, NetworkMetrics, RoomMetrics, TICK_BUCKETS_S, TickTotals, Traffic},
};

/// Clones watch the same server.
#[derive(Clone, Default)]
pub struct Monitor(Arc<Mutex<Shared>>);

#[derive(Default)]
struct Shared {
    heartbeats: Vec<Weak<Heartbeat>>,
    stuck_after: Option<Duration>,
    metrics: Option<Arc<Metrics>>,
}

impl Monitor {
    /// At most a second or two old. `None` until the server is ready, or if `metrics` is not set.
    pub fn metrics(&self) -> Option<Arc<Metrics>> {
        self.shared().metrics.clone()
    }

    /// The ticks that have been under way for longer than `tick.stuck_after_s`.
    pub fn stalls(&self) -> Vec<Stall> {
        let shared = self.shared();
        let under_way =
            shared.heartbeats.iter().filter_map(|heartbeat| heartbeat.upgrade()?.under_way());
        under_way.filter(|it| shared.stuck_after.is_some_and(|max| it.duration > max)).collect()
    }

    /// What is wrong with the server, a line each. Nothing, if it is healthy.
    pub fn problems(&self) -> Vec<String> {
        let of_metrics = self.metrics().map_or(vec!["starting".to_owned()], |it| it.problems());
        self.stalls().iter().map(Stall::to_string).chain(of_metrics).collect()
    }

    /// Follows the ticks of the calling thread, until that ends.
    pub(crate) fn watch_this_thread(&self, name: String) {
        let mut shared = self.shared();
        shared.heartbeats.retain(|heartbeat| heartbeat.strong_count() > 0);
        shared.heartbeats.push(Heartbeat::of_this_thread(name));
    }

    pub(crate) fn set_stuck_after(&self, seconds: u32) {
        self.shared().stuck_after = Some(Duration::from_secs(seconds.into()));
    }

    pub(crate) fn publish(&self, metrics: Metrics) {
        self.shared().metrics = Some(Arc::new(metrics));
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
