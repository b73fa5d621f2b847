//! WAV and Ogg Vorbis files.

use std::{io::Cursor, ops::RangeInclusive};

use anyhow::{Context, Result, bail, ensure};
use symphonia::core::{
    codecs::{CodecParameters, audio::AudioDecoder},
    formats::{FormatReader, TrackType},
    io::MediaSourceStream,
};

/// The longest clip: four minutes at 48 kHz, or 88 MiB. A small Ogg file can hold hours of silence.
pub const CLIP_FRAMES_MAX: usize = 4 * 60 * 48_000;
const SAMPLE_RATES: RangeInclusive<u32> = 4_000..=192_000;

/// A file that is being decoded.
pub struct Sound {
    pub sample_rate: u32,
    reader: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    track: u32,
    frames_max: usize,
    frames: usize,
    samples: Vec<f32>,
}

impl Sound {
    pub fn open(file: impl AsRef<[u8]> + Send + Sync + 'static, frames_max: usize) -> Result<Self> {
        let stream = MediaSourceStream::new(Box::new(Cursor::new(file)), Default::default());
        let reader = symphonia::default::get_probe().probe(
            &Default::default(),
            stream,
            Default::default(),
            Default::default(),
        )?;
        let track = reader.default_track(TrackType::Audio).context("it holds no sound")?;
        let Some(CodecParameters::Audio(codec)) = &track.codec_params else {
            bail!("it names no codec");
        };
        let sample_rate = codec.sample_rate.filter(|rate| SAMPLE_RATES.contains(rate));
        let sample_rate =
            sample_rate.with_context(|| format!("its rate is not {SAMPLE_RATES:?}"))?;
        ensure!(track.num_frames <= Some(frames_max as u64), "it has over {frames_max} samples");
        let decoder =
            symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default());
        let (decoder, track) = (decoder.context("it is neither Vorbis nor PCM")?, track.id);
        Ok(Self { sample_rate, reader, decoder, track, frames_max, frames: 0, samples: Vec::new() })
    }

    /// Decodes some more frames, each as left and right. Returns `None` at the end.
    pub fn next_frames(&mut self) -> Result<Option<impl Iterator<Item = [f32; 2]>>> {
        while let Some(packet) = self.reader.next_packet()? {
            if packet.track_id != self.track {
                continue;
            }
            let buffer = self.decoder.decode(&packet)?;
            let channels = buffer.num_planes();
            ensure!(matches!(channels, 1 | 2), "it is neither mono nor stereo");
            self.frames += buffer.frames();
            ensure!(self.frames <= self.frames_max, "it has over {} samples", self.frames_max);
            buffer.copy_to_vec_interleaved(&mut self.samples);
            let frame = move |it: &[f32]| [it[0], it[channels - 1]].map(clamp_sample);
            return Ok(Some(self.samples.chunks_exact(channels).map(frame)));
        }
        ensure!(self.frames > 0, "it is empty");
        Ok(None)
    }
}

/// Clamps a sample and replaces NaN, since one NaN would stay in a filter for ever.
fn clamp_sample(sample: f32) -> f32 {
    if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) }
}
