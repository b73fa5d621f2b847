//! RocksDB itself: reading, writing, and coming back from a failed write.

mod log_file;
mod opening;
pub(crate) mod tally;

use std::{
    fs,
    io::{self, Read},
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::{
        Mutex, PoisonError, RwLock,
        atomic::{AtomicBool, Ordering},
    },
};

use rocksdb::{
    BottommostLevelCompaction, CompactOptions, DB, Direction, Env, ErrorKind, PrefixRange,
    ReadOptions, WriteBatch, WriteOptions,
};

pub use self::log_file::LogFile;
pub(crate) use self::{
    opening::{is_manifest, names},
    tally::{Tally, Witness},
};
use crate::{
    Damage, Record, StoreError,
    folder::{self, io_error},
    key,
    turn::Tenancy,
    value::{seal, unseal},
};

pub(crate) const DATABASE_DIR: &str = "db";

/// A world that is kept in memory cannot be saved to once it holds this much.
const IN_MEMORY_BYTES_MAX: u64 = 1 << 30;

/// What opening needs on the disk, beside room to turn the logs into a table.
const REOPENING_BYTES: u64 = 64 << 10;

type Row = (Box<[u8]>, Box<[u8]>);

pub(crate) struct Database {
    /// `None` if it could not be opened again after a failure.
    db: RwLock<Option<DB>>,
    path: PathBuf,
    /// After one failed write RocksDB refuses all others, until it is opened anew.
    needs_reopening: AtomicBool,
    /// A table has a flaw, on which every compaction would fail, and with it the next write.
    is_flawed: AtomicBool,
    /// `Some` for a writer on a disk. Whoever writes holds it.
    witness: Option<Mutex<Witness>>,
    /// The writer's. Declared last, so that it is let go only once the database has closed.
    _tenancy: Option<Tenancy>,
}

impl Database {
    /// Unless it is new, [`open_to_check`](Self::open_to_check) must have found it whole.
    pub(crate) fn open(path: &Path, is_new: bool) -> Result<Self, StoreError> {
        if is_new {
            folder::create(path)?;
        }
        let db = opening::to_write(path, is_new, false)?;
        let witness = witness_for(path, &db)?;
        Ok(Self::new(path, db, Some(witness)))
    }

    pub(crate) fn holding(mut self, tenancy: Tenancy) -> Self {
        self._tenancy = Some(tenancy);
        self
    }

    /// An error, with nothing changed, if it lacks anything that was written to it. The caller must keep writers out.
    pub(crate) fn open_to_check(path: &Path) -> Result<Self, StoreError> {
        Ok(Self::new(path, opening::to_check(path)?, None))
    }

    /// Sees it as of its last write, and is safe beside a writer.
    pub(crate) fn open_to_read(path: &Path) -> Result<Self, StoreError> {
        Ok(Self::new(path, opening::to_read(path)?, None))
    }

    /// `path` only names it in errors.
    pub(crate) fn in_memory(path: &Path) -> Result<Self, StoreError> {
        let mut options = opening::options();
        options.set_env(&Env::mem_env().map_err(|cause| error(path, cause))?);
        options.create_if_missing(true);
        // The binding makes this folder for real; it exists already, and stays untouched.
        let db = DB::open(&options, std::env::temp_dir()).map_err(|cause| error(path, cause))?;
        Ok(Self::new(path, db, None))
    }

    /// Whether anything was ever written to a database at `path`.
    pub(crate) fn has_data(path: &Path) -> bool {
        !names(path, |name| name.ends_with(".sst") || name.ends_with(".log")).is_empty()
            || Witness::read(path) > Some(0)
    }

    fn new(path: &Path, db: DB, witness: Option<Witness>) -> Self {
        Self {
            db: RwLock::new(Some(db)),
            path: path.to_owned(),
            needs_reopening: false.into(),
            is_flawed: false.into(),
            witness: witness.map(Mutex::new),
            _tenancy: None,
        }
    }

    pub(crate) fn read<R>(
        &self,
        read: impl FnOnce(&DB) -> Result<R, rocksdb::Error>,
    ) -> Result<R, StoreError> {
        let db = self.db.read().unwrap_or_else(PoisonError::into_inner);
        let db =
            db.as_ref().ok_or_else(|| error(&self.path, "it is closed after a failed write"))?;
        read(db).map_err(|cause| match cause.kind() {
            ErrorKind::Corruption => {
                error(&self.path, format!("{cause}; `loam-world check --repair` saves the rest"))
            }
            _ => error(&self.path, cause),
        })
    }

    /// `None` if there is no such key. Any error but [`StoreError::Damaged`] may pass.
    pub(crate) fn get<T: Record>(&self, key: &[u8]) -> Result<Option<T>, StoreError> {
        let decoded = self.read(|db| match db.get_pinned(key) {
            Err(cause) if cause.kind() == ErrorKind::Corruption => {
                Ok(Err(Damage::unreadable(cause)))
            }
            value => Ok(value?.map(|value| unseal(key, &value)).transpose()),
        });
        decoded?.map_err(|damage| self.damaged(key, damage))
    }

    pub(crate) fn damaged(&self, key: &[u8], damage: Damage) -> StoreError {
        let path = self.path.parent().unwrap_or(&self.path).to_owned();
        StoreError::Damaged { path, what: key::describe(key), damage }
    }

    /// Every key that begins with `tag`, in order, with its value.
    pub(crate) fn read_tagged(&self, tag: u8) -> Result<Vec<Row>, StoreError> {
        let mut rows = Vec::new();
        self.scan(&[tag], &[tag], Direction::Forward, |key, value| {
            rows.push((key.into(), value.into()));
            ControlFlow::Continue(())
        })?;
        Ok(rows)
    }

    /// Visits the rows whose keys begin with `prefix`, starting at `from`. `visit` must not come here.
    pub(crate) fn scan(
        &self,
        prefix: &[u8],
        from: &[u8],
        direction: Direction,
        mut visit: impl FnMut(&[u8], &[u8]) -> ControlFlow<()>,
    ) -> Result<(), StoreError> {
        self.read(|db| {
            let mut options = ReadOptions::default();
            options.set_iterate_range(PrefixRange(prefix));
            let mut rows = db.raw_iterator_opt(options);
            let is_forward = matches!(direction, Direction::Forward);
            if is_forward {
                rows.seek(from)
            } else {
                rows.seek_for_prev(from)
            }
            while rows.item().is_some_and(|(key, value)| visit(key, value).is_continue()) {
                if is_forward { rows.next() } else { rows.prev() }
            }
            rows.status()
        })
    }

    /// A write of one value.
    pub(crate) fn put(&self, key: &[u8], record: &impl Record) -> Result<(), StoreError> {
        let mut batch = WriteBatch::default();
        batch.put(key, seal(key, record));
        self.write(batch)
    }

    /// Returns once the batch would survive a power cut.
    pub(crate) fn write(&self, mut batch: WriteBatch) -> Result<(), StoreError> {
        let Some(witness) = &self.witness else { return self.write_in_memory(batch) };
        let mut witness = witness.lock().unwrap_or_else(PoisonError::into_inner);
        self.check_files(&mut witness)?;
        self.look_for_flaw();
        if self.needs_reopening.load(Ordering::Relaxed) {
            *witness = self.reopen()?;
        }
        let (number, mut options) = (witness.last + 1, WriteOptions::default());
        tally::count_write(&mut batch, number);
        options.set_sync(true);
        let result = self.read(|db| db.write_opt(batch, &options));
        self.needs_reopening.store(result.is_err(), Ordering::Relaxed);
        result?;
        witness.write(number).map_err(io_error(&self.path.join(tally::WITNESS_FILE)))
    }

    /// The number of the last write, for a writer on a disk.
    pub(crate) fn last_write(&self) -> u64 {
        self.witness.as_ref().map_or(0, |it| it.lock().unwrap_or_else(PoisonError::into_inner).last)
    }

    /// Rewrites the tables that hold the key, so that no older value of it stays on the disk.
    pub(crate) fn purge_older_values(&self, key: &[u8]) -> Result<(), StoreError> {
        let mut options = CompactOptions::default();
        options.set_bottommost_level_compaction(BottommostLevelCompaction::Force);
        self.read(|db| db.flush().map(|()| db.compact_range_opt(Some(key), Some(key), &options)))
    }

    /// No file is deleted while `work` runs, and writing goes on.
    pub(crate) fn with_files_kept<R>(&self, work: impl FnOnce() -> R) -> Result<R, StoreError> {
        self.read(|db| {
            db.disable_file_deletions()?;
            let result = work();
            db.enable_file_deletions().map(|()| result)
        })
    }

    fn write_in_memory(&self, batch: WriteBatch) -> Result<(), StoreError> {
        let size = |db: &DB| db.property_int_value(rocksdb::properties::LIVE_SST_FILES_SIZE);
        if self.read(size)? > Some(IN_MEMORY_BYTES_MAX) {
            return Err(error(
                &self.path,
                "it is kept in memory, and has grown too large for that",
            ));
        }
        self.read(|db| db.write(batch))
    }

    /// Writing to files that have been deleted works, and keeps nothing.
    fn check_files(&self, witness: &mut Witness) -> Result<(), StoreError> {
        let gone = |what: &str| error(&self.path, format!("{what} while it was in use"));
        let tables = || {
            let tables = self.read(DB::live_files).unwrap_or_default().into_iter();
            Vec::from_iter(tables.map(|table| table.name.trim_start_matches('/').to_owned()))
        };
        let (needed, mut found) = (tables(), names(&self.path, |_| true));
        found.sort();
        if !found.iter().any(|name| is_manifest(name))
            || !found.iter().any(|name| name == "CURRENT")
        {
            return Err(gone("it has been deleted or moved"));
        }
        match witness.is_in(&self.path) {
            Ok(true) => {}
            Ok(false) => return Err(gone("it has been replaced")),
            Err(_) => {
                *witness = Witness::open(&self.path, witness.last).map_err(io_error(&self.path))?
            }
        }
        // A compaction may have replaced one in between.
        let is_lost =
            |name: &&String| found.binary_search(name).is_err() && tables().contains(name);
        if let Some(name) = needed.iter().find(is_lost) {
            return Err(gone(&format!("{name} has been deleted")));
        }
        if !found.iter().any(|name| name.ends_with(".log")) {
            // What the log had is still in memory.
            self.read(DB::flush)?;
            self.needs_reopening.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Turns the log into a table: the world is then smaller, opens faster, and damage to it
    /// costs single values rather than all that came after.
    pub(crate) fn flush(&self) {
        if let Err(cause) = self.read(DB::flush) {
            tracing::warn!("{cause}; what was saved is still in the log");
        }
    }

    /// A compaction that has met one shows as the error of the next write, even an empty one.
    fn look_for_flaw(&self) {
        let probe = |db: &DB| {
            let has_failed =
                db.property_int_value(rocksdb::properties::BACKGROUND_ERRORS)? > Some(0);
            Ok(has_failed.then(|| db.write(WriteBatch::default())).and_then(Result::err))
        };
        if let Ok(Some(cause)) = self.read(probe)
            && cause.kind() == ErrorKind::Corruption
        {
            tracing::error!(
                "{}; saving goes on, but the world grows until `loam-world check --repair` has been run",
                error(&self.path, cause)
            );
            self.is_flawed.store(true, Ordering::Relaxed);
            self.needs_reopening.store(true, Ordering::Relaxed);
        }
    }

    fn reopen(&self) -> Result<Witness, StoreError> {
        self.check_room().map_err(io_error(&self.path))?;
        let mut slot = self.db.write().unwrap_or_else(PoisonError::into_inner);
        *slot = None;
        let is_flawed = self.is_flawed.load(Ordering::Relaxed);
        match opening::to_check(&self.path)
            .map(drop)
            .and_then(|()| opening::to_write(&self.path, false, is_flawed))
        {
            Ok(db) => witness_for(&self.path, slot.insert(db)),
            Err(cause) => {
                // Land can at least be read.
                *slot = opening::to_check(&self.path).ok();
                Err(cause)
            }
        }
    }

    /// Each opening that fails for want of room would leave files behind.
    fn check_room(&self) -> io::Result<()> {
        let logs = names(&self.path, |name| name.ends_with(".log")).into_iter();
        let log_bytes: u64 =
            logs.flat_map(|name| fs::metadata(self.path.join(name))).map(|it| it.len()).sum();
        let mut probe = tempfile::NamedTempFile::new_in(&self.path)?;
        io::copy(&mut io::repeat(1).take(log_bytes + REOPENING_BYTES), &mut probe)?;
        probe.as_file().sync_data()
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if self.witness.is_some() {
            self.flush();
        }
    }
}

fn witness_for(path: &Path, db: &DB) -> Result<Witness, StoreError> {
    let last = Tally::of(db).map_err(|cause| error(path, cause))?.last;
    let witness = Witness::open(path, last).map_err(io_error(&path.join(tally::WITNESS_FILE)))?;
    folder::sync(path).map(|()| witness)
}

pub(crate) fn error(path: &Path, cause: impl ToString) -> StoreError {
    StoreError::Database { path: path.to_owned(), cause: cause.to_string() }
}
