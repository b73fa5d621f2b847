//! A player's mode, hunger, death and goals.

pub(crate) mod goals;
pub(crate) mod life;
pub(crate) mod mode;
