//! What a tick that ran on one thread would take on many.

use loam_jobs::Span;

use crate::stepped::millis;

/// Jobs that run side by side are taken to be this much slower, since they share the memory.
const CONTENTION: f64 = 1.3;
/// For waking the helpers, and waiting for the last.
const FORK_MS: f64 = 0.1;

/// One tick's CPU time in milliseconds: what only the room's thread can do, and each loop's jobs.
pub(super) struct TickWork {
    pub(super) serial_ms: f64,
    loops: Vec<Vec<f64>>,
}

impl TickWork {
    /// A loop of one job is not forked, and so counts as serial.
    pub(super) fn new(total_ms: f64, spans: &[Span]) -> Self {
        let loops = spans.chunk_by(|_, next| next.index > 0).filter(|jobs| jobs.len() > 1);
        let loops = Vec::from_iter(
            loops.map(|jobs| Vec::from_iter(jobs.iter().map(|it| millis(it.cpu_time)))),
        );
        Self { serial_ms: total_ms - loops.iter().flatten().sum::<f64>(), loops }
    }

    pub(super) fn total_ms(&self) -> f64 {
        self.serial_ms + self.loops.iter().flatten().sum::<f64>()
    }

    /// Each job goes to the worker that is free first, as it does in a real loop.
    pub(super) fn on_workers(&self, workers: usize) -> f64 {
        let forked = |jobs: &Vec<f64>| {
            let mut busy = vec![0.0_f64; workers];
            for job in jobs {
                if let Some(first_free) = busy.iter_mut().min_by(|a, b| a.total_cmp(b)) {
                    *first_free += job;
                }
            }
            busy.into_iter().fold(0.0, f64::max) * CONTENTION + FORK_MS
        };
        self.serial_ms + self.loops.iter().map(forked).sum::<f64>()
    }
}

/// The number of players at which the p99 reaches `limit_ms`, along the straight line through the two
/// nearest of the `points`. Those are players and milliseconds, in order.
pub(super) fn players_within(limit_ms: f64, points: &[(f64, f64)]) -> Option<f64> {
    let pairs = || points.iter().zip(points.iter().skip(1));
    let (low, high) = pairs().find(|(_, high)| high.1 >= limit_ms).or(pairs().next_back())?;
    let players_per_ms = (high.0 - low.0) / (high.1 - low.1);
    (players_per_ms > 0.0).then(|| (low.0 + (limit_ms - low.1) * players_per_ms).max(0.0).round())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_takes_as_long_as_its_busiest_worker() {
        let work = TickWork { serial_ms: 2.0, loops: vec![vec![4.0, 1.0, 1.0, 3.0]] };
        assert_eq!(
            [work.total_ms(), work.on_workers(2)],
            [11.0, 2.0 + (5.0 * CONTENTION + FORK_MS)]
        );
        let points = [(500.0, 10.0), (1000.0, 30.0), (2000.0, 40.0)];
        assert_eq!([20.0, 50.0].map(|ms| players_within(ms, &points)), [Some(750.0), Some(3000.0)]);
    }
}
