//! Where a server keeps what belongs to no world. That is never in a world's folder, which people share.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{
    Ledger, StoreError, WorldConfig,
    backup::RESTORE_PREFIXES,
    database::names,
    folder::{self, io_error},
};

/// What Loam 0.1 kept in a world's folder when it had no other.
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
const ACCOUNTS_NOTE: &str = "has-accounts";

/// A server's data folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataFolder {
    dir: PathBuf,
    world: Option<PathBuf>,
}

impl DataFolder {
    /// `dir` itself; or if that is a world's folder, the one beside it.
    pub fn named(dir: &Path) -> Self {
        match WorldConfig::is_at(dir) {
            true => Self::beside(dir),
            false => Self::at(dir),
        }
    }

    /// `dir` itself, whatever it holds.
    pub fn at(dir: &Path) -> Self {
        Self { dir: dir.to_owned(), world: None }
    }

    /// `WORLD.data`.
    pub fn beside(world: &Path) -> Self {
        // `.` and `..` have no name to add to.
        let named = match world.file_name() {
            Some(_) => world.components().collect(),
            None => world.canonicalize().unwrap_or_default(),
        };
        let mut dir = named.into_os_string();
        dir.push(".data");
        Self { dir: dir.into(), world: Some(world.to_owned()) }
    }

    pub fn path(&self) -> &Path {
        &self.dir
    }

    /// The world that it lies beside, if it is named after one.
    pub fn world(&self) -> Option<&Path> {
        self.world.as_deref()
    }

    /// Makes it if it is missing, for its owner alone.
    pub fn create(&self) -> Result<(), StoreError> {
        if self.dir.is_dir() { Ok(()) } else { folder::create_private(&self.dir) }
    }

    pub fn accounts(&self) -> PathBuf {
        self.dir.join("accounts")
    }

    pub fn key_file(&self) -> PathBuf {
        self.dir.join("server.key")
    }

    /// Moves here what Loam 0.1 kept in the world's folder. One that was interrupted goes on.
    /// Returns whether there was anything.
    pub fn move_out_of_world(&self) -> Result<bool, StoreError> {
        let Some(world) = self.world.as_deref() else { return Ok(false) };
        let entries = ENTRIES.iter().filter(|name| world.join(name).symlink_metadata().is_ok());
        let entries = Vec::from_iter(entries);
        if entries.is_empty() {
            return Ok(false);
        } else if crate::Store::is_in_use(world) {
            return Err(StoreError::InUse(world.to_owned()));
        } else if let Some(name) =
            entries.iter().find(|&&&name| name != SETTINGS_FILE && self.dir.join(name).exists())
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
        // Settings that are put into the world's folder afresh are meant to count.
        if [world, &self.dir].iter().all(|dir| dir.join(SETTINGS_FILE).exists()) {
            folder::rename(&self.dir.join(SETTINGS_FILE), &self.dir.join("server.toml.old"))?;
        }
        for name in entries {
            folder::rename(&world.join(name), &self.dir.join(name)).map_err(stuck)?;
        }
        folder::sync(world).map(|()| true)
    }

    /// Refuses a folder that has lost its key or its accounts, unless `accepts_loss`: a new key makes
    /// every client distrust the server, and without the accounts every name is free.
    pub fn check(&self, accepts_loss: bool) -> Result<(), StoreError> {
        let refusal =
            |path: PathBuf, cause: &str| Err(StoreError::Config { path, cause: cause.to_owned() });
        let is_draft = |name: &str| RESTORE_PREFIXES.iter().any(|it| name.starts_with(it));
        for dir in [&self.dir].into_iter().chain(&self.world) {
            if !names(dir, is_draft).is_empty() {
                return refusal(dir.clone(), "a restore into it was interrupted; run that again");
            }
        }
        let (note, has_accounts) = (self.accounts_note(), Ledger::exists(&self.accounts()));
        if note.exists() && !has_accounts {
            if accepts_loss {
                return fs::remove_file(&note).map_err(io_error(&note));
            }
            return refusal(
                self.accounts(),
                "it is missing, and with it all accounts and bans; put it back, or start once with \
                 --accept-loss to let anybody register any name",
            );
        }
        // Accounts that were imported may be older than the first start.
        let is_known = note.exists() || self.dir.join(SETTINGS_FILE).exists();
        if has_accounts && is_known && !accepts_loss && !self.key_file().exists() {
            return refusal(
                self.key_file(),
                "it is missing; put it back, or start once with --accept-loss to make a new key, \
                 which every player's game will warn of",
            );
        }
        Ok(())
    }

    /// Leaves evidence that there are accounts, outside their own folder.
    pub fn note_accounts(&self) -> Result<(), StoreError> {
        let note = self.accounts_note();
        match note.exists() {
            true => Ok(()),
            false => folder::replace(&note, "A server with accounts has used this folder.\n"),
        }
    }

    fn accounts_note(&self) -> PathBuf {
        self.world.as_ref().unwrap_or(&self.dir).join(ACCOUNTS_NOTE)
    }
}
