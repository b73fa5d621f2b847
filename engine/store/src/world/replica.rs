//! What it takes to keep a copy of a world on other machines.

use std::{path::Path, sync::Arc};

use rocksdb::WriteBatch;

use crate::{
    StoreError,
    database::Database,
    files::layout::{DATABASE_DIR, WORLD_LOCK_FILE},
};

/// A copy elsewhere, which follows a world's [`Journal`]. It is dropped after the world's last write.
pub trait Replica: Send + Sync {
    /// Returns once the copy has all that has been written.
    fn flush(&self) -> Result<(), String>;

    fn state(&self) -> ReplicaState;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReplicaState {
    #[default]
    Following,
    /// The last upload has failed.
    Behind,
    /// Nothing more may happen in the world, or it could be lost.
    Frozen,
    /// The world has gone on elsewhere.
    Lost,
}

/// A world's writes, in order. Each is whole, so a copy is of one tick after any of them.
///
/// Applying a write again does no harm. So a checkpoint and the writes from any time before it, to any
/// time after it, give the world as it was at the last of them.
#[derive(Clone)]
pub struct Journal(pub(super) Arc<Database>);

impl Journal {
    /// The writes since the last call.
    pub fn take(&self) -> Vec<Vec<u8>> {
        self.0.take_journal()
    }

    /// Makes a world's folder of `dest`, which has only the database as it is now.
    pub fn checkpoint(&self, dest: &Path) -> Result<(), StoreError> {
        self.0.checkpoint(&dest.join(DATABASE_DIR))
    }

    /// Applies writes to the checkpoint in `dir`.
    pub fn replay<'a>(
        dir: &Path,
        writes: impl IntoIterator<Item = &'a [u8]>,
    ) -> Result<(), StoreError> {
        let path = dir.join(DATABASE_DIR);
        Database::open_to_check(&path)?;
        let database = Database::open(&path, false)?;
        writes.into_iter().try_for_each(|write| database.write(WriteBatch::from_data(write)))
    }

    /// Whether an entry of a world's folder belongs to its database, and is no file of its own.
    pub fn covers(name: &str) -> bool {
        [DATABASE_DIR, WORLD_LOCK_FILE].contains(&name)
    }
}
