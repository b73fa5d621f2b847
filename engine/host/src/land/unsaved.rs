//! Audit entries and claims on their way into a save point.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, UNIX_EPOCH},
};

use loam_sim::{AuditEntry, Estate, Sim};

/// What is not durable yet.
#[derive(Default)]
pub(super) struct UnsavedRecords {
    /// One list for each tick.
    audit_entries: Vec<Arc<[AuditEntry]>>,
    /// Changed claims, by the owner's identity.
    estates: BTreeMap<String, Estate>,
    pub(super) bytes: usize,
    /// What the calendar said when the room's clock said 0.
    epoch: Duration,
}

/// The records that one save point holds.
#[derive(Clone)]
pub(super) struct RecordBatch {
    pub(super) audit_entries: Vec<Arc<[AuditEntry]>>,
    pub(super) estates: Vec<Estate>,
}

impl UnsavedRecords {
    /// Seconds since 1970. They never run backwards, even if the calendar is set back.
    pub(super) fn wall_s(&mut self, now: Duration) -> u64 {
        let calendar = UNIX_EPOCH.elapsed().unwrap_or_default();
        self.epoch = self.epoch.max(calendar.saturating_sub(now));
        (self.epoch + now).as_secs()
    }

    pub(super) fn take_from(&mut self, sim: &mut Sim, now: Duration) {
        self.estates.extend(sim.world.claims.take_changed());
        let (mut audit_entries, time_s) = (sim.take_audit_entries(), self.wall_s(now));
        if !audit_entries.is_empty() {
            audit_entries.iter_mut().for_each(|entry| entry.time_s = time_s);
            self.bytes += memory_bytes(&audit_entries);
            self.audit_entries.push(audit_entries.into());
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.audit_entries.is_empty() && self.estates.is_empty()
    }

    pub(super) fn batch(&self) -> RecordBatch {
        RecordBatch {
            audit_entries: self.audit_entries.clone(),
            estates: self.estates.values().cloned().collect(),
        }
    }

    /// Call this once the batch is durable.
    pub(super) fn forget(&mut self, saved: &RecordBatch) {
        self.bytes -= self
            .audit_entries
            .drain(..saved.audit_entries.len())
            .map(|it| memory_bytes(&it))
            .sum::<usize>();
        for estate in &saved.estates {
            if self.estates.get(&estate.owner.identity()) == Some(estate) {
                self.estates.remove(&estate.owner.identity());
            }
        }
    }
}

fn memory_bytes(audit_entries: &[AuditEntry]) -> usize {
    audit_entries.iter().map(AuditEntry::memory_bytes).sum()
}
