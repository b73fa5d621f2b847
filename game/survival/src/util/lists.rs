//! The lists that the game adds to a player's inventory. Worlds store their names.

pub(crate) const ARMOUR_LIST: &str = "armour";
pub(crate) const SECOND_HAND_LIST: &str = "second_hand";
