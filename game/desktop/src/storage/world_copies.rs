//! Backups and copies of the player's own worlds. Both take long, so call them on a thread.

use std::{
    path::Path,
    time::{Duration, SystemTime},
};

use anyhow::{Result, ensure};
use loam_store::{BackupSource, Backups, DataFolder};

/// Set in the number of a backup that the player asked for. Those have a folder of their own, which is never thinned.
const KEPT: u32 = 1 << 31;

fn folder(world: &Path, kind: u32) -> std::path::PathBuf {
    DataFolder::beside(world).path().join(if kind == KEPT { "kept-backups" } else { "backups" })
}

/// The number and the age of each whole backup, the newest first.
pub(super) fn list(world: &Path) -> Vec<(u32, Duration)> {
    let age = |made_at| SystemTime::now().duration_since(made_at).unwrap_or_default();
    let mut all = Vec::from_iter([0, KEPT].into_iter().flat_map(|kind| {
        let made = Backups::open_to_read(&folder(world, kind)).map(|it| it.list());
        let whole = made.unwrap_or_default().into_iter().rev().filter(|it| it.errors.is_empty());
        whole.map(move |it| (it.id | kind, age(it.made_at)))
    }));
    all.sort_by_key(|&(_, age)| age.as_secs());
    all
}

pub(crate) fn back_up(world: &Path) -> Result<()> {
    DataFolder::beside(world).create()?;
    back_up_to(world, &folder(world, KEPT)).map(drop)
}

/// Makes a new world at `dest`, as the world was in that backup, or else as it is. Every byte is checked.
pub(crate) fn copy(world: &Path, backup: Option<u32>, dest: &Path) -> Result<()> {
    if let Some(id) = backup {
        Backups::open_to_read(&folder(world, id & KEPT))?.restore(Some(id & !KEPT), None, dest)?;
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
