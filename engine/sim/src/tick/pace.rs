//! The passing of real time, which a world is told and never reads.

use std::time::Duration;

use crate::TICKS_PER_SECOND;

/// What the host knows about time, and the world does not.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// The time on the server's clock since the last tick. It decides how many inputs players are granted.
    pub elapsed: Duration,
    /// Players still move and act in a frozen world.
    pub is_frozen: bool,
    pub ticks_per_second: f32,
    pub last_tick_took: Duration,
    /// Whether clients send two ticks' inputs at a time. Half then wait a tick, so that bodies move evenly.
    pub has_sparse_inputs: bool,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            elapsed: Duration::from_secs(1) / TICKS_PER_SECOND,
            is_frozen: false,
            ticks_per_second: TICKS_PER_SECOND as f32,
            last_tick_took: Duration::ZERO,
            has_sparse_inputs: false,
        }
    }
}
