//! A run of samples, and the few operations that every sound is made with.

use std::{
    f32::consts::{FRAC_PI_2, PI, TAU},
    ops::Range,
};

use fastrand::Rng;

pub(super) const RATE: u32 = 22_050;
const STEP_S: f32 = 1.0 / RATE as f32;
/// The highest peak of a sound, which leaves room for panning and for resampling.
const PEAK_MAX: f32 = 0.7;

#[derive(Clone, Default)]
pub(super) struct Wave(pub(super) Vec<f32>);

#[derive(Clone, Copy)]
pub(super) enum Pass {
    Low,
    Band,
    High,
}

impl Wave {
    /// Makes a wave from `sample`, which is given the time in seconds.
    pub(super) fn from_fn(seconds: f32, mut sample: impl FnMut(f32) -> f32) -> Self {
        Self((0..samples(seconds)).map(|index| sample(index as f32 * STEP_S)).collect())
    }

    pub(super) fn noise(seconds: f32, random: &mut Rng) -> Self {
        Self::from_fn(seconds, |_| between(random, -1.0..1.0))
    }

    /// A sine whose pitch may move.
    pub(super) fn tone(seconds: f32, hz: impl Fn(f32) -> f32) -> Self {
        let mut phase = 0.0_f64;
        Self::from_fn(seconds, |time| {
            phase = (phase + f64::from(hz(time) * STEP_S)).fract();
            (TAU * phase as f32).sin()
        })
    }

    /// One mode of a struck object.
    pub(super) fn ring(hz: f32, decay_s: f32) -> Self {
        Self::tone(6.0 * decay_s, |_| hz).struck(0.000_6, decay_s)
    }

    /// A bubble rings at a pitch that rises as it nears the surface; small ones are high and brief.
    pub(super) fn bubble(hz: f32) -> Self {
        let decay_s = 0.004 + 9.0 / hz;
        Self::tone(6.0 * decay_s, |time| hz * (1.0 + 0.17 * time / decay_s)).struck(0.002, decay_s)
    }

    pub(super) fn shaped(mut self, gain: impl Fn(f32) -> f32) -> Self {
        for (index, sample) in self.0.iter_mut().enumerate() {
            *sample *= gain(index as f32 * STEP_S);
        }
        self
    }

    /// Applies an envelope that rises, dies away, and ends at exactly zero.
    pub(super) fn struck(self, attack_s: f32, decay_s: f32) -> Self {
        let seconds = self.seconds();
        self.shaped(|time| (-time / decay_s).exp()).faded(attack_s, seconds / 5.0)
    }

    pub(super) fn faded(self, in_s: f32, out_s: f32) -> Self {
        let end = self.seconds() - STEP_S;
        self.shaped(|time| ease(time / in_s) * ease((end - time) / out_s))
    }

    /// A state-variable filter, which stays stable while its frequency moves.
    pub(super) fn swept(mut self, pass: Pass, q: f32, hz: impl Fn(f32) -> f32) -> Self {
        let (mut band_state, mut low_state) = (0.0, 0.0);
        for (index, sample) in self.0.iter_mut().enumerate() {
            let g = (PI * (hz(index as f32 * STEP_S) * STEP_S).min(0.45)).tan();
            let band = (band_state + g * (*sample - low_state)) / (1.0 + g * (g + 1.0 / q));
            let low = low_state + g * band;
            band_state = 2.0 * band - band_state;
            low_state = 2.0 * low - low_state;
            *sample = match pass {
                Pass::Low => low,
                Pass::Band => band / q,
                Pass::High => *sample - band / q - low,
            };
        }
        self
    }

    pub(super) fn below(self, hz: f32) -> Self {
        self.swept(Pass::Low, 0.7, |_| hz)
    }

    pub(super) fn above(self, hz: f32) -> Self {
        self.swept(Pass::High, 0.7, |_| hz)
    }

    pub(super) fn around(self, hz: f32, q: f32) -> Self {
        self.swept(Pass::Band, q, |_| hz)
    }

    /// Mixes `other` in from `at_s` on, with its peak at `level`, and grows to hold it.
    pub(super) fn add(&mut self, at_s: f32, level: f32, other: &Self) {
        let (start, gain) = (samples(at_s), level / other.peak().max(1e-9));
        self.0.resize(self.0.len().max(start + other.0.len()), 0.0);
        for (sample, added) in self.0[start..].iter_mut().zip(&other.0) {
            *sample += gain * added;
        }
    }

    pub(super) fn with(mut self, at_s: f32, level: f32, other: &Self) -> Self {
        self.add(at_s, level, other);
        self
    }

    pub(super) fn lasting(mut self, seconds: f32) -> Self {
        self.0.resize(samples(seconds), 0.0);
        self
    }

    /// Adds the reverb of a room whose echo falls by 60 dB in `decay_s`: delay lines that feed each
    /// other.
    pub(super) fn echoing(mut self, decay_s: f32, wet: f32) -> Self {
        const DELAYS: [usize; 8] = [601, 773, 947, 1_123, 1_361, 1_583, 1_867, 2_203];
        let mut lines = DELAYS.map(|delay| vec![0.0; delay]);
        let kept = DELAYS.map(|delay| 0.001_f32.powf(delay as f32 * STEP_S / decay_s));
        let mut damped = [0.0; DELAYS.len()];
        for (index, sample) in self.0.iter_mut().enumerate() {
            for line in 0..DELAYS.len() {
                damped[line] +=
                    0.7 * (kept[line] * lines[line][index % DELAYS[line]] - damped[line]);
            }
            let mean = damped.iter().sum::<f32>() / DELAYS.len() as f32;
            for line in 0..DELAYS.len() {
                let next = damped[(line + 1) % DELAYS.len()];
                let input = if line % 2 == 0 { *sample } else { -*sample };
                lines[line][index % DELAYS[line]] = input + next - 2.0 * mean;
            }
            *sample += wet * 2.0 * mean;
        }
        self
    }

    /// Blends the last `overlap_s` into the start, so that the end runs on into the beginning.
    pub(super) fn looped(mut self, overlap_s: f32) -> Self {
        let tail = self.0.split_off(self.0.len() - samples(overlap_s));
        for (index, (sample, late)) in self.0.iter_mut().zip(&tail).enumerate() {
            let (rising, falling) = (FRAC_PI_2 * index as f32 / tail.len() as f32).sin_cos();
            *sample = *sample * rising + late * falling;
        }
        self
    }

    /// Brings the wave's loudest twentieth of a second to that level, as far as its peak allows.
    pub(super) fn at_level(self, decibels: f32) -> Self {
        let window = samples(0.05);
        let energy = |start| self.0[start..].iter().take(window).map(|it| it * it).sum::<f32>();
        let loudest = (0..self.0.len()).step_by(window / 4).map(energy).fold(0.0, f32::max);
        let gain = 10.0_f32.powf(decibels / 20.0) / (loudest / window as f32).sqrt();
        let gain = gain.min(PEAK_MAX / self.peak());
        self.shaped(|_| gain)
    }

    pub(super) fn seconds(&self) -> f32 {
        self.0.len() as f32 * STEP_S
    }

    fn peak(&self) -> f32 {
        self.0.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
    }
}

/// The number of samples in a duration. It is always even, so that a loop at half the rate still
/// joins.
fn samples(seconds: f32) -> usize {
    2 * (seconds * RATE as f32 / 2.0).round() as usize
}

fn ease(progress: f32) -> f32 {
    let progress = progress.clamp(0.0, 1.0);
    progress * progress * (3.0 - 2.0 * progress)
}

pub(super) fn between(random: &mut Rng, range: Range<f32>) -> f32 {
    range.start + random.f32() * (range.end - range.start)
}

/// A random frequency, evenly spread over the octaves of the range.
pub(super) fn pitch_between(random: &mut Rng, hz: Range<f32>) -> f32 {
    hz.start * (hz.end / hz.start).powf(random.f32())
}

/// A smooth curve between 0 and 1 that turns about every `turn_s` seconds.
pub(super) fn drift(turn_s: f32, random: &mut Rng) -> impl Fn(f32) -> f32 + Copy + use<> {
    let points = [(); 32].map(|()| random.f32());
    move |time| {
        let place = time / turn_s;
        let [from, to] = [0, 1].map(|next| points[(place as usize + next) % points.len()]);
        from + (to - from) * ease(place.fract())
    }
}
