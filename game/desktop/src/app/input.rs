//! Giving each key, click and stick to the interface or to the world.

use glam::Vec2;
use loam_items::HOTBAR_SLOTS;
use loam_protocol::Outlook;
use loam_ui::{Control, Key, PadInput};
use winit::{
    event::WindowEvent,
    keyboard::{self, NamedKey, PhysicalKey},
    platform::modifier_supplement::KeyEventExtModifierSupplement,
};

use super::App;
use crate::input::controls::{InputSource, pad_key, pad_press};

const RADIANS_PER_MOUSE_COUNT: f32 = 0.0025;
const STICK_RADIANS_PER_SECOND: Vec2 = Vec2::new(3.4, 2.4);
const ZOOMED_TURN_SHARE: f32 = 0.3;
/// In a frame shorter than this no hand does two things that depend on their order.
const SLOW_FRAME_SECONDS: f32 = 1.0 / 30.0;

pub(crate) enum Input {
    Window(WindowEvent),
    /// The motion of the mouse itself, and not of the pointer.
    Motion(Vec2),
}

impl App {
    pub(crate) fn queue(&mut self, input: Input) {
        self.inputs.push_back(input);
    }

    /// What follows a click, Enter or Escape waits for the next frame, so that it meets the screen
    /// and the world that those lead to.
    pub(super) fn handle_inputs(&mut self) {
        while let Some(input) = self.inputs.pop_front() {
            match input {
                Input::Motion(counts) => {
                    let radians = self.display.motion_share() * RADIANS_PER_MOUSE_COUNT;
                    self.turn(counts * Vec2::new(radians, -radians))
                }
                Input::Window(event) => {
                    if self.handle_event(&event) {
                        self.overlay.handle_event(&self.display.window, &event);
                    }
                    if ends_a_step(&event)
                        && (self.interface.is_open() || self.seconds > SLOW_FRAME_SECONDS)
                    {
                        break;
                    }
                }
            }
        }
    }

    /// Returns the stick that walks.
    pub(super) fn handle_gamepads(&mut self) -> Vec2 {
        let mut pad =
            Some(self.gamepads.poll()).filter(|_| self.display.has_focus).unwrap_or_default();
        let settings = &mut self.preferences.settings;
        pad.pressed.retain(|&it| !self.interface.handle_key_to_bind(&pad_key(it), settings));
        let (was_open, seconds) = (self.interface.is_open(), self.seconds.min(0.1));
        for &button in
            pad.pressed.iter().filter(|&&button| !was_open || pad_press(button).is_none())
        {
            if let Some(control) = self.preferences.settings.gamepad.control_of(&pad_key(button)) {
                self.press(InputSource::Pad(button), control);
            }
        }
        self.controls.release_pad_but(&pad.held);
        if was_open {
            let presses = pad.pressed.into_iter().filter_map(pad_press).collect();
            self.interface.handle_pad(&PadInput {
                pointer: pad.walk,
                scroll: pad.look.y,
                presses,
                seconds,
            });
            return Vec2::ZERO;
        }
        if pad.walk != Vec2::ZERO {
            self.preferences.settings.controls_used.insert(Control::Forward);
        }
        self.turn(pad.look * STICK_RADIANS_PER_SECOND * seconds);
        pad.walk
    }

    /// Returns whether the interface should see the event. The interface sees every release.
    fn handle_event(&mut self, event: &WindowEvent) -> bool {
        let was_open = self.interface.is_open();
        match event {
            WindowEvent::Focused(has_focus) => self.handle_focus(*has_focus),
            WindowEvent::DroppedFile(path)
                if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("png")) =>
            {
                let outcome = self.launcher.own_skin.adopt(path, &mut self.preferences.settings);
                self.report_failure(outcome);
            }
            WindowEvent::Occluded(is_occluded) => self.display.is_occluded = *is_occluded,
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                let PhysicalKey::Code(code) = event.physical_key else { return was_open };
                let key = Key::new(format!("{code:?}"));
                if !event.state.is_pressed() {
                    self.controls.release(&InputSource::Key(key));
                    return true;
                }
                if let keyboard::Key::Character(text) = event.key_without_modifiers()
                    && let Ok(keycap) = text.parse()
                {
                    self.interface.note_keycap(key.clone(), keycap);
                }
                // A synthetic press is a key that was already down when the window got the focus.
                let is_control = !(event.repeat
                    || *is_synthetic
                    || is_text(
                        &event.logical_key,
                        event.text.is_some(),
                        self.interface.is_typing(),
                    ));
                return !(is_control && self.press_key(key)) && was_open;
            }
            WindowEvent::MouseInput { state, button, .. } => {
                let key = Key::new(format!("Mouse{button:?}"));
                if state.is_pressed() {
                    // Without a window manager, a click is the only sign that the window is in use.
                    self.display.has_focus = true;
                    return !self.press_mouse_button(key) && was_open;
                }
                self.controls.release(&InputSource::Key(key));
            }
            &WindowEvent::MouseWheel { delta, phase, .. } => {
                let notches =
                    self.wheel.turn(delta, phase, self.display.window.scale_factor(), self.now);
                return !self.handle_wheel(notches) && was_open;
            }
            WindowEvent::Moved(_) | WindowEvent::Resized(_) => self.display.note_screen(),
            _ => {}
        }
        true
    }

    /// A replay, or a game that one has to oneself, pauses when its window is left.
    fn handle_focus(&mut self, has_focus: bool) {
        let is_left = std::mem::replace(&mut self.display.has_focus, has_focus) && !has_focus;
        if is_left {
            self.controls.release_all();
            if self.launcher.can_pause()
                && self.startup.screenshot.is_none()
                && let Some(play) = self.launcher.play_mut()
            {
                self.interface.handle_control(Control::Pause, play);
            }
        }
    }

    /// Returns whether a notch was used.
    fn handle_wheel(&mut self, notches: i32) -> bool {
        let key = Key::new(if notches > 0 { "WheelUp" } else { "WheelDown" });
        let notches = notches.unsigned_abs() as usize;
        let uses =
            (0..notches.min(HOTBAR_SLOTS)).filter(|_| self.press_mouse_button(key.clone())).count();
        self.controls.release(&InputSource::Key(key));
        uses > 0
    }

    /// Over a screen the mouse only points, whatever it is bound to.
    fn press_mouse_button(&mut self, key: Key) -> bool {
        match self.interface.is_open() {
            true => self.interface.handle_key_to_bind(&key, &mut self.preferences.settings),
            false => self.press_key(key),
        }
    }

    /// Returns whether the key was used.
    fn press_key(&mut self, key: Key) -> bool {
        let settings = &mut self.preferences.settings;
        self.interface.handle_key_to_bind(&key, settings)
            || settings
                .keys
                .control_of(&key)
                .is_some_and(|control| self.press(InputSource::Key(key), control))
    }

    /// Returns whether the control was used.
    fn press(&mut self, source: InputSource, control: Control) -> bool {
        let settings = &mut self.preferences.settings;
        self.wants_screenshot |= control == Control::Screenshot;
        settings.fullscreen ^= control == Control::Fullscreen;
        let Some(play) = self.launcher.play_mut() else { return false };
        // For an observer these do other things, and teach nothing about playing.
        let clears_hint = !(play.is_observer()
            && matches!(control, Control::Dig | Control::Place | Control::Inventory));
        if self.interface.handle_control(control, play) {
            settings.controls_used.extend(clears_hint.then_some(control));
            return true;
        }
        if self.interface.is_open() {
            return false;
        }
        let control = self.controls.press(source, control, self.now, settings);
        let Outlook { hotbar_slots: slots, perspectives, .. } = play.screen().outlook;
        settings.controls_used.extend(clears_hint.then_some(control));
        match control {
            Control::Fly => play.toggle_flying(),
            Control::Pick => _ = play.pick_node(),
            Control::Drop => play.drop_held(self.controls.is_held(Control::Sprint)),
            Control::Camera => {
                self.perspective = self.perspective.among(perspectives).next().among(perspectives)
            }
            Control::NextSlot => play.select((play.selected() % slots + 1) % slots),
            Control::PreviousSlot => play.select((play.selected() % slots + slots - 1) % slots),
            _ => {
                if let Some(slot) = control.slot() {
                    play.select(slot);
                }
            }
        }
        true
    }

    /// Turns the view to the right and upwards. `radians` is before the player's sensitivity.
    fn turn(&mut self, radians: Vec2) {
        let settings = &self.preferences.settings;
        let zoom = if self.controls.is_held(Control::Zoom) { ZOOMED_TURN_SHARE } else { 1.0 };
        let by = radians * f32::from(settings.sensitivity_percent) / 100.0 * zoom;
        if let Some(play) = self.launcher.play_mut().filter(|_| !self.interface.is_open()) {
            let (yaw, pitch) = play.angles();
            play.set_angles(yaw - by.x, pitch + if settings.invert_look { -by.y } else { by.y });
        }
    }
}

/// On Windows, a key that an input method has taken comes with its place and no text.
fn is_text(key: &keyboard::Key, has_text: bool, is_typing: bool) -> bool {
    is_typing && (has_text || *key == keyboard::Key::Named(NamedKey::Process))
}

fn ends_a_step(event: &WindowEvent) -> bool {
    match event {
        WindowEvent::MouseInput { state, .. } => !state.is_pressed(),
        WindowEvent::KeyboardInput { event, .. } => {
            let is_decisive = matches!(
                event.logical_key,
                keyboard::Key::Named(NamedKey::Enter | NamedKey::Escape | NamedKey::Tab)
            );
            is_decisive && event.state.is_pressed() && !event.repeat
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_of_an_input_method_is_no_control() {
        let is_typed = |key| is_text(&keyboard::Key::Named(key), false, true);
        assert!(is_typed(NamedKey::Process) && !is_typed(NamedKey::F2));
    }
}
