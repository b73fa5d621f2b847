//! The names of recent sounds, for those who cannot hear them.

use glam::DVec3;
use loam_protocol::Text;

use super::listener::Listener;

const CAPTION_SECONDS: f32 = 3.0;
/// Past this the oldest caption goes early.
const CAPTIONS_MAX: usize = 6;

#[derive(Default)]
pub(super) struct Captions(Vec<Caption>);

struct Caption {
    name: String,
    source: Option<DVec3>,
    seconds_left: f32,
}

impl Captions {
    /// A sound that is heard again keeps its line, so that the list does not jump about.
    pub(super) fn show(&mut self, name: &str, source: Option<DVec3>) {
        let caption = Caption { name: name.to_owned(), source, seconds_left: CAPTION_SECONDS };
        match self.0.iter_mut().find(|shown| shown.name == name) {
            Some(shown) => *shown = caption,
            None => self.0.push(caption),
        }
        if self.0.len() > CAPTIONS_MAX {
            self.0.remove(0);
        }
    }

    pub(super) fn advance(&mut self, seconds: f32) {
        self.0.retain_mut(|caption| {
            caption.seconds_left -= seconds;
            caption.seconds_left > 0.0
        });
    }

    pub(super) fn shown(&self, listener: Listener) -> impl Iterator<Item = (Text, f32)> {
        self.0.iter().map(move |caption| {
            let side = caption.source.map_or(0.0, |source| listener.hear(source).side);
            (Text::key(format!("sound-{}", caption.name)), side)
        })
    }
}
