//! Timing the phases of the tick.

use std::{collections::BTreeMap, time::Duration};

use loam_sim::Phase;

/// `tick phases` looks back over between one and two times so many ticks.
const RECENT_TICKS: u32 = 50;

/// The time that each part of the tick has taken.
#[derive(Default)]
pub(crate) struct Laps {
    since_reset: Totals,
    /// The later of the two is still being added to.
    recent: [Totals; 2],
    /// Each part so far, with the time at which it ended.
    this_tick: Vec<(&'static str, Duration)>,
    began_at: Duration,
    last: Duration,
}

#[derive(Default)]
struct Totals {
    parts: BTreeMap<&'static str, Duration>,
    ticks: u32,
}

impl Laps {
    pub(super) fn begin(&mut self, now: Duration) {
        self.this_tick.clear();
        (self.began_at, self.last) = (now, now);
        if self.recent[1].ticks == RECENT_TICKS {
            self.recent[0] = std::mem::take(&mut self.recent[1]);
        }
        self.recent[1].ticks += 1;
        self.since_reset.ticks = self.since_reset.ticks.saturating_add(1);
    }

    pub(super) fn end(&mut self, name: &'static str, now: Duration) {
        self.this_tick.push((name, now));
        // The world says only when each of its phases ends, which is when the next begins.
        let ended = Phase::ALL.iter().position(|phase| phase.name() == name);
        let next = Phase::ALL.get(ended.map_or(0, |at| at + 1));
        if let Some(phase) = next {
            crate::monitor::enter(phase.name());
        }
        let took = now.saturating_sub(std::mem::replace(&mut self.last, now));
        for totals in [&mut self.since_reset, &mut self.recent[1]] {
            *totals.parts.entry(name).or_default() += took;
        }
    }

    pub(super) fn began_at(&self) -> Duration {
        self.began_at
    }

    /// Each phase of the tick so far, with the time at which it ended.
    pub(crate) fn this_tick(&self) -> &[(&'static str, Duration)] {
        &self.this_tick
    }

    /// The tick that is under way still counts.
    pub(crate) fn reset(&mut self) {
        self.since_reset = Totals { ticks: 1, ..Totals::default() };
    }

    pub(crate) fn totals(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        self.since_reset.parts.iter().map(|(&name, &time)| (name, time))
    }

    pub(super) fn means(&self) -> Vec<(&'static str, f64)> {
        means(std::slice::from_ref(&self.since_reset))
    }

    pub(crate) fn recent_means(&self) -> Vec<(&'static str, f64)> {
        means(&self.recent)
    }
}

/// In milliseconds, the costliest first.
fn means(spans: &[Totals]) -> Vec<(&'static str, f64)> {
    let ticks = f64::from(spans.iter().map(|it| it.ticks).sum::<u32>().max(1));
    let mut means = BTreeMap::<_, f64>::new();
    for (&name, total) in spans.iter().flat_map(|it| &it.parts) {
        *means.entry(name).or_default() += total.as_secs_f64() * 1e3 / ticks;
    }
    let mut means = Vec::from_iter(means);
    means.sort_by(|a, b| b.1.total_cmp(&a.1));
    means
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_lag_is_not_hidden_by_a_long_calm() {
        let mut laps = Laps::default();
        for tick in 0..1000 {
            laps.begin(Duration::ZERO);
            laps.end("entities", Duration::from_millis(if tick < 900 { 0 } else { 10 }));
        }
        assert_eq!([laps.means()[0].1, laps.recent_means()[0].1], [1.0, 10.0]);
    }
}
