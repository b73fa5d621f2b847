//! Accounts, bans and the other records, between the lobby's tables and etcd.
//!
//! The tables show what etcd has, with this server's changes on top until those have landed.

use std::{
    collections::{BTreeMap, HashMap},
    time::Duration,
};

use loam_cluster::{Section, Write};
use loam_store::RowChange;

use crate::lobby::records::Stored;

#[derive(Default)]
pub(super) struct SharedRecords {
    /// The values that etcd has, by key.
    known: HashMap<Vec<u8>, RowChange>,
    pending: BTreeMap<Vec<u8>, Pending>,
}

struct Pending {
    row: RowChange,
    /// The values that have been sent on top of the known one. Any of them may land.
    sent: Vec<RowChange>,
    since: Duration,
}

/// What another server has done to a row of this one's tables.
pub(super) struct Adopted {
    pub(super) old: RowChange,
    pub(super) new: RowChange,
}

impl SharedRecords {
    /// Call before [`receive`](Self::receive).
    pub(super) fn take_own(&mut self, tables: &mut dyn Stored, now: Duration) {
        let mut changes = Vec::new();
        tables.visit_tables(&mut |table| table.take_changes(&mut changes));
        for row in changes {
            let key = row.key().to_vec();
            let (sent, since) =
                self.pending.remove(&key).map_or((Vec::new(), now), |it| (it.sent, it.since));
            if !sent.is_empty() || self.known(&row).value() != row.value() {
                self.pending.insert(key, Pending { row, sent, since });
            }
        }
    }

    /// `None` if the tables stay as they are.
    pub(super) fn receive(
        &mut self,
        tables: &mut dyn Stored,
        name: &str,
        value: Option<&[u8]>,
    ) -> Option<Adopted> {
        let unreadable = |damage: &_| {
            tracing::error!("etcd's record {name:?} cannot be read, and is ignored: {damage}")
        };
        let theirs = RowChange::from_bytes(name.as_bytes(), value).inspect_err(unreadable).ok()?;
        let (key, base) = (theirs.key().to_vec(), self.known(&theirs));
        match value {
            Some(_) => self.known.insert(key.clone(), theirs.clone()),
            None => self.known.remove(&key),
        };
        let (old, new) = match self.pending.remove(&key) {
            None => (base, theirs),
            Some(Pending { row, sent, since }) => {
                let is_own = sent.iter().any(|it| it.value() == theirs.value());
                let merged = if is_own { row.clone() } else { row.rebased(&base, &theirs) };
                if merged.value() != theirs.value() {
                    self.pending
                        .insert(key, Pending { row: merged.clone(), sent: Vec::new(), since });
                }
                (row, merged)
            }
        };
        if old.value() == new.value() {
            return None;
        }
        tables.visit_tables(&mut |table| table.adopt(&new));
        Some(Adopted { old, new })
    }

    /// Call only for a round that is sent.
    pub(super) fn writes(&mut self) -> Vec<Write> {
        // Deleting what is not there makes no change that could be seen to land.
        self.pending.retain(|key, it| it.row.value().is_some() || self.known.contains_key(key));
        let write = |it: &mut Pending| {
            if it.sent.last().is_none_or(|last| last.value() != it.row.value()) {
                it.sent.push(it.row.clone());
            }
            let name = String::from_utf8_lossy(it.row.key()).into_owned();
            Write {
                section: Section::Records,
                name,
                value: it.row.value().map(<[u8]>::to_vec),
                depends_on: None,
            }
        };
        self.pending.values_mut().map(write).collect()
    }

    /// When the oldest change that has not landed was made.
    pub(super) fn pending_since(&self) -> Option<Duration> {
        self.pending.values().map(|it| it.since).min()
    }

    fn known(&self, row: &RowChange) -> RowChange {
        self.known.get(row.key()).cloned().unwrap_or_else(|| row.deletion())
    }
}
