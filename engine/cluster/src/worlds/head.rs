//! What etcd has of a world, and the world that this stands for.

use std::path::Path;

use loam_store::Journal;
use serde::{Deserialize, Serialize};

use super::{
    objects::{Object, Objects},
    tree::Tree,
};
use crate::{
    Cluster,
    cluster::{from_json, to_json},
    error::Result,
};

/// What every server knows of a world. It is written once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorldEntry {
    pub seed: u64,
    /// The one server that has the world, if it is not in the store.
    pub pinned_to: Option<String>,
}

/// The world as of its last commit.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Head {
    /// That of the owner who has committed it.
    pub(super) fence: i64,
    pub(super) checkpoint: Object,
    pub(super) files: Object,
    /// The newest segment of the journal, and how many lead back from there to the checkpoint.
    pub(super) segment: Option<Object>,
    pub(super) segments: usize,
}

/// All that a head names.
#[derive(Default)]
pub(super) struct Contents {
    pub(super) checkpoint: Tree,
    pub(super) files: Tree,
    /// The oldest first.
    pub(super) segments: Vec<Object>,
}

impl Head {
    pub(super) fn key(cluster: &Cluster, world: &str) -> Vec<u8> {
        cluster.key(&format!("heads/{world}"))
    }

    /// With the revision at which it was committed.
    pub(super) fn read(cluster: &Cluster, world: &str) -> Result<Option<(Self, i64)>> {
        let found = cluster.etcd.get(&Self::key(cluster, world))?;
        found.map(|it| Ok((from_json(&it)?, it.mod_revision))).transpose()
    }

    /// The two trees, with no segments.
    pub(super) fn trees(&self, objects: &Objects) -> Result<Contents> {
        let (checkpoint, files) =
            (objects.get_json(&self.checkpoint)?, objects.get_json(&self.files)?);
        Ok(Contents { checkpoint, files, segments: Vec::new() })
    }

    /// Makes the world in an empty folder.
    pub(super) fn restore(&self, objects: &Objects, dir: &Path) -> Result<Contents> {
        let (mut contents, mut next, mut bodies) =
            (self.trees(objects)?, self.segment.clone(), Vec::new());
        while let Some(object) = next.take().filter(|_| bodies.len() < self.segments) {
            let body = objects.get(&object)?;
            next = decode_segment(&body).ok_or_else(|| objects.damaged(&object))?.0;
            contents.segments.insert(0, object);
            bodies.push(body);
        }
        contents.checkpoint.download(dir, objects)?;
        contents.files.download(dir, objects)?;
        let writes =
            bodies.iter().rev().filter_map(|it| decode_segment(it)).flat_map(|(_, writes)| writes);
        Journal::replay(dir, writes)?;
        Ok(contents)
    }
}

/// A segment is a sequence of parts, each after its length as a little-endian `u64`: its predecessor, and then the writes.
pub(super) fn encode_segment(predecessor: Option<&Object>, writes: &[Vec<u8>]) -> Vec<u8> {
    let (first, mut body) = (to_json(&predecessor), Vec::new());
    for part in [&first].into_iter().chain(writes) {
        body.extend((part.len() as u64).to_le_bytes());
        body.extend_from_slice(part);
    }
    body
}

fn decode_segment(mut body: &[u8]) -> Option<(Option<Object>, Vec<&[u8]>)> {
    let mut parts = Vec::new();
    while let Some((length, rest)) = body.split_first_chunk() {
        let part;
        (part, body) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
        parts.push(part);
    }
    let (first, writes) = parts.split_first()?;
    Some((serde_json::from_slice(first).ok()?, writes.to_vec()))
}
