//! The screens that can be open over a world.

/// The screen that has the pointer and the keys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Modal {
    None,
    Chat,
    Form,
    Death,
    Map,
    Pause,
    Settings,
    Friends,
    Room,
    Seats,
    /// The pointer is free, to work a replay's bar.
    Playback,
}
