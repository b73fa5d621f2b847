//! What is drawn over a world and takes no input.

mod bare;
pub(crate) mod builtin;
pub(crate) mod debug;
pub(crate) mod elements;
pub(crate) mod observer;
pub(crate) mod standings;
pub(crate) mod toasts;
