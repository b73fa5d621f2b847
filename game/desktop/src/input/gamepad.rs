//! Gamepads, as two sticks and buttons named by their place. All connected pads act as one.

use std::collections::BTreeMap;

use gilrs::{Axis, Button, EventType, Gilrs, GilrsBuilder};
use glam::Vec2;

/// A stick at rest may lean this far.
const DEAD_ZONE: f32 = 0.18;
/// A worn stick may lean no further than this.
const FULL_TILT: f32 = 0.95;
/// Above 1, small movements are finer than large ones.
const WALK_CURVE: f32 = 1.0;
const LOOK_CURVE: f32 = 2.0;
/// How far a trigger is pulled when it counts as pressed, and as released again.
const TRIGGER_POINTS: (f32, f32) = (0.4, 0.3);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum PadButton {
    South,
    East,
    West,
    North,
    LeftBumper,
    RightBumper,
    LeftTrigger,
    RightTrigger,
    LeftStick,
    RightStick,
    DPadUp,
    DPadDown,
    DPadLeft,
    DPadRight,
    Start,
    Select,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PadState {
    /// x is to the right and y ahead. No longer than 1.
    pub(crate) walk: Vec2,
    /// x is to the right and y up. No longer than 1.
    pub(crate) look: Vec2,
    /// Buttons that went down since the last poll, even if they are up again.
    pub(crate) pressed: Vec<PadButton>,
    pub(crate) held: Vec<PadButton>,
}

pub(crate) struct Gamepads {
    gilrs: Option<Gilrs>,
    pads: Pads,
}

impl Gamepads {
    /// Pads may be plugged in at any time. Where the system offers none, they stay at rest.
    pub(crate) fn open() -> Self {
        // The default filters bring a dead zone of their own.
        let builder = GilrsBuilder::new().with_default_filters(false).with_force_feedback(false);
        let gilrs = builder.set_axis_to_btn(TRIGGER_POINTS.0, TRIGGER_POINTS.1).build();
        let gilrs = gilrs.inspect_err(|cause| tracing::info!("playing without gamepads: {cause}"));
        Self { gilrs: gilrs.ok(), pads: Pads::default() }
    }

    /// Call it once a frame.
    pub(crate) fn poll(&mut self) -> PadState {
        if let Some(gilrs) = &mut self.gilrs {
            while let Some(event) = gilrs.next_event() {
                self.pads.handle(event.id.into(), event.event);
            }
        }
        self.pads.take_state()
    }
}

#[derive(Default)]
struct Pads {
    by_number: BTreeMap<usize, Pad>,
    pressed: Vec<PadButton>,
}

#[derive(Default)]
struct Pad {
    left: Vec2,
    right: Vec2,
    held: Vec<PadButton>,
}

impl Pads {
    fn handle(&mut self, number: usize, event: EventType) {
        match event {
            EventType::ButtonPressed(button, _) => self.set(number, pad_button(button), true),
            EventType::ButtonReleased(button, _) => self.set(number, pad_button(button), false),
            EventType::AxisChanged(axis, value, _) => self.move_axis(number, axis, value),
            // Otherwise a pad that is unplugged in mid-stride would walk on.
            EventType::Disconnected => _ = self.by_number.remove(&number),
            _ => {}
        }
    }

    fn set(&mut self, number: usize, button: Option<PadButton>, is_down: bool) {
        let Some(button) = button else { return };
        let held = &mut self.by_number.entry(number).or_default().held;
        if !is_down {
            held.retain(|&other| other != button);
        } else if !held.contains(&button) {
            held.push(button);
            self.pressed.push(button);
        }
    }

    fn move_axis(&mut self, number: usize, axis: Axis, value: f32) {
        let pad = self.by_number.entry(number).or_default();
        let mut as_buttons = None;
        match axis {
            Axis::LeftStickX => pad.left.x = value,
            Axis::LeftStickY => pad.left.y = value,
            Axis::RightStickX => pad.right.x = value,
            Axis::RightStickY => pad.right.y = value,
            // Many pads report their D-pad as two axes.
            Axis::DPadX => as_buttons = Some((PadButton::DPadLeft, PadButton::DPadRight)),
            Axis::DPadY => as_buttons = Some((PadButton::DPadDown, PadButton::DPadUp)),
            // A pad that is not in the table reports its triggers so, from -1 at rest. With others
            // these are a stick, so the middle must not count.
            Axis::LeftZ => self.set(number, Some(PadButton::LeftTrigger), value > TRIGGER_POINTS.1),
            Axis::RightZ => {
                self.set(number, Some(PadButton::RightTrigger), value > TRIGGER_POINTS.1)
            }
            _ => {}
        }
        if let Some((low, high)) = as_buttons {
            self.set(number, Some(low), value < -0.5);
            self.set(number, Some(high), value > 0.5);
        }
    }

    fn take_state(&mut self) -> PadState {
        let pads = || self.by_number.values();
        let mut held: Vec<_> = pads().flat_map(|pad| &pad.held).copied().collect();
        held.sort_unstable();
        held.dedup();
        PadState {
            walk: pads()
                .map(|pad| response(pad.left, WALK_CURVE))
                .sum::<Vec2>()
                .clamp_length_max(1.0),
            look: pads()
                .map(|pad| response(pad.right, LOOK_CURVE))
                .sum::<Vec2>()
                .clamp_length_max(1.0),
            pressed: std::mem::take(&mut self.pressed),
            held,
        }
    }
}

/// The dead zone is round, so that a stick does not snap to its axes.
fn response(stick: Vec2, curve: f32) -> Vec2 {
    let Some(direction) = stick.try_normalize() else { return Vec2::ZERO };
    direction * ((stick.length() - DEAD_ZONE) / (FULL_TILT - DEAD_ZONE)).clamp(0.0, 1.0).powf(curve)
}

fn pad_button(button: Button) -> Option<PadButton> {
    Some(match button {
        Button::South => PadButton::South,
        Button::East => PadButton::East,
        Button::West => PadButton::West,
        Button::North => PadButton::North,
        Button::LeftTrigger => PadButton::LeftBumper,
        Button::RightTrigger => PadButton::RightBumper,
        Button::LeftTrigger2 => PadButton::LeftTrigger,
        Button::RightTrigger2 => PadButton::RightTrigger,
        Button::LeftThumb => PadButton::LeftStick,
        Button::RightThumb => PadButton::RightStick,
        Button::DPadUp => PadButton::DPadUp,
        Button::DPadDown => PadButton::DPadDown,
        Button::DPadLeft => PadButton::DPadLeft,
        Button::DPadRight => PadButton::DPadRight,
        Button::Start => PadButton::Start,
        Button::Select => PadButton::Select,
        Button::C | Button::Z | Button::Mode | Button::Unknown => return None,
    })
}

#[cfg(test)]
mod tests {
    use gilrs::ev::Code;

    use super::*;

    fn code() -> Code {
        Button::South.to_nec().expect("every platform has this button")
    }

    fn move_axis(pads: &mut Pads, axes: &[(Axis, f32)]) -> PadState {
        for &(axis, value) in axes {
            pads.handle(0, EventType::AxisChanged(axis, value, code()));
        }
        pads.take_state()
    }

    #[test]
    fn a_tap_within_one_frame_counts_once() {
        let mut pads = Pads::default();
        pads.handle(0, EventType::ButtonPressed(Button::South, code()));
        pads.handle(0, EventType::ButtonReleased(Button::South, code()));
        pads.handle(0, EventType::ButtonPressed(Button::RightTrigger2, code()));
        let state = pads.take_state();
        assert_eq!(state.pressed, [PadButton::South, PadButton::RightTrigger]);
        assert_eq!(state.held, [PadButton::RightTrigger]);
        assert_eq!(pads.take_state(), PadState { pressed: Vec::new(), ..state });
    }

    #[test]
    fn the_dead_zone_is_round_and_looking_starts_gently() {
        let pads = &mut Pads::default();
        assert_eq!(
            move_axis(pads, &[(Axis::LeftStickX, 0.1), (Axis::LeftStickY, 0.1)]).walk,
            Vec2::ZERO
        );
        let walk = move_axis(pads, &[(Axis::LeftStickY, 1.0)]).walk;
        assert!(walk.abs_diff_eq(Vec2::new(0.1, 1.0).normalize(), 1e-5), "{walk}");
        let half = move_axis(pads, &[(Axis::RightStickY, 0.565)]).look;
        assert!(half.abs_diff_eq(Vec2::Y * 0.25, 1e-5), "{half}");
        assert_eq!(move_axis(pads, &[(Axis::RightStickY, f32::NAN)]).look, Vec2::ZERO);
    }

    #[test]
    fn a_cross_that_reports_axes_presses_buttons() {
        let pads = &mut Pads::default();
        assert_eq!(move_axis(pads, &[(Axis::DPadY, 1.0)]).pressed, [PadButton::DPadUp]);
        assert_eq!(move_axis(pads, &[(Axis::DPadY, -1.0)]).held, [PadButton::DPadDown]);
        assert_eq!(move_axis(pads, &[(Axis::DPadY, 0.0)]), PadState::default());
    }

    #[test]
    fn a_trigger_that_reports_an_axis_presses_its_button() {
        let pads = &mut Pads::default();
        assert_eq!(
            move_axis(pads, &[(Axis::RightZ, 1.0), (Axis::LeftZ, 0.0)]).held,
            [PadButton::RightTrigger]
        );
        assert_eq!(move_axis(pads, &[(Axis::RightZ, -1.0)]), PadState::default());
    }

    #[test]
    fn an_unplugged_pad_lets_go_and_the_other_carries_on() {
        let pads = &mut Pads::default();
        pads.handle(0, EventType::ButtonPressed(Button::East, code()));
        pads.handle(1, EventType::ButtonPressed(Button::North, code()));
        assert_eq!(move_axis(pads, &[(Axis::LeftStickY, 1.0)]).walk, Vec2::Y);
        pads.handle(0, EventType::Disconnected);
        assert_eq!(
            pads.take_state(),
            PadState { held: vec![PadButton::North], ..PadState::default() }
        );
    }
}
