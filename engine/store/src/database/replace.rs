//! Replaces a database with its repaired copy, in steps that can be finished after a kill.

use std::path::Path;

use crate::{
    StoreError,
    files::{
        folder::{self, Lock},
        layout::{DATABASE_DIR, REPAIRED_DIR, REPAIRING_PREFIX},
    },
};

/// Finishes a repair that was killed once its new database was complete, or cleans up after one
/// that was killed earlier. Does nothing while somebody holds the lock.
pub(crate) fn finish_interrupted_repair(dir: &Path, lock_file: &str) -> Result<(), StoreError> {
    let leftovers =
        || folder::list(dir, |name| name == REPAIRED_DIR || name.starts_with(REPAIRING_PREFIX));
    if leftovers()?.is_empty() {
        return Ok(());
    }
    let Some(_lock) = Lock::Exclusive.take(&dir.join(lock_file))? else { return Ok(()) };
    if dir.join(REPAIRED_DIR).exists() {
        swap_in(dir)?;
    }
    for scratch in leftovers()?.into_iter().map(|name| dir.join(name)) {
        // Loam 0.1 moved the old database in there before the new one took its place.
        if scratch.join("old").exists() && !dir.join(DATABASE_DIR).exists() {
            folder::rename(&scratch.join("old"), &dir.join(DATABASE_DIR))?;
        }
        folder::remove(&scratch)?;
    }
    Ok(())
}

/// Puts the repaired database in the place of the old one.
pub(crate) fn swap_in(dir: &Path) -> Result<(), StoreError> {
    folder::remove(&dir.join(DATABASE_DIR))?;
    folder::rename(&dir.join(REPAIRED_DIR), &dir.join(DATABASE_DIR))
}
