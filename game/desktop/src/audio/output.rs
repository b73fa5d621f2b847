//! The sound device and its tracks.

use std::{f32::consts::TAU, time::Duration};

use kira::{
    AudioManager, Decibels, Frame, Tween,
    backend::Backend,
    effect::filter::{FilterBuilder, FilterHandle},
    sound::static_sound::{StaticSoundData, StaticSoundHandle},
    track::{TrackBuilder, TrackHandle},
};

use super::limits::{VOICES_MAX, clamp_or_min};

/// A device that takes no samples for this long has gone, whatever its driver says.
const STALL_SECONDS_MAX: f32 = 2.0;
const CLEAR_HZ: f64 = 20_000.0;
const SUBMERGED_HZ: f64 = 700.0;

pub(super) struct Output {
    /// It owns the manager, whose backend's type then does not matter.
    has_played: Box<dyn FnMut() -> bool>,
    stalled_seconds: f32,
    effects: TrackHandle,
    music: TrackHandle,
    interface: TrackHandle,
    muffler: FilterHandle,
    is_muffled: bool,
    volumes: Option<[f32; 3]>,
    click: StaticSoundData,
}

impl Output {
    /// `has_played` tells whether the device has taken any samples since it was last asked.
    pub(super) fn on<B: Backend + 'static>(
        mut manager: AudioManager<B>,
        has_played: fn(&mut B) -> bool,
    ) -> Option<Self> {
        // A voice that has been stopped rings on for a moment beside its successor.
        let track = || TrackBuilder::new().sound_capacity(2 * VOICES_MAX);
        let mut effects = track();
        let muffler = effects.add_effect(FilterBuilder::new().cutoff(CLEAR_HZ));
        Some(Self {
            effects: manager.add_sub_track(effects).ok()?,
            music: manager.add_sub_track(track()).ok()?,
            interface: manager.add_sub_track(track()).ok()?,
            has_played: Box::new(move || has_played(manager.backend_mut())),
            stalled_seconds: 0.0,
            muffler,
            is_muffled: false,
            volumes: None,
            click: click(),
        })
    }

    pub(super) fn has_stalled(&mut self, seconds: f32) -> bool {
        // One long frame may be the machine's sleep.
        self.stalled_seconds =
            if (self.has_played)() { 0.0 } else { self.stalled_seconds + seconds.min(0.5) };
        self.stalled_seconds > STALL_SECONDS_MAX
    }

    pub(super) fn set_volumes(&mut self, master: f32, effects: f32, music: f32) {
        if self.volumes.replace([master, effects, music]) == Some([master, effects, music]) {
            return;
        }
        // Squared, so that the middle of a slider sounds about half as loud.
        let level = |part: f32| {
            decibels((clamp_or_min(master, 0.0, 1.0) * clamp_or_min(part, 0.0, 1.0)).powi(2))
        };
        self.effects.set_volume(level(effects), GLIDE);
        self.interface.set_volume(level(effects), GLIDE);
        self.music.set_volume(level(music), GLIDE);
    }

    pub(super) fn muffle(&mut self, is_muffled: bool) {
        if std::mem::replace(&mut self.is_muffled, is_muffled) != is_muffled {
            let tween = Tween { duration: Duration::from_millis(120), ..GLIDE };
            self.muffler.set_cutoff(if is_muffled { SUBMERGED_HZ } else { CLEAR_HZ }, tween);
        }
    }

    pub(super) fn play(
        &mut self,
        clip: StaticSoundData,
        is_music: bool,
    ) -> Option<StaticSoundHandle> {
        if is_music { &mut self.music } else { &mut self.effects }.play(clip).ok()
    }

    pub(super) fn click(&mut self) {
        // With a track full of clicks, one more would not be missed.
        _ = self.interface.play(self.click.clone());
    }
}

/// Smooths a change over about two frames, so that it does not crackle.
pub(super) const GLIDE: Tween = Tween {
    start_time: kira::StartTime::Immediate,
    duration: Duration::from_millis(30),
    easing: kira::Easing::Linear,
};

pub(super) fn decibels(gain: f32) -> Decibels {
    Decibels((20.0 * gain.log10()).max(Decibels::SILENCE.0))
}

/// A tap on a small wooden block.
fn click() -> StaticSoundData {
    let sample_rate = 44_100;
    let sample = |index: u32| {
        let time = index as f32 / sample_rate as f32;
        let mode = |hz: f32, decay_s: f32| (TAU * hz * time).sin() * (-time / decay_s).exp();
        let attack = (time / 0.000_7).min(1.0);
        Frame::from_mono(attack * (0.2 * mode(740.0, 0.011) + 0.08 * mode(1_930.0, 0.005)))
    };
    let frames = (0..sample_rate / 12).map(sample).collect();
    StaticSoundData { sample_rate, frames, settings: Default::default(), slice: None }
}
