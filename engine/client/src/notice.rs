//! Things for the window to show or play once.

use std::collections::VecDeque;

use loam_items::Stack;
use loam_protocol::{ChatKind, Sound, SoundId, Text};

/// Past this the oldest notice that nobody has taken is dropped.
const NOTICES_MAX: usize = 1024;

/// Something that has just happened.
#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    Chat(ChatKind, Text),
    /// The player has lost this much health.
    Damage(u16),
    Gained(Stack),
    /// [`Content::file`](crate::Content::file) now has this file too.
    AddedMedia(String),
    /// Report the end of a sound that has an id with [`Play::sound_ended`](crate::Play::sound_ended).
    PlaySound(Option<SoundId>, Sound),
    /// A sound that reaches gain 0 ends.
    FadeSound {
        id: SoundId,
        gain: f32,
        seconds: f32,
    },
}

#[derive(Default)]
pub(crate) struct Notices(VecDeque<Notice>);

impl Notices {
    pub(crate) fn push(&mut self, notice: Notice) {
        if self.0.len() == NOTICES_MAX {
            self.0.pop_front();
        }
        self.0.push_back(notice);
    }

    /// Plays a sound that the client makes by itself, and whose end the server need not hear of.
    pub(crate) fn play_sound(&mut self, sound: Sound) {
        self.push(Notice::PlaySound(None, sound));
    }

    pub(crate) fn take(&mut self) -> impl Iterator<Item = Notice> + use<> {
        std::mem::take(&mut self.0).into_iter()
    }
}
