//! The player's controls during one frame.

use glam::Vec2;

/// The default is doing nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Intent {
    /// x to the right and y ahead, each from -1 to 1.
    pub walk: Vec2,
    pub jump: bool,
    pub sneak: bool,
    pub sprint: bool,
    pub dig: Button,
    pub place: Button,
    /// The world stands still, as in a paused game of one's own. Land still arrives.
    pub is_paused: bool,
}

/// A click can begin and end within one frame, so the two are told apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Button {
    /// The button went down during the frame.
    pub pressed: bool,
    /// The button is down at the frame's end.
    pub held: bool,
}

impl Button {
    pub const CLICK: Self = Self { pressed: true, held: false };
    pub const HELD: Self = Self { pressed: false, held: true };
}
