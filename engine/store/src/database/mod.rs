//! One RocksDB: reading, writing, and recovering from a failed write.

mod log_file;
mod opening;
mod registry;
mod replace;
pub(crate) mod walk;
pub(crate) mod write_count;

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
    ReadOptions, WriteBatch, WriteOptions, checkpoint::Checkpoint,
};

pub use self::log_file::LogFile;
use self::registry::WriterLock;
pub(crate) use self::{
    opening::{is_manifest, to_salvage as open_to_salvage},
    registry::FolderGuard,
    replace::{finish_interrupted_repair, swap_in},
    write_count::{LastWriteFile, WriteCount},
};
use crate::{
    Damage, Record, StoreError,
    encoding::{
        key,
        value::{decode_value, encode_value},
    },
    files::folder::{self, io_error},
};

/// A world that is kept in memory cannot be saved to once it holds this much.
const IN_MEMORY_BYTES_MAX: u64 = 1 << 30;

/// The disk space that opening needs, in addition to the space for turning the logs into a table.
const REOPENING_BYTES: u64 = 64 << 10;

type Row = (Box<[u8]>, Box<[u8]>);

pub(crate) struct Database {
    /// The handle, or `None` if the database could not be reopened after a failure.
    db: RwLock<Option<DB>>,
    path: PathBuf,
    /// Set after a failed write, since RocksDB then refuses all others until it is reopened.
    needs_reopening: AtomicBool,
    /// Set once a table is known to be corrupt. Every compaction would fail on it, and so would the
    /// next write.
    has_corrupt_table: AtomicBool,
    /// `Some` for a writer on a disk. Each write holds this mutex.
    last_write_file: Option<Mutex<LastWriteFile>>,
    /// `Some` while a replica follows: the writes that it has not taken yet.
    journal: Mutex<Option<Vec<Vec<u8>>>>,
    /// A writer's lock on the folder. Declared last, so that it is released only once the database
    /// has closed.
    _writer_lock: Option<WriterLock>,
}

impl Database {
    /// Opens a database for writing. Unless it is new, [`open_to_check`](Self::open_to_check) must
    /// have found it complete.
    pub(crate) fn open(path: &Path, is_new: bool) -> Result<Self, StoreError> {
        if is_new {
            folder::create(path)?;
        }
        let db = opening::to_write(path, is_new, false)?;
        let last_write_file = open_last_write_file(path, &db)?;
        Ok(Self::new(path, db, Some(last_write_file)))
    }

    fn with_lock(mut self, writer_lock: WriterLock) -> Self {
        self._writer_lock = Some(writer_lock);
        self
    }

    /// Opens a database read-only, and fails, with nothing changed, if it lacks anything that was
    /// written to it. The caller must keep writers out.
    pub(crate) fn open_to_check(path: &Path) -> Result<Self, StoreError> {
        Ok(Self::new(path, opening::to_check(path)?, None))
    }

    /// Opens a database read-only, as of its last write. This is safe beside a writer.
    pub(crate) fn open_to_read(path: &Path) -> Result<Self, StoreError> {
        Ok(Self::new(path, opening::to_read(path)?, None))
    }

    /// Makes an empty database in memory. `path` only names it in errors.
    pub(crate) fn in_memory(path: &Path) -> Result<Self, StoreError> {
        let mut options = opening::options();
        options.set_env(&Env::mem_env().map_err(|cause| error(path, cause))?);
        options.create_if_missing(true);
        // The binding makes this folder for real; it exists already, and stays untouched.
        let db = DB::open(&options, std::env::temp_dir()).map_err(|cause| error(path, cause))?;
        Ok(Self::new(path, db, None))
    }

    /// Whether anything was ever written to a database at `path`.
    pub(crate) fn has_data(path: &Path) -> Result<bool, StoreError> {
        let files = folder::list(path, |name| name.ends_with(".sst") || name.ends_with(".log"))?;
        Ok(!files.is_empty() || LastWriteFile::read(path) > Some(0))
    }

    fn new(path: &Path, db: DB, last_write_file: Option<LastWriteFile>) -> Self {
        Self {
            db: RwLock::new(Some(db)),
            path: path.to_owned(),
            needs_reopening: false.into(),
            has_corrupt_table: false.into(),
            last_write_file: last_write_file.map(Mutex::new),
            journal: Mutex::default(),
            _writer_lock: None,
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

    /// Reads one record; `None` if there is no such key. Any error but [`StoreError::Damaged`] may
    /// be temporary.
    pub(crate) fn get<T: Record>(&self, key: &[u8]) -> Result<Option<T>, StoreError> {
        let decoded = self.read(|db| match db.get_pinned(key) {
            Err(cause) if cause.kind() == ErrorKind::Corruption => {
                Ok(Err(Damage::unreadable(cause)))
            }
            value => Ok(value?.map(|value| decode_value(key, &value)).transpose()),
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

    /// Visits the rows whose keys begin with `prefix`, starting at `from`. `visit` must not use the
    /// database.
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

    /// Writes one record, durably.
    pub(crate) fn put(&self, key: &[u8], record: &impl Record) -> Result<(), StoreError> {
        let mut batch = WriteBatch::default();
        batch.put(key, encode_value(key, record));
        self.write(batch)
    }

    /// Writes a batch, and returns once it would survive a power cut.
    pub(crate) fn write(&self, mut batch: WriteBatch) -> Result<(), StoreError> {
        let Some(last_write_file) = &self.last_write_file else {
            return self.write_in_memory(batch);
        };
        let mut last_write_file = last_write_file.lock().unwrap_or_else(PoisonError::into_inner);
        self.check_files(&mut last_write_file)?;
        self.check_for_corrupt_table();
        if self.needs_reopening.load(Ordering::Relaxed) {
            *last_write_file = self.reopen()?;
        }
        let (number, mut options) = (last_write_file.last + 1, WriteOptions::default());
        let mut journal = self.journal.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = journal.is_some().then(|| batch.data().to_vec());
        write_count::count_write(&mut batch, number);
        options.set_sync(true);
        let result = self.read(|db| db.write_opt(batch, &options));
        self.needs_reopening.store(result.is_err(), Ordering::Relaxed);
        result?;
        if let Some(journal) = &mut *journal {
            journal.extend(entry);
        }
        last_write_file
            .write(number)
            .map_err(io_error(&self.path.join(write_count::LAST_WRITE_FILE)))
    }

    /// The writes since the last call, of which the first begins the journal. A write that is under way is waited for.
    pub(crate) fn take_journal(&self) -> Vec<Vec<u8>> {
        self.journal
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .replace(Vec::new())
            .unwrap_or_default()
    }

    /// Makes `dest` a database like this one, with links to its tables where it can.
    pub(crate) fn checkpoint(&self, dest: &Path) -> Result<(), StoreError> {
        let last = self.last_write();
        self.read(|db| Checkpoint::new(db)?.create_checkpoint(dest))?;
        LastWriteFile::open(dest, last).map(drop).map_err(io_error(dest))
    }

    /// The number of the last write, for a writer on a disk.
    pub(crate) fn last_write(&self) -> u64 {
        self.last_write_file
            .as_ref()
            .map_or(0, |it| it.lock().unwrap_or_else(PoisonError::into_inner).last)
    }

    /// Rewrites the tables that hold the key, so that no older value of it stays on the disk.
    pub(crate) fn purge_older_values(&self, key: &[u8]) -> Result<(), StoreError> {
        let mut options = CompactOptions::default();
        options.set_bottommost_level_compaction(BottommostLevelCompaction::Force);
        self.read(|db| db.flush().map(|()| db.compact_range_opt(Some(key), Some(key), &options)))
    }

    /// Runs `work` while RocksDB deletes no file. Writing goes on meanwhile.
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

    /// Fails if the database's files have been deleted or replaced. Writes to deleted files
    /// succeed, but keep nothing.
    fn check_files(&self, last_write_file: &mut LastWriteFile) -> Result<(), StoreError> {
        let gone = |what: &str| error(&self.path, format!("{what} while it was in use"));
        let tables = || {
            let tables = self.read(DB::live_files).unwrap_or_default().into_iter();
            Vec::from_iter(tables.map(|table| table.name.trim_start_matches('/').to_owned()))
        };
        let (needed, mut found) = (tables(), folder::list(&self.path, |_| true)?);
        found.sort();
        if !found.iter().any(|name| is_manifest(name))
            || !found.iter().any(|name| name == "CURRENT")
        {
            return Err(gone("it has been deleted or moved"));
        }
        match last_write_file.is_in(&self.path) {
            Ok(true) => {}
            Ok(false) => return Err(gone("it has been replaced")),
            Err(_) => {
                *last_write_file = LastWriteFile::open(&self.path, last_write_file.last)
                    .map_err(io_error(&self.path))?
            }
        }
        // A compaction may have replaced a table between the two listings.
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

    /// Checks whether a compaction has met a corrupt table, which shows as the error of the next
    /// write, even an empty one.
    fn check_for_corrupt_table(&self) {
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
            self.has_corrupt_table.store(true, Ordering::Relaxed);
            self.needs_reopening.store(true, Ordering::Relaxed);
        }
    }

    fn reopen(&self) -> Result<LastWriteFile, StoreError> {
        self.check_disk_space()?;
        let mut slot = self.db.write().unwrap_or_else(PoisonError::into_inner);
        *slot = None;
        let has_corrupt_table = self.has_corrupt_table.load(Ordering::Relaxed);
        match opening::to_check(&self.path)
            .map(drop)
            .and_then(|()| opening::to_write(&self.path, false, has_corrupt_table))
        {
            Ok(db) => open_last_write_file(&self.path, slot.insert(db)),
            Err(cause) => {
                // Reopen read-only, so that land can at least be read.
                *slot = opening::to_check(&self.path).ok();
                Err(cause)
            }
        }
    }

    /// Checks that there is disk space to reopen, since each opening that fails for lack of it
    /// would leave files behind.
    fn check_disk_space(&self) -> Result<(), StoreError> {
        let logs = folder::list(&self.path, |name| name.ends_with(".log"))?.into_iter();
        let log_bytes: u64 =
            logs.flat_map(|name| fs::metadata(self.path.join(name))).map(|log| log.len()).sum();
        let write_probe = || {
            let mut probe = tempfile::NamedTempFile::new_in(&self.path)?;
            io::copy(&mut io::repeat(1).take(log_bytes + REOPENING_BYTES), &mut probe)?;
            probe.as_file().sync_data()
        };
        write_probe().map_err(io_error(&self.path))
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if self.last_write_file.is_some() {
            self.flush();
        }
    }
}

fn open_last_write_file(path: &Path, db: &DB) -> Result<LastWriteFile, StoreError> {
    let last = WriteCount::of(db).map_err(|cause| error(path, cause))?.last;
    let last_write_file = LastWriteFile::open(path, last)
        .map_err(io_error(&path.join(write_count::LAST_WRITE_FILE)))?;
    folder::sync(path).map(|()| last_write_file)
}

pub(crate) fn error(path: &Path, cause: impl ToString) -> StoreError {
    StoreError::Database { path: path.to_owned(), cause: cause.to_string() }
}
