//! Replays. A recording holds results and not inputs: a keyframe, and then each tick's changes.
//!
//! A file is [`MAGIC`], a version byte, and one zstd frame that holds a frozen [`Recording`] in postcard.

use std::{collections::BTreeMap, io::Read};

use bytes::Bytes;
use loam_protocol::{Appearance, Budget, CellPos, Definitions, EntityId, Event, PackedPose, Pose};
use loam_voxel::{BlockPos, Patch};
use serde::Serialize;

use crate::{Frozen, v1, v2};

const MAGIC: &[u8] = b"LOAMREPLAY";
const VERSION: u8 = 2;

/// The extension of a replay's file.
pub const REPLAY_EXTENSION: &str = "loamreplay";

/// The largest replay. A file that is larger, whether compressed, decompressed or decoded, is
/// refused.
pub const REPLAY_BYTES_MAX: u64 = 1 << 30;

/// What one tick's changes may take in memory, once decoded.
const FRAME_MEMORY_BYTES_MAX: usize = 128 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    pub world: String,
    pub mode: String,
    /// Where the camera starts.
    pub spawn: Pose,
    pub definitions: Definitions,
    /// The media files, in the order of the definitions' list.
    pub media: Vec<Bytes>,
    pub keyframe: Keyframe,
    /// The frames, in order of time.
    pub frames: Vec<Frame>,
}

/// The changes of one tick.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub time_ms: u64,
    /// The frame's [`Delta`]s one after another, each frozen and in postcard.
    pub(crate) bytes: Bytes,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Delta {
    Patch(BlockPos, Patch),
    Poses(CellPos, Vec<(EntityId, PackedPose)>),
    /// An event of one of the kinds that [`Delta::of_event`] accepts.
    Event(Event),
}

/// Changes that are encoded as in a [`Frame`], so that several threads can each make a part of one.
#[derive(Default)]
pub struct Deltas(Vec<u8>);

/// Everything that is visible at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Keyframe {
    pub time_ms: u64,
    /// The blocks by position, from [`Block::encode`](loam_voxel::Block::encode), each with the
    /// patches that it has had since. A block that was first seen later is here as it was then.
    pub blocks: BTreeMap<[i32; 3], (Bytes, Vec<Patch>)>,
    pub entities: BTreeMap<EntityId, (Appearance, Pose)>,
    /// The clock, the sky, the border and the HUD: the last event about each, under a name for what it sets.
    pub lasting: BTreeMap<String, Event>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplayError {
    #[error("it is not a Loam replay")]
    Foreign,
    #[error("it has format {0}, which needs a newer Loam; this one reads format {VERSION}")]
    Newer(u8),
    #[error("it holds more than {REPLAY_BYTES_MAX} bytes")]
    TooLarge,
    #[error("it is damaged: {0}")]
    Damaged(String),
}

impl ReplayError {
    pub fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}

impl Recording {
    pub fn to_file(&self) -> std::io::Result<Vec<u8>> {
        let mut encoder = zstd::Encoder::new([MAGIC, &[VERSION]].concat(), 3)?;
        encoder.include_checksum(true)?;
        std::io::Write::write_all(
            &mut encoder,
            &to_bytes(&v2::Recording::freeze(self), Vec::new()),
        )?;
        encoder.finish()
    }

    /// Reads a replay's file. A file that is refused is read no further than it takes to tell.
    pub fn from_file(mut file: impl Read) -> Result<Self, ReplayError> {
        let mut header = [0; MAGIC.len() + 1];
        file.read_exact(&mut header).map_err(|_| ReplayError::Foreign)?;
        let version = match header.strip_prefix(MAGIC) {
            Some(&[version @ 1..=VERSION]) => version,
            Some(&[version]) if version > VERSION => return Err(ReplayError::Newer(version)),
            _ => return Err(ReplayError::Foreign),
        };
        let mut body = Vec::new();
        let decoder = zstd::Decoder::new(file).map_err(ReplayError::damaged)?;
        decoder.take(REPLAY_BYTES_MAX + 1).read_to_end(&mut body).map_err(ReplayError::damaged)?;
        if body.len() as u64 > REPLAY_BYTES_MAX {
            return Err(ReplayError::TooLarge);
        }
        let budget = Budget::new(REPLAY_BYTES_MAX as usize);
        let decoded = match version {
            1 => budget.take::<v1::Recording>(&body).map(|(it, _)| it.thaw()),
            _ => budget.take::<v2::Recording>(&body).map(|(it, _)| it.thaw()),
        };
        let recording: Self = decoded.map_err(ReplayError::Damaged)?;
        let times = recording.frames.iter().map(|frame| frame.time_ms);
        match [recording.keyframe.time_ms].into_iter().chain(times).is_sorted() {
            true => Ok(recording),
            false => Err(ReplayError::damaged("its time runs backwards")),
        }
    }
}

impl Deltas {
    pub fn push(&mut self, delta: &Delta) {
        self.0 = to_bytes(&v1::Delta::freeze(delta), std::mem::take(&mut self.0));
    }

    pub fn append(&mut self, more: &Self) {
        self.0.extend_from_slice(&more.0);
    }

    /// `None` if there are none. They are left empty.
    pub fn take_frame(&mut self, time_ms: u64) -> Option<Frame> {
        let bytes = Bytes::copy_from_slice(&self.0);
        self.0.clear();
        (!bytes.is_empty()).then_some(Frame { time_ms, bytes })
    }
}

impl Frame {
    pub fn new(time_ms: u64, deltas: &[Delta]) -> Self {
        let mut encoded = Deltas::default();
        deltas.iter().for_each(|delta| encoded.push(delta));
        Self { time_ms, bytes: encoded.0.into() }
    }

    pub fn deltas(&self) -> Result<Vec<Delta>, ReplayError> {
        let (mut deltas, mut rest) = (Vec::new(), &self.bytes[..]);
        let budget = Budget::new(FRAME_MEMORY_BYTES_MAX);
        while !rest.is_empty() {
            if deltas.len() >= FRAME_MEMORY_BYTES_MAX / size_of::<Delta>() {
                return Err(ReplayError::damaged("one tick of it holds too much"));
            }
            let (delta, after) = budget.take::<v1::Delta>(rest).map_err(ReplayError::Damaged)?;
            deltas.push(delta.thaw());
            rest = after;
        }
        Ok(deltas)
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.bytes.len()
    }
}

impl Keyframe {
    /// Advances the keyframe to the end of `frame`. Events with no lasting effect are dropped.
    pub fn absorb(&mut self, frame: &Frame) -> Result<(), ReplayError> {
        self.time_ms = frame.time_ms;
        for delta in frame.deltas()? {
            self.apply(delta);
        }
        Ok(())
    }

    pub fn apply(&mut self, delta: Delta) {
        match delta {
            Delta::Patch(pos, patch) => {
                self.blocks.entry(pos.0.into()).and_modify(|(_, patches)| patches.push(patch));
            }
            Delta::Poses(cell, poses) => {
                for (id, packed) in poses {
                    self.entities.entry(id).and_modify(|(_, pose)| *pose = packed.unpack(cell));
                }
            }
            Delta::Event(Event::ShowEntity { id, appearance, pose }) => {
                self.entities.insert(id, (appearance, pose));
            }
            Delta::Event(Event::HideEntity(id)) => _ = self.entities.remove(&id),
            Delta::Event(event) => match subject(&event) {
                Some((subject, true)) => _ = self.lasting.insert(subject, event),
                Some((subject, false)) => _ = self.lasting.remove(&subject),
                None => {}
            },
        }
    }
}

impl Delta {
    /// The event as a delta, if a spectator would notice it. Events that concern one player or one
    /// connection are not recorded.
    pub fn of_event(event: &Event) -> Option<Self> {
        let is_recorded = subject(event).is_some()
            || matches!(
                event,
                Event::Worked { .. }
                    | Event::ShowEntity { .. }
                    | Event::HideEntity(_)
                    | Event::EntityHurt(_)
                    | Event::Chat(..)
                    | Event::Particle(_)
                    | Event::Slide(_)
                    | Event::PlaySound(None, _)
            );
        is_recorded.then(|| Self::Event(event.clone()))
    }
}

/// A name for what the event sets, and whether that then stays until another event about it.
fn subject(event: &Event) -> Option<(String, bool)> {
    // The first four are stored in keyframes, so they are spelled out.
    Some(match event {
        Event::Clock(_) => ("Clock".to_owned(), true),
        Event::Sky(_) => ("Sky".to_owned(), true),
        Event::DayNightRatio(_) => ("DayNightRatio".to_owned(), true),
        Event::Border(_) => ("Border".to_owned(), true),
        Event::SetHud { name, element } => (format!("hud {name}"), element.seconds.is_none()),
        Event::RemoveHud { name } => (format!("hud {name}"), false),
        Event::AddSpawner(id, spawner) => (format!("spawner {}", id.0), spawner.seconds.is_none()),
        Event::RemoveSpawner(id) => (format!("spawner {}", id.0), false),
        _ => return None,
    })
}

fn to_bytes(value: &impl Serialize, start: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(value, start).expect("a replay holds only what postcard can write")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_foreign_newer_cut_or_altered_file_is_refused() {
        let patch = Delta::Patch(BlockPos::new(1, 2, 3), Patch::default());
        let recording = Recording {
            world: "main".to_owned(),
            mode: "any".to_owned(),
            spawn: Pose::default(),
            definitions: Definitions::default(),
            media: Vec::new(),
            keyframe: Keyframe::default(),
            frames: vec![Frame::new(50, &[patch])],
        };
        let (file, read) = (recording.to_file().unwrap(), |file: &[u8]| Recording::from_file(file));
        assert_eq!(read(&file), Ok(recording.clone()));
        assert_eq!(read(b"\x89PNG and so on"), Err(ReplayError::Foreign));
        assert_eq!(read(b"LOAMREPLAY\x03"), Err(ReplayError::Newer(3)));
        for at in 0..file.len() {
            let mut altered = file.clone();
            altered[at] ^= 4;
            assert!(read(&file[..at]).is_err(), "cut at {at}");
            assert!(read(&altered).ok().is_none_or(|read| read == recording), "altered at {at}");
        }
    }
}
