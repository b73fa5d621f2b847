//! A player's mode, hunger, sleep, death and goals.

pub(crate) mod advancements;
pub(crate) mod goals;
pub(crate) mod journal;
pub(crate) mod life;
pub(crate) mod mode;
pub(crate) mod sleep;
mod spawn;
pub(crate) mod stats;
