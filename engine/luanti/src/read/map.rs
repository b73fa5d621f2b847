//! The old world's blocks, from either kind of database.

use std::path::PathBuf;

use anyhow::{Context, Result};
use glam::IVec3;
use loam_voxel::BlockPos;
use rusqlite::{Connection, ErrorCode, Statement};

use crate::read::leveldb;

pub(crate) enum MapDatabase {
    Sqlite(Connection),
    LevelDb(PathBuf),
}

impl MapDatabase {
    /// The number of blocks, or `None` if counting would mean reading them all.
    pub(crate) fn count(&self) -> Option<u64> {
        let Self::Sqlite(db) = self else { return None };
        db.query_row("SELECT count(*) FROM blocks", [], |row| row.get::<_, i64>(0))
            .ok()
            .map(|it| it as u64)
    }

    /// Visits every block. Returns the parts that could not be read.
    pub(crate) fn scan(
        &self,
        mut visit: impl FnMut(BlockPos, Vec<u8>) -> Result<()>,
    ) -> Result<Vec<String>> {
        match self {
            Self::Sqlite(db) => scan_sqlite(db, visit),
            Self::LevelDb(dir) => {
                let damage = leveldb::scan(dir, |key, value| {
                    let number = str::from_utf8(key).ok().and_then(|it| it.parse().ok());
                    visit(
                        unpack(number.with_context(|| {
                            format!("map.db has a key that is no position: {key:?}")
                        })?),
                        value,
                    )
                })?;
                Ok(damage.into_iter().map(|it| format!("map.db/{it}")).collect())
            }
        }
    }
}

/// Decodes a block's key: three fields of 12 bits, x lowest.
fn unpack(key: i64) -> BlockPos {
    let biased = key.wrapping_add(0x8_0080_0800);
    BlockPos(IVec3::from([0, 12, 24].map(|shift| ((biased >> shift) & 0xfff) as i32 - 2048)))
}

/// Visits every block in SQLite, continuing after each damaged page.
fn scan_sqlite(
    db: &Connection,
    mut visit: impl FnMut(BlockPos, Vec<u8>) -> Result<()>,
) -> Result<Vec<String>> {
    let select = |place| {
        db.prepare(&format!(
            "SELECT rowid, data, {place} FROM blocks WHERE rowid >= ? ORDER BY rowid"
        ))
    };
    let mut query = select("x, y, z").or_else(|_| select("pos")).context("map.sqlite")?;
    let (has_axes, mut next, mut damage) = (query.column_count() > 3, Some(i64::MIN), Vec::new());
    while let Some(mut from) = next.take() {
        let mut rows = query.query([from])?;
        let cause = loop {
            let row = match rows.next() {
                Ok(Some(row)) => row,
                Ok(None) => return Ok(damage),
                Err(cause) if cause.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt) => {
                    break cause;
                }
                Err(cause) => return Err(cause).context("map.sqlite"),
            };
            from = row.get::<_, i64>(0)?.saturating_add(1);
            let place = || match has_axes {
                true => rusqlite::Result::Ok(BlockPos(IVec3::new(
                    row.get(2)?,
                    row.get(3)?,
                    row.get(4)?,
                ))),
                false => row.get(2).map(unpack),
            };
            match place() {
                Ok(pos) => visit(pos, row.get_ref(1)?.as_bytes().unwrap_or_default().to_vec())?,
                Err(cause) => damage.push(format!("map.sqlite: row {}: {cause}", from - 1)),
            }
        };
        drop(rows);
        next = first_readable(&mut query, from);
        let start = if from == i64::MIN { "the first".to_owned() } else { from.to_string() };
        let end = next.map_or("the last".to_owned(), |next| (next - 1).to_string());
        damage.push(format!("map.sqlite: the rows from {start} to {end}: {cause}"));
    }
    Ok(damage)
}

/// The lowest row after `damaged` from which reading works.
fn first_readable(query: &mut Statement, damaged: i64) -> Option<i64> {
    let mut works = |from: i64| query.exists([from]).is_ok();
    // SQLite numbers rows from 1.
    let mut low = if damaged == i64::MIN && !works(0) { 0 } else { damaged };
    let mut steps = (0..64).map(|power| low.saturating_add_unsigned(1 << power));
    let mut high = steps.find(|&from| works(from))?;
    while low.abs_diff(high) > 1 {
        let middle = low.midpoint(high);
        *if works(middle) { &mut high } else { &mut low } = middle;
    }
    Some(high).filter(|&high| high > damaged)
}
