//! Turns a Luanti world into a Loam world. Names, `param2`, metadata and items are stored exactly as they were.
//!
//! Internal to Loam: any release may change it.

mod convert;
mod files;
mod folders;
mod import;
mod lua_game;
mod read;
mod report;
mod target;

pub use convert::accounts::SINGLEPLAYER;
pub use files::copy_tree;
pub use folders::{find_worlds, game_folders, world_name};
pub use import::{Import, MODS_OFF_FILE};
pub use lua_game::{Folders, Login, LuaEntity, LuaGame, MissingGame, Records, Setup, StorageEntry};
pub use read::inventory::item_string;
pub use read::settings::Settings;
pub use report::{Kind, REPORT_FILE, Report};
