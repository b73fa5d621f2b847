//! Messages that are sent as datagrams. They may be lost, because a newer one soon follows.

use std::time::Duration;

use bytes::Bytes;
use loam_physics::{Body, Input};
use serde::{Deserialize, Serialize};

use crate::{
    CellPos, CodecError, EntityId, Epoch, PackedPose, Pose, Wire,
    encoding::codec::{DATAGRAM_BYTES_MAX, to_bytes},
    messages::pose_bits::PoseBits,
};

/// The most inputs in one batch: up to six new ones, and earlier ones again in case their datagram was
/// lost.
pub const INPUTS_PER_BATCH_MAX: usize = 18;
/// In a full room, each side sends once in this time.
pub const SPARSE_PERIOD: Duration = Duration::from_millis(100);
/// The most poses in one part. Small parts leave little of a datagram unused.
const POSES_PER_PART_MAX: usize = 32;

/// Consecutive inputs. They are numbered from 1 in each epoch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputBatch {
    pub epoch: Epoch,
    pub last_number: u32,
    pub inputs: Vec<Input>,
}

impl Wire for InputBatch {
    const BYTES_MAX: usize = DATAGRAM_BYTES_MAX;
}

/// Some of one tick's movement. Each datagram is complete in itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub header: SnapshotHeader,
    pub parts: Vec<SnapshotPart>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SnapshotHeader {
    pub epoch: Epoch,
    /// The server's clock, which orders snapshots and paces interpolation.
    pub time_ms: u64,
    /// Whether the room is full, so that the client is to send only once in [`SPARSE_PERIOD`].
    pub is_sparse: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SnapshotPart {
    /// The player's own body, as it is after the input of that number.
    Body {
        input: u32,
        body: Body,
    },
    Poses {
        cell: CellPos,
        poses: PoseBits,
    },
}

impl SnapshotPart {
    pub fn encode_onto(&self, bytes: &mut Vec<u8>) {
        *bytes = to_bytes(self, std::mem::take(bytes));
    }

    /// Splits a cell's poses, which are in the order of their ids, into parts. Those are encoded once for all who see the cell.
    pub fn of_poses(cell: CellPos, poses: &[(EntityId, PackedPose)]) -> impl Iterator<Item = Self> {
        poses
            .chunks(POSES_PER_PART_MAX)
            .map(move |it| Self::Poses { cell, poses: PoseBits::new(it) })
    }

    /// The poses of this part, if it has any.
    pub fn poses(&self) -> impl Iterator<Item = (EntityId, Pose)> {
        let poses = match self {
            Self::Poses { cell, poses } => Some((*cell, poses)),
            Self::Body { .. } => None,
        };
        poses
            .into_iter()
            .flat_map(|(cell, poses)| poses.iter().map(move |(id, it)| (id, it.unpack(cell))))
    }
}

impl Snapshot {
    pub fn decode(bytes: &[u8]) -> Result<Self, CodecError> {
        let (header, mut rest) = postcard::take_from_bytes(bytes).map_err(CodecError::malformed)?;
        let mut parts = Vec::new();
        while !rest.is_empty() {
            let (part, after) = postcard::take_from_bytes(rest).map_err(CodecError::malformed)?;
            parts.push(part);
            rest = after;
        }
        Ok(Self { header, parts })
    }
}

/// Packs encoded parts into as few datagrams as will hold them.
pub struct SnapshotWriter {
    header: SnapshotHeader,
    datagrams: Vec<Vec<u8>>,
}

impl SnapshotWriter {
    pub fn new(header: SnapshotHeader) -> Self {
        Self { header, datagrams: Vec::new() }
    }

    pub fn push(&mut self, part: &[u8]) {
        match self.datagrams.last_mut() {
            Some(last) if last.len() + part.len() <= DATAGRAM_BYTES_MAX => {
                last.extend_from_slice(part)
            }
            _ => {
                let mut datagram = to_bytes(&self.header, Vec::with_capacity(DATAGRAM_BYTES_MAX));
                datagram.extend_from_slice(part);
                self.datagrams.push(datagram);
            }
        }
    }

    pub fn push_part(&mut self, part: &SnapshotPart) {
        self.push(&to_bytes(part, Vec::with_capacity(128)));
    }

    pub fn finish(self) -> impl Iterator<Item = Bytes> {
        self.datagrams.into_iter().map(Bytes::from)
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use loam_physics::{Look, Stance};

    use super::*;

    #[test]
    fn a_crowd_at_the_edge_of_the_world_is_split_into_whole_datagrams() {
        let position = DVec3::new(-29_999_969.25, -31_969.0, 29_999_999.0);
        let look = Look::from_units((250 << 8, -50 << 9));
        let pose = Pose { position, look, stance: Stance::all(), swinging: true };
        let (cell, ids) =
            (CellPos::containing(position), (1..=200).map(|n| EntityId(n * 21_000_000)));
        let poses = Vec::from_iter(ids.clone().map(|id| (id, PackedPose::new(&pose, cell))));
        let header = SnapshotHeader { epoch: Epoch(u32::MAX), time_ms: u64::MAX, is_sparse: true };
        let mut writer = SnapshotWriter::new(header);
        SnapshotPart::of_poses(cell, &poses).for_each(|part| writer.push_part(&part));

        let mut received = Vec::new();
        for datagram in writer.finish() {
            assert!(datagram.len() <= DATAGRAM_BYTES_MAX);
            received.extend(
                Snapshot::decode(&datagram).unwrap().parts.iter().flat_map(SnapshotPart::poses),
            );
        }
        assert_eq!(received, Vec::from_iter(ids.map(|id| (id, pose))));
    }
}
