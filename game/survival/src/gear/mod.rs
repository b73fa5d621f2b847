//! Gear that goes on: experience, enchanting, repair, potions and their effects, and the second hand.

pub(crate) mod anvil;
pub(crate) mod bonuses;
pub(crate) mod brewing;
pub(crate) mod effects;
pub(crate) mod enchanting;
pub(crate) mod experience;
pub(crate) mod second_hand;
