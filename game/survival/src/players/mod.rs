//! A player's mode, hunger, sleep, death, goals and journal.

pub(crate) mod advancements;
pub(crate) mod goals;
pub(crate) mod journal;
pub(crate) mod life;
pub(crate) mod mode;
pub(crate) mod sleep;
mod spawn;
