//! Opening a database only once it has been found whole. Opening for writing deletes every file that
//! RocksDB thinks is left over, so all checks are made on a read-only handle first.

use std::{
    fs,
    path::{Path, PathBuf},
};

use rocksdb::{
    BlockBasedOptions, DB, DBCompressionType, DBRecoveryMode, InfoLogger, LogLevel, Options,
};

use super::{LogFile, Tally, Witness, error, tally};
use crate::{StoreError, ledger};

/// A reader gives up after the writer has replaced files under it so many times in a row.
const READER_TRIES_MAX: u32 = 50;

/// Unless it is new, call [`to_check`] first.
pub(super) fn to_write(path: &Path, is_new: bool, is_flawed: bool) -> Result<DB, StoreError> {
    let mut options = options();
    options.create_if_missing(is_new);
    options.set_disable_auto_compactions(is_flawed);
    DB::open(&options, path).map_err(|cause| error(path, cause))
}

/// Changes nothing. The caller must keep writers out.
pub(super) fn to_check(path: &Path) -> Result<DB, StoreError> {
    verified(path, options())
}

/// Changes nothing, and is safe beside a writer.
pub(super) fn to_read(path: &Path) -> Result<DB, StoreError> {
    let mut options = options();
    // A reader must hold its tables open, or the writer could delete them from under it.
    options.set_max_open_files(-1);
    for _ in 0..READER_TRIES_MAX {
        let before = manifest_sizes(path);
        let opened = verified(path, options.clone());
        // Else a log may have become a table, or a table have gone, between two of its reads.
        if manifest_sizes(path) == before {
            return opened;
        }
    }
    Err(error(path, "it is changing too fast to be read; try again"))
}

fn verified(path: &Path, mut options: Options) -> Result<DB, StoreError> {
    let incomplete = |cause: String| {
        let causes = [cause].into_iter().chain(damaged_logs(path, |_| true));
        StoreError::Incomplete { path: path.to_owned(), cause: Vec::from_iter(causes).join("; ") }
    };
    let failed = |cause: rocksdb::Error| match is_damage(&cause) {
        true => incomplete(cause.into_string()),
        false => error(path, cause),
    };
    // Read first: a writer may go on meanwhile, and the database must then be ahead of it.
    let witnessed = Witness::read(path);
    if witnessed.is_none() {
        // With nothing to compare it with, RocksDB must not drop what follows a damaged record.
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
    let Tally { count, last } = Tally::of(&db).map_err(failed)?;
    let written = last.max(witnessed.unwrap_or(0));
    if count != written {
        return Err(incomplete(format!(
            "it has {count} of the {written} save points that were written, so one of {} is \
             damaged, or a file is missing, or it was copied while in use",
            Vec::from_iter(names(path, |it| is_manifest(it) || it.ends_with(".log"))).join(", ")
        )));
    }
    if written > 0 && witnessed.is_none() && names(path, |it| it.ends_with(".log")).is_empty() {
        return Err(incomplete(format!("its log is missing, and so is {}", tally::WITNESS_FILE)));
    }
    // Loam 0.1 kept no evidence. A kill can tear a world's large writes, but hardly the others.
    let is_ledger = path.parent().is_some_and(ledger::is_at);
    if written == 0 && !damaged_logs(path, |name| is_ledger || is_manifest(name)).is_empty() {
        return Err(incomplete("saved work may be missing".to_owned()));
    }
    Ok(db)
}

/// As against a lack of rights, memory or file handles, which a repair would not mend.
fn is_damage(cause: &rocksdb::Error) -> bool {
    let is_missing = cause.as_ref().contains("No such file");
    is_missing || cause.kind() != rocksdb::ErrorKind::IOError
}

fn damaged_logs(path: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let describe = |name: String| {
        let at = LogFile::parse(&fs::read(path.join(&name)).ok()?).damaged_at?;
        Some(format!("{name} is damaged or cut short at byte {at}"))
    };
    let logs = names(path, |name| (is_manifest(name) || name.ends_with(".log")) && is_wanted(name));
    logs.into_iter().filter_map(describe).collect()
}

pub(crate) fn is_manifest(name: &str) -> bool {
    name.starts_with("MANIFEST-")
}

/// The names of a database's files, with the numbered ones of each kind oldest first.
pub(crate) fn names(path: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let files = fs::read_dir(path).into_iter().flatten().flatten();
    let names = files.filter_map(|file| file.file_name().into_string().ok());
    let mut names: Vec<_> = names.filter(|name| is_wanted(name)).collect();
    names.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    names
}

/// They change whenever the set of tables does.
fn manifest_sizes(path: &Path) -> Vec<(PathBuf, u64)> {
    let paths = names(path, is_manifest).into_iter().map(|name| path.join(name));
    paths.map(|path| (path.clone(), fs::metadata(path).map_or(0, |it| it.len()))).collect()
}

pub(super) fn options() -> Options {
    let mut table = BlockBasedOptions::default();
    // Most lookups in new land are for blocks that do not exist.
    table.set_bloom_filter(10.0, false);
    table.set_block_size(16 << 10);
    // What has been read stays in the map, and the system caches the files, so this only serves neighbours.
    table.set_block_cache(&rocksdb::Cache::new_lru_cache(256 << 10));
    let mut options = Options::default();
    options.set_block_based_table_factory(&table);
    // Blocks are compressed already, and a repair reads tables byte by byte.
    options.set_compression_type(DBCompressionType::None);
    options.set_write_buffer_size(32 << 20);
    options.set_max_open_files(256);
    options.set_merge_operator_associative("loam.tally", tally::merge);
    // What it drops after a damaged record, the tally shows.
    options.set_wal_recovery_mode(DBRecoveryMode::PointInTime);
    // Its own log would be a new file at each opening, and so at each retry on a full disk.
    let log = |_, line: &str| tracing::debug!("RocksDB: {}", line.trim_end());
    options.set_info_logger(InfoLogger::new_callback_logger(LogLevel::Error, log));
    options
}
