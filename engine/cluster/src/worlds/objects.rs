//! A world's objects in the store. None is ever changed, and each is checked when it is read.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Cluster, ClusterError,
    bucket::Bucket,
    cluster::to_json,
    error::{Result, setup},
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Object {
    /// `FENCE-SERIAL`, so that no two owners write the same one.
    pub(super) name: String,
    hash: String,
}

#[derive(Clone)]
pub(super) struct Objects {
    cluster: Arc<Cluster>,
    folder: String,
    serial: Arc<AtomicU64>,
}

impl Objects {
    pub(super) fn of(cluster: &Arc<Cluster>, world: &str) -> Self {
        let escape = |byte: u8| match byte {
            b'-' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).to_string(),
            _ => format!("_{byte:02x}"),
        };
        let folder =
            format!("{}/{}/", cluster.charter.id, String::from_iter(world.bytes().map(escape)));
        Self { cluster: Arc::clone(cluster), folder, serial: Arc::default() }
    }

    pub(super) fn put(&self, fence: i64, bytes: &[u8]) -> Result<Object> {
        let packed = zstd::bulk::compress(bytes, 1).map_err(setup)?;
        let name = format!("{fence}-{}", self.serial.fetch_add(1, Relaxed));
        self.bucket()?.put(&self.path(&name), &packed)?;
        self.cluster.counters.objects.fetch_add(1, Relaxed);
        self.cluster.counters.object_bytes.fetch_add(packed.len() as u64, Relaxed);
        Ok(Object { name, hash: blake3::hash(&packed).to_string() })
    }

    pub(super) fn get(&self, object: &Object) -> Result<Vec<u8>> {
        let packed = self
            .bucket()?
            .get(&self.path(&object.name))?
            .ok_or_else(|| self.flaw(object, "is missing"))?;
        let is_whole = blake3::hash(&packed).to_string() == object.hash;
        is_whole
            .then(|| zstd::decode_all(&packed[..]).ok())
            .flatten()
            .ok_or_else(|| self.damaged(object))
    }

    pub(super) fn put_json(&self, fence: i64, value: &impl Serialize) -> Result<Object> {
        self.put(fence, &to_json(value))
    }

    pub(super) fn get_json<T: DeserializeOwned>(&self, object: &Object) -> Result<T> {
        serde_json::from_slice(&self.get(object)?).map_err(|_| self.damaged(object))
    }

    /// The names of those that were written under this fence or an earlier one.
    pub(super) fn list_up_to(&self, fence: i64) -> Result<Vec<String>> {
        let mut names = self.bucket()?.list(&self.folder)?;
        names.retain(|name| {
            name.split('-').next().and_then(|it| it.parse().ok()).is_some_and(|it: i64| it <= fence)
        });
        Ok(names)
    }

    pub(super) fn delete(&self, names: &[String]) -> Result<()> {
        names.iter().try_for_each(|name| self.bucket()?.delete(&self.path(name)))
    }

    pub(super) fn damaged(&self, object: &Object) -> ClusterError {
        self.flaw(object, "is damaged")
    }

    fn flaw(&self, object: &Object, flaw: &'static str) -> ClusterError {
        ClusterError::Object { name: self.path(&object.name), flaw }
    }

    fn path(&self, name: &str) -> String {
        format!("{}{name}", self.folder)
    }

    fn bucket(&self) -> Result<&Bucket> {
        self.cluster.bucket.as_ref().ok_or_else(|| {
            setup("the world is in the network's store, and cluster.store is not set")
        })
    }
}
