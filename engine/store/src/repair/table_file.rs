//! Finds the rows in one of RocksDB's table (SST) files without its index, which a damaged file may
//! have lost.
//!
//! A table's blocks are runs of entries: three varints (how much of the last key is shared, how much
//! follows, and the value's length), those bytes of the key, and the value. A key ends with its kind
//! and sequence number. Every value has Loam's own checksum, so an entry can be recognised anywhere.

use crate::{database::write_count, encoding::value};

const TRAILER_BYTES: usize = 8;
const DELETION: u8 = 0;
const VALUE: u8 = 1;
const MERGE: u8 = 2;
/// The last bytes of a complete table.
const MAGIC: [u8; 8] = 0x88e2_41b7_85f4_cff7_u64.to_le_bytes();

pub(super) struct Row<'a> {
    pub(super) key: &'a [u8],
    /// RocksDB's sequence number, which is higher for a later write.
    pub(super) sequence: u64,
    /// The value, or `None` for a deletion. A value that fails its checksum is visited too, if its
    /// entry can be recognised.
    pub(super) value: Option<&'a [u8]>,
}

struct TableEntry<'a> {
    /// The key with its trailer.
    full_key: Vec<u8>,
    value: &'a [u8],
    end: usize,
}

pub(super) fn is_cut_short(table: &[u8]) -> bool {
    !table.ends_with(&MAGIC)
}

pub(super) fn scan_rows<E>(
    table: &[u8],
    is_key: impl Fn(&[u8]) -> bool,
    mut visit: impl FnMut(Row) -> Result<(), E>,
) -> Result<(), E> {
    let read = |at, last: &[u8]| {
        TableEntry::read(table, at, last)
            .filter(|it| it.key() == write_count::KEY || is_key(it.key()))
    };
    let (mut at, mut last) = (0, Vec::new());
    while at < table.len() {
        let Some(entry) = read(at, &last) else {
            // Only an entry that shares nothing with the last key can be read next. RocksDB writes
            // one in every sixteen.
            last.clear();
            at += 1;
            continue;
        };
        let is_sound = entry.is_sound();
        // A damaged entry's length is trusted only if it leads to an undamaged entry.
        let leads_on = is_sound || read(entry.end, &entry.full_key).is_some_and(|it| it.is_sound());
        if leads_on || at == 0 || !last.is_empty() {
            let value = (entry.kind() != DELETION).then_some(entry.value);
            visit(Row { key: entry.key(), sequence: entry.sequence(), value })?;
        }
        (at, last) = if leads_on { (entry.end, entry.full_key) } else { (at + 1, Vec::new()) };
    }
    Ok(())
}

impl<'a> TableEntry<'a> {
    fn read(table: &'a [u8], at: usize, last_key: &[u8]) -> Option<Self> {
        // Postcard's varints are RocksDB's.
        let (lengths, rest) = postcard::take_from_bytes::<[u32; 3]>(table.get(at..)?).ok()?;
        let [shared, own, value_bytes] = lengths.map(|length| length as usize);
        let (prefix, (suffix, rest)) = (last_key.get(..shared)?, rest.split_at_checked(own)?);
        let (value, rest) = rest.split_at_checked(value_bytes)?;
        // A row's key has any length, so it is copied only once the entry looks like one.
        let key_bytes = (shared + own).checked_sub(TRAILER_BYTES).filter(|&bytes| bytes > 0)?;
        let is_plausible = match *prefix.iter().chain(suffix).nth(key_bytes)? {
            DELETION => value.is_empty(),
            kind => matches!(kind, VALUE | MERGE),
        };
        let end = table.len() - rest.len();
        is_plausible.then(|| Self { full_key: [prefix, suffix].concat(), value, end })
    }

    fn key(&self) -> &[u8] {
        &self.full_key[..self.full_key.len() - TRAILER_BYTES]
    }

    fn kind(&self) -> u8 {
        self.full_key[self.full_key.len() - TRAILER_BYTES]
    }

    fn sequence(&self) -> u64 {
        self.full_key.last_chunk().map_or(0, |&trailer| u64::from_le_bytes(trailer) >> 8)
    }

    fn is_sound(&self) -> bool {
        self.kind() == DELETION
            || self.key() == write_count::KEY
            || value::verify(self.key(), self.value).is_ok()
    }
}
