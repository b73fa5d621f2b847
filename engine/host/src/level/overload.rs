//! What a room gives up, and in what order, to keep its tick on time.

use std::time::Duration;

use crate::Overload;

/// A second in which the ticks took more than this share of the time is strained...
const STRAINED_SHARE: f64 = 0.9;
/// ...and one in which they took less than this is calm.
const CALM_SHARE: f64 = 0.6;
/// So many such seconds in a row move the overload one step. Recovering is slower, so that it does not flap.
const STRAINED_SECONDS: u32 = 2;
const CALM_SECONDS: u32 = 5;
const WINDOW: Duration = Duration::from_secs(1);

impl Overload {
    const STEPS: [Self; 4] = [Self::None, Self::Generation, Self::ViewRange, Self::FarEntities];

    /// The highest urgency, which is about a squared distance in blocks, for which land is made.
    pub(super) fn urgency_max(self) -> u32 {
        if self >= Self::Generation { 16 } else { u32::MAX }
    }

    pub(super) fn view_range_max(self) -> u16 {
        if self >= Self::ViewRange { 64 } else { u16::MAX }
    }

    pub(super) fn sight_cells_max(self) -> i32 {
        if self >= Self::FarEntities { 1 } else { i32::MAX }
    }
}

#[derive(Default)]
pub(super) struct Governor {
    overload: Overload,
    overload_max: Overload,
    /// How long the ticks of the current second took, and how long they were meant to last.
    spent: Duration,
    allowed: Duration,
    strained_seconds: u32,
    calm_seconds: u32,
}

impl Governor {
    pub(super) fn overload(&self) -> Overload {
        self.overload
    }

    pub(super) fn overload_max(&self) -> Overload {
        self.overload_max
    }

    pub(super) fn note_tick(&mut self, took: Duration, interval: Duration) {
        (self.spent, self.allowed) = (self.spent + took, self.allowed + interval);
        if self.allowed.max(self.spent) < WINDOW {
            return;
        }
        let share =
            std::mem::take(&mut self.spent).div_duration_f64(std::mem::take(&mut self.allowed));
        self.strained_seconds = if share > STRAINED_SHARE { self.strained_seconds + 1 } else { 0 };
        self.calm_seconds = if share < CALM_SHARE { self.calm_seconds + 1 } else { 0 };
        let step = match (self.strained_seconds, self.calm_seconds) {
            (STRAINED_SECONDS, _) => Some(self.overload as usize + 1),
            (_, CALM_SECONDS) => (self.overload as usize).checked_sub(1),
            _ => return,
        };
        (self.strained_seconds, self.calm_seconds) = (0, 0);
        let Some(&next) = step.and_then(|step| Overload::STEPS.get(step)) else { return };
        self.overload_max = self.overload_max.max(next);
        let giving_up = [
            "nothing",
            "far new land",
            "far new land and view range",
            "far new land, view range and far entities",
        ][next as usize];
        if std::mem::replace(&mut self.overload, next) < next {
            tracing::warn!(
                "ticks take {:.0}% of their time, so the room gives up {giving_up}",
                share * 100.0
            );
        } else {
            tracing::info!("the room is recovering, and now gives up {giving_up}");
        }
    }
}
