//! What the server remembers beside its worlds. It is all in memory, and written off the tick.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::IpAddr,
    ops::Deref,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use ipnet::IpNet;
use loam_jobs::{Mailbox, Pool, Priority};
use loam_protocol::PlayerName;
pub(super) use loam_store::{Account, KeptRoom, OwnedWorld, Sanction};
use loam_store::{DataFolder, Deletion, Entry, Ledger, Record, StoreError, Table as Tag};

const RETRY_PERIOD: Duration = Duration::from_secs(5);

pub(super) struct Records {
    /// This and the next four are by name in lower case; a ban can also be by address or range.
    pub(super) accounts: Table<Account>,
    pub(super) bans: Table<Sanction>,
    pub(super) mutes: Table<Sanction>,
    pub(super) allowed: Table<PlayerName>,
    pub(super) deletions: Table<Deletion>,
    /// By name in lower case.
    pub(super) rooms: Table<KeptRoom>,
    /// By folder.
    pub(super) worlds: Table<OwnedWorld>,
    /// Why the last write failed, if it did.
    pub(super) failure: Option<String>,
    unwritten: Vec<Entry>,
    retry_at: Duration,
    ledger: Arc<Mutex<Ledger>>,
    written: Mailbox<Result<(), (Vec<Entry>, StoreError)>>,
    pub(super) writer: Pool,
}

pub(super) struct Table<T> {
    tag: Tag,
    rows: BTreeMap<String, T>,
    changed: BTreeSet<String>,
    /// How often it has been changed.
    edits: u64,
}

impl<T> Deref for Table<T> {
    type Target = BTreeMap<String, T>;

    fn deref(&self) -> &Self::Target {
        &self.rows
    }
}

impl<T: Record> Table<T> {
    fn read(ledger: &Ledger, tag: Tag) -> Result<Self, StoreError> {
        Ok(Self { tag, rows: ledger.read(tag)?, changed: BTreeSet::new(), edits: 0 })
    }

    pub(super) fn insert(&mut self, name: String, row: T) {
        self.edits += 1;
        self.changed.insert(name.clone());
        self.rows.insert(name, row);
    }

    pub(super) fn edit(&mut self, name: &str) -> Option<&mut T> {
        let row = self.rows.get_mut(name)?;
        self.edits += 1;
        self.changed.insert(name.to_owned());
        Some(row)
    }

    pub(super) fn remove(&mut self, name: &str) -> Option<T> {
        self.edit(name)?;
        self.rows.remove(name)
    }

    fn take_changes(&mut self) -> impl Iterator<Item = Entry> {
        let changed = std::mem::take(&mut self.changed).into_iter();
        changed.map(|name| Entry::new(self.tag, &name, self.rows.get(&name)))
    }
}

impl Table<Sanction> {
    pub(super) fn in_force(&self, name: &str, wall_s: u64) -> Option<&Sanction> {
        self.get(name).filter(|it| it.until_s.is_none_or(|until_s| until_s > wall_s))
    }

    /// That of the address, or of any range that holds it.
    pub(super) fn in_force_at(&self, address: IpAddr, wall_s: u64) -> Option<&Sanction> {
        let holds = |key: &&String| {
            key.contains('/') && key.parse::<IpNet>().is_ok_and(|it| it.contains(&address))
        };
        let own = address.to_string();
        self.keys().filter(holds).chain([&own]).find_map(|key| self.in_force(key, wall_s))
    }

    pub(super) fn drop_expired(&mut self, wall_s: u64) {
        let expired =
            self.rows.extract_if(.., |_, it| it.until_s.is_some_and(|until_s| until_s <= wall_s));
        self.changed.extend(expired.map(|(name, _)| name));
    }
}

impl Records {
    pub(super) fn open(data: &DataFolder) -> Result<Self, StoreError> {
        let ledger = Ledger::open(&data.accounts())?;
        Ok(Self {
            accounts: Table::read(&ledger, Tag::Accounts)?,
            bans: Table::read(&ledger, Tag::Bans)?,
            mutes: Table::read(&ledger, Tag::Mutes)?,
            allowed: Table::read(&ledger, Tag::Allowed)?,
            deletions: Table::read(&ledger, Tag::Deletions)?,
            rooms: Table::read(&ledger, Tag::Rooms)?,
            worlds: Table::read(&ledger, Tag::Worlds)?,
            failure: None,
            unwritten: Vec::new(),
            retry_at: Duration::ZERO,
            ledger: Arc::new(Mutex::new(ledger)),
            written: Mailbox::new(1),
            writer: Pool::for_io("records"),
        })
    }

    /// It grows with each change.
    pub(super) fn edits(&self) -> u64 {
        let Self { accounts, bans, mutes, allowed, deletions, rooms, worlds, .. } = self;
        accounts.edits
            + bans.edits
            + mutes.edits
            + allowed.edits
            + deletions.edits
            + rooms.edits
            + worlds.edits
    }

    /// Begins a write if one is due. Returns whether all so far has been written, or has failed to be.
    pub(super) fn save(&mut self, now: Duration) -> bool {
        self.collect(now);
        if self.written.is_idle() && now >= self.retry_at {
            self.begin();
        }
        self.written.is_idle()
    }

    pub(super) fn wait(&mut self) {
        self.written.wait_for_all();
    }

    pub(super) fn save_and_wait(&mut self) -> Result<(), String> {
        for _ in 0..2 {
            self.begin();
            self.wait();
            self.collect(Duration::ZERO);
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn begin(&mut self) {
        if !self.written.is_idle() {
            return;
        }
        let mut entries = std::mem::take(&mut self.unwritten);
        entries.extend(self.accounts.take_changes().chain(self.allowed.take_changes()));
        entries.extend(self.bans.take_changes().chain(self.mutes.take_changes()));
        entries.extend(self.rooms.take_changes().chain(self.worlds.take_changes()));
        entries.extend(self.deletions.take_changes());
        if !entries.is_empty() {
            let ledger = Arc::clone(&self.ledger);
            let write = move || {
                let result = ledger.lock().unwrap_or_else(PoisonError::into_inner).write(&entries);
                result.map_err(|cause| (entries, cause))
            };
            let ticket = self.written.submit(&self.writer, Priority::Urgent, write);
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
