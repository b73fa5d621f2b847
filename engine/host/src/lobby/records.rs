//! What the server remembers beside its worlds. Each part keeps its own tables in memory, and one
//! writer stores their changes off the tick.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Deref,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use loam_cluster::ClusterError;
use loam_jobs::{Mailbox, Pool, Priority};
use loam_store::{AccountStore, DataFolder, Record, RowChange, StoreError, Table};

const RETRY_PERIOD: Duration = Duration::from_secs(5);

/// Rows by key, which remembers the keys that have changed.
pub(crate) struct RecordTable<T> {
    table: Table,
    rows: BTreeMap<String, T>,
    changed: BTreeSet<String>,
    edit_count: u64,
}

/// A part of the lobby that has tables.
pub(crate) trait Stored {
    fn visit_tables(&mut self, visit: &mut dyn FnMut(&mut dyn AnyTable));
}

/// A [`RecordTable`] of any type of row.
pub(crate) trait AnyTable {
    /// Grows with each change.
    fn edit_count(&self) -> u64;

    fn take_changes(&mut self, changes: &mut Vec<RowChange>);

    /// Takes over a row as the network has it, if it is one of this table's.
    fn adopt(&mut self, row: &RowChange);
}

pub(crate) struct RecordWriter {
    /// Why the last write failed, if it did.
    failure: Option<String>,
    unwritten: Vec<RowChange>,
    retry_at: Duration,
    /// `None` in a network, where `lobby::sync` stores the changes.
    account_store: Option<Arc<Mutex<AccountStore>>>,
    written: Mailbox<Result<(), (Vec<RowChange>, StoreError)>>,
    worker: Pool,
}

impl<T> Deref for RecordTable<T> {
    type Target = BTreeMap<String, T>;

    fn deref(&self) -> &Self::Target {
        &self.rows
    }
}

impl<T> RecordTable<T> {
    pub(crate) fn insert(&mut self, key: String, row: T) {
        self.edit_count += 1;
        self.changed.insert(key.clone());
        self.rows.insert(key, row);
    }

    pub(crate) fn edit(&mut self, key: &str) -> Option<&mut T> {
        let row = self.rows.get_mut(key)?;
        self.edit_count += 1;
        self.changed.insert(key.to_owned());
        Some(row)
    }

    pub(crate) fn remove(&mut self, key: &str) -> Option<T> {
        self.edit(key)?;
        self.rows.remove(key)
    }

    /// Drops rows that no longer matter. It does not count as an edit, so no answer waits for it.
    pub(crate) fn prune(&mut self, is_obsolete: impl Fn(&T) -> bool) {
        let pruned = self.rows.extract_if(.., |_, row| is_obsolete(row));
        self.changed.extend(pruned.map(|(key, _)| key));
    }
}

impl<T: Record> AnyTable for RecordTable<T> {
    fn edit_count(&self) -> u64 {
        self.edit_count
    }

    fn take_changes(&mut self, changes: &mut Vec<RowChange>) {
        for key in std::mem::take(&mut self.changed) {
            changes.push(RowChange::new(self.table, &key, self.rows.get(&key)));
        }
    }

    fn adopt(&mut self, row: &RowChange) {
        if row.table() == Some(self.table) {
            match row.row() {
                Some(value) => self.rows.insert(row.name(), value),
                None => self.rows.remove(&row.name()),
            };
        }
    }
}

impl<const N: usize> Stored for [&mut dyn Stored; N] {
    fn visit_tables(&mut self, visit: &mut dyn FnMut(&mut dyn AnyTable)) {
        for part in self {
            part.visit_tables(visit);
        }
    }
}

impl RecordWriter {
    /// Refuses a network's folder, where nothing would read what is written.
    pub(crate) fn open(data: &DataFolder) -> Result<Self, StoreError> {
        let in_network = |cause: ClusterError| StoreError::Config {
            path: data.accounts(),
            cause: cause.to_string(),
        };
        loam_cluster::check_single(data.path()).map_err(in_network)?;
        Ok(Self::over(Some(AccountStore::open(&data.accounts())?)))
    }

    /// With no store, its tables begin empty.
    pub(crate) fn over(own: Option<AccountStore>) -> Self {
        Self {
            failure: None,
            unwritten: Vec::new(),
            retry_at: Duration::ZERO,
            account_store: own.map(|it| Arc::new(Mutex::new(it))),
            written: Mailbox::new(1),
            worker: Pool::for_io("records"),
        }
    }

    pub(crate) fn load<T: Record>(&self, table: Table) -> Result<RecordTable<T>, StoreError> {
        let read = self
            .account_store
            .as_ref()
            .map(|it| it.lock().unwrap_or_else(PoisonError::into_inner).read(table));
        let rows = read.transpose()?.unwrap_or_default();
        Ok(RecordTable { table, rows, changed: BTreeSet::new(), edit_count: 0 })
    }

    pub(crate) fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    pub(crate) fn set_failure(&mut self, cause: Option<String>) {
        self.failure = cause;
    }

    /// Begins a write if one is due. Returns whether all changes so far have been written, or have
    /// failed to be.
    pub(crate) fn save(&mut self, parts: &mut dyn Stored, now: Duration) -> bool {
        self.collect(now);
        if now >= self.retry_at {
            self.begin(parts);
        }
        self.written.is_idle()
    }

    pub(crate) fn wait(&mut self) {
        self.written.wait_for_all();
    }

    pub(crate) fn save_and_wait(&mut self, parts: &mut dyn Stored) -> Result<(), String> {
        // The first round may only end a write that was under way.
        for _ in 0..2 {
            self.begin(parts);
            self.wait();
            self.collect(Duration::ZERO);
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Runs other file work on the writer's thread, after any write that waits.
    pub(crate) fn run_in_background(&self, job: impl FnOnce() + Send + 'static) {
        if let Some(ticket) = Mailbox::new(1).submit(&self.worker, Priority::Background, job) {
            ticket.detach();
        }
    }

    fn begin(&mut self, parts: &mut dyn Stored) {
        let Some(account_store) = self.account_store.as_ref().filter(|_| self.written.is_idle())
        else {
            return;
        };
        let mut entries = std::mem::take(&mut self.unwritten);
        parts.visit_tables(&mut |table| table.take_changes(&mut entries));
        if !entries.is_empty() {
            let account_store = Arc::clone(account_store);
            let write = move || {
                let result =
                    account_store.lock().unwrap_or_else(PoisonError::into_inner).write(&entries);
                result.map_err(|cause| (entries, cause))
            };
            let ticket = self.written.submit(&self.worker, Priority::Urgent, write);
            ticket.expect("nothing else is urgent for the writer").detach();
        }
    }

    fn collect(&mut self, now: Duration) {
        match self.written.take() {
            Some(Ok(())) => self.failure = None,
            Some(Err((entries, cause))) => {
                if self.failure.replace(cause.to_string()).is_none() {
                    tracing::error!(
                        "accounts could not be saved, which is tried again until it works: {cause}"
                    );
                }
                (self.unwritten, self.retry_at) = (entries, now + RETRY_PERIOD);
            }
            None => {}
        }
    }
}
