//! The state of the keyboard, the mouse and gamepads.

pub(crate) mod controls;
pub(crate) mod gamepad;
pub(crate) mod wheel;
