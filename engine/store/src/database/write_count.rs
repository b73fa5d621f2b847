//! Counts writes, to prove that a database still has every write that it was given.
//!
//! RocksDB takes damage near the end of its log or manifest for a write that a crash cut short, and
//! opens without what follows. So each write is numbered, and counted in the database itself: a
//! count below the last number shows a gap. The last number is also kept in the [`LastWriteFile`], which
//! shows when the end is missing.

use std::{
    fs::{self, File},
    io::{self, Seek, Write},
    path::Path,
};

use rocksdb::{DB, MergeOperands, WriteBatch};
use same_file::Handle;

pub(crate) const KEY: &[u8] = b"z";
pub(crate) const LAST_WRITE_FILE: &str = "LAST-SAVE";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct WriteCount {
    pub(crate) count: u64,
    pub(crate) last: u64,
}

impl WriteCount {
    /// Reads a database's count, which is all zeros if Loam 0.1 wrote to it last.
    pub(super) fn of(db: &DB) -> Result<Self, rocksdb::Error> {
        Ok(db.get_pinned(KEY)?.map(|value| Self::decode(&value)).unwrap_or_default())
    }

    pub(crate) fn decode(value: &[u8]) -> Self {
        let both = value.try_into().map_or(0, u128::from_le_bytes);
        Self { count: both as u64, last: (both >> 64) as u64 }
    }

    fn encode(self) -> [u8; 16] {
        (u128::from(self.last) << 64 | u128::from(self.count)).to_le_bytes()
    }
}

/// Counts a write with a merge, never a put, which would hide the loss of an earlier table.
pub(super) fn count_write(batch: &mut WriteBatch, number: u64) {
    batch.merge(KEY, WriteCount { count: 1, last: number }.encode());
}

pub(super) fn merge(_: &[u8], stored: Option<&[u8]>, operands: &MergeOperands) -> Option<Vec<u8>> {
    let add = |sum: WriteCount, more: WriteCount| WriteCount {
        count: sum.count.saturating_add(more.count),
        last: sum.last.max(more.last),
    };
    let parts = stored.into_iter().chain(operands).map(WriteCount::decode);
    Some(parts.fold(WriteCount::default(), add).encode().into())
}

/// The file with the number of the last write. It is updated after that write is durable, so it is
/// never ahead.
pub(crate) struct LastWriteFile {
    file: Handle,
    pub(super) last: u64,
}

impl LastWriteFile {
    /// The number in the file, or `None` if the file is missing or damaged.
    pub(crate) fn read(database: &Path) -> Option<u64> {
        let text = fs::read_to_string(database.join(LAST_WRITE_FILE)).ok()?;
        let number = text.split(' ').next()?.parse().ok()?;
        (text == line(number)).then_some(number)
    }

    pub(super) fn open(database: &Path, last: u64) -> io::Result<Self> {
        let path = database.join(LAST_WRITE_FILE);
        let file = File::options().write(true).create(true).truncate(false).open(path)?;
        file.set_len(line(last).len() as u64)?;
        let mut last_write_file = Self { file: Handle::from_file(file)?, last };
        last_write_file.write(last).map(|()| last_write_file)
    }

    /// Overwrites the number in place, which needs no free disk space.
    pub(super) fn write(&mut self, number: u64) -> io::Result<()> {
        self.last = number;
        let file = self.file.as_file_mut();
        file.rewind()?;
        file.write_all(line(number).as_bytes())?;
        file.sync_data()
    }

    /// Whether the folder still has this very file, and not another database's.
    pub(super) fn is_in(&self, database: &Path) -> io::Result<bool> {
        Ok(Handle::from_path(database.join(LAST_WRITE_FILE))? == self.file)
    }
}

fn line(number: u64) -> String {
    format!("{number:020} {:08x}\n", crc32fast::hash(&number.to_le_bytes()))
}
