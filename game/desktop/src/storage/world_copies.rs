//! Backups and copies of the player's own worlds. Both take long, so call them on a thread.

use std::{
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use anyhow::{Result, ensure};
use loam_store::{BackupSource, Backups, DataFolder};
use loam_ui::BackupId;

/// The backups that the player asks for have a folder of their own, which is never thinned.
fn folder(world: &Path, is_manual: bool) -> PathBuf {
    DataFolder::beside(world).path().join(if is_manual { "kept-backups" } else { "backups" })
}

/// Each whole backup with its age, the newest first.
pub(super) fn list(world: &Path) -> Vec<(BackupId, Duration)> {
    let age = |made_at| SystemTime::now().duration_since(made_at).unwrap_or_default();
    let mut all = Vec::from_iter([false, true].into_iter().flat_map(|is_manual| {
        let made = Backups::open_to_read(&folder(world, is_manual)).map(|it| it.list());
        let whole = made.unwrap_or_default().into_iter().rev().filter(|it| it.errors.is_empty());
        whole.map(move |it| (BackupId { number: it.id, is_manual }, age(it.made_at)))
    }));
    all.sort_by_key(|&(_, age)| age.as_secs());
    all
}

pub(crate) fn back_up(world: &Path) -> Result<()> {
    DataFolder::beside(world).create()?;
    back_up_to(world, &folder(world, true)).map(drop)
}

/// Makes a new world at `dest`, as the world was in that backup, or else as it is. Every byte is checked.
pub(crate) fn copy(world: &Path, backup: Option<BackupId>, dest: &Path) -> Result<()> {
    if let Some(BackupId { number, is_manual }) = backup {
        Backups::open_to_read(&folder(world, is_manual))?.restore(Some(number), None, dest)?;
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
