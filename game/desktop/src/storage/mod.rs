//! The player's files: settings, saved servers, logins, worlds, maps and replays.

pub(crate) mod folders;
pub(crate) mod logins;
mod map_quota;
pub(crate) mod maps;
pub(crate) mod own_skin;
pub(crate) mod password_file;
pub(crate) mod preferences;
pub(crate) mod replays;
pub(crate) mod servers;
pub(crate) mod setup;
pub(crate) mod toml_file;
pub(crate) mod world_copies;
pub(crate) mod worlds;
