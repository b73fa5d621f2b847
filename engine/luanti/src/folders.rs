//! Where Luanti keeps a user's worlds, and games.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use crate::read::{settings::Settings, world::is_world};

/// Luanti's folders under the home folder: for a distribution's package, Flatpak and Snap, then for
/// macOS and Windows.
const USER_FOLDERS: [&str; 13] = [
    ".minetest",
    ".luanti",
    ".local/share/minetest",
    ".local/share/luanti",
    ".var/app/net.minetest.Minetest/.minetest",
    ".var/app/org.luanti.luanti/.minetest",
    "snap/minetest/current",
    "snap/luanti/current",
    "snap/luanti/common",
    "Library/Application Support/minetest",
    "Library/Application Support/luanti",
    "AppData/Roaming/Minetest",
    "AppData/Roaming/Luanti",
];

/// Where packages put Luanti's own files.
const SYSTEM_FOLDERS: [&str; 6] = [
    "/usr/share/luanti",
    "/usr/share/games/luanti",
    "/usr/share/games/minetest",
    "/usr/share/minetest",
    "/usr/local/share/luanti",
    "/usr/local/share/minetest",
];

fn user_folders(home: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let chosen = ["LUANTI_USER_PATH", "MINETEST_USER_PATH"].into_iter().filter_map(env::var_os);
    chosen.map(PathBuf::from).chain(USER_FOLDERS.map(|it| home.join(it)))
}

/// The folders in which Luanti looks for games, the user's own first.
pub fn game_folders() -> Vec<PathBuf> {
    let own = env::home_dir().into_iter().flat_map(|home| user_folders(&home));
    own.chain(SYSTEM_FOLDERS.map(PathBuf::from)).map(|folder| folder.join("games")).collect()
}

/// The worlds of the user who has that home folder, in order of path.
pub fn find_worlds(home: &Path) -> Vec<PathBuf> {
    let entries =
        user_folders(home).flat_map(|it| fs::read_dir(it.join("worlds"))).flatten().flatten();
    // One folder is often a link to another.
    let dirs = entries.filter_map(|entry| entry.path().canonicalize().ok());
    let mut worlds = Vec::from_iter(dirs.filter(|dir| is_world(dir)));
    worlds.sort();
    worlds.dedup();
    worlds
}

/// A world's name, as Luanti's menu shows it.
pub fn world_name(dir: &Path) -> String {
    let settings = Settings::read(&dir.join("world.mt")).unwrap_or_default();
    let folder = dir.file_name().unwrap_or_default().to_string_lossy();
    settings.text("world_name").filter(|name| !name.is_empty()).unwrap_or(&folder).to_owned()
}
