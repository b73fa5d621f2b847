//! The device, its buffers, and what it draws into.

pub(crate) mod buffer;
pub(crate) mod device;
pub(crate) mod target;
pub(crate) mod timer;
pub(crate) mod window;
