//! What a player has done and earned. Nearly every rule adds to it.

pub(crate) mod experience;
pub(crate) mod stats;
