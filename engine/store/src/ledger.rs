//! A server's own records, such as accounts and bans: small tables in one RocksDB.

use std::{
    collections::BTreeMap,
    fs::DirBuilder,
    path::{Path, PathBuf},
};

use rocksdb::WriteBatch;
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    StoreError,
    database::Database,
    value::{seal, unseal},
};

/// Its folder is made with the first write, so a server that has no records has none.
pub struct Ledger {
    dir: PathBuf,
    database: Option<Database>,
}

/// A change to one row. A table is named by one byte.
#[derive(Clone, Debug)]
pub struct Entry {
    key: Vec<u8>,
    value: Option<Vec<u8>>,
}

impl Entry {
    /// With no `value`, the row is deleted.
    pub fn new(table: u8, name: &str, value: Option<&impl Serialize>) -> Self {
        let key = [&[table], name.as_bytes()].concat();
        Self { value: value.map(|value| seal(&key, value)), key }
    }
}

impl Ledger {
    pub fn open(dir: &Path) -> Result<Self, StoreError> {
        let path = dir.join("db");
        // A database that has lost files must not start afresh: every name would be free again.
        let has_data = Database::has_data(&path);
        let database = has_data.then(|| Database::open(&path, false)).transpose()?;
        Ok(Self { dir: dir.to_owned(), database })
    }

    /// One damaged row is an error, since leaving it out would lift a ban or free a name.
    pub fn read<T: DeserializeOwned>(&self, table: u8) -> Result<BTreeMap<String, T>, StoreError> {
        let rows =
            self.database.as_ref().map(|database| database.read_tagged(table)).transpose()?;
        let decode = |(key, value): (Box<[u8]>, Box<[u8]>)| {
            let name = String::from_utf8_lossy(&key[1..]).into_owned();
            match unseal(&key, &value) {
                Ok(row) => Ok((name, row)),
                Err(damage) => Err(StoreError::Damaged {
                    path: self.dir.clone(),
                    what: format!("the record of {name:?}"),
                    damage,
                }),
            }
        };
        rows.into_iter().flatten().map(decode).collect()
    }

    /// All or none. Returns once they would survive a power cut.
    pub fn write(&mut self, entries: &[Entry]) -> Result<(), StoreError> {
        let mut batch = WriteBatch::default();
        for Entry { key, value } in entries {
            match value {
                Some(value) => batch.put(key, value),
                None => batch.delete(key),
            }
        }
        match &self.database {
            Some(database) => database.write(batch),
            None => self.database.insert(self.create()?).write(batch),
        }
    }

    fn create(&self) -> Result<Database, StoreError> {
        // Its rows were never read, and must not be written over.
        if Database::has_data(&self.dir.join("db")) {
            let cause =
                "another server has made it since this one started; give each its own data folder"
                    .to_owned();
            return Err(StoreError::Database { path: self.dir.clone(), cause });
        }
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let made = builder.recursive(true).create(&self.dir);
        made.map_err(|cause| StoreError::Io { path: self.dir.clone(), cause })?;
        Database::open(&self.dir.join("db"), true)
    }
}
