//! Messages that are sent as datagrams. They may be lost, because a newer one soon follows.

use bytes::Bytes;
use loam_physics::{Body, Input};
use serde::{Deserialize, Serialize};

use crate::{
    CellPos, CodecError, EntityId, Epoch, PackedPose, Wire,
    encoding::codec::{DATAGRAM_BYTES_MAX, to_bytes},
};

/// The most inputs in one batch: three new ones, and earlier ones again in case their datagram was
/// lost.
pub const INPUTS_PER_BATCH_MAX: usize = 12;
/// The most poses in one part, which fit one datagram even at their longest.
const POSES_PER_PART_MAX: usize = 48;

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
    pub epoch: Epoch,
    /// The server's clock, which orders snapshots and paces interpolation.
    pub time_ms: u64,
    pub parts: Vec<SnapshotPart>,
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
        poses: Vec<(EntityId, PackedPose)>,
    },
}

impl SnapshotPart {
    pub fn encode(&self) -> Bytes {
        let poses = if let Self::Poses { poses, .. } = self { poses.len() } else { 0 };
        to_bytes(self, Vec::with_capacity(64 + 20 * poses)).into()
    }

    pub fn encode_onto(&self, bytes: &mut Vec<u8>) {
        *bytes = to_bytes(self, std::mem::take(bytes));
    }

    /// Splits a cell's poses into parts, which are encoded once for all who see the cell.
    pub fn of_poses(cell: CellPos, poses: &[(EntityId, PackedPose)]) -> impl Iterator<Item = Self> {
        poses
            .chunks(POSES_PER_PART_MAX)
            .map(move |poses| Self::Poses { cell, poses: poses.to_vec() })
    }
}

impl Snapshot {
    pub fn decode(bytes: &[u8]) -> Result<Self, CodecError> {
        let ((epoch, time_ms), mut rest) =
            postcard::take_from_bytes(bytes).map_err(CodecError::malformed)?;
        let mut parts = Vec::new();
        while !rest.is_empty() {
            let (part, after) = postcard::take_from_bytes(rest).map_err(CodecError::malformed)?;
            parts.push(part);
            rest = after;
        }
        Ok(Self { epoch, time_ms, parts })
    }
}

/// Packs encoded parts into as few datagrams as will hold them.
pub struct SnapshotWriter {
    header: (Epoch, u64),
    datagrams: Vec<Vec<u8>>,
}

impl SnapshotWriter {
    pub fn new(epoch: Epoch, time_ms: u64) -> Self {
        Self { header: (epoch, time_ms), datagrams: Vec::new() }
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

    pub fn finish(self) -> impl Iterator<Item = Bytes> {
        self.datagrams.into_iter().map(Bytes::from)
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use loam_physics::Look;

    use super::*;
    use crate::Pose;

    #[test]
    fn a_crowd_at_the_edge_of_the_world_is_split_into_whole_datagrams() {
        let position = DVec3::new(-29_999_969.25, -31_969.0, 29_999_999.0);
        let pose = Pose { position, look: Look::new(-0.1, -1.5), ..Pose::default() };
        let cell = CellPos::containing(position);
        let poses = vec![(EntityId(u32::MAX), PackedPose::new(&pose, cell)); 200];
        let mut writer = SnapshotWriter::new(Epoch(u32::MAX), u64::MAX);
        SnapshotPart::of_poses(cell, &poses).for_each(|part| writer.push(&part.encode()));

        let mut received = Vec::new();
        for datagram in writer.finish() {
            assert!(datagram.len() <= DATAGRAM_BYTES_MAX);
            for part in Snapshot::decode(&datagram).unwrap().parts {
                let SnapshotPart::Poses { cell, poses } = part else {
                    panic!("only poses were sent")
                };
                received.extend(poses.into_iter().map(|(_, packed)| packed.unpack(cell)));
            }
        }
        assert_eq!(received, [pose; 200]);
    }
}
