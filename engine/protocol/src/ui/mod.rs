//! What a player reads and clicks: text and its translation, forms and the HUD.

pub(crate) mod canvas;
pub(crate) mod form;
pub(crate) mod hud;
pub(crate) mod map;
pub(crate) mod outlook;
pub(crate) mod text;
pub(crate) mod translator;
