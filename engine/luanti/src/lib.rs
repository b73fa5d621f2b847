//! Turns a Luanti world into a Loam world. Names, `param2`, metadata and items are stored exactly as they were.
//!
//! Internal to Loam: any release may change it.

mod convert;
mod folders;
mod import;
mod read;
mod report;

pub use convert::accounts::SINGLEPLAYER;
pub use folders::{find_worlds, game_folders, world_name};
pub use import::Import;
pub use read::inventory::item_string;
pub use read::settings::Settings;
pub use report::{Kind, Report};
