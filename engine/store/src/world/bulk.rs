//! Bulk access to a world's blocks, for tools that work on all of its land.

use std::ops::ControlFlow;

use loam_sim::{BlockSite, DimensionId};
use loam_voxel::BlockPos;
use rocksdb::{Direction, WriteBatch};

use crate::{
    Damage, Store, StoreError, StoredBlock,
    database::write_count,
    encoding::{
        key,
        value::{decode_value, encode_value},
    },
};

/// A block as it is stored, which need not be decoded.
pub struct BlockRow<'a> {
    pub pos: BlockPos,
    key: &'a [u8],
    value: &'a [u8],
}

impl BlockRow<'_> {
    pub fn bytes(&self) -> u64 {
        (self.key.len() + self.value.len()) as u64
    }

    pub fn decode(&self) -> Result<StoredBlock, Damage> {
        decode_value(self.key, self.value)
    }
}

impl Store {
    /// Visits a dimension's blocks, a column at a time, each from the bottom up. `visit` must not
    /// use the store.
    pub fn visit_blocks(
        &self,
        dimension: DimensionId,
        mut visit: impl FnMut(BlockRow),
    ) -> Result<(), StoreError> {
        self.visit_blocks_from(dimension, None, |row| {
            visit(row);
            ControlFlow::Continue(())
        })
    }

    /// As [`visit_blocks`](Self::visit_blocks), but from the column of `first` on, or else from the start, and only until `visit` breaks.
    pub fn visit_blocks_from(
        &self,
        dimension: DimensionId,
        first: Option<BlockPos>,
        mut visit: impl FnMut(BlockRow) -> ControlFlow<()>,
    ) -> Result<(), StoreError> {
        let key = key::block(dimension.site(first.unwrap_or_default()));
        let (prefix, column) = (&key[..3], &key[..9]);
        self.database.scan(
            prefix,
            if first.is_some() { column } else { prefix },
            Direction::Forward,
            |key, value| {
                key::block_in(key).map_or(ControlFlow::Continue(()), |site| {
                    visit(BlockRow { pos: site.pos, key, value })
                })
            },
        )
    }

    /// Visits every key with its value as stored, except the count of writes and the spare copy of
    /// the state. `visit` must not use the store.
    pub fn visit_values(&self, mut visit: impl FnMut(&[u8], &[u8])) -> Result<(), StoreError> {
        self.database.scan(&[], &[], Direction::Forward, |key, value| {
            if key != write_count::KEY && key != key::SPARE_STATE {
                visit(key, value);
            }
            ControlFlow::Continue(())
        })
    }

    /// Replaces blocks, or with `None` deletes them, atomically and outside any save point.
    pub fn rewrite_blocks(
        &self,
        blocks: impl IntoIterator<Item = (impl Into<BlockSite>, Option<StoredBlock>)>,
    ) -> Result<(), StoreError> {
        let mut batch = WriteBatch::default();
        for (pos, block) in blocks {
            let key = key::block(pos);
            match block {
                Some(block) => batch.put(key, encode_value(&key, &block)),
                None => batch.delete(key),
            }
        }
        self.database.write(batch)
    }

    /// Compacts the database, which frees the disk space of what was deleted.
    pub fn compact(&self) -> Result<(), StoreError> {
        self.database.read(|db| db.flush().map(|()| db.compact_range::<&[u8], &[u8]>(None, None)))
    }
}
