//! Restores a backup to a folder, which appears whole or not at all.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use rocksdb::backup::RestoreOptions;

use super::{
    Backups, FILES_DIR, backup_error,
    create::digest,
    manifest::{EngineCopy, FileCopy, Manifest},
    open_engine,
};
use crate::{
    DataFolder, StoreError, data_folder,
    database::error,
    files::{
        folder::{self, Lock, io_error},
        layout::{DATABASE_DIR, RESTORED_DIR, RESTORING_PREFIX},
    },
    world::config,
};

/// Restores the path `only` of a backup, or all of it if `only` is empty. Returns the paths that
/// were left alone because the data folder had them already.
pub(super) fn restore(
    backups: &Backups,
    manifest: &Manifest,
    only: &Path,
    target: &Path,
) -> Result<Vec<PathBuf>, StoreError> {
    let has_data = has_data_beside(manifest, only);
    if has_data && target.extension().is_some_and(|it| it == "data") {
        let world = target.with_extension("");
        let cause = format!(
            "that backup is of a world with its server's files beside it; name the world's folder, \
             {}, and those go to {}",
            world.display(),
            target.display()
        );
        return Err(backup_error(target, cause));
    }
    let target = std::path::absolute(target).map_err(io_error(target))?;
    if target.join(RESTORED_DIR).is_dir() {
        return move_up(&target).map(|()| Vec::new());
    }
    remove_leftovers(&target)?;
    if let Some(parent) = target.parent() {
        remove_leftovers(parent)?;
    }
    let is_empty = fs::read_dir(&target).is_ok_and(|mut entries| entries.next().is_none());
    let is_free = is_empty || fs::symlink_metadata(&target).is_err();
    let Some(parent) = target.parent().filter(|_| is_free) else {
        return Err(backup_error(
            &target,
            "it exists, and a restore never overwrites; move it aside",
        ));
    };
    if !manifest.folders.iter().any(|it| Path::new(&it.path).starts_with(only)) {
        let parts = Vec::from_iter(manifest.part_paths().map(String::as_str)).join(", ");
        return Err(backup_error(
            &backups.dir,
            format!("that backup has no folder {only:?}; it has {parts}"),
        ));
    }
    folder::create(parent)?;
    // An empty folder may be a mount point, into which nothing can be renamed from outside.
    let home = if is_empty { &target } else { parent };
    let scratch = tempfile::Builder::new()
        .prefix(RESTORING_PREFIX)
        .tempdir_in(home)
        .map_err(io_error(home))?;
    folder::set_mode(scratch.path(), 0o700)?;
    let _lock = Lock::Exclusive.take(&scratch.path().join("lock"))?;
    let draft = scratch.path().join("draft");
    let inside = |path: &str| Path::new(path).strip_prefix(only).ok().map(Path::to_owned);
    // A server's own files go beside a world, and so to the disk that its parent is on.
    let beside =
        has_data.then(|| tempfile::Builder::new().prefix(RESTORING_PREFIX).tempdir_in(parent));
    let beside = beside.transpose().map_err(io_error(parent))?;
    let _beside_lock =
        beside.as_ref().map(|it| Lock::Exclusive.take(&it.path().join("lock"))).transpose()?;
    let staged = beside.as_ref().map(|it| it.path().join("data"));
    staged.as_deref().map(folder::create_private).transpose()?;
    folder::create(&draft)?;
    fill(backups, manifest, |path| {
        let path = inside(path)?;
        Some(staged.as_ref().filter(|_| is_data(manifest, &path)).unwrap_or(&draft).join(path))
    })?;
    let left_alone = staged.map(|it| move_beside(&it, &target)).transpose()?.unwrap_or_default();
    if is_empty {
        folder::rename(&draft, &target.join(RESTORED_DIR))?;
        move_up(&target)?;
    } else {
        folder::rename(&draft, &target)?;
    }
    Ok(left_alone)
}

/// Whether the path `only` of a backup is a world with a server's own files, which are restored beside it.
pub(super) fn has_data_beside(manifest: &Manifest, only: &Path) -> bool {
    let files =
        || manifest.files.iter().filter_map(|it| Path::new(&it.path).strip_prefix(only).ok());
    files().any(|it| it == Path::new(config::FILE_NAME)) && files().any(|it| is_data(manifest, it))
}

fn is_data(manifest: &Manifest, path: &Path) -> bool {
    let first = path.iter().next().and_then(|it| it.to_str()).unwrap_or_default();
    data_folder::ENTRIES.contains(&first) || manifest.beside.iter().any(|it| it == first)
}

/// Hands `read` a copy of one part of a backup, which is deleted afterwards.
pub(super) fn with_copy<T>(
    backups: &Backups,
    manifest: &Manifest,
    part: &Path,
    read: impl FnOnce(&Path) -> Result<T, StoreError>,
) -> Result<T, StoreError> {
    if !manifest.folders.iter().any(|it| Path::new(&it.path).starts_with(part)) {
        return Err(backup_error(&backups.dir, format!("that backup has no folder {part:?}")));
    }
    remove_leftovers(&backups.dir)?;
    let scratch = tempfile::Builder::new().prefix(RESTORING_PREFIX).tempdir_in(&backups.dir);
    let scratch = scratch.map_err(io_error(&backups.dir))?;
    folder::set_mode(scratch.path(), 0o700)?;
    let _lock = Lock::Exclusive.take(&scratch.path().join("lock"))?;
    let copy = scratch.path().join("draft");
    folder::create(&copy)?;
    fill(backups, manifest, |path| Some(copy.join(Path::new(path).strip_prefix(part).ok()?)))?;
    read(&copy)
}

fn fill(
    backups: &Backups,
    manifest: &Manifest,
    place: impl Fn(&str) -> Option<PathBuf>,
) -> Result<(), StoreError> {
    let mut folders: Vec<_> =
        manifest.folders.iter().filter_map(|it| Some((place(&it.path)?, it.mode))).collect();
    folders.iter().try_for_each(|(dir, _)| folder::create(dir))?;
    for (to, copy) in manifest.databases.iter().filter_map(|it| Some((place(&it.path)?, it))) {
        restore_engine_copy(backups, copy, &to.join(DATABASE_DIR))?;
        folders.push((to.join(DATABASE_DIR), 0o755));
    }
    // Files come after the databases, whose folders RocksDB's backup engine empties.
    for (to, copy) in manifest.files.iter().filter_map(|it| Some((place(&it.path)?, it))) {
        restore_file(backups, copy, &to)?;
    }
    for (dir, mode) in folders.iter().rev() {
        folder::sync(dir)?;
        folder::set_mode(dir, mode | 0o700)?;
    }
    Ok(())
}

pub(super) fn restore_engine_copy(
    backups: &Backups,
    copy: &EngineCopy,
    to: &Path,
) -> Result<(), StoreError> {
    let from = backups.engine_dir(&copy.path);
    folder::create(to)?;
    let restored =
        open_engine(&from)?.restore_from_backup(to, to, &RestoreOptions::default(), copy.id);
    restored.map_err(|cause| error(&from, format!("the copy of {}: {cause}", copy.path)))
}

fn restore_file(backups: &Backups, copy: &FileCopy, to: &Path) -> Result<(), StoreError> {
    let from = backups.dir.join(FILES_DIR).join(&copy.hash);
    let lost =
        |cause| backup_error(&from, format!("this copy of {} cannot be read: {cause}", copy.path));
    let mut original = File::open(&from).map_err(lost)?;
    let mut write = || {
        let mut file =
            File::options().read(true).write(true).create(true).truncate(true).open(to)?;
        io::copy(&mut original, &mut file)?;
        file.sync_all()?;
        digest(&mut file)
    };
    if write().map_err(io_error(to))?.0 != copy.hash {
        return Err(backup_error(&from, format!("this copy of {} is damaged", copy.path)));
    }
    folder::set_mode(to, copy.mode)
}

/// Puts into `TARGET.data` the entries that it lacks, and returns the others.
fn move_beside(staged: &Path, target: &Path) -> Result<Vec<PathBuf>, StoreError> {
    let (data, mut left_alone) = (DataFolder::beside(target), Vec::new());
    data.create()?;
    for name in folder::list(staged, |_| true)? {
        match data.path().join(&name) {
            there if there.exists() => left_alone.push(there),
            there => folder::rename(&staged.join(name), &there)?,
        }
    }
    Ok(left_alone)
}

fn move_up(target: &Path) -> Result<(), StoreError> {
    let complete = target.join(RESTORED_DIR);
    for name in folder::list(&complete, |_| true)? {
        folder::rename(&complete.join(&name), &target.join(&name))?;
    }
    fs::remove_dir(&complete).map_err(io_error(&complete))?;
    remove_leftovers(target)?;
    folder::sync(target)
}

/// Removes the scratch folders of restores that were killed.
fn remove_leftovers(dir: &Path) -> Result<(), StoreError> {
    // A restore also works inside a parent that it may not list, and then has nothing to clean up there.
    let names = folder::list(dir, |name| name.starts_with(RESTORING_PREFIX)).unwrap_or_default();
    for leftover in names.into_iter().map(|name| dir.join(name)) {
        if !folder::is_locked(&leftover.join("lock")) {
            folder::remove(&leftover)?;
        }
    }
    Ok(())
}
