//! Boxes that several screens share.

mod join_request;
mod login;
mod messages;
mod settings;

pub(crate) use join_request::show_join_request;
pub(crate) use login::Login;
pub(crate) use messages::{confirm, show_alert, show_disconnect, show_wait};
pub(crate) use settings::SettingsScreen;
