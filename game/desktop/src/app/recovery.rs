//! Going on after the graphics device is lost, or has run out of memory.

use std::time::Duration;

use anyhow::{Result, bail};
use loam_render::{FrameStats, GpuError};
use loam_ui::Report;

use super::App;
use crate::session::Session;

/// A driver needs some seconds to come back from a reset or an update.
const RETRY_PERIOD: Duration = Duration::from_secs(1);
/// After so many tries in a row, the failure is fatal.
const TRIES_MAX: u32 = 20;
/// Once a device has lasted this long, the tries are counted afresh.
const SETTLED_AFTER: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Recovery {
    tries: u32,
    tried_at: Duration,
}

impl Recovery {
    /// Whether to try now. `None` means giving up.
    fn is_due(&mut self, now: Duration) -> Option<bool> {
        if now > self.tried_at + SETTLED_AFTER {
            self.tries = 0;
        }
        let is_due = self.tries == 0 || now > self.tried_at + RETRY_PERIOD;
        if is_due {
            (self.tries, self.tried_at) = (self.tries + 1, now);
        }
        (self.tries <= TRIES_MAX).then_some(is_due)
    }
}

impl App {
    /// The world and the network go on meanwhile.
    pub(super) fn recover_graphics(&mut self) -> Result<()> {
        let Err(failure) = self.display.gpu.check() else {
            if self.stats.blocks_dropped > 0 && self.shrink_view() {
                self.drop_world_renderer();
            }
            return Ok(());
        };
        match self.recovery.is_due(self.now) {
            None => bail!("{failure}"),
            Some(false) => return Ok(()),
            Some(true) => tracing::warn!("{failure}"),
        }
        if matches!(failure, GpuError::OutOfMemory) {
            self.shrink_view();
        }
        self.drop_world_renderer();
        match self.display.reopen() {
            Ok(()) => self.overlay.move_to(&self.display.gpu),
            Err(cause) => tracing::warn!("{cause}"),
        }
        Ok(())
    }

    fn shrink_view(&mut self) -> bool {
        let has_shrunk = self.preferences.shrink_view();
        let settings = &self.preferences.settings;
        if let Some(session) = self.launcher.session.as_mut().filter(|_| has_shrunk) {
            session.apply(settings);
            self.report_failure(Err(Report::ViewShrunk(settings.view_range)));
        }
        has_shrunk
    }

    fn drop_world_renderer(&mut self) {
        (self.world, self.stats) = (None, FrameStats::default());
        if let Some(play) = self.launcher.session.as_mut().and_then(Session::play_mut) {
            play.remesh();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_that_keeps_failing_is_given_up_and_one_that_fails_now_and_then_is_not() {
        let lasts = |gap_ms: u64| {
            let mut recovery = Recovery::default();
            (1..3000).all(|nth| recovery.is_due(Duration::from_millis(nth * gap_ms)).is_some())
        };
        assert!(!lasts(16) && lasts(60_000));
    }
}
