//! Turning what wheels and touchpads report into whole notches.

use std::time::Duration;

use winit::event::{MouseScrollDelta, TouchPhase};

/// A touchpad scrolls this many points for one notch of a wheel.
const NOTCH_POINTS: f64 = 40.0;
/// No finger comes back this soon, so such a gesture is the momentum of the last.
const MOMENTUM_GAP: Duration = Duration::from_millis(60);

pub(crate) struct Wheel {
    /// macOS reports a slow notch as a tenth and a quick one as many, and with Shift, sideways.
    is_accelerated: bool,
    /// The part of a notch that is left over.
    rest: f32,
    ended_at: Option<Duration>,
    is_coasting: bool,
}

impl Wheel {
    pub(crate) fn new(is_accelerated: bool) -> Self {
        Self { is_accelerated, rest: 0.0, ended_at: None, is_coasting: false }
    }

    /// Upwards is positive. `scale` is the window's pixels to a point.
    pub(crate) fn turn(
        &mut self,
        delta: MouseScrollDelta,
        phase: TouchPhase,
        scale: f64,
        now: Duration,
    ) -> i32 {
        match phase {
            TouchPhase::Started => {
                self.is_coasting =
                    self.is_accelerated && self.ended_at.is_some_and(|it| now - it < MOMENTUM_GAP)
            }
            TouchPhase::Ended | TouchPhase::Cancelled => {
                (self.ended_at, self.is_coasting) = (Some(now), false)
            }
            TouchPhase::Moved => {}
        }
        self.rest += match delta {
            MouseScrollDelta::LineDelta(x, y) if self.is_accelerated => {
                [y, x].into_iter().find(|&it| it != 0.0).map_or(0.0, f32::signum)
            }
            MouseScrollDelta::LineDelta(_, lines) => lines,
            MouseScrollDelta::PixelDelta(_) if self.is_coasting => 0.0,
            MouseScrollDelta::PixelDelta(pixels) => (pixels.y / scale / NOTCH_POINTS) as f32,
        };
        let notches = self.rest as i32;
        self.rest = self.rest.fract();
        notches
    }
}

#[cfg(test)]
mod tests {
    use MouseScrollDelta::{LineDelta, PixelDelta};
    use TouchPhase::{Ended, Moved, Started};

    use super::*;

    #[test]
    fn on_macos_a_notch_is_one_slot_and_a_flick_does_not_coast() {
        let mut wheel = Wheel::new(true);
        let mut turn = |delta, phase, ms| wheel.turn(delta, phase, 2.0, Duration::from_millis(ms));
        let notches = [LineDelta(0.0, 0.1), LineDelta(0.0, -6.0), LineDelta(0.1, 0.0)];
        assert_eq!(notches.map(|it| turn(it, Moved, 0)), [1, -1, 1]);
        let swipe = |pixels| PixelDelta((0.0, pixels).into());
        let flick = [
            (0.0, Started, 900),
            (160.0, Moved, 950),
            (0.0, Ended, 990),
            (0.0, Started, 1006),
            (900.0, Moved, 1020),
        ];
        assert_eq!(
            flick.map(|(pixels, phase, ms)| turn(swipe(pixels), phase, ms)),
            [0, 2, 0, 0, 0]
        );
    }
}
