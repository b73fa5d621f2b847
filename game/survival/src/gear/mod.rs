//! What makes a player stronger: enchanting, repair, status effects and the second hand.

pub(crate) mod anvil;
pub(crate) mod bonuses;
pub(crate) mod effects;
pub(crate) mod enchanting;
pub(crate) mod second_hand;
