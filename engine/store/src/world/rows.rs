//! A game's rows are stored one to a key, so that a save point writes only those that have changed.

use std::{collections::BTreeSet, sync::Arc};

use loam_sim::Rows;
use rocksdb::WriteBatch;

use crate::{
    StoreError,
    database::Database,
    encoding::{
        key,
        value::{decode_value, encode_value, first_version},
    },
};

pub(crate) type RowValue = Vec<u8>;

first_version!(RowValue as Vec<u8>);

/// What a writer knows of the rows in its database.
pub(super) struct StoredRows {
    rows: Rows,
    /// Keys of writes that failed, which may be stored all the same.
    doubtful: BTreeSet<Arc<[u8]>>,
}

pub(super) fn read(database: &Database) -> Result<Rows, StoreError> {
    let mut rows = Rows::default();
    for (key, value) in database.read_tagged(key::ROW_TAG)? {
        let value: RowValue =
            decode_value(&key, &value).map_err(|damage| database.damaged(&key, damage))?;
        rows.set(&key[1..], Some(&value));
    }
    Ok(rows)
}

impl StoredRows {
    pub(super) fn new(rows: Rows) -> Self {
        Self { rows, doubtful: BTreeSet::new() }
    }

    /// Adds to the batch what makes the stored rows `new`.
    pub(super) fn add_changes(&mut self, new: &Rows, batch: &mut WriteBatch) {
        self.doubtful.extend(new.beyond(&self.rows).chain(self.rows.beyond(new)).cloned());
        for name in &self.doubtful {
            let key = [&[key::ROW_TAG], &name[..]].concat();
            match new.get(name) {
                Some(value) => batch.put(&key, encode_value(&key, &value.to_vec())),
                None => batch.delete(key),
            }
        }
    }
}
