//! One playing sound.

use glam::DVec3;
use kira::{
    Panning, PlaybackRate,
    sound::static_sound::{StaticSoundData, StaticSoundHandle},
};
use loam_protocol::{EntityId, Sound, SoundId, SoundPlace};

use super::{
    library::FileId,
    limits::clamp_or_min,
    listener::{Heard, Listener},
    output::{GLIDE, Output, decibels},
};

/// A server's numbers are clamped to these.
const GAIN_MAX: f32 = 2.0;
const PITCH_MIN: f32 = 0.25;
const PITCH_MAX: f32 = 4.0;
const FADE_SECONDS_MAX: f32 = 600.0;
/// A sound wholly in one ear is unpleasant on headphones.
const STEREO_WIDTH: f32 = 0.85;

pub(super) struct Voice {
    pub(super) id: Option<SoundId>,
    pub(super) file: FileId,
    pub(super) sound: Sound,
    pub(super) source: Option<DVec3>,
    heard: Heard,
    gain: f32,
    target_gain: f32,
    fade_seconds_left: f32,
    /// Only a fade ends a sound by reaching 0: one may begin silent, to be raised later.
    is_fading_out: bool,
    /// `None` until its file is decoded.
    seconds_left: Option<f32>,
    handle: Option<StaticSoundHandle>,
}

impl Voice {
    pub(super) fn new(id: Option<SoundId>, file: FileId, mut sound: Sound) -> Self {
        sound.pitch = clamp_or_min(sound.pitch, PITCH_MIN, PITCH_MAX);
        Self {
            id,
            file,
            source: None,
            heard: Heard::NOTHING,
            gain: 0.0,
            target_gain: clamp_or_min(sound.gain, 0.0, GAIN_MAX),
            fade_seconds_left: clamp_or_min(sound.fade_in_s, 0.0, FADE_SECONDS_MAX),
            is_fading_out: false,
            seconds_left: None,
            handle: None,
            sound,
        }
    }

    pub(super) fn fade(&mut self, gain: f32, seconds: f32) {
        self.advance_fade(0.0);
        self.target_gain = clamp_or_min(gain, 0.0, GAIN_MAX);
        self.fade_seconds_left = clamp_or_min(seconds, 0.0, FADE_SECONDS_MAX);
        self.is_fading_out = self.target_gain == 0.0;
    }

    pub(super) fn locate(
        &mut self,
        listener: &Listener,
        position_of: impl Fn(EntityId) -> Option<DVec3>,
    ) {
        self.source = match self.sound.place {
            SoundPlace::Local => None,
            SoundPlace::At(point) => Some(point),
            // A last cry outlives its entity; a loop does not stay behind where it went out of sight.
            SoundPlace::On(entity) => {
                position_of(entity).or(self.source.filter(|_| !self.sound.looped))
            }
        };
        let unplaced =
            if self.sound.place == SoundPlace::Local { Heard::IN_HEAD } else { Heard::NOTHING };
        self.heard = self.source.map_or(unplaced, |source| listener.hear(source));
    }

    pub(super) fn has_started(&self) -> bool {
        self.seconds_left.is_some()
    }

    pub(super) fn is_audible(&self) -> bool {
        self.heard.gain * self.target_gain > 0.0
    }

    /// One that has started before goes on from where it is.
    pub(super) fn start(&mut self, clip: &StaticSoundData, output: Option<&mut Output>) {
        self.advance_fade(0.0);
        let mut clip = clip
            .volume(decibels(self.gain * self.heard.gain))
            .panning(Panning(self.heard.side * STEREO_WIDTH))
            .playback_rate(PlaybackRate(self.sound.pitch.into()));
        if self.sound.looped {
            (clip, self.seconds_left) = (clip.loop_region(..), Some(f32::INFINITY));
        } else {
            let seconds = clip.duration().as_secs_f32() / self.sound.pitch;
            let played = seconds - *self.seconds_left.get_or_insert(seconds);
            clip = clip.start_position(f64::from(played * self.sound.pitch));
        }
        self.handle = output.and_then(|output| output.play(clip, self.sound.is_music));
    }

    pub(super) fn advance(&mut self, seconds: f32) {
        self.advance_fade(seconds);
        self.seconds_left = self.seconds_left.map(|left| left - seconds);
        if let Some(handle) = &mut self.handle {
            handle.set_volume(decibels(self.gain * self.heard.gain), GLIDE);
            handle.set_panning(Panning(self.heard.side * STEREO_WIDTH), GLIDE);
        }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.has_run_out() || self.is_fading_out && self.gain == 0.0
    }

    fn has_run_out(&self) -> bool {
        self.seconds_left.is_some_and(|left| left <= 0.0)
    }

    fn advance_fade(&mut self, seconds: f32) {
        self.gain = if seconds >= self.fade_seconds_left {
            self.target_gain
        } else {
            self.gain + (self.target_gain - self.gain) * seconds / self.fade_seconds_left
        };
        self.fade_seconds_left = (self.fade_seconds_left - seconds).max(0.0);
    }
}

impl Drop for Voice {
    fn drop(&mut self) {
        // The device runs a little behind the frame, so a sound that has run out is left to finish.
        let is_cut_short = !self.has_run_out();
        if let Some(handle) = self.handle.as_mut().filter(|_| is_cut_short) {
            handle.stop(GLIDE);
        }
    }
}
