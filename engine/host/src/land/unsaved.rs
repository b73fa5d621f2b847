//! Deeds and claims on their way into a save point.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, UNIX_EPOCH},
};

use loam_sim::{Deed, Estate, Sim};

/// What is not durable yet.
#[derive(Default)]
pub(super) struct UnsavedRecords {
    /// One list for each tick.
    deeds: Vec<Arc<[Deed]>>,
    /// Changed claims, by the owner's identity.
    estates: BTreeMap<String, Estate>,
    pub(super) bytes: usize,
    /// What the calendar said when the room's clock said 0.
    epoch: Duration,
}

/// The records that one save point holds.
#[derive(Clone)]
pub(super) struct RecordBatch {
    pub(super) deeds: Vec<Arc<[Deed]>>,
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
        let (mut deeds, time_s) = (sim.take_deeds(), self.wall_s(now));
        if !deeds.is_empty() {
            deeds.iter_mut().for_each(|deed| deed.time_s = time_s);
            self.bytes += memory_bytes(&deeds);
            self.deeds.push(deeds.into());
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.deeds.is_empty() && self.estates.is_empty()
    }

    pub(super) fn batch(&self) -> RecordBatch {
        RecordBatch { deeds: self.deeds.clone(), estates: self.estates.values().cloned().collect() }
    }

    /// Call this once the batch is durable.
    pub(super) fn forget(&mut self, saved: &RecordBatch) {
        self.bytes -=
            self.deeds.drain(..saved.deeds.len()).map(|it| memory_bytes(&it)).sum::<usize>();
        for estate in &saved.estates {
            if self.estates.get(&estate.owner.identity()) == Some(estate) {
                self.estates.remove(&estate.owner.identity());
            }
        }
    }
}

fn memory_bytes(deeds: &[Deed]) -> usize {
    deeds.iter().map(Deed::memory_bytes).sum()
}
