//! A second copy of the ledger, in a plain file, from which a repair gets everything back.
//!
//! Damage to a database can hide which rows it took, and a lost row frees a name or lifts a ban.
//! The file is a row of frames, each a little-endian `u32` length and a value. The first has all
//! rows, and each further one a write's changes.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Write,
    path::Path,
};

use loam_formats::frozen;

use crate::{
    StoreError,
    folder::{self, io_error},
    value::{first_version, seal, unseal},
};

const FILE_NAME: &str = "accounts.spare";
/// The file is written afresh once it has grown by its first size, and by this much more.
const SLACK_BYTES: usize = 1 << 20;

/// A key, with its value or with `None` if it is deleted.
pub(super) type Change = (Vec<u8>, Option<Vec<u8>>);

struct Frame {
    /// Of the database's write that it holds, or goes up to.
    number: u64,
    changes: Vec<Change>,
}

frozen! {
    struct FrameV1 = Frame { number: u64, changes: Vec<(Vec<u8>, Option<Vec<u8>>)> }
}
first_version!(Frame as FrameV1);

pub(super) struct Spare {
    file: File,
    bytes_left: usize,
}

impl Spare {
    pub(super) fn create(dir: &Path, number: u64, rows: Vec<Change>) -> Result<Self, StoreError> {
        let (path, frame) = (dir.join(FILE_NAME), encode(number, rows));
        folder::replace(&path, &frame)?;
        let file = File::options().append(true).open(&path).map_err(io_error(&path))?;
        Ok(Self { file, bytes_left: frame.len() + SLACK_BYTES })
    }

    /// Returns itself, unless it is time for a new one.
    pub(super) fn append(
        mut self,
        dir: &Path,
        number: u64,
        changes: Vec<Change>,
    ) -> Result<Option<Self>, StoreError> {
        let frame = encode(number, changes);
        let written = self.file.write_all(&frame).and_then(|()| self.file.sync_data());
        written.map_err(io_error(&dir.join(FILE_NAME)))?;
        Ok(self.bytes_left.checked_sub(frame.len()).map(|bytes_left| Self { bytes_left, ..self }))
    }
}

pub(crate) fn exists(dir: &Path) -> bool {
    dir.join(FILE_NAME).exists()
}

/// All rows, if the file has every write up to `witnessed`; or where that is not known, if it is
/// undamaged to its end.
pub(crate) fn read(dir: &Path, witnessed: Option<u64>) -> Option<BTreeMap<Vec<u8>, Vec<u8>>> {
    let bytes = fs::read(dir.join(FILE_NAME)).ok()?;
    let (mut rest, mut rows, mut last) = (&bytes[..], BTreeMap::new(), None);
    while let Some((frame, after)) = decode(rest) {
        for (key, value) in frame.changes {
            match value {
                Some(value) => rows.insert(key, value),
                None => rows.remove(&key),
            };
        }
        (rest, last) = (after, Some(frame.number));
    }
    let last = last?;
    witnessed.map_or(rest.is_empty(), |witnessed| last >= witnessed).then_some(rows)
}

fn encode(number: u64, changes: Vec<Change>) -> Vec<u8> {
    let value = seal(&[], &Frame { number, changes });
    [&(value.len() as u32).to_le_bytes(), &value[..]].concat()
}

fn decode(bytes: &[u8]) -> Option<(Frame, &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (value, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    Some((unseal(&[], value).ok()?, rest))
}
