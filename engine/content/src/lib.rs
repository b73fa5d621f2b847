//! Luanti's games, mods and texture packs: those that are installed, and installing more from ContentDB, a zip
//! or a folder. This crate is the sole home of zip.
//!
//! | Module | Job |
//! |---|---|
//! | `installed` | reads what is on the disk, and works out which mods need which |
//! | `setup` | the mods and settings that one world has chosen |
//! | `contentdb`, `plan` | ask ContentDB what there is, and what must be downloaded |
//! | `install` | changes the data folder, a whole package at a time |
//!
//! Titles, descriptions and licences come out as one line without control characters.
//!
//! Internal to Loam: any release may change it.

mod contentdb;
mod install;
mod installed;
mod plan;
mod progress;
mod setup;

pub use contentdb::{ContentDb, Listing};
pub use install::Installer;
pub use installed::{
    Game, Kind, Library, Mod, Needs, Origin, Package, Setting, SettingType, find_mods,
    find_texture_pack, player_data, skipped_folder_warnings, stray_file_warnings, subfolders,
};
pub use plan::{Plan, Unmet};
pub use progress::{Progress, Step};
pub use setup::WorldSetup;

/// What mods call the program's own game in `depends`. It needs no installing.
pub const OWN_GAME_NAME: &str = "loam";
