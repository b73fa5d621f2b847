//! Where the player's files live.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use directories::ProjectDirs;

pub(crate) struct Folders {
    pub(crate) home: PathBuf,
    /// Holds the installed games, mods and texture packs.
    pub(crate) data: PathBuf,
    pub(crate) settings: PathBuf,
    pub(crate) skin: PathBuf,
    pub(crate) servers: PathBuf,
    pub(crate) server_keys: PathBuf,
    pub(crate) logins: PathBuf,
    pub(crate) host_key: PathBuf,
    pub(crate) replays: PathBuf,
    pub(crate) worlds: PathBuf,
    pub(crate) maps: PathBuf,
    pub(crate) screenshots: PathBuf,
    pub(crate) media_cache: PathBuf,
}

impl Folders {
    /// The system's usual places. Nothing is made until it is needed.
    pub(crate) fn find() -> Result<Self> {
        let dirs = ProjectDirs::from("", "", "Loam")
            .context("there is no home folder to keep worlds and settings in")?;
        // On Windows, worlds are too large for the profile that roams. One that is there already stays.
        let data = Some(dirs.data_dir()).filter(|it| it.exists()).unwrap_or(dirs.data_local_dir());
        Ok(Self {
            home: std::env::home_dir().unwrap_or_default(),
            data: data.to_owned(),
            settings: dirs.config_dir().join("settings.toml"),
            skin: dirs.config_dir().join("skin.png"),
            servers: dirs.config_dir().join("servers.toml"),
            server_keys: dirs.config_dir().join("server-keys.toml"),
            logins: dirs.config_dir().join("logins.toml"),
            host_key: dirs.config_dir().join("host.key"),
            replays: data.join("replays"),
            worlds: data.join("worlds"),
            maps: data.join("maps"),
            screenshots: data.join("screenshots"),
            media_cache: dirs.cache_dir().join("media"),
        })
    }
}

/// For a path that the player has typed, which may begin with `~`.
pub(crate) fn expand_home(path: &Path, home: &Path) -> PathBuf {
    path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| home.join(rest))
}
