//! A second copy of the accounts' database, in a plain file, from which a repair gets everything
//! back.
//!
//! Damage to a database can hide which rows were lost, and a lost row frees a name or lifts a ban.
//! The file is a sequence of frames, each a little-endian `u32` length and a value. The first frame
//! has all rows, and each further one the changes of one write.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Write,
    path::Path,
};

use loam_formats::frozen;

use crate::{
    StoreError,
    encoding::value::{decode_value, encode_value, first_version},
    files::folder::{self, io_error},
};

const FILE_NAME: &str = "accounts.spare";
/// The file is rewritten once it has grown by its first size plus this much.
const SLACK_BYTES: usize = 1 << 20;

/// A key, with its value or with `None` if it is deleted.
pub(super) type Change = (Vec<u8>, Option<Vec<u8>>);

struct Frame {
    /// The number of the last database write that the frame includes.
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

    /// Appends a write's changes. Returns `None` if the file has grown so much that it should be
    /// rewritten.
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

/// Reads all rows, provided that the file has every write up to `last_write`. If that number is not
/// known, the file must be undamaged to its end.
pub(crate) fn read(dir: &Path, last_write: Option<u64>) -> Option<BTreeMap<Vec<u8>, Vec<u8>>> {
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
    last_write.map_or(rest.is_empty(), |last_write| last >= last_write).then_some(rows)
}

fn encode(number: u64, changes: Vec<Change>) -> Vec<u8> {
    let value = encode_value(&[], &Frame { number, changes });
    [&(value.len() as u32).to_le_bytes(), &value[..]].concat()
}

fn decode(bytes: &[u8]) -> Option<(Frame, &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (value, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    Some((decode_value(&[], value).ok()?, rest))
}
