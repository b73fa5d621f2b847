//! Backups and copies of the player's own worlds. Both take long, so call them on a thread.

use std::{
    path::Path,
    time::{Duration, SystemTime},
};

use anyhow::{Result, ensure};
use loam_store::{BackupSource, Backups, DataFolder};

/// Where a server on that world would keep them too.
fn folder(world: &Path) -> std::path::PathBuf {
    DataFolder::beside(world).path().join("backups")
}

/// The number and the age of each whole backup, the newest first.
pub(super) fn list(world: &Path) -> Vec<(u32, Duration)> {
    let all = Backups::open_to_read(&folder(world)).map(|it| it.list()).unwrap_or_default();
    let age = |made_at| SystemTime::now().duration_since(made_at).unwrap_or_default();
    all.iter().rev().filter(|it| it.errors.is_empty()).map(|it| (it.id, age(it.made_at))).collect()
}

pub(crate) fn back_up(world: &Path) -> Result<()> {
    DataFolder::beside(world).create()?;
    back_up_to(world, &folder(world)).map(drop)
}

/// Makes a new world at `dest`, as the world was in that backup, or else as it is. Every byte is checked.
pub(crate) fn copy(world: &Path, backup: Option<u32>, dest: &Path) -> Result<()> {
    if backup.is_some() {
        Backups::open_to_read(&folder(world))?.restore(backup, None, dest)?;
    } else {
        let scratch =
            tempfile::Builder::new().prefix(".copy").tempdir_in(dest.with_file_name(""))?;
        back_up_to(world, &scratch.path().join("backups"))?.restore(None, None, dest)?;
    }
    Ok(())
}

fn back_up_to(world: &Path, folder: &Path) -> Result<Backups> {
    let backups = Backups::open(folder)?;
    let made = backups.create(&BackupSource::new(&DataFolder::beside(world)))?;
    ensure!(made.errors.is_empty(), "{}", made.errors.join("; "));
    Ok(backups)
}
