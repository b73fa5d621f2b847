//! Keeping each world behind the loading screen until there is land to look at.

use std::time::Duration;

use loam_client::Play;
use loam_protocol::Epoch;

/// The land within this many nodes is there before the world shows.
const LOADING_RANGE: u16 = 32;
/// After this the world shows with whatever land there is.
const LOADING_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(super) struct Loading {
    /// Waits for the whole view, and not just the land nearby.
    pub(super) needs_whole_view: bool,
    /// The epoch being loaded, and when it began.
    entered: Option<(Epoch, Duration)>,
    is_done: bool,
}

impl Loading {
    pub(super) fn update(&mut self, play: Option<&Play>, now: Duration) {
        if self.entered.map(|(epoch, _)| epoch) != play.map(Play::epoch) {
            self.entered = play.map(|play| (play.epoch(), now));
            self.is_done = false;
        }
        if let Some((play, (_, since))) = play.zip(self.entered).filter(|_| !self.is_done) {
            self.is_done = match self.needs_whole_view {
                true => play.is_view_complete() && play.is_far_land_complete(),
                false => self.share(play) == 1.0 || now - since > LOADING_TIMEOUT,
            };
        }
    }

    pub(super) fn is_done(&self) -> bool {
        self.is_done
    }

    pub(super) fn share(&self, play: &Play) -> f32 {
        play.share_shown(if self.needs_whole_view { u16::MAX } else { LOADING_RANGE })
    }
}
