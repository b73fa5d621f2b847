//! The data folder, where a server keeps what belongs to no world. None of that is ever in a
//! world's folder, because people share those.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use walkdir::WalkDir;

use crate::{
    AccountStore, Store, StoreError, WorldConfig,
    files::{
        folder::{self, io_error},
        layout::{self, RESTORE_PREFIXES},
    },
};

/// The entries that Loam 0.1 kept in a world's folder when it had no data folder.
pub(crate) const ENTRIES: [&str; 12] = [
    "server.key",
    SETTINGS_FILE,
    "accounts",
    "backups",
    "before-repair",
    "control",
    "worlds",
    "templates",
    "arenas",
    "structures",
    "replays",
    "profiles",
];
const SETTINGS_FILE: &str = "server.toml";
/// Backups are looked for this many folders down in a world.
const NESTING_MAX: usize = 6;
const ACCOUNTS_MARKER: &str = "has-accounts";

/// A server's data folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataFolder {
    dir: PathBuf,
    world: Option<PathBuf>,
    leaves_settings: bool,
}

impl DataFolder {
    /// Where a server of a network keeps its own notes.
    pub const NETWORK_DIR: &str = "cluster";
    /// In [`NETWORK_DIR`](Self::NETWORK_DIR), for what no backup should take: worlds and accounts that have been replaced,
    /// and unfinished work.
    pub const SET_ASIDE_DIR: &str = "set-aside";
    pub const SET_ASIDE_ACCOUNTS_PREFIX: &str = "accounts-";
    pub const SCRATCH_DIR: &str = "scratch";

    /// Whether a path from the data folder is one that a network has set aside.
    pub(crate) fn is_set_aside(path: &str) -> bool {
        let prefixes = [Self::SET_ASIDE_DIR, Self::SET_ASIDE_ACCOUNTS_PREFIX, Self::SCRATCH_DIR];
        path.split_once('/').is_some_and(|(dir, rest)| {
            dir == Self::NETWORK_DIR && prefixes.iter().any(|it| rest.starts_with(it))
        })
    }

    /// The data folder that `dir` means: `dir` itself, or the folder beside it if `dir` is a world.
    pub fn named(dir: &Path) -> Self {
        let stem = dir.extension().filter(|&it| it == "data").map(|_| dir.with_extension(""));
        let world = [dir.to_owned()].into_iter().chain(stem).find(|it| WorldConfig::is_at(it));
        world.map_or_else(|| Self::at(dir), |world| Self::beside(&world))
    }

    /// The data folder of the server that has the world, whether under its `worlds/` or beside it.
    pub fn of_world(world: &Path) -> Self {
        let parent = std::path::absolute(world).ok().and_then(|it| Some(it.parent()?.to_owned()));
        let home = parent.filter(|it| it.ends_with("worlds") || it.ends_with("templates"));
        let data =
            home.and_then(|it| it.parent().map(Self::at)).filter(|it| it.key_file().exists());
        data.unwrap_or_else(|| Self::beside(world))
    }

    /// The data folder at `dir`, whatever `dir` holds.
    pub fn at(dir: &Path) -> Self {
        Self { dir: dir.to_owned(), world: None, leaves_settings: false }
    }

    /// The data folder beside a world: `WORLD.data`.
    pub fn beside(world: &Path) -> Self {
        // `.` and `..` have no name to add to.
        let named = match world.file_name() {
            Some(_) => world.components().collect(),
            None => world.canonicalize().unwrap_or_default(),
        };
        let mut dir = named.into_os_string();
        dir.push(".data");
        Self { dir: dir.into(), world: Some(world.to_owned()), leaves_settings: false }
    }

    /// Sets whether a `server.toml` in the world's folder stays there, as it must for a server that
    /// was told where its settings are.
    #[must_use]
    pub fn leaving_settings(self, leaves_settings: bool) -> Self {
        Self { leaves_settings, ..self }
    }

    /// The world in whose folder a backup to `dest` would put the key and the accounts.
    pub fn world_around(&self, dest: &Path) -> Option<PathBuf> {
        let real =
            std::path::absolute(dest).ok()?.ancestors().find_map(|it| it.canonicalize().ok())?;
        let own = self.dir.canonicalize().ok();
        real.ancestors()
            .find(|&it| WorldConfig::is_at(it) && Some(it) != own.as_deref())
            .map(Path::to_owned)
    }

    pub fn path(&self) -> &Path {
        &self.dir
    }

    /// The world that the data folder lies beside, if it is named after one.
    pub fn world(&self) -> Option<&Path> {
        self.world.as_deref()
    }

    /// Creates the folder if it is missing, readable only by its owner.
    pub fn create(&self) -> Result<(), StoreError> {
        if self.dir.is_dir() { Ok(()) } else { folder::create_private(&self.dir) }
    }

    pub fn accounts(&self) -> PathBuf {
        self.dir.join("accounts")
    }

    pub fn key_file(&self) -> PathBuf {
        self.dir.join("server.key")
    }

    /// Moves here what Loam 0.1 kept in the world's folder, continuing a move that was interrupted.
    /// Returns whether there was anything to move.
    pub fn move_out_of_world(&self) -> Result<bool, StoreError> {
        let Some(world) = self.world.as_deref() else { return Ok(false) };
        let is_own =
            |name: &str| ENTRIES.contains(&name) || layout::is_backups_dir(&world.join(name));
        let entries = folder::list(world, |name| {
            is_own(name) && !(self.leaves_settings && name == SETTINGS_FILE)
        })?;
        // These go first, since they are looked for only while something else is left to move.
        let nested = if entries.is_empty() { Vec::new() } else { nested_backups(world, &entries) };
        let entries = [nested, entries].concat();
        if entries.is_empty() {
            return Ok(false);
        } else if Store::is_in_use(world) {
            return Err(StoreError::InUse(world.to_owned()));
        } else if let Some(name) =
            entries.iter().find(|&name| name != SETTINGS_FILE && self.dir.join(name).exists())
        {
            let cause = format!(
                "it must leave the world's folder, but {} has one already; delete the one that is not wanted",
                self.dir.display()
            );
            return Err(StoreError::Config { path: world.join(name), cause });
        }
        let stuck = |cause| StoreError::Config {
            path: world.to_owned(),
            cause: format!(
                "its key, accounts and settings cannot be moved beside it ({cause}); move them to a \
                 folder of their own, and name that with --data"
            ),
        };
        self.create().map_err(stuck)?;
        // Settings that have been put into the world's folder again are meant to take effect.
        if entries.iter().any(|it| it == SETTINGS_FILE) && self.dir.join(SETTINGS_FILE).exists() {
            folder::rename(&self.dir.join(SETTINGS_FILE), &self.dir.join("server.toml.old"))?;
        }
        for name in &entries {
            let (from, to) = (world.join(name), self.dir.join(name));
            to.parent().map(folder::create).transpose()?;
            folder::rename(&from, &to).map_err(stuck)?;
            // Only an empty folder can be removed so.
            _ = from.ancestors().skip(1).take_while(|&it| it != world).try_for_each(fs::remove_dir);
        }
        folder::sync(world).map(|()| true)
    }

    /// Refuses a folder that has lost its key or its accounts, unless `accepts_loss`: a new key makes
    /// every client distrust the server, and without the accounts every name is free.
    pub fn check(&self, accepts_loss: bool) -> Result<(), StoreError> {
        let refusal =
            |path: PathBuf, cause: &str| Err(StoreError::Config { path, cause: cause.to_owned() });
        let is_restore = |name: &str| RESTORE_PREFIXES.iter().any(|it| name.starts_with(it));
        for dir in [&self.dir].into_iter().chain(&self.world) {
            if !folder::list(dir, is_restore)?.is_empty() {
                return refusal(dir.clone(), "a restore into it was interrupted; run that again");
            }
        }
        let (marker, has_accounts) = (self.marker_path(), AccountStore::exists(&self.accounts()));
        if self.has_marker() && !has_accounts {
            if accepts_loss {
                return fs::remove_file(&marker).map_err(io_error(&marker));
            }
            return refusal(
                self.accounts(),
                "it is missing, and with it all accounts and bans; put it back, or start once with \
                 --accept-loss to let anybody register any name",
            );
        }
        // Accounts that were imported may be older than the first start.
        let is_known = self.has_marker() || self.dir.join(SETTINGS_FILE).exists();
        if has_accounts && is_known && !accepts_loss && !self.key_file().exists() {
            return refusal(
                self.key_file(),
                "it is missing; put it back, or start once with --accept-loss to make a new key, \
                 which every player's game will warn of",
            );
        }
        Ok(())
    }

    /// Writes a marker, outside the accounts' own folder, which records that there are accounts.
    pub fn mark_accounts(&self) -> Result<(), StoreError> {
        match self.has_marker() {
            true => Ok(()),
            false => folder::replace(&self.marker_path(), self.marker_text()),
        }
    }

    fn has_marker(&self) -> bool {
        fs::read_to_string(self.marker_path()).is_ok_and(|text| text == self.marker_text())
    }

    /// The marker's text. In a world's folder the marker is valid only at that path, since whoever
    /// is given a copy of the world never had the accounts.
    fn marker_text(&self) -> String {
        let place = self.world.as_ref().and_then(|it| it.canonicalize().ok()).unwrap_or_default();
        format!(
            "A server with accounts has used this folder. {}\n",
            blake3::hash(place.as_os_str().as_encoded_bytes())
        )
    }

    fn marker_path(&self) -> PathBuf {
        self.world.as_ref().unwrap_or(&self.dir).join(ACCOUNTS_MARKER)
    }
}

/// The folders of backups further down in a world, as for a `backup.dir` of `safe/daily`, apart from those in `moving`.
/// Where a link leads to one, perhaps on another disk, it is the link that is named.
fn nested_backups(world: &Path, moving: &[String]) -> Vec<String> {
    let walk = WalkDir::new(world).min_depth(2).max_depth(NESTING_MAX).follow_links(true);
    let found = walk.into_iter().flatten().filter(|it| layout::is_backups_dir(it.path()));
    let name = |dir: &Path| {
        let link =
            dir.ancestors().take_while(|&it| it != world).filter(|it| it.is_symlink()).last();
        Some(link.unwrap_or(dir).strip_prefix(world).ok()?.to_str()?.to_owned())
    };
    let names = BTreeSet::from_iter(found.filter_map(|it| name(it.path())));
    names
        .into_iter()
        .filter(|name| !moving.iter().any(|it| Path::new(name).starts_with(it)))
        .collect()
}
