//! The right to commit to a world, which one server has at a time.
//!
//! A lease alone would not do: a process can pause for any time after it has looked at its clock. So etcd
//! checks each commit against the revision at which its sender made the world's owner key.

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant, UNIX_EPOCH},
};

use super::head::{Head, WorldEntry};
use crate::{
    Cluster, ClusterError, Section,
    cluster::to_json,
    error::Result,
    etcd::{Condition, Operation, Transaction},
    mutex::lock,
};

/// A room that has just closed may take a moment to let its world go.
const RELEASE_WAIT: Duration = Duration::from_secs(2);
const RETRY_PERIOD: Duration = Duration::from_millis(50);

/// Dropping it lets the world go.
pub(super) struct Fence {
    pub(super) cluster: Arc<Cluster>,
    pub(super) world: String,
    pub(super) number: i64,
    pub(super) lease: i64,
    /// Kept in the owner key, so that a commit which was given up cannot arrive after a later one.
    commits: u64,
}

impl Fence {
    pub(super) fn take(cluster: &Arc<Cluster>, world: &str) -> Result<Self> {
        let (cluster, world) = (Arc::clone(cluster), world.to_owned());
        if !lock(&cluster.fenced_worlds).insert(world.clone()) {
            return Err(ClusterError::InUse { world, server: cluster.server().to_owned() });
        }
        // It begins at the time, so that two fences of one server never have the same value.
        let commits = UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64;
        let mut fence = Self { cluster, world, number: 0, lease: 0, commits };
        let deadline = Instant::now() + RELEASE_WAIT;
        while let Some(server) = fence.try_to_take(None)? {
            if Instant::now() > deadline {
                return Err(ClusterError::InUse { world: fence.world.clone(), server });
            }
            thread::sleep(RETRY_PERIOD);
        }
        Ok(fence)
    }

    /// After the lease has ended. Returns whether the world was free, with its head still at that revision.
    pub(super) fn take_again(&mut self, head_revision: i64) -> Result<bool> {
        let head = Condition::ChangedAt(Head::key(&self.cluster, &self.world), head_revision);
        let mut holder = self.try_to_take(Some(head.clone()))?;
        if holder.as_deref() == Some(self.cluster.server()) {
            holder = self.try_to_take(Some(head))?;
        }
        Ok(holder.is_none())
    }

    /// Returns whether it was accepted. `entry` is for a world's first commit.
    pub(super) fn commit(&mut self, head: &Head, entry: Option<&WorldEntry>) -> Result<bool> {
        self.commits += 1;
        let (cluster, key, value) = (&self.cluster, self.key(), self.value());
        let fence = [
            Condition::CreatedAt(key.clone(), self.number),
            Condition::ValueBelow(key.clone(), value.clone()),
        ];
        let mut operations = vec![
            Operation::Put { key, value, lease: self.lease },
            Operation::Put { key: Head::key(cluster, &self.world), value: to_json(head), lease: 0 },
        ];
        let put_entry = |it| Operation::Put {
            key: Section::Worlds.key(cluster, &self.world),
            value: to_json(it),
            lease: 0,
        };
        operations.extend(entry.map(put_entry));
        Ok(cluster.apply(&Transaction::new(fence, operations))?.succeeded)
    }

    /// Takes the world out of the network. Returns whether that was accepted.
    pub(super) fn delete_world(&self) -> Result<bool> {
        let keys = [
            Head::key(&self.cluster, &self.world),
            Section::Worlds.key(&self.cluster, &self.world),
        ];
        let fence = Condition::CreatedAt(self.key(), self.number);
        Ok(self.cluster.apply(&Transaction::new([fence], keys.map(Operation::Delete)))?.succeeded)
    }

    /// Returns the server that is in the way, if any is.
    fn try_to_take(&mut self, condition: Option<Condition>) -> Result<Option<String>> {
        let (key, value, lease) = (self.key(), self.value(), self.cluster.lease.id());
        let conditions =
            Vec::from_iter([Condition::CreatedAt(key.clone(), 0)].into_iter().chain(condition));
        let put = Operation::Put { key: key.clone(), value, lease };
        let result = self.cluster.apply(&Transaction::new(conditions, [put]))?;
        if result.succeeded {
            (self.number, self.lease) = (result.header.revision, lease);
            return Ok(None);
        }
        let found = self.cluster.etcd.get(&key)?.unwrap_or_default();
        if found.lease == lease {
            // It is left from a try whose answer was lost, since this server takes one fence for a world at a time.
            let is_same = Condition::CreatedAt(key.clone(), found.create_revision);
            self.cluster.apply(&Transaction::new([is_same], [Operation::Delete(key)]))?;
        }
        let value = String::from_utf8(found.value).unwrap_or_default();
        Ok(Some(value.split_once(' ').unwrap_or_default().1.to_owned()))
    }

    fn key(&self) -> Vec<u8> {
        self.cluster.key(&format!("owners/{}", self.world))
    }

    fn value(&self) -> Vec<u8> {
        format!("{:020} {}", self.commits, self.cluster.server()).into_bytes()
    }
}

impl Drop for Fence {
    fn drop(&mut self) {
        let (key, cluster) = (self.key(), Arc::clone(&self.cluster));
        // The second is for a key that was taken by a try whose answer was lost.
        let own = [
            Condition::CreatedAt(key.clone(), self.number),
            Condition::ValueIs(key.clone(), self.value()),
        ];
        let delete_if = |condition| {
            Operation::Nested(Transaction::new([condition], [Operation::Delete(key.clone())]))
        };
        let (release, lease) = (Transaction::new([], own.map(delete_if)), cluster.lease.id());
        if cluster.apply(&release).is_err() {
            // Otherwise no other server could have the world for as long as this one runs.
            thread::spawn(move || {
                while cluster.lease.id() == lease && cluster.apply(&release).is_err() {
                    thread::sleep(RELEASE_WAIT);
                }
            });
        }
        lock(&self.cluster.fenced_worlds).remove(&self.world);
    }
}
