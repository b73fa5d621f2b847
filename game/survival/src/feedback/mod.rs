//! What each player is shown and hears of their surroundings.

pub(crate) mod ambience;
pub(crate) mod hud;
