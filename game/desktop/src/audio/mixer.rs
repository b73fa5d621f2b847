//! All playing sounds. The mixer is handed its time and its listener.

use bytes::Bytes;
use glam::DVec3;
use loam_jobs::Pool;
use loam_protocol::{EntityId, Sound, SoundId, SoundPlace, Text};

use super::{
    captions::Captions,
    library::{Clip, Library},
    limits::VOICES_MAX,
    listener::Listener,
    output::Output,
    voice::Voice,
};

/// How far each way an effect's pitch varies, so that repeats do not sound mechanical.
const PITCH_VARIETY: f32 = 0.05;

pub(super) struct Mixer {
    voices: Vec<Voice>,
    pub(super) library: Library,
    captions: Captions,
    listener: Listener,
    ended: Vec<SoundId>,
    random: fastrand::Rng,
    output: Option<Output>,
    decoder: Pool,
}

impl Mixer {
    pub(super) fn new(output: Option<Output>) -> Self {
        Self {
            voices: Vec::new(),
            library: Library::new([]),
            captions: Captions::default(),
            listener: Listener::default(),
            ended: Vec::new(),
            random: fastrand::Rng::with_seed(0),
            output,
            decoder: Pool::for_io("sound"),
        }
    }

    /// Stops everything, and takes another world's media.
    pub(super) fn restart<'a>(&mut self, media: impl IntoIterator<Item = (&'a String, &'a Bytes)>) {
        self.stop_all();
        self.library = Library::new(media);
    }

    /// Returns whether there is no output, or no longer.
    pub(super) fn lacks_output(&mut self, seconds: f32) -> bool {
        if self.output.take_if(|output| output.has_stalled(seconds)).is_some() {
            tracing::info!("the sound device has gone");
        }
        self.output.is_none()
    }

    /// Music and loops go on there.
    pub(super) fn set_output(&mut self, mut output: Output) {
        for voice in self.voices.iter_mut().filter(|voice| voice.has_started()) {
            if let Clip::Ready(clip) = self.library.clip(voice.file, &self.decoder) {
                voice.start(clip, Some(&mut output));
            }
        }
        self.output = Some(output);
    }

    pub(super) fn add_file(&mut self, name: &str, bytes: Bytes) {
        self.library.add(name, bytes);
    }

    pub(super) fn stop_all(&mut self) {
        self.voices.clear();
        self.ended.clear();
        self.captions = Captions::default();
    }

    pub(super) fn set_volumes(&mut self, master: f32, effects: f32, music: f32) {
        if let Some(output) = &mut self.output {
            output.set_volumes(master, effects, music);
        }
    }

    pub(super) fn click(&mut self) {
        if let Some(output) = &mut self.output {
            output.click();
        }
    }

    /// The sound starts at the first [`advance`](Self::advance) that finds its file decoded.
    pub(super) fn play(&mut self, id: Option<SoundId>, sound: &Sound) {
        let file = self.library.pick(&sound.name, &mut self.random);
        let Some(file) = file.filter(|_| self.make_room()) else {
            self.ended.extend(id);
            return;
        };
        self.library.clip(file, &self.decoder);
        let variety =
            if is_effect(sound) { PITCH_VARIETY * (2.0 * self.random.f32() - 1.0) } else { 0.0 };
        self.voices.push(Voice::new(
            id,
            file,
            Sound { pitch: sound.pitch * (1.0 + variety), ..sound.clone() },
        ));
    }

    pub(super) fn fade(&mut self, id: SoundId, gain: f32, seconds: f32) {
        for voice in self.voices.iter_mut().filter(|voice| voice.id == Some(id)) {
            voice.fade(gain, seconds);
        }
    }

    /// Returns the sounds that have ended, or could not begin.
    pub(super) fn advance(
        &mut self,
        seconds: f32,
        listener: Listener,
        position_of: impl Fn(EntityId) -> Option<DVec3>,
    ) -> Vec<SoundId> {
        self.listener = listener;
        if let Some(output) = &mut self.output {
            output.muffle(listener.is_submerged);
        }
        self.library.collect_decoded();
        self.captions.advance(seconds);
        let mut voices = std::mem::take(&mut self.voices);
        voices.retain_mut(|voice| {
            voice.locate(&listener, &position_of);
            let goes_on = self.advance_voice(voice, seconds);
            self.ended.extend(voice.id.filter(|_| !goes_on));
            goes_on
        });
        self.voices = voices;
        std::mem::take(&mut self.ended)
    }

    pub(super) fn captions(&self) -> impl Iterator<Item = (Text, f32)> {
        self.captions.shown(self.listener)
    }

    fn advance_voice(&mut self, voice: &mut Voice, seconds: f32) -> bool {
        // A loop with a place is named for as long as it is heard, so that it can be found.
        let mut shows_caption = voice.sound.looped && voice.sound.place != SoundPlace::Local;
        if voice.has_started() {
            voice.advance(seconds);
        } else {
            match self.library.clip(voice.file, &self.decoder) {
                Clip::Ready(clip) => voice.start(clip, self.output.as_mut()),
                Clip::Coming => return true,
                Clip::Unplayable => return false,
            }
            shows_caption = true;
        }
        if shows_caption && voice.is_audible() {
            self.captions.show(&voice.sound.name, voice.source);
        }
        !voice.has_ended()
    }

    fn make_room(&mut self) -> bool {
        if self.voices.len() == VOICES_MAX
            && let Some(oldest) = self.voices.iter().position(|voice| is_effect(&voice.sound))
        {
            self.ended.extend(self.voices.remove(oldest).id);
        }
        self.voices.len() < VOICES_MAX
    }
}

fn is_effect(sound: &Sound) -> bool {
    !sound.looped && !sound.is_music
}
