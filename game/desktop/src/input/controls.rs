//! Which controls are pressed in the world. Keyboard, mouse and gamepad all press the same
//! [`Control`]s, and a tap that begins and ends within one frame lasts for that frame.

use std::time::Duration;

use glam::Vec2;
use loam_client::{Button, Intent};
use loam_ui::{Control, Key, PadPress, Settings};

use super::gamepad::PadButton;

const DOUBLE_TAP: Duration = Duration::from_millis(300);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum InputSource {
    Key(Key),
    Pad(PadButton),
}

#[derive(Default)]
pub(crate) struct Controls {
    held: Vec<(InputSource, Control)>,
    /// Controls pressed since the last frame.
    pressed: Vec<Control>,
    /// The last press that a second could follow: its control, time and frame.
    last_tap: Option<(Control, Duration, u64)>,
    frame: u64,
    is_sneak_on: bool,
    is_sprint_on: bool,
    /// A sprint that lasts until the player stops going forward.
    is_running: bool,
}

impl Controls {
    /// Returns what to do at once: the control itself, or flying after a second jump.
    pub(crate) fn press(
        &mut self,
        source: InputSource,
        control: Control,
        now: Duration,
        settings: &Settings,
    ) -> Control {
        self.release(&source);
        self.held.push((source, control));
        self.pressed.push(control);
        // Presses are timed by their frame, so after a slow one the clock alone would miss a pair.
        let is_second = self.last_tap.take().is_some_and(|(tapped, at, frame)| {
            tapped == control && (now - at <= DOUBLE_TAP || self.frame - frame <= 1)
        });
        self.last_tap = (!is_second).then_some((control, now, self.frame));
        match control {
            Control::Jump if is_second => return Control::Fly,
            Control::Forward => self.is_running |= is_second,
            Control::Sneak => self.is_sneak_on ^= settings.toggle_sneak,
            Control::Sprint if settings.toggle_sprint => self.is_sprint_on ^= true,
            Control::Sprint => self.is_running = true,
            _ => {}
        }
        control
    }

    pub(crate) fn release(&mut self, source: &InputSource) {
        self.held.retain(|(it, _)| it != source);
    }

    pub(crate) fn release_pad_but(&mut self, held: &[PadButton]) {
        self.held.retain(
            |(source, _)| !matches!(source, InputSource::Pad(button) if !held.contains(button)),
        );
    }

    pub(crate) fn release_all(&mut self) {
        self.held.clear();
    }

    pub(crate) fn is_held(&self, control: Control) -> bool {
        self.held.iter().any(|&(_, it)| it == control)
    }

    /// Ends the frame. `stick` is a gamepad's.
    pub(crate) fn take_intent(&mut self, stick: Vec2, settings: &Settings) -> Intent {
        let pressed = std::mem::take(&mut self.pressed);
        let button =
            |control| Button { pressed: pressed.contains(&control), held: self.is_held(control) };
        let is_on = |control| button(control) != Button::default();
        let axis = |less, more| f32::from(is_on(more)) - f32::from(is_on(less));
        let walk = stick
            + Vec2::new(axis(Control::Left, Control::Right), axis(Control::Back, Control::Forward));
        let is_running = self.is_running && walk.y > 0.0;
        let intent = Intent {
            walk,
            jump: is_on(Control::Jump),
            sneak: if settings.toggle_sneak { self.is_sneak_on } else { is_on(Control::Sneak) },
            sprint: is_running
                || if settings.toggle_sprint { self.is_sprint_on } else { is_on(Control::Sprint) },
            dig: button(Control::Dig),
            place: button(Control::Place),
            is_paused: false,
        };
        (self.is_running, self.frame) = (is_running, self.frame + 1);
        intent
    }
}

/// The name under which the settings bind a gamepad's button.
pub(crate) fn pad_key(button: PadButton) -> Key {
    Key::new(format!("Pad{button:?}"))
}

/// What a gamepad's button does in a menu or a form.
pub(crate) fn pad_press(button: PadButton) -> Option<PadPress> {
    Some(match button {
        PadButton::South => PadPress::Click,
        PadButton::East => PadPress::Escape,
        PadButton::West => PadPress::RightClick,
        PadButton::RightTrigger | PadButton::RightBumper => PadPress::ShiftClick,
        PadButton::Start => PadPress::Enter,
        PadButton::DPadUp => PadPress::Step(Vec2::Y),
        PadButton::DPadDown => PadPress::Step(Vec2::NEG_Y),
        PadButton::DPadLeft => PadPress::Step(Vec2::NEG_X),
        PadButton::DPadRight => PadPress::Step(Vec2::X),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default)]
    struct Rig {
        controls: Controls,
        settings: Settings,
        now: Duration,
    }

    impl Rig {
        fn press(&mut self, control: Control) -> Control {
            self.controls.press(
                InputSource::Key(Key::new(format!("{control:?}"))),
                control,
                self.now,
                &self.settings,
            )
        }

        fn tap(&mut self, control: Control) -> Control {
            let done = self.press(control);
            self.controls.release(&InputSource::Key(Key::new(format!("{control:?}"))));
            done
        }

        fn frame(&mut self, ms: u64) -> Intent {
            self.now += Duration::from_millis(ms);
            self.controls.take_intent(Vec2::ZERO, &self.settings)
        }
    }

    #[test]
    fn a_tap_within_one_frame_lasts_for_that_frame() {
        let mut rig = Rig::default();
        rig.tap(Control::Place);
        rig.tap(Control::Left);
        assert_eq!(
            rig.frame(100),
            Intent { place: Button::CLICK, walk: Vec2::NEG_X, ..Intent::default() }
        );
        assert_eq!(rig.frame(100), Intent::default());
    }

    #[test]
    fn two_quick_jumps_fly_even_when_frames_are_slow() {
        for (frames, ms, second) in
            [(10, 16, Control::Fly), (1, 400, Control::Fly), (30, 16, Control::Jump)]
        {
            let mut rig = Rig::default();
            rig.tap(Control::Jump);
            for _ in 0..frames {
                _ = rig.frame(ms);
            }
            assert_eq!(rig.tap(Control::Jump), second, "{frames} frames of {ms} ms");
        }
    }

    #[test]
    fn a_double_tap_sprints_until_the_player_stops() {
        let mut rig = Rig::default();
        rig.tap(Control::Forward);
        rig.press(Control::Forward);
        assert!(rig.frame(16).sprint && rig.frame(900).sprint);
        rig.controls.release_all();
        rig.frame(16);
        rig.press(Control::Forward);
        assert!(!rig.frame(16).sprint);
    }

    #[test]
    fn a_toggled_sneak_outlasts_its_key_and_a_pad_feeds_the_same_controls() {
        let mut rig = Rig::default();
        rig.settings.toggle_sneak = true;
        rig.tap(Control::Sneak);
        assert!(rig.frame(16).sneak && rig.frame(16).sneak);
        for button in [PadButton::East, PadButton::RightTrigger] {
            rig.controls.press(
                InputSource::Pad(button),
                rig.settings.gamepad.control_of(&pad_key(button)).unwrap(),
                rig.now,
                &rig.settings,
            );
        }
        rig.frame(16);
        rig.controls.release_pad_but(&[PadButton::RightTrigger]);
        assert_eq!(rig.frame(16), Intent { dig: Button::HELD, ..Intent::default() });
    }
}
