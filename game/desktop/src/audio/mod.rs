//! Plays the sounds that a world asks for, from where they happen.
//!
//! The [`Mixer`] keeps each sound's time itself, so that with no sound device everything but the
//! noise still happens: sounds end, the server is told, and captions show.

mod captions;
mod decode;
mod device;
mod library;
mod limits;
mod listener;
mod mixer;
mod output;
#[cfg(test)]
mod tests;
mod voice;

use std::{sync::Arc, time::Instant};

use loam_client::{Content, Notice, Play};
use loam_protocol::{Epoch, Sound, SoundPlace, Text};

use self::{device::DeviceOpener, listener::Listener, mixer::Mixer};

pub(crate) struct Audio {
    mixer: Mixer,
    opener: DeviceOpener,
    /// The epoch that the mixer's sounds belong to.
    epoch: Option<Epoch>,
    /// The content whose files the mixer has. They stay decoded from one world to the next.
    content: Option<Arc<Content>>,
    updated_at: Instant,
}

impl Audio {
    /// With no sound device, everything works in silence.
    pub(crate) fn open() -> Self {
        Self {
            mixer: Mixer::new(None),
            opener: DeviceOpener::default(),
            epoch: None,
            content: None,
            updated_at: Instant::now(),
        }
    }

    /// Each volume is a slider's position, from 0 to 1.
    pub(crate) fn set_volumes(&mut self, master: f32, effects: f32, music: f32) {
        self.mixer.set_volumes(master, effects, music);
    }

    /// Call it every frame.
    pub(crate) fn update(&mut self, play: Option<&mut Play>) {
        self.sync(play.as_deref());
        let now = Instant::now();
        let seconds = (now - std::mem::replace(&mut self.updated_at, now)).as_secs_f32();
        if self.mixer.lacks_output(seconds)
            && let Some(output) = self.opener.poll()
        {
            self.mixer.set_output(output);
        }
        let Some(play) = play else { return };
        let (eye, (yaw, _)) = (play.eye(), play.angles());
        let listener = Listener { eye, yaw, is_submerged: play.terrain().liquid_at(eye).is_some() };
        for id in self.mixer.advance(seconds, listener, |entity| play.position_of(entity)) {
            play.sound_ended(id);
        }
    }

    /// A game gives damage and pickups a sound by having media named `hurt` and `pickup`.
    pub(crate) fn handle(&mut self, notice: &Notice, play: &Play) {
        self.sync(Some(play));
        match notice {
            Notice::PlaySound(id, sound) => self.mixer.play(*id, sound),
            Notice::FadeSound { id, gain, seconds } => self.mixer.fade(*id, *gain, *seconds),
            Notice::Damage(_) => self.mixer.play(None, &Sound::new("hurt", SoundPlace::Local)),
            Notice::Gained(_) => self.mixer.play(None, &Sound::new("pickup", SoundPlace::Local)),
            Notice::AddedMedia(name) => {
                self.mixer.add_file(name, play.content().file(name).unwrap_or_default())
            }
            Notice::Chat(..) => {}
        }
    }

    /// The sound of a button. It needs no server's media.
    pub(crate) fn click(&mut self) {
        self.mixer.click();
    }

    /// What was lately heard, oldest first, each with its side from -1 (left) to 1 (right).
    pub(crate) fn captions(&self) -> impl Iterator<Item = (Text, f32)> {
        self.mixer.captions()
    }

    /// Lets go of the last server's media.
    pub(crate) fn release(&mut self) {
        if self.content.take().is_some() {
            self.mixer.restart([]);
        }
    }

    fn sync(&mut self, play: Option<&Play>) {
        if std::mem::replace(&mut self.epoch, play.map(Play::epoch)) != self.epoch {
            self.mixer.stop_all();
        }
        if let Some(content) = play.map(Play::content)
            && !self.content.as_ref().is_some_and(|held| Arc::ptr_eq(held, content))
        {
            self.content = Some(Arc::clone(content));
            self.mixer.restart(&content.media);
        }
    }
}
