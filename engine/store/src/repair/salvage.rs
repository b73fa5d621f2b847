//! Copies everything undamaged from a damaged database's files to a new database.
//!
//! The tables and logs are read directly, so neither RocksDB's manifest nor its indexes are needed.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    path::Path,
};

use rocksdb::{WriteBatch, WriteBatchIteratorCf};

use super::table_file::{self, Row};
use crate::{
    CheckReport, StoreError,
    check::DatabaseKind,
    database::{Database, LastWriteFile, LogFile, WriteCount, write_count},
    encoding::value,
    files::folder::{self, io_error},
};

const BATCH_BYTES: usize = 8 << 20;

struct Salvage<'a> {
    new: &'a Database,
    batch: WriteBatch,
    /// The sequence number of what the new database has under each key.
    newest: HashMap<Box<[u8]>, u64>,
    /// The newest copy under each key that fails its checksum, with its sequence number.
    damaged: BTreeMap<Vec<u8>, (u64, Vec<u8>)>,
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
    let (batch, newest, damaged) = Default::default();
    let mut salvage = Salvage { new, batch, newest, damaged, last_write: 0 };
    let read = |name: &str| fs::read(old.join(name)).map_err(io_error(&old.join(name)));
    let keep =
        |name: &str, bytes: &[u8]| fs::write(aside.join(name), bytes).map_err(io_error(aside));
    for name in folder::list(old, |name| name.ends_with(".sst"))? {
        let (table, damaged_before) = (read(&name)?, salvage.damaged.len());
        table_file::scan_rows(&table, |key| kind.is_key(key), |row| salvage.take(row))?;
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
            log.records.iter().try_for_each(|record| salvage.take_write(record))?;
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
    let Salvage { batch, newest, damaged, .. } = salvage;
    new.write(batch)?;
    let is_newest = |key: &[u8], sequence| newest.get(key).is_none_or(|&kept| kept < sequence);
    let lost = damaged.into_iter().filter(|(key, (sequence, _))| is_newest(key, *sequence));
    Ok(lost.map(|(key, (_, value))| (key, value)).collect())
}

impl Salvage<'_> {
    fn take(&mut self, Row { key, sequence, value }: Row) -> Result<(), StoreError> {
        match value {
            Some(value) if key == write_count::KEY => {
                self.last_write = self.last_write.max(WriteCount::decode(value).last)
            }
            _ if self.newest.get(key).is_some_and(|&kept| kept >= sequence) => {}
            Some(value) if value::verify(key, value).is_err() => {
                if self.damaged.get(key).is_none_or(|&(known, _)| known < sequence) {
                    self.damaged.insert(key.to_vec(), (sequence, value.to_vec()));
                }
            }
            _ => {
                self.newest.insert(key.into(), sequence);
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

    /// Takes one record of a log: a write batch, which begins with the sequence number of its first
    /// change.
    fn take_write(&mut self, record: &[u8]) -> Result<(), StoreError> {
        let first = record.first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes));
        let mut changes = Changes(Vec::new());
        WriteBatch::from_data(record).iterate_cf(&mut changes);
        let row = |(sequence, (key, value)): (u64, &(Vec<u8>, Option<Vec<u8>>))| {
            self.take(Row { key, sequence, value: value.as_deref() })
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
