//! A server's own records, such as accounts and bans: small tables in one RocksDB.

mod merge;
mod rows;
pub(crate) mod spare;

use std::{
    collections::BTreeMap,
    fs, io,
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::Arc,
};

use rocksdb::{Direction, WriteBatch};

pub use self::rows::{
    Account, Deletion, Letter, OwnedWorld, Sanction, StoredRole, StoredRoom, Table,
};
use self::spare::{Change, Spare};
use crate::{
    Damage, Origin, Record, StoreError,
    database::{Database, FolderGuard, error, finish_interrupted_repair, write_count},
    encoding::{
        key,
        value::{decode_value, encode_value},
    },
    files::{
        folder::{self, Lock},
        format,
        layout::{ACCOUNTS_FORMAT_FILE, ACCOUNTS_LOCK_FILE, DATABASE_DIR},
    },
};

const FORMAT: u32 = 2;

/// The database of a server's own records. Its folder is created by the first write, so a server
/// without records has no such folder.
pub struct AccountStore {
    dir: PathBuf,
    database: Option<Arc<Database>>,
    /// The spare copy, or `None` if the next write must make a new one.
    spare: Option<Spare>,
}

/// A change to one row.
#[derive(Clone, Debug)]
pub struct RowChange(Change);

impl RowChange {
    /// Sets the row of that name, or deletes it if `row` is `None`.
    pub fn new(table: Table, name: &str, row: Option<&impl Record>) -> Self {
        let key = table.key(name).into_bytes();
        let value = row.map(|row| encode_value(&key, row));
        Self((key, value))
    }

    /// From the bytes of [`key`](Self::key) and [`value`](Self::value). Fails unless they are a sound row.
    pub fn from_bytes(key: &[u8], value: Option<&[u8]>) -> Result<Self, Damage> {
        let table = Table::of_key(key).ok_or_else(|| Damage::unreadable("it is of no table"))?;
        value.map(|value| table.verify(key, value)).transpose()?;
        Ok(Self((key.to_vec(), value.map(<[u8]>::to_vec))))
    }

    /// The change that deletes this one's row.
    #[must_use]
    pub fn deletion(&self) -> Self {
        Self((self.key().to_vec(), None))
    }

    /// The table's byte, and then the name.
    pub fn key(&self) -> &[u8] {
        &self.0.0
    }

    pub fn value(&self) -> Option<&[u8]> {
        self.0.1.as_deref()
    }

    pub fn table(&self) -> Option<Table> {
        Table::of_key(self.key())
    }

    pub fn name(&self) -> String {
        String::from_utf8_lossy(&self.key()[1..]).into_owned()
    }

    /// `None` for a deletion, and for a row of another type.
    pub fn row<T: Record>(&self) -> Option<T> {
        decode_value(self.key(), self.value()?).ok()
    }
}

impl AccountStore {
    /// Opens the database. One damaged row is an error, since leaving it out would lift a ban or
    /// free a name.
    pub fn open(dir: &Path) -> Result<Self, StoreError> {
        let mut account_store = Self { dir: dir.to_owned(), database: None, spare: None };
        if has_records(dir)? {
            let database = open_database(dir, false)?;
            account_store.spare =
                Some(Spare::create(dir, database.last_write(), all_rows(dir, &database)?)?);
            account_store.database = Some(database);
        }
        Ok(account_store)
    }

    /// Opens the database read-only. This changes nothing, and works while a server has it open.
    pub fn open_to_read(dir: &Path) -> Result<Self, StoreError> {
        let database = has_records(dir)?.then(|| Database::open_to_read(&dir.join(DATABASE_DIR)));
        Ok(Self { dir: dir.to_owned(), database: database.transpose()?.map(Arc::new), spare: None })
    }

    /// Whether the folder has, or should have, any records. One that cannot be listed counts as having
    /// them, so that [`open`](Self::open) gets to report the error.
    pub fn exists(dir: &Path) -> bool {
        Database::has_data(&dir.join(DATABASE_DIR)).unwrap_or(true)
            || folder::is_marked(&dir.join(ACCOUNTS_LOCK_FILE))
    }

    pub fn read<T: Record>(&self, table: Table) -> Result<BTreeMap<String, T>, StoreError> {
        let rows = self.database.as_ref().map(|it| it.read_tagged(table as u8)).transpose()?;
        let decode = |(key, value): (Box<[u8]>, Box<[u8]>)| match decode_value(&key, &value) {
            Ok(row) => Ok((String::from_utf8_lossy(&key[1..]).into_owned(), row)),
            Err(damage) => Err(StoreError::Damaged {
                path: self.dir.clone(),
                what: table.describe(&key),
                damage,
            }),
        };
        rows.into_iter().flatten().map(decode).collect()
    }

    /// The rows of all tables.
    pub fn read_all(&self) -> Result<Vec<RowChange>, StoreError> {
        let rows = self.database.as_ref().map(|it| all_rows(&self.dir, it)).transpose()?;
        Ok(rows.into_iter().flatten().map(RowChange).filter(|it| it.table().is_some()).collect())
    }

    /// Writes the changes atomically, and returns once they would survive a power cut.
    pub fn write(&mut self, entries: &[RowChange]) -> Result<(), StoreError> {
        let database = match &self.database {
            Some(database) => database,
            None => self.database.insert(self.create()?),
        };
        let spare = match self.spare.take() {
            Some(spare) => spare,
            None => {
                Spare::create(&self.dir, database.last_write(), all_rows(&self.dir, database)?)?
            }
        };
        let changes: Vec<_> = entries.iter().map(|entry| entry.0.clone()).collect();
        let mut batch = WriteBatch::default();
        for (key, value) in &changes {
            match value {
                Some(value) => batch.put(key, value),
                None => batch.delete(key),
            }
        }
        // The spare copy comes first, so that it is never behind.
        let spare = spare.append(&self.dir, database.last_write() + 1, changes)?;
        database.write(batch)?;
        self.spare = spare;
        Ok(())
    }

    fn create(&self) -> Result<Arc<Database>, StoreError> {
        // The other server's rows were never read, and must not be overwritten.
        if folder::is_marked(&self.dir.join(ACCOUNTS_LOCK_FILE)) {
            let cause =
                "another server has made it since this one started; give each its own data folder";
            return Err(error(&self.dir, cause));
        }
        folder::create_private(&self.dir)?;
        open_database(&self.dir, true)
    }
}

/// Whether the folder has records. A database that is lost, or has lost files, is an error:
/// starting afresh would free every name.
pub(crate) fn has_records(dir: &Path) -> Result<bool, StoreError> {
    check_format(dir)?;
    finish_interrupted_repair(dir, ACCOUNTS_LOCK_FILE)?;
    match Database::has_data(&dir.join(DATABASE_DIR))? {
        false if folder::is_marked(&dir.join(ACCOUNTS_LOCK_FILE)) || spare::exists(dir) => {
            Err(StoreError::AccountsLost(dir.to_owned()))
        }
        has_data => Ok(has_data),
    }
}

pub(crate) fn write_format(dir: &Path) -> Result<(), StoreError> {
    folder::replace(&dir.join(ACCOUNTS_FORMAT_FILE), format!("format = {FORMAT}\n"))
}

/// Checks the format file. Call this before opening the database, since opening already changes its
/// files.
fn check_format(dir: &Path) -> Result<(), StoreError> {
    let path = dir.join(ACCOUNTS_FORMAT_FILE);
    let cause = match fs::read(&path).map(|it| format::check(&String::from_utf8_lossy(&it), FORMAT))
    {
        Ok(Ok(Some(_))) => return Ok(()),
        Ok(Ok(None)) => "it has no `format`".to_owned(),
        Ok(Err(cause)) => cause,
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
        Err(cause) => return Err(StoreError::Io { path, cause }),
    };
    Err(StoreError::Config { path, cause })
}

/// Reads every row. Fails if any is damaged.
fn all_rows(dir: &Path, database: &Database) -> Result<Vec<Change>, StoreError> {
    let mut rows = Vec::new();
    let scanned = database.scan(&[], &[], Direction::Forward, |key, value| {
        rows.extend((key != write_count::KEY).then(|| (key.to_vec(), Some(value.to_vec()))));
        ControlFlow::Continue(())
    });
    scanned.map_err(|cause| match cause {
        StoreError::Database { path, cause } => StoreError::Incomplete { path, cause },
        other => other,
    })?;
    for (key, value) in &rows {
        if let (Some(table), Some(value)) = (Table::of_key(key), value) {
            let what = || table.describe(key);
            let damaged =
                |damage| StoreError::Damaged { path: dir.to_owned(), what: what(), damage };
            table.verify(key, value).map_err(damaged)?;
        }
    }
    Ok(rows)
}

fn open_database(dir: &Path, is_new: bool) -> Result<Arc<Database>, StoreError> {
    let guard = FolderGuard::wait_for(dir)?;
    let in_use = || error(dir, "it is in use by another server or tool");
    let mut lock = Lock::Exclusive.take(&dir.join(ACCOUNTS_LOCK_FILE))?.ok_or_else(in_use)?;
    if !is_new {
        all_rows(dir, &Database::open_to_check(&dir.join(DATABASE_DIR))?)?;
    }
    write_format(dir)?;
    let database = Database::open(&dir.join(DATABASE_DIR), is_new)?;
    if is_new {
        let mut batch = WriteBatch::default();
        batch.put(key::ORIGIN, encode_value(key::ORIGIN, &Origin::new()));
        database.write(batch)?;
    }
    folder::mark(&mut lock, &dir.join(ACCOUNTS_LOCK_FILE))?;
    Ok(guard.register(database, lock))
}
