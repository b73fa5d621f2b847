//! From a server's file to a clip. Kira's own loader has no limit.

use bytes::Bytes;
use kira::{Frame, sound::static_sound::StaticSoundData};
use loam_media::Sound;

pub(super) fn decode(file: Bytes, frames_max: usize) -> anyhow::Result<StaticSoundData> {
    let (mut sound, mut frames) = (Sound::open(file, frames_max)?, Vec::new());
    while let Some(more) = sound.next_frames()? {
        frames.extend(more.map(|[left, right]| Frame::new(left, right)));
    }
    Ok(StaticSoundData {
        sample_rate: sound.sample_rate,
        frames: frames.into(),
        settings: Default::default(),
        slice: None,
    })
}
