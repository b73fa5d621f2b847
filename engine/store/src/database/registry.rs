//! The registry of the databases that this process has open, so that a backup finds them wherever
//! rooms have travelled.
//!
//! Opening a database and copying it exclude each other. So a room that wants a world while it is
//! being copied waits, on its worker, instead of being told that the world is in use.

use std::{
    collections::BTreeMap,
    fs::File,
    path::{Path, PathBuf},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak},
};

use super::Database;
use crate::{StoreError, files::folder::io_error};

/// The state of each database, by the folder that holds it.
static FOLDERS: Mutex<BTreeMap<PathBuf, FolderState>> = Mutex::new(BTreeMap::new());
static CHANGED: Condvar = Condvar::new();

#[derive(Default)]
struct FolderState {
    is_taken: bool,
    /// The open database. The reference is dead while it is closing, and `None` once it has closed.
    open: Option<Weak<Database>>,
}

/// While this guard lives, nobody else in this process opens or copies the folder's database.
pub(crate) struct FolderGuard {
    dir: PathBuf,
    /// The database, if this process has it open for writing.
    pub(crate) open: Option<Arc<Database>>,
}

/// A writer's lock on its folder.
pub(super) struct WriterLock {
    dir: PathBuf,
    lock: Option<File>,
}

impl FolderGuard {
    pub(crate) fn wait_for(dir: &Path) -> Result<Self, StoreError> {
        let (dir, mut folders) = (dir.canonicalize().map_err(io_error(dir))?, folders());
        loop {
            let folder = folders.entry(dir.clone()).or_default();
            if !folder.is_taken {
                let open = folder.open.as_ref().and_then(Weak::upgrade);
                if open.is_some() == folder.open.is_some() {
                    folder.is_taken = true;
                    return Ok(Self { dir, open });
                }
            }
            folders = CHANGED.wait(folders).unwrap_or_else(PoisonError::into_inner);
        }
    }

    pub(crate) fn register(self, database: Database, lock: File) -> Arc<Database> {
        let database =
            Arc::new(database.with_lock(WriterLock { dir: self.dir.clone(), lock: Some(lock) }));
        change(&self.dir, |folder| folder.open = Some(Arc::downgrade(&database)));
        database
    }
}

impl Drop for FolderGuard {
    fn drop(&mut self) {
        // The database's owner may have dropped it meanwhile, and then it must close before the
        // next guard is taken.
        self.open = None;
        change(&self.dir, |folder| folder.is_taken = false);
    }
}

impl Drop for WriterLock {
    fn drop(&mut self) {
        self.lock = None;
        change(&self.dir, |folder| _ = folder.open.take_if(|it| it.strong_count() == 0));
    }
}

fn change(dir: &Path, change: impl FnOnce(&mut FolderState)) {
    let mut folders = folders();
    change(folders.entry(dir.to_owned()).or_default());
    folders.retain(|_, it| it.is_taken || it.open.is_some());
    CHANGED.notify_all();
}

fn folders() -> MutexGuard<'static, BTreeMap<PathBuf, FolderState>> {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}
