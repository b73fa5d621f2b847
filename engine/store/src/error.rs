//! The errors of this crate.

use std::{io, path::PathBuf};

use crate::world::config::RETIRED_FILE_NAME;

/// The words by which a [`StoreError::Config`] says that a newer Loam wrote the file.
pub(crate) const NEEDS_NEWER_LOAM: &str = "needs a newer Loam";

/// An error in a world's or a server's folder. Each message names the file or folder, and includes
/// the cause.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{}: {cause}", .path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{}: {cause}", .path.display())]
    Config { path: PathBuf, cause: String },
    #[error("{} is not a world: it has no world.toml; in a data folder, the worlds are under worlds/", .0.display())]
    NotAWorld(PathBuf),
    #[error("{} holds a map but no world.toml; restore that file, which has the seed, or run `loam-world check --repair`", .0.display())]
    ConfigLost(PathBuf),
    #[error("{}: this world has gone to a network, and this copy is out of date. After --from-network the world is worlds/main in the data folder: start with --data and no --world. To use this copy anyway, rename its {RETIRED_FILE_NAME} to world.toml", .0.display())]
    Retired(PathBuf),
    #[error("{} has lost its map; restore db/, or delete world.lock to start afresh", .0.display())]
    MapLost(PathBuf),
    #[error("{} has lost its accounts and bans; run `loam-world check --repair`, or restore a backup", .0.display())]
    AccountsLost(PathBuf),
    #[error("the world {} is in use by another server, room, game or tool", .0.display())]
    InUse(PathBuf),
    #[error("{}: {cause}", .path.display())]
    Database { path: PathBuf, cause: String },
    #[error("{}: {cause}. Nothing has been changed: restore a backup, or run `loam-world check --repair`", .path.display())]
    Incomplete { path: PathBuf, cause: String },
    #[error("{}: {cause}", .path.display())]
    Backup { path: PathBuf, cause: String },
    #[error("{}: {what} cannot be read: {damage}", .path.display())]
    Damaged { path: PathBuf, what: String, damage: Damage },
}

impl StoreError {
    /// Whether a newer Loam wrote the file. That is not damage, so a repair cannot fix it.
    pub(crate) fn needs_newer_loam(&self) -> bool {
        matches!(self, Self::Config { cause, .. } if cause.contains(NEEDS_NEWER_LOAM))
    }
}

/// Why one stored value cannot be read. Its bytes are left as they are.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Damage {
    #[error("it has format version {0}, which needs a newer Loam")]
    Newer(u8),
    #[error("its checksum does not match")]
    Checksum,
    #[error("{0}")]
    Unreadable(String),
}

impl Damage {
    pub(crate) fn unreadable(cause: impl ToString) -> Self {
        Self::Unreadable(cause.to_string())
    }
}
