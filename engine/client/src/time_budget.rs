//! Bounding the time that one part of a frame takes.

use std::time::Duration;

/// The time that a frame may spend on messages, and again on meshes: this much, or an eighth of
/// the frame if that is more.
const BUDGET_MIN: Duration = Duration::from_micros(1500);
const BUDGET_FRAME_DIVISOR: u32 = 8;
/// Returns a function that tells whether time is left. `elapsed` is the length of the last frame.
pub(crate) fn time_budget(clock: &dyn Fn() -> Duration, elapsed: Duration) -> impl Fn() -> bool {
    let deadline = clock() + BUDGET_MIN.max(elapsed / BUDGET_FRAME_DIVISOR);
    move || clock() < deadline
}
