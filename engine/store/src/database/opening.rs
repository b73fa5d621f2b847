//! Opens a database only once it has been found complete. Opening for writing deletes every file
//! that RocksDB thinks is left over, so all checks are made on a read-only handle first.

use std::{
    fs,
    path::{Path, PathBuf},
};

use rocksdb::{
    BlockBasedOptions, DB, DBCompressionType, DBRecoveryMode, InfoLogger, LogLevel, Options,
};

use super::{LastWriteFile, LogFile, WriteCount, error, write_count};
use crate::{
    StoreError,
    files::{folder, layout},
};

/// A reader gives up after the writer has replaced files under it this many times in a row.
const READER_TRIES_MAX: u32 = 50;

/// Opens a database for writing. Unless it is new, call [`to_check`] first.
pub(super) fn to_write(
    path: &Path,
    is_new: bool,
    has_corrupt_table: bool,
) -> Result<DB, StoreError> {
    let mut options = options();
    options.create_if_missing(is_new);
    options.set_disable_auto_compactions(has_corrupt_table);
    DB::open(&options, path).map_err(|cause| error(path, cause))
}

/// Opens and verifies a database without changing it. The caller must keep writers out.
pub(super) fn to_check(path: &Path) -> Result<DB, StoreError> {
    verified(path, options())
}

/// Opens and verifies a database without changing it. This is safe beside a writer.
pub(super) fn to_read(path: &Path) -> Result<DB, StoreError> {
    let mut options = options();
    // A reader must hold its tables open, or the writer could delete them from under it.
    options.set_max_open_files(-1);
    for _ in 0..READER_TRIES_MAX {
        let before = manifest_sizes(path)?;
        let opened = verified(path, options.clone());
        // If a manifest changed, a log may have become a table, or a table may have gone, between
        // two reads.
        if manifest_sizes(path)? == before {
            return opened;
        }
    }
    Err(error(path, "it is changing too fast to be read; try again"))
}

/// Opens a damaged database without changing it, if RocksDB still knows all its tables and can read their indexes.
pub(crate) fn to_salvage(path: &Path) -> Option<DB> {
    let mut options = options();
    options.set_max_open_files(-1);
    let db = DB::open_for_read_only(&options, path, false).ok()?;
    let tables = folder::list(path, |name| name.ends_with(".sst")).ok()?;
    (db.live_files().ok()?.len() == tables.len()).then_some(db)
}

fn verified(path: &Path, mut options: Options) -> Result<DB, StoreError> {
    let incomplete = |cause: String| {
        // The damaged logs only add detail to an error that is certain already.
        let causes = [cause].into_iter().chain(damaged_logs(path, |_| true).unwrap_or_default());
        StoreError::Incomplete { path: path.to_owned(), cause: Vec::from_iter(causes).join("; ") }
    };
    let failed = |cause: rocksdb::Error| match is_damage(&cause) {
        true => incomplete(cause.into_string()),
        false => error(path, cause),
    };
    // Read the file first: a writer may go on meanwhile, and the database must never be behind the
    // file.
    let last_write = LastWriteFile::read(path);
    if last_write.is_none() {
        // With no number to compare with, RocksDB must not drop what follows a damaged record.
        options.set_wal_recovery_mode(DBRecoveryMode::TolerateCorruptedTailRecords);
    }
    let db = DB::open_for_read_only(&options, path, false).map_err(failed)?;
    for table in db.live_files().map_err(failed)? {
        let name = table.name.trim_start_matches('/');
        let bytes = fs::metadata(path.join(name)).map_or(0, |it| it.len());
        if bytes != table.size as u64 {
            return Err(incomplete(format!("{name} has {bytes} of its {} bytes", table.size)));
        }
    }
    let WriteCount { count, last } = WriteCount::of(&db).map_err(failed)?;
    let written = last.max(last_write.unwrap_or(0));
    if count != written {
        return Err(incomplete(format!(
            "it has {count} of the {written} save points that were written, so one of {} is \
             damaged, or a file is missing, or it was copied while in use",
            folder::list(path, |name| is_manifest(name) || name.ends_with(".log"))?.join(", ")
        )));
    }
    if written > 0
        && last_write.is_none()
        && folder::list(path, |name| name.ends_with(".log"))?.is_empty()
    {
        return Err(incomplete(format!(
            "its log is missing, and so is {}",
            write_count::LAST_WRITE_FILE
        )));
    }
    // Loam 0.1 did not count writes. A kill can tear a world's large writes, but hardly those of
    // the accounts or of a manifest.
    let is_accounts = path.parent().is_some_and(layout::is_accounts_dir);
    if written == 0 && !damaged_logs(path, |name| is_accounts || is_manifest(name))?.is_empty() {
        return Err(incomplete("saved work may be missing".to_owned()));
    }
    Ok(db)
}

/// Whether an error means damage, rather than a lack of permissions, memory or file handles, which
/// a repair would not fix.
fn is_damage(cause: &rocksdb::Error) -> bool {
    let is_missing = cause.as_ref().contains("No such file");
    is_missing || cause.kind() != rocksdb::ErrorKind::IOError
}

fn damaged_logs(path: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<String>, StoreError> {
    let describe = |name: String| {
        let at = LogFile::parse(&fs::read(path.join(&name)).ok()?).damaged_at?;
        Some(format!("{name} is damaged or cut short at byte {at}"))
    };
    let logs = folder::list(path, |name| {
        (is_manifest(name) || name.ends_with(".log")) && is_wanted(name)
    })?;
    Ok(logs.into_iter().filter_map(describe).collect())
}

pub(crate) fn is_manifest(name: &str) -> bool {
    name.starts_with("MANIFEST-")
}

/// The sizes of the manifests, which change whenever the set of tables does.
fn manifest_sizes(path: &Path) -> Result<Vec<(PathBuf, u64)>, StoreError> {
    let paths = folder::list(path, is_manifest)?.into_iter().map(|name| path.join(name));
    Ok(paths.map(|path| (path.clone(), fs::metadata(path).map_or(0, |file| file.len()))).collect())
}

pub(super) fn options() -> Options {
    let mut table = BlockBasedOptions::default();
    // Most lookups in new land are for blocks that do not exist.
    table.set_bloom_filter(10.0, false);
    table.set_block_size(16 << 10);
    // Blocks that have been read stay in the map, and the system caches the files, so this cache
    // only serves neighbouring blocks.
    table.set_block_cache(&rocksdb::Cache::new_lru_cache(256 << 10));
    let mut options = Options::default();
    options.set_block_based_table_factory(&table);
    // Blocks are compressed already, and a repair reads tables byte by byte.
    options.set_compression_type(DBCompressionType::None);
    options.set_write_buffer_size(32 << 20);
    options.set_max_open_files(256);
    options.set_merge_operator_associative("loam.tally", write_count::merge);
    // The write count reveals whatever this mode drops after a damaged record.
    options.set_wal_recovery_mode(DBRecoveryMode::PointInTime);
    // RocksDB's own log would be a new file at each opening, and so at each retry on a full disk.
    let log = |_, line: &str| tracing::debug!("RocksDB: {}", line.trim_end());
    options.set_info_logger(InfoLogger::new_callback_logger(LogLevel::Error, log));
    options
}
