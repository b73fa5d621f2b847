//! The sounds that one player still hears.

use loam_protocol::SoundId;

/// Sounds that are followed for one listener. Past this the oldest, a loop last of all, can no
/// longer be faded.
const SOUNDS_TRACKED_MAX: usize = 64;

/// The sounds are listed oldest first, each with whether it loops.
#[derive(Debug, Default)]
pub(crate) struct Hearing(Vec<(SoundId, bool)>);

impl Hearing {
    pub(crate) fn begin(&mut self, id: SoundId, is_looped: bool) {
        if self.0.len() == SOUNDS_TRACKED_MAX {
            self.0.remove(self.0.iter().position(|&(_, is_looped)| !is_looped).unwrap_or(0));
        }
        self.0.push((id, is_looped));
    }

    pub(crate) fn end(&mut self, ended: &[SoundId]) {
        self.0.retain(|(id, _)| !ended.contains(id));
    }

    pub(crate) fn sounds(&self) -> impl Iterator<Item = SoundId> {
        self.0.iter().map(|&(id, _)| id)
    }
}
