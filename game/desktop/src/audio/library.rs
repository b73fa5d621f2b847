//! A server's sound files by name, decoded off the frame when they are first wanted.

use std::{panic::AssertUnwindSafe, sync::Arc};

use anyhow::anyhow;
use bytes::Bytes;
use kira::sound::static_sound::StaticSoundData;
use loam_jobs::{Mailbox, Pool, Priority, Ticket};
use loam_media::CLIP_FRAMES_MAX;
use rustc_hash::FxHashMap;

use super::decode::decode;

/// Past this, clips that are not playing are dropped, and if that is not enough the new one is.
const DECODED_BYTES_MAX: usize = 256 << 20;
/// Further files wait their turn.
const DECODING_MAX: usize = 4;
/// A smaller file is likely to be an effect, which is late sooner than music is.
const URGENT_FILE_BYTES: usize = 128 << 10;

/// One file of a [`Library`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FileId(usize);

pub(super) enum Clip<'a> {
    Ready(&'a StaticSoundData),
    Coming,
    Unplayable,
}

pub(super) struct Library {
    files: Vec<File>,
    names: FxHashMap<String, Variants>,
    decoded: Mailbox<(FileId, anyhow::Result<StaticSoundData>)>,
}

#[derive(Default)]
struct Variants {
    files: Vec<FileId>,
    last: usize,
}

struct File {
    name: String,
    bytes: Bytes,
    state: State,
}

enum State {
    Encoded,
    Decoding { _cancels_on_drop: Ticket },
    Decoded(Box<StaticSoundData>),
    Unplayable,
}

impl Library {
    pub(super) fn new<'a>(media: impl IntoIterator<Item = (&'a String, &'a Bytes)>) -> Self {
        let mut library = Self {
            files: Vec::new(),
            names: FxHashMap::default(),
            decoded: Mailbox::new(DECODING_MAX),
        };
        media.into_iter().for_each(|(name, bytes)| library.add(name, bytes.clone()));
        library
    }

    /// Replaces any file of that name. One that is no sound is ignored.
    pub(super) fn add(&mut self, name: &str, bytes: Bytes) {
        let Some(sound) = sound_name(name) else { return };
        let variants = &mut self.names.entry(sound.to_owned()).or_default().files;
        // The old file keeps its id, since a voice or a decoding job may hold that.
        if let Some(at) = variants.iter().position(|id| self.files[id.0].name == name) {
            let old = &mut self.files[variants.remove(at).0];
            (old.bytes, old.state) = (Bytes::new(), State::Unplayable);
        }
        variants.push(FileId(self.files.len()));
        self.files.push(File { name: name.to_owned(), bytes, state: State::Encoded });
    }

    /// One of the sound's variants, and never the same twice running.
    pub(super) fn pick(&mut self, name: &str, random: &mut fastrand::Rng) -> Option<FileId> {
        let Variants { files, last } = self.names.get_mut(name)?;
        *last = (*last + random.usize(1..files.len().max(2))) % files.len();
        Some(files[*last])
    }

    /// Starts decoding the file if need be.
    pub(super) fn clip(&mut self, id: FileId, pool: &Pool) -> Clip<'_> {
        let file = &mut self.files[id.0];
        if matches!(file.state, State::Encoded) {
            let bytes = file.bytes.clone();
            let priority =
                if bytes.len() < URGENT_FILE_BYTES { Priority::Urgent } else { Priority::Normal };
            let job = move || {
                let clip =
                    std::panic::catch_unwind(AssertUnwindSafe(|| decode(bytes, CLIP_FRAMES_MAX)));
                (id, clip.unwrap_or_else(|_| Err(anyhow!("it broke the decoder"))))
            };
            if let Some(ticket) = self.decoded.submit(pool, priority, job) {
                file.state = State::Decoding { _cancels_on_drop: ticket };
            }
        }
        match &file.state {
            State::Encoded | State::Decoding { .. } => Clip::Coming,
            State::Decoded(clip) => Clip::Ready(clip),
            State::Unplayable => Clip::Unplayable,
        }
    }

    pub(super) fn collect_decoded(&mut self) {
        while let Some((id, clip)) = self.decoded.take() {
            let clip =
                clip.and_then(|clip| self.make_room(size_of_val(&*clip.frames)).map(|()| clip));
            let file = &mut self.files[id.0];
            file.state = clip.map_or_else(
                |cause| {
                    tracing::warn!("the sound {:?} cannot be played: {cause}", file.name);
                    State::Unplayable
                },
                |clip| State::Decoded(Box::new(clip)),
            );
        }
    }

    #[cfg(test)]
    pub(super) fn wait_for_decoding(&mut self) {
        self.decoded.wait_for_all();
    }

    fn make_room(&mut self, bytes: usize) -> anyhow::Result<()> {
        let size = |file: &File| match &file.state {
            State::Decoded(clip) => size_of_val(&*clip.frames),
            _ => 0,
        };
        let mut total = bytes + self.files.iter().map(size).sum::<usize>();
        for file in &mut self.files {
            let is_idle =
                matches!(&file.state, State::Decoded(clip) if Arc::strong_count(&clip.frames) == 1);
            if total > DECODED_BYTES_MAX && is_idle {
                total -= size(file);
                file.state = State::Encoded;
            }
        }
        anyhow::ensure!(total <= DECODED_BYTES_MAX, "too many long sounds are playing");
        Ok(())
    }
}

/// `step.wav` and `step.2.ogg` are both `step`.
fn sound_name(file: &str) -> Option<&str> {
    let stem = file.strip_suffix(".wav").or_else(|| file.strip_suffix(".ogg"))?;
    let numbered = stem.rsplit_once('.').filter(|(_, number)| number.parse::<u16>().is_ok());
    Some(numbered.map_or(stem, |(name, _)| name))
}
