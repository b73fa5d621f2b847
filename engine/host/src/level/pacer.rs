//! When ticks are due, and how long they have taken.

use std::{collections::VecDeque, time::Duration};

use loam_sim::Pace;

use super::overload::Governor;
use crate::{Overload, TickSettings, TickTimes, percentile_of_sorted};

/// A server that is late catches up; further behind than this, it drops the backlog.
const BACKLOG_MAX: Duration = Duration::from_secs(2);
const WARNING_PERIOD: Duration = Duration::from_secs(15);
/// Ten minutes of ticks.
const TIMES_KEPT_MAX: usize = 12_000;
/// While the world is still loading, ticks only move land along, and come this often.
const LOADING_INTERVAL: Duration = Duration::from_millis(5);

pub(crate) struct Pacer {
    due_at: Duration,
    rate: f32,
    is_frozen: bool,
    /// Ticks that the world still gets although it is frozen.
    steps_left: u32,
    /// Ticks still to be run flat out.
    sprint_left: u32,
    ticks: u64,
    /// When each recent tick started, and how long it took.
    times: VecDeque<(Duration, Duration)>,
    governor: Governor,
    has_run: bool,
    started_at: Option<Duration>,
    warned_at: Option<Duration>,
}

impl Pacer {
    pub(super) fn new(settings: &TickSettings) -> Self {
        Self {
            due_at: Duration::ZERO,
            rate: settings.rate,
            is_frozen: settings.frozen,
            steps_left: 0,
            sprint_left: 0,
            ticks: 0,
            times: VecDeque::new(),
            governor: Governor::default(),
            has_run: false,
            started_at: None,
            warned_at: None,
        }
    }

    pub(super) fn reload(&mut self, old: &TickSettings, new: &TickSettings) {
        if new.rate != old.rate {
            self.rate = new.rate;
        }
        if new.frozen != old.frozen {
            self.is_frozen = new.frozen;
        }
    }

    pub(crate) fn due_at(&self) -> Duration {
        self.due_at
    }

    /// How many ticks have begun.
    pub(super) fn ticks(&self) -> u64 {
        self.ticks
    }

    pub(super) fn overload(&self) -> Overload {
        self.governor.overload()
    }

    pub(super) fn overload_max(&self) -> Overload {
        self.governor.overload_max()
    }

    /// In ticks a second.
    pub(crate) fn rate(&self) -> f32 {
        self.rate
    }

    pub(crate) fn set_rate(&mut self, rate: f32) {
        self.rate = rate;
    }

    pub(crate) fn is_frozen(&self) -> bool {
        self.is_frozen
    }

    pub(crate) fn set_frozen(&mut self, is_frozen: bool) {
        self.is_frozen = is_frozen;
    }

    /// Gives a frozen world this many ticks.
    pub(crate) fn step(&mut self, ticks: u32) {
        self.steps_left = ticks;
    }

    pub(crate) fn is_stepping(&self) -> bool {
        self.steps_left > 0
    }

    /// Runs this many ticks without a pause between them.
    pub(crate) fn sprint(&mut self, ticks: u32) {
        self.sprint_left = ticks;
    }

    pub(crate) fn is_sprinting(&self) -> bool {
        self.sprint_left > 0
    }

    pub(crate) fn last_tick_ended_at(&self) -> Option<Duration> {
        self.times.back().map(|&(started, took)| started + took)
    }

    /// How long each recent tick took, the oldest first.
    pub(crate) fn tick_durations(&self) -> impl Iterator<Item = Duration> {
        self.times.iter().map(|&(_, took)| took)
    }

    pub(crate) fn reset_times(&mut self) {
        self.times.clear();
    }

    /// Over the last `count` ticks.
    pub(crate) fn tick_times(&self, count: usize) -> TickTimes {
        let recent = || self.times.iter().rev().take(count);
        let mut ms: Vec<_> = recent().map(|(_, took)| took.as_secs_f64() * 1e3).collect();
        ms.sort_unstable_by(f64::total_cmp);
        let percentile = |share| percentile_of_sorted(share, &ms).unwrap_or(0.0);
        let span = recent()
            .next()
            .zip(recent().next_back())
            .map_or(Duration::ZERO, |(last, first)| last.0.saturating_sub(first.0));
        TickTimes {
            ticks_measured: ms.len(),
            ticks_per_s: if span.is_zero() {
                0.0
            } else {
                (ms.len() - 1) as f64 / span.as_secs_f64()
            },
            tick_ms_mean: ms.iter().fold(0.0, |sum, ms| sum + ms) / ms.len().max(1) as f64,
            tick_ms_p50: percentile(0.5),
            tick_ms_p95: percentile(0.95),
            tick_ms_p99: percentile(0.99),
            tick_ms_max: percentile(1.0),
        }
    }

    /// Call after a time without ticks, which is then not made up.
    pub(crate) fn resume(&mut self, now: Duration) {
        (self.due_at, self.started_at) = (now, None);
    }

    /// `is_running` is whether the world will really be stepped.
    pub(super) fn begin_tick(
        &mut self,
        now: Duration,
        is_running: bool,
        has_sparse_inputs: bool,
    ) -> Pace {
        let pace = Pace {
            elapsed: now.saturating_sub(self.started_at.replace(now).unwrap_or(now)),
            is_frozen: self.is_frozen && self.steps_left == 0 && self.sprint_left == 0,
            ticks_per_second: self.rate,
            has_sparse_inputs,
            last_tick_took: self.times.back().map_or(Duration::ZERO, |&(_, took)| took),
        };
        self.ticks += 1;
        if is_running {
            self.has_run = true;
            self.steps_left = self.steps_left.saturating_sub(1);
            self.sprint_left = self.sprint_left.saturating_sub(1);
        }
        pace
    }

    pub(super) fn end_tick(&mut self, started: Duration, ended: Duration) {
        if !self.has_run {
            self.due_at = ended + LOADING_INTERVAL;
            return;
        }
        if self.times.len() == TIMES_KEPT_MAX {
            self.times.pop_front();
        }
        self.times.push_back((started, ended.saturating_sub(started)));
        let interval = Duration::from_secs_f64(1.0 / f64::from(self.rate));
        // Running flat out, or faster than usual, is the operator's wish and no overload.
        if self.sprint_left == 0 {
            let usual = Duration::from_secs(1) / loam_sim::TICKS_PER_SECOND;
            self.governor.note_tick(ended.saturating_sub(started), interval.max(usual));
        }
        self.due_at = if self.sprint_left > 0 { ended } else { self.due_at + interval };
        let backlog = ended.saturating_sub(self.due_at);
        if backlog > BACKLOG_MAX {
            self.due_at = ended;
            if self.warned_at.is_none_or(|at| ended.saturating_sub(at) >= WARNING_PERIOD) {
                self.warned_at = Some(ended);
                let (ms, ticks) = (backlog.as_millis(), backlog.div_duration_f32(interval) as u64);
                tracing::warn!("the server cannot keep up: {ms} ms behind, skipping {ticks} ticks");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_server_catches_up_unless_it_is_over_two_seconds_behind() {
        let (mut pacer, ms) = (Pacer::new(&TickSettings::default()), Duration::from_millis);
        pacer.begin_tick(ms(0), true, false);
        pacer.end_tick(ms(0), ms(2050));
        assert_eq!(pacer.due_at, ms(50));
        pacer.end_tick(ms(2050), ms(2101));
        assert_eq!(pacer.due_at, ms(2101));
    }
}
