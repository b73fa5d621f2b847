//! A world's age and its time of day.

/// Twenty minutes at the usual tick rate.
pub const TICKS_PER_DAY: u32 = 24_000;
/// A new world starts a little after sunrise.
const FIRST_DAY_TIME: u32 = 7_200;

pub(crate) struct Clock {
    game_time: u64,
    day_time: u32,
    is_sent: bool,
}

impl Clock {
    /// A world that has never run has no `day_time`.
    pub(crate) fn new(game_time: u64, day_time: Option<u32>) -> Self {
        let day_time = day_time.unwrap_or(FIRST_DAY_TIME) % TICKS_PER_DAY;
        Self { game_time, day_time, is_sent: false }
    }

    #[inline]
    pub(crate) fn game_time(&self) -> u64 {
        self.game_time
    }

    pub(crate) fn day_time(&self) -> u32 {
        self.day_time
    }

    pub(crate) fn set_day_time(&mut self, ticks: u32) {
        self.day_time = ticks % TICKS_PER_DAY;
        self.resend();
    }

    pub(crate) fn advance(&mut self, has_daylight_cycle: bool) {
        self.game_time += 1;
        self.day_time = (self.day_time + u32::from(has_daylight_cycle)) % TICKS_PER_DAY;
    }

    /// From 0 in the dead of night to 1 by day.
    pub(crate) fn daylight(&self) -> f32 {
        let sun_height =
            -(self.day_time as f32 / TICKS_PER_DAY as f32 * std::f32::consts::TAU).cos();
        (sun_height * 2.0 + 0.75).clamp(0.0, 1.0)
    }

    /// Has clients told the time at the end of this tick.
    pub(crate) fn resend(&mut self) {
        self.is_sent = false;
    }

    /// Whether [`resend`](Self::resend) has been called since the last call.
    pub(crate) fn take_unsent(&mut self) -> bool {
        !std::mem::replace(&mut self.is_sent, true)
    }
}
