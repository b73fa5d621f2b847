//! What a repair must keep of a world, as `docs/repair.md` promises for each kind of file.
//!
//! Nothing here uses the repair's own reader of tables, so that a fault in it cannot hide itself.

use std::{
    collections::{BTreeSet, HashMap},
    ffi::OsStr,
    ops::Range,
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use loam_store::LogFile;

use super::{Contents, Files, Original};

/// A table's keys are abbreviated against the one before, except one in so many.
const RESTART_INTERVAL: usize = 16;
/// A value begins with its version and a checksum, which covers its key too.
const VALUE_HEADER_BYTES: usize = 5;
/// A write batch begins with a sequence number and a count.
const BATCH_HEADER_BYTES: usize = 12;
const DELETION: u8 = 0;
const VALUE: u8 = 1;
const SPARE_STATE: &[u8] = b"!w";

/// `files` are the original's with damage to `file`, and `found` is what a repair has made of them.
pub(super) fn verify(
    original: &Original,
    files: &Files,
    file: &Path,
    found: &Contents,
) -> Result<()> {
    let whole = original.files.get(file).context("the original has no such file")?;
    let damaged = files.get(file).map_or(&[][..], Vec::as_slice);
    let differs = |&at: &usize| whole.get(at) != damaged.get(at);
    let ends = (0..whole.len()).find(differs).zip((0..whole.len()).rfind(differs));
    match (file.extension().and_then(OsStr::to_str), ends) {
        (Some("log"), Some((first, _))) => {
            let mut expected = original.earlier.last().cloned().unwrap_or_default();
            for batch in LogFile::parse(&whole[..first]).records {
                apply(&batch, &mut expected).context("the log has an unknown kind of write")?;
            }
            ensure_same(&expected, found).context("it is not the last save point before the damage")
        }
        (Some("sst"), Some((first, last))) => verify_table(original, file, first..last + 1, found),
        _ => ensure_same(&original.contents, found),
    }
}

pub(super) fn ensure_same(expected: &Contents, found: &Contents) -> Result<()> {
    if let Some(key) = differences(expected, found).next() {
        bail!("a repair has lost or changed \"{}\"", key.escape_ascii());
    }
    Ok(())
}

fn differences<'a>(a: &'a Contents, b: &'a Contents) -> impl Iterator<Item = &'a Vec<u8>> {
    a.keys().chain(b.keys()).filter(move |&key| a.get(key) != b.get(key))
}

/// Only values that the damage touches, and those whose keys depend on them, may be lost. An older
/// copy must then take their place, if there is one.
fn verify_table(
    original: &Original,
    file: &Path,
    damage: Range<usize>,
    found: &Contents,
) -> Result<()> {
    let (mut exposed, mut intact) = (BTreeSet::new(), BTreeSet::new());
    let known = original.earlier.iter().chain([&original.contents]).flatten();
    let by_header: HashMap<_, _> = known
        .filter_map(|(key, value)| Some((value.get(..VALUE_HEADER_BYTES)?, (key, value.len()))))
        .collect();
    for (path, table) in &original.files {
        if path.extension().is_none_or(|it| it != "sst") {
            continue;
        }
        let mut since_damage = 0;
        for (at, header) in table.windows(VALUE_HEADER_BYTES).enumerate() {
            let Some(&(key, length)) = by_header.get(header) else { continue };
            if path == file && at + length > damage.start && since_damage < RESTART_INTERVAL {
                exposed.insert(key);
            } else {
                intact.insert(key);
            }
            since_damage += usize::from(at >= damage.end);
        }
    }
    for key in differences(&original.contents, found) {
        let name = key.escape_ascii();
        if original.contents.contains_key(key) {
            ensure!(exposed.contains(key), "a repair has lost the undamaged \"{name}\"");
            ensure!(
                found.contains_key(key) || !intact.contains(key),
                "a repair has not used the older copy of \"{name}\""
            );
        } else {
            // A deletion has no value by which to find it, so any may have been damaged.
            let is_old = original.earlier.iter().any(|it| it.contains_key(key));
            ensure!(is_old, "a repair has made up \"{name}\"");
        }
    }
    Ok(())
}

/// Applies one of RocksDB's write batches. Its merges only count the writes.
fn apply(batch: &[u8], contents: &mut Contents) -> Option<()> {
    let mut rest = batch.get(BATCH_HEADER_BYTES..)?;
    while let Some(&kind) = rest.split_off_first() {
        let key = take_field(&mut rest)?;
        if kind == DELETION {
            contents.remove(key);
            continue;
        }
        let value = take_field(&mut rest)?;
        if kind == VALUE && key != SPARE_STATE {
            contents.insert(key.to_vec(), value.to_vec());
        }
    }
    Some(())
}

/// Takes a varint, and then that many bytes.
fn take_field<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let last = rest.iter().position(|&byte| byte < 0x80)?;
    let varint = rest.split_off(..=last)?;
    let length = varint.iter().rfold(0, |length, &byte| (length << 7) | usize::from(byte & 0x7f));
    rest.split_off(..length)
}
