//! What moves: players, their mounts, and loose bodies such as items and creatures.

pub(crate) mod loose;
pub(crate) mod player;
pub(crate) mod ride;
pub(crate) mod rolling;
