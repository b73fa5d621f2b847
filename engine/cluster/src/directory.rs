//! A watched copy of the keys that every lobby needs, and writes to them. Threads do all that waits.
//!
//! Writes go in rounds, one at a time. A round's outcome comes only once the copy shows it. So whoever
//! compares what they want with the copy, between rounds, needs to remember nothing of what they have written.

use std::{
    collections::HashMap,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use crossbeam::channel::{Receiver, Sender, unbounded};

use crate::{
    Cluster,
    error::{Result, setup},
    etcd::{Condition, KeyValue, Operation, Transaction, WatchEnd},
};

/// etcd takes 128 operations and 1.5 MiB in a transaction.
const WRITES_PER_TRANSACTION_MAX: usize = 100;
const BYTES_PER_TRANSACTION_MAX: usize = 512 << 10;
const RETRY_PERIOD: Duration = Duration::from_millis(200);
const PREFIX: &str = "live/";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Section {
    Servers,
    /// What a server has last told the others.
    Notes,
    Players,
    /// The rooms that are to be open.
    Plans,
    /// Which server has each of them.
    Rooms,
    Records,
    Worlds,
}

/// A key's new value, or `None` if it has gone.
pub struct Change {
    pub section: Section,
    pub name: String,
    pub value: Option<Vec<u8>>,
}

/// It is made only if the key, and any that it `depends_on`, are still as the copy has them.
pub struct Write {
    pub section: Section,
    pub name: String,
    pub value: Option<Vec<u8>>,
    pub depends_on: Option<(Section, String)>,
}

/// The copy shows which writes of a round were made. After an error, any may yet show.
pub type Outcome = Result<(), String>;

pub struct Directory {
    cluster: Arc<Cluster>,
    /// The revision at which each key has last changed.
    revisions: HashMap<Vec<u8>, i64>,
    revision: i64,
    news: Receiver<News>,
    rounds: Sender<Vec<Transaction>>,
    round: Round,
}

enum Round {
    None,
    Sent,
    /// The outcome waits until the copy has reached that revision.
    Applied(Outcome, i64),
}

enum News {
    /// Each with whether it is a deletion.
    Changes(Vec<(KeyValue, bool)>),
    Everything(Vec<KeyValue>, i64),
    Outcome(Outcome, i64),
}

impl Section {
    const ALL: [Self; 7] = [
        Self::Servers,
        Self::Notes,
        Self::Players,
        Self::Plans,
        Self::Rooms,
        Self::Records,
        Self::Worlds,
    ];

    /// Whether its keys go when their server does.
    fn is_leased(self) -> bool {
        matches!(self, Self::Servers | Self::Notes | Self::Players | Self::Rooms)
    }

    fn word(self) -> &'static str {
        ["servers", "notes", "players", "plans", "rooms", "records", "worlds"][self as usize]
    }

    pub(crate) fn key(self, cluster: &Cluster, name: &str) -> Vec<u8> {
        cluster.key(&format!("{PREFIX}{}/{name}", self.word()))
    }
}

impl Directory {
    /// Blocks until it has read all keys, which the first [`poll`](Self::poll) then gives.
    pub fn open(cluster: Arc<Cluster>) -> Result<Self> {
        let ((tell, news), (rounds, to_write)) = (unbounded(), unbounded::<Vec<Transaction>>());
        let (everything, revision) = cluster.etcd.list(&cluster.key(PREFIX))?;
        _ = tell.send(News::Everything(everything, revision));
        let (watcher, writer, tell_outcome) =
            (Arc::clone(&cluster), Arc::clone(&cluster), tell.clone());
        let write = move || {
            for round in to_write {
                let (outcome, revision) = apply_all(&writer, round).map_or_else(
                    |cause| (Err(cause.to_string()), 0),
                    |revision| (Ok(()), revision),
                );
                if outcome.is_err() {
                    thread::sleep(RETRY_PERIOD);
                }
                _ = tell_outcome.send(News::Outcome(outcome, revision));
            }
        };
        let spawn = |name: &str| thread::Builder::new().name(name.to_owned());
        spawn("etcd-write").spawn(write).map_err(setup)?;
        spawn("etcd-watch").spawn(move || watch(&watcher, revision, &tell)).map_err(setup)?;
        Ok(Self {
            cluster,
            revisions: HashMap::new(),
            revision: 0,
            news,
            rounds,
            round: Round::None,
        })
    }

    /// Waits until a server of this one's name, which may be this one before a crash, is gone. One that
    /// `is_predecessor` is known to be dead. Returns the value of one that stays.
    pub fn await_own_name(
        cluster: &Cluster,
        is_predecessor: impl Fn(&[u8]) -> bool,
    ) -> Result<Option<Vec<u8>>> {
        let deadline = Instant::now() + cluster.config.lease * 3 / 2;
        while let Some(other) =
            cluster.etcd.get(&Section::Servers.key(cluster, cluster.server()))?
        {
            if is_predecessor(&other.value) {
                cluster.etcd.revoke_lease(other.lease)?;
            } else if Instant::now() > deadline {
                return Ok(Some(other.value));
            }
            thread::sleep(RETRY_PERIOD);
        }
        Ok(None)
    }

    /// What has changed, in order, and the outcome of the round if that is over.
    pub fn poll(&mut self) -> (Vec<Change>, Option<Outcome>) {
        let mut changes = Vec::new();
        while let Ok(news) = self.news.try_recv() {
            let found = match news {
                News::Changes(found) => found,
                News::Everything(all, revision) => {
                    self.revision = revision;
                    self.differences(all)
                }
                News::Outcome(outcome, revision) => {
                    self.round = Round::Applied(outcome, revision);
                    continue;
                }
            };
            changes
                .extend(found.into_iter().filter_map(|(found, is_gone)| self.note(found, is_gone)));
        }
        let outcome = match std::mem::replace(&mut self.round, Round::None) {
            Round::Applied(outcome, revision) if revision <= self.revision => Some(outcome),
            unfinished => {
                self.round = unfinished;
                None
            }
        };
        (changes, outcome)
    }

    pub fn is_writing(&self) -> bool {
        !matches!(self.round, Round::None)
    }

    /// Begins a round, in which no key may be written twice. `notes` go to every server, after the writes.
    pub fn write(&mut self, writes: Vec<Write>, notes: Vec<u8>) {
        let cluster = &*self.cluster;
        let put = |section: Section, key, value| Operation::Put {
            key,
            value,
            lease: if section.is_leased() { cluster.lease.id() } else { 0 },
        };
        let unchanged = |key: Vec<u8>| {
            let revision = self.revisions.get(&key).copied().unwrap_or(0);
            Condition::ChangedAt(key, revision)
        };
        let guarded = |Write { section, name, value, depends_on }| {
            let key = section.key(cluster, &name);
            let keys = [key.clone()]
                .into_iter()
                .chain(depends_on.map(|(section, name)| section.key(cluster, &name)));
            let operation =
                value.map_or(Operation::Delete(key.clone()), |value| put(section, key, value));
            Transaction::new(Vec::from_iter(keys.map(unchanged)), [operation])
        };
        // This write always succeeds, so the watch is sure to reach the round's revision.
        let last = put(Section::Notes, Section::Notes.key(cluster, cluster.server()), notes);
        let round = writes.into_iter().map(guarded).chain([Transaction::new([], [last])]).collect();
        _ = self.rounds.send(round);
        self.round = Round::Sent;
    }

    /// The changes that lead from the copy to `all`.
    fn differences(&self, all: Vec<KeyValue>) -> Vec<(KeyValue, bool)> {
        let mut gone = self.revisions.clone();
        let changed = Vec::from_iter(
            all.into_iter().filter(|it| gone.remove(&it.key) != Some(it.mod_revision)),
        );
        let gone = gone.into_keys().map(|key| (KeyValue { key, ..KeyValue::default() }, true));
        gone.chain(changed.into_iter().map(|it| (it, false))).collect()
    }

    fn note(&mut self, found: KeyValue, is_gone: bool) -> Option<Change> {
        self.revision = self.revision.max(found.mod_revision);
        if is_gone {
            self.revisions.remove(&found.key);
        } else {
            self.revisions.insert(found.key.clone(), found.mod_revision);
        }
        let (word, name) =
            str::from_utf8(found.key.strip_prefix(self.cluster.key(PREFIX).as_slice())?)
                .ok()?
                .split_once('/')?;
        Some(Change {
            section: Section::ALL.into_iter().find(|it| it.word() == word)?,
            name: name.to_owned(),
            value: (!is_gone).then_some(found.value),
        })
    }
}

/// Applies them in order, and returns the revision after all.
pub(crate) fn apply_all(
    cluster: &Cluster,
    all: impl IntoIterator<Item = Transaction>,
) -> Result<i64> {
    batches(all).iter().try_fold(0, |_, batch| Ok(cluster.apply(batch)?.header.revision))
}

/// Nests transactions in as few as etcd takes.
fn batches(all: impl IntoIterator<Item = Transaction>) -> Vec<Transaction> {
    let (mut batches, mut bytes) = (Vec::<Transaction>::new(), 0);
    for transaction in all {
        let size =
            |it: &Operation| if let Operation::Put { value, .. } = it { value.len() } else { 0 };
        let own_bytes: usize = transaction.operations.iter().map(size).sum();
        bytes += own_bytes;
        match batches.last_mut() {
            Some(last)
                if last.operations.len() < WRITES_PER_TRANSACTION_MAX
                    && bytes <= BYTES_PER_TRANSACTION_MAX =>
            {
                last.operations.push(Operation::Nested(transaction))
            }
            _ => {
                batches.push(Transaction::new([], [Operation::Nested(transaction)]));
                bytes = own_bytes;
            }
        }
    }
    batches
}

/// Runs until nobody listens.
fn watch(cluster: &Cluster, mut revision: i64, tell: &Sender<News>) {
    let prefix = cluster.key(PREFIX);
    while tell.send(News::Changes(Vec::new())).is_ok() {
        let end = cluster.etcd.watch(&prefix, revision, |changes| {
            revision = changes.last().map_or(revision, |(last, _)| last.mod_revision);
            tell.send(News::Changes(changes)).is_ok()
        });
        match end {
            Ok(WatchEnd::Resume) => {}
            Ok(WatchEnd::Gap) => {
                if let Ok((everything, now)) = cluster.etcd.list(&prefix) {
                    revision = now;
                    _ = tell.send(News::Everything(everything, now));
                }
            }
            Err(cause) => {
                tracing::debug!("{cause}");
                thread::sleep(RETRY_PERIOD);
            }
        }
    }
}
