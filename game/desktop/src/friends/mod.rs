//! The ways by which friends find a player's own game.

pub(crate) mod invitation;
pub(crate) mod lan;
pub(crate) mod port_mapping;
