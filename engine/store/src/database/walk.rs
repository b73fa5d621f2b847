//! Iterates over a whole database, continuing past the parts of its tables that cannot be read.

use rocksdb::{DB, ErrorKind, ReadOptions};

/// How many bytes of a key are compared when looking for the end of a gap.
const PROBE_BYTES: usize = 64;

pub(crate) enum Step<'a> {
    Row(&'a [u8], &'a [u8]),
    Gap(Gap),
}

/// A range of keys that cannot be read, between two that can.
pub(crate) struct Gap {
    pub(crate) after: Option<Vec<u8>>,
    pub(crate) before: Option<Vec<u8>>,
    pub(crate) cause: String,
}

pub(crate) fn walk<E: From<rocksdb::Error>>(
    db: &DB,
    mut visit: impl FnMut(Step) -> Result<(), E>,
) -> Result<(), E> {
    let (mut from, mut last) = (Vec::new(), Vec::new());
    loop {
        let mut options = ReadOptions::default();
        options.fill_cache(false);
        let mut rows = db.raw_iterator_opt(options);
        rows.seek(&from);
        while let Some((key, value)) = rows.item() {
            visit(Step::Row(key, value))?;
            key.clone_into(&mut last);
            rows.next();
        }
        let cause = match rows.status() {
            Err(cause) if cause.kind() == ErrorKind::Corruption => cause.to_string(),
            status => return Ok(status?),
        };
        let before = first_readable_after(db, last.as_slice().max(&from));
        let after = Some(last.clone()).filter(|key| !key.is_empty());
        visit(Step::Gap(Gap { after, before: before.clone(), cause }))?;
        match before {
            Some(key) => from = key,
            None => return Ok(()),
        }
    }
}

/// The first readable key after a gap. Seeking fails anywhere inside a gap, so this takes ever
/// longer steps until a seek works, and then bisects.
fn first_readable_after(db: &DB, last: &[u8]) -> Option<Vec<u8>> {
    let seek = |probe: &[u8]| {
        let mut rows = db.raw_iterator();
        rows.seek(probe);
        rows.status().map(|()| rows.key().map(<[u8]>::to_vec))
    };
    let mut start = [0; PROBE_BYTES];
    for (slot, byte) in start.iter_mut().zip(last) {
        *slot = *byte;
    }
    let flipped = |mut key: [u8; PROBE_BYTES], bit: usize| {
        key[bit / 8] ^= 0x80 >> (bit % 8);
        key
    };
    let mut prefix = start;
    for step in (0..PROBE_BYTES * 8).rev() {
        let probe = flipped(prefix, step);
        if probe < prefix {
            prefix = probe;
        } else if let Ok(mut found) = seek(&probe) {
            for bit in step + 1..PROBE_BYTES * 8 {
                let probe = flipped(prefix, bit);
                match (probe > start).then(|| seek(&probe)) {
                    Some(Ok(nearer)) => found = nearer,
                    _ => prefix = probe,
                }
            }
            return found;
        }
    }
    None
}
