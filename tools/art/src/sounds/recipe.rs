//! How a sound is made, and the files that come of it.

use std::{fs, num::NonZeroU8, path::Path};

use fastrand::Rng;
use vorbis_rs::{VorbisBitrateManagementStrategy, VorbisEncoderBuilder};

use super::wave::{RATE, Wave};

/// A loop is made this much too long, and its end blended into its start.
pub(super) const OVERLAP_S: f32 = 1.5;

/// On Vorbis's scale, which ends at 1. It keeps all sounds together under 2 MB.
const QUALITY: f32 = 0.4;

/// A mono file.
pub(crate) struct Recording {
    /// The file's name, with its extension.
    pub(crate) file_name: String,
    pub(super) rate: u32,
    pub(super) samples: Vec<i16>,
}

impl Recording {
    pub(crate) fn save(&self, path: &Path) -> anyhow::Result<()> {
        // A fixed serial, so that the same sound is always the same file.
        let mut encoder = VorbisEncoderBuilder::new_with_serial(
            self.rate.try_into()?,
            NonZeroU8::MIN,
            Vec::new(),
            0,
        )
        .bitrate_management_strategy(VorbisBitrateManagementStrategy::QualityVbr {
            target_quality: QUALITY,
        })
        .build()?;
        for samples in self.samples.chunks(1024) {
            let scaled = samples.iter().map(|&sample| f32::from(sample) / f32::from(i16::MAX));
            encoder.encode_audio_block([Vec::from_iter(scaled)])?;
        }
        Ok(fs::write(path, encoder.finish()?)?)
    }
}

pub(super) struct Recipe {
    pub(super) kind: Kind,
    pub(super) name: String,
    variants: u32,
    /// The level of the sound's loudest moment, against full scale.
    decibels: f32,
    is_dark: bool,
    make: Box<dyn FnMut(&mut Rng) -> Wave>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Once,
    Loop,
}

impl Recipe {
    pub(super) fn new(
        kind: Kind,
        name: impl Into<String>,
        variants: u32,
        decibels: f32,
        make: impl FnMut(&mut Rng) -> Wave + 'static,
    ) -> Self {
        Self { kind, name: name.into(), variants, decibels, is_dark: false, make: Box::new(make) }
    }

    pub(super) fn effect(
        name: impl Into<String>,
        variants: u32,
        decibels: f32,
        make: impl FnMut(&mut Rng) -> Wave + 'static,
    ) -> Self {
        Self::new(Kind::Once, name, variants, decibels, make)
    }

    /// Marks a sound that has no treble, and so is stored at half the rate.
    pub(super) fn dark(self) -> Self {
        Self { is_dark: true, ..self }
    }

    pub(super) fn record(mut self) -> Vec<Recording> {
        let seed = self
            .name
            .bytes()
            .fold(0_u64, |seed, byte| seed.wrapping_mul(131).wrapping_add(byte.into()));
        let mut random = Rng::with_seed(seed);
        let record = |variant| {
            let wave = (self.make)(&mut random).above(45.0);
            let (wave, stride) = if self.is_dark {
                (wave.below(3_200.0).below(3_200.0), 2)
            } else {
                (wave.below(8_000.0), 1)
            };
            let wave = match self.kind {
                Kind::Once => wave.faded(0.000_3, 0.02),
                Kind::Loop => wave.looped(OVERLAP_S),
            };
            let samples = wave.at_level(self.decibels).0.into_iter().step_by(stride);
            let number = if self.variants > 1 { format!(".{variant}") } else { String::new() };
            Recording {
                file_name: format!("{}{number}.ogg", self.name),
                rate: RATE / stride as u32,
                samples: samples
                    .map(|sample| (sample * f32::from(i16::MAX)).round() as i16)
                    .collect(),
            }
        };
        (1..=self.variants).map(record).collect()
    }
}
