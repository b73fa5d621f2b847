//! How messages become bytes, and how untrusted bytes are decoded within limits.

pub(crate) mod budget;
pub(crate) mod codec;
