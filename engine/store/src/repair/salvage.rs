//! Copies everything undamaged from a damaged database's files to a new database.
//!
//! The tables and logs are read directly, so neither RocksDB's manifest nor its indexes are needed.
//! But a value's checksum does not cover its sequence number, and a deletion has none. So where RocksDB can still look
//! keys up, it says which copy is the newest, since it checks every byte that it reads.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fs,
    path::Path,
};

use rocksdb::{DB, WriteBatch, WriteBatchIteratorCf};

use super::table_file::{self, Row};
use crate::{
    CheckReport, StoreError,
    check::DatabaseKind,
    database::{Database, LastWriteFile, LogFile, WriteCount, open_to_salvage, write_count},
    encoding::value,
    files::folder::{self, io_error},
};

const BATCH_BYTES: usize = 8 << 20;
/// The ranks of a value and a deletion that are known to be the newest under their key. Any other row's rank is its
/// sequence number. A table has a key only once, so if it seems to have both, the deletion's key is damaged.
const NEWEST_VALUE: u64 = u64::MAX;
const NEWEST_DELETION: u64 = u64::MAX - 1;

struct Salvage<'a> {
    old: Option<DB>,
    new: &'a Database,
    batch: WriteBatch,
    /// The rank of what the new database has under each key.
    newest: HashMap<Box<[u8]>, u64>,
    /// The newest copy under each key that fails its checksum, with its rank.
    damaged: BTreeMap<Vec<u8>, (u64, Vec<u8>)>,
    /// The keys that have a value, and something newer in a damaged part of a table.
    outdated: BTreeSet<Vec<u8>>,
    last_write: u64,
}

/// Copies the undamaged rows of `old` to `new`, and its damaged files to `aside`. Returns the
/// damaged values that nothing newer replaces.
pub(super) fn salvage(
    old: &Path,
    new: &Database,
    kind: DatabaseKind,
    aside: &Path,
    findings: &mut CheckReport,
) -> Result<BTreeMap<Vec<u8>, Vec<u8>>, StoreError> {
    let (batch, newest, damaged, outdated, last_write) = Default::default();
    let mut salvage =
        Salvage { old: open_to_salvage(old), new, batch, newest, damaged, outdated, last_write };
    let read = |name: &str| fs::read(old.join(name)).map_err(io_error(&old.join(name)));
    let keep =
        |name: &str, bytes: &[u8]| fs::write(aside.join(name), bytes).map_err(io_error(aside));
    for name in folder::list(old, |name| name.ends_with(".sst"))? {
        let (table, damaged_before) = (read(&name)?, salvage.damaged.len());
        table_file::scan_rows(&table, |key| kind.is_key(key), |row| salvage.take(&name, row))?;
        if table_file::is_cut_short(&table) {
            findings.note(format!("{name} is cut short: any values beyond its end are lost"));
        }
        if table_file::is_cut_short(&table) || salvage.damaged.len() > damaged_before {
            keep(&name, &table)?;
        }
    }
    // Nothing after a damaged record is taken, so that the world is still that of one tick.
    let mut is_broken = false;
    for name in folder::list(old, |name| name.ends_with(".log"))? {
        let bytes = read(&name)?;
        let log = LogFile::parse(&bytes);
        if !is_broken {
            log.records.iter().try_for_each(|record| salvage.take_write(&name, record))?;
        }
        if let Some(at) = log.damaged_at {
            findings.note(format!("{name}: all from byte {at} on"));
            is_broken = true;
        }
        if is_broken {
            keep(&name, &bytes)?;
        }
    }
    if let lost @ 1.. = LastWriteFile::read(old).unwrap_or(0).saturating_sub(salvage.last_write) {
        findings.note(format!("as many as {lost} of the last save points"));
    }
    let Salvage { batch, newest, mut damaged, outdated, .. } = salvage;
    new.write(batch)?;
    for key in outdated {
        damaged.entry(key).or_default().0 = NEWEST_DELETION;
    }
    let is_newest = |key: &[u8], rank| newest.get(key).is_none_or(|&kept| kept < rank);
    let lost = damaged.into_iter().filter(|(key, (rank, _))| is_newest(key, *rank));
    Ok(lost.map(|(key, (_, value))| (key, value)).collect())
}

impl Salvage<'_> {
    fn take(&mut self, file: &str, row: Row) -> Result<(), StoreError> {
        let Row { key, value, .. } = row;
        if key == write_count::KEY {
            self.last_write =
                self.last_write.max(value.map_or(0, |it| WriteCount::decode(it).last));
            return Ok(());
        }
        let rank = self.rank(file, &row);
        match value {
            _ if self.newest.get(key).is_some_and(|&kept| kept >= rank) => {}
            Some(value) if value::verify(key, value).is_err() => {
                if self.damaged.get(key).is_none_or(|&(known, _)| known < rank) {
                    self.damaged.insert(key.to_vec(), (rank, value.to_vec()));
                }
            }
            _ => {
                self.newest.insert(key.into(), rank);
                match value {
                    Some(value) => self.batch.put(key, value),
                    None => self.batch.delete(key),
                }
            }
        }
        if self.batch.size_in_bytes() > BATCH_BYTES {
            self.new.write(std::mem::take(&mut self.batch))?;
        }
        Ok(())
    }

    fn rank(&mut self, file: &str, &Row { key, sequence, value }: &Row) -> u64 {
        let is_newest = match self.old.as_ref().map(|old| old.get_pinned(key)) {
            None => false,
            Some(Ok(newest)) => newest.as_deref() == value,
            // A lookup goes from new files to old, and its error names the one at which it stopped.
            Some(Err(cause)) if cause.as_ref().contains(file) => true,
            Some(Err(_)) => {
                self.outdated.extend(value.map(|_| key.to_vec()));
                false
            }
        };
        match value {
            _ if !is_newest => sequence,
            Some(_) => NEWEST_VALUE,
            None => NEWEST_DELETION,
        }
    }

    /// Takes one record of a log: a write batch, which begins with the sequence number of its first
    /// change.
    fn take_write(&mut self, file: &str, record: &[u8]) -> Result<(), StoreError> {
        let first = record.first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes));
        let mut changes = Changes(Vec::new());
        WriteBatch::from_data(record).iterate_cf(&mut changes);
        let row = |(sequence, (key, value)): (u64, &(Vec<u8>, Option<Vec<u8>>))| {
            self.take(file, Row { key, sequence, value: value.as_deref() })
        };
        (first..).zip(&changes.0).try_for_each(row)
    }
}

struct Changes(Vec<(Vec<u8>, Option<Vec<u8>>)>);

impl WriteBatchIteratorCf for Changes {
    fn put_cf(&mut self, _: u32, key: &[u8], value: &[u8]) {
        self.0.push((key.to_vec(), Some(value.to_vec())));
    }

    fn delete_cf(&mut self, _: u32, key: &[u8]) {
        self.0.push((key.to_vec(), None));
    }

    fn merge_cf(&mut self, family: u32, key: &[u8], value: &[u8]) {
        self.put_cf(family, key, value);
    }
}
