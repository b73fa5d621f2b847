//! Reads a LevelDB's files directly, one at a time, checking every checksum.
//!
//! Opening a LevelDB with a library writes to it, and the library for Rust silently ignores damage.

use std::{collections::BTreeSet, fs, io, path::Path};

use anyhow::{Context, Result, bail, ensure};
use bytes::Buf;
use loam_store::LogFile;
use rustc_hash::FxHashSet;

const FOOTER_BYTES: usize = 48;
const TABLE_MAGIC: u64 = 0xdb47_7524_8b80_fb57;
/// After each block: how it is compressed, and a checksum.
const TRAILER_BYTES: usize = 5;
const CHECKSUM_MASK: u32 = 0xa282_ead8;
const BLOCK_BYTES_MAX: usize = 256 << 20;

/// A key, with `None` if it has been deleted.
type Row = (Vec<u8>, Option<Vec<u8>>);

/// The files that are part of the database.
#[derive(Default)]
struct Manifest {
    /// Each table's level and number.
    tables: BTreeSet<(u64, u64)>,
    first_log: u64,
}

/// Visits each key once, with its newest value. Returns what could not be read.
pub(crate) fn scan(
    dir: &Path,
    mut visit: impl FnMut(&[u8], Vec<u8>) -> Result<()>,
) -> Result<Vec<String>> {
    let mut damage = Vec::new();
    let Manifest { tables, first_log } =
        read_manifest(dir, &mut damage).with_context(|| dir.display().to_string())?;
    // Files are read newest first. The deepest level has most of the keys, and overrides no others,
    // so its keys are not remembered.
    let (mut seen, mut last) = (FxHashSet::default(), None);
    let mut take = |(key, value): Row, hides: bool| {
        if !seen.contains(&key) && last.as_ref() != Some(&key) {
            value.map(|value| visit(&key, value)).transpose()?;
            if hides {
                seen.insert(key);
            } else {
                last = Some(key);
            }
        }
        anyhow::Ok(())
    };

    let names =
        fs::read_dir(dir)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    let logs = names.iter().filter_map(|name| name.to_str()?.strip_suffix(".log")?.parse().ok());
    for number in BTreeSet::<u64>::from_iter(logs).range(first_log..).rev() {
        let name = format!("{number:06}.log");
        let log = LogFile::parse(&fs::read(dir.join(&name)).context(name.clone())?);
        damage.extend(log.damaged_at.map(|at| format!("{name}: all from byte {at} on")));
        for record in log.records.iter().rev() {
            batch_rows(record)
                .context(name.clone())?
                .into_iter()
                .rev()
                .try_for_each(|row| take(row, true))?;
        }
    }

    let deepest = tables.last().map(|&(level, _)| level).filter(|&level| level > 0);
    let mut tables = Vec::from_iter(tables);
    tables.sort_by_key(|&(level, number)| (level, std::cmp::Reverse(number)));
    for (level, number) in tables {
        let names = ["ldb", "sst"].map(|ending| format!("{number:06}.{ending}"));
        let Some(name) = names.iter().find(|name| dir.join(name).exists()) else {
            damage.push(format!("{}: it is missing", names[0]));
            continue;
        };
        let table = fs::read(dir.join(name)).context(name.clone())?;
        let index = index_of(&table)
            .inspect_err(|cause| damage.push(format!("{name}: all of it, since {cause}")));
        for (last_key, handle) in index.unwrap_or_default() {
            match block_rows(&table, &mut &handle[..]) {
                Ok(rows) => rows
                    .into_iter()
                    .try_for_each(|row| take(table_row(row)?, Some(level) != deepest))?,
                Err(cause) => {
                    let key = last_key[..last_key.len().saturating_sub(8)].escape_ascii();
                    damage.push(format!("{name}: some keys up to \"{key}\", since {cause}"));
                }
            }
        }
    }
    Ok(damage)
}

fn read_manifest(dir: &Path, damage: &mut Vec<String>) -> Result<Manifest> {
    let current = fs::read_to_string(dir.join("CURRENT")).context("CURRENT")?;
    let name = current.trim();
    ensure!(
        name.strip_prefix("MANIFEST-").is_some_and(|it| it.parse::<u64>().is_ok()),
        "CURRENT names no manifest"
    );
    let (log, mut manifest) =
        (LogFile::parse(&fs::read(dir.join(name)).context(name.to_owned())?), Manifest::default());
    ensure!(!log.records.is_empty(), "{name} is damaged");
    damage.extend(
        log.damaged_at
            .map(|at| format!("{name}: all from byte {at} on, and the tables that it named")),
    );
    for record in &log.records {
        let rest = &mut &record[..];
        while !rest.is_empty() {
            match varint(rest)? {
                // The comparator's name.
                1 => _ = sized(rest)?,
                2 => manifest.first_log = varint(rest)?,
                // Counters.
                3 | 4 | 9 => _ = varint(rest)?,
                // Where compaction goes on.
                5 => _ = (varint(rest)?, sized(rest)?),
                6 => _ = manifest.tables.remove(&(varint(rest)?, varint(rest)?)),
                7 => {
                    manifest.tables.insert((varint(rest)?, varint(rest)?));
                    // The table's size, and its first and last keys.
                    _ = (varint(rest)?, sized(rest)?, sized(rest)?);
                }
                tag => bail!("{name} has the unknown tag {tag}"),
            }
        }
    }
    Ok(manifest)
}

fn batch_rows(record: &[u8]) -> Result<Vec<Row>> {
    // The rows follow a sequence number and a count.
    let (rest, mut rows) = (&mut record.get(12..).context("a write is cut short")?, Vec::new());
    while let Ok(is_put) = rest.try_get_u8().map(|kind| kind == 1) {
        rows.push((sized(rest)?.to_vec(), is_put.then(|| sized(rest)).transpose()?.map(Vec::from)));
    }
    Ok(rows)
}

/// A table's key ends in its kind and its sequence number.
fn table_row((mut key, value): (Vec<u8>, Vec<u8>)) -> Result<Row> {
    let ending = key.split_off(key.len().checked_sub(8).context("a key is too short")?);
    Ok((key, (ending[0] == 1).then_some(value)))
}

/// A table's index: for each block, a key that none of the block's keys exceeds, and the block's
/// location.
fn index_of(table: &[u8]) -> Result<Vec<(Vec<u8>, Vec<u8>)>> {
    let footer =
        table.last_chunk::<FOOTER_BYTES>().filter(|it| it.ends_with(&TABLE_MAGIC.to_le_bytes()));
    let footer = &mut &footer.context("it is cut short")?[..];
    // Skip the location of the filter.
    _ = (varint(footer)?, varint(footer)?);
    block_rows(table, footer)
}

fn block_rows(table: &[u8], handle: &mut &[u8]) -> Result<Vec<(Vec<u8>, Vec<u8>)>> {
    let (offset, size) = (usize::try_from(varint(handle)?)?, usize::try_from(varint(handle)?)?);
    let stored = table.get(offset..).and_then(|it| it.get(..size.checked_add(TRAILER_BYTES)?));
    let (covered, mut stated) = stored.context("a block lies beyond its end")?.split_at(size + 1);
    let checksum = crc32c::crc32c(covered).rotate_right(15).wrapping_add(CHECKSUM_MASK);
    ensure!(checksum == stated.get_u32_le(), "the checksum at byte {offset} does not match");
    let block = match covered.split_at(size) {
        (plain, [0]) => plain.to_vec(),
        (packed, [1]) if snap::raw::decompress_len(packed)? <= BLOCK_BYTES_MAX => {
            snap::raw::Decoder::new().decompress_vec(packed)?
        }
        _ => bail!("the block at byte {offset} is compressed in an unknown way"),
    };
    // A block ends in its restart points, where a search may begin, and their number.
    let restarts = block.last_chunk().map_or(0, |&count| u32::from_le_bytes(count) as usize);
    let rest =
        &mut &block[..block.len().saturating_sub(restarts.saturating_add(1).saturating_mul(4))];
    let (mut key, mut rows) = (Vec::new(), Vec::new());
    while !rest.is_empty() {
        let [shared, own, value] = [varint(rest)?, varint(rest)?, varint(rest)?];
        key.truncate(usize::try_from(shared)?);
        key.extend(front(rest, own)?);
        rows.push((key.clone(), front(rest, value)?.to_vec()));
    }
    Ok(rows)
}

fn varint(bytes: &mut &[u8]) -> Result<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = bytes.try_get_u8()?;
        number |= u64::from(byte & 127) << shift;
        if byte < 128 {
            return Ok(number);
        }
    }
    bail!("a number is too long")
}

fn front<'a>(bytes: &mut &'a [u8], count: u64) -> Result<&'a [u8]> {
    bytes.split_off(..usize::try_from(count)?).context("a record is cut short")
}

fn sized<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8]> {
    varint(bytes).and_then(|count| front(bytes, count))
}
