//! What each player is shown and hears of their surroundings.

pub(crate) mod ambience;
mod gear_hud;
pub(crate) mod hud;
pub(crate) mod poses;
