//! The names by which worlds, accounts, backups and unfinished work are recognised on the disk.

use std::path::Path;

/// The RocksDB in a world's folder, and in that of the accounts.
pub(crate) const DATABASE_DIR: &str = "db";
pub(crate) const WORLD_LOCK_FILE: &str = "world.lock";
pub(crate) const ACCOUNTS_LOCK_FILE: &str = "accounts.lock";
pub(crate) const ACCOUNTS_FORMAT_FILE: &str = "accounts.toml";

pub(crate) const BACKUPS_LOCK_FILE: &str = "loam-backups.lock";
/// The file that names the newest backup's manifest, so that the loss of that manifest is noticed.
pub(crate) const NEWEST_FILE: &str = "newest";
pub(crate) const MANIFESTS_DIR: &str = "manifests";

/// The prefix of the scratch folder of an import that is under way.
pub(crate) const IMPORTING_PREFIX: &str = ".importing-";
/// The prefix of the scratch folder of a repair that is under way.
pub(crate) const REPAIRING_PREFIX: &str = "repairing-";
/// A repair's new database, once it is complete. From the moment that it has this name, it is the
/// one that counts.
pub(crate) const REPAIRED_DIR: &str = "db.repaired";
/// The prefix of a folder that a restore is filling, or was filling when it was killed. It holds
/// the restore's lock.
pub(crate) const RESTORING_PREFIX: &str = ".restoring-";
/// A complete restore, whose entries are being moved up into the target.
pub(crate) const RESTORED_DIR: &str = ".restored";
pub(crate) const RESTORE_PREFIXES: [&str; 2] = [RESTORING_PREFIX, RESTORED_DIR];

pub(crate) fn is_accounts_dir(dir: &Path) -> bool {
    [ACCOUNTS_FORMAT_FILE, ACCOUNTS_LOCK_FILE].iter().any(|name| dir.join(name).exists())
}

pub(crate) fn is_backups_dir(dir: &Path) -> bool {
    dir.join(BACKUPS_LOCK_FILE).is_file()
        || dir.join(MANIFESTS_DIR).is_dir() && dir.join(NEWEST_FILE).is_file()
}
