//! Files that the server has sent since the player entered the world.

use std::{
    collections::VecDeque,
    sync::{Mutex, MutexGuard, PoisonError},
};

use bytes::Bytes;
use loam_protocol::MEDIA_BYTES_MAX;
use rustc_hash::{FxHashMap, FxHashSet};

/// With more names than this looked for in vain, any new file is taken to be one of them.
const MISSED_MAX: usize = 1024;
const NAME_BYTES_MAX: usize = 256;
/// What a file counts as, however small it is.
const FILE_BYTES_MIN: usize = 4096;

#[derive(Default)]
pub(crate) struct AddedMedia(Mutex<State>);

#[derive(Default)]
struct State {
    files: FxHashMap<String, Bytes>,
    /// Their names, the oldest first.
    order: VecDeque<String>,
    bytes: u64,
    missed: FxHashSet<String>,
    revision: u64,
}

fn cost(name: &str, file: &Bytes) -> u64 {
    (name.len() + file.len()).max(FILE_BYTES_MIN) as u64
}

impl AddedMedia {
    pub(super) fn get(&self, name: &str) -> Option<Bytes> {
        let mut state = self.lock();
        let file = state.files.get(name).cloned();
        if file.is_none() && state.missed.len() < MISSED_MAX && name.len() <= NAME_BYTES_MAX {
            state.missed.insert(name.to_owned());
        }
        file
    }

    /// The oldest files make room, since a game may go on adding them for as long as it runs.
    pub(crate) fn insert(&self, name: String, file: Bytes) {
        let state = &mut *self.lock();
        let was_missed = state.missed.len() == MISSED_MAX || state.missed.contains(&name);
        state.bytes += cost(&name, &file);
        let old = state.files.insert(name.clone(), file);
        if was_missed || old.is_some() {
            state.revision += 1;
            state.missed.clear();
        }
        match old {
            Some(old) => state.bytes -= cost(&name, &old),
            None => state.order.push_back(name),
        }
        while state.bytes > MEDIA_BYTES_MAX
            && let Some(oldest) = state.order.pop_front()
        {
            state.bytes -= state.files.remove(&oldest).map_or(0, |file| cost(&oldest, &file));
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.lock().files.is_empty()
    }

    pub(super) fn revision(&self) -> u64 {
        self.lock().revision
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_that_was_missed_or_replaced_raises_the_revision() {
        let added = AddedMedia::default();
        assert_eq!(added.get("late.png"), None);
        let revisions = ["new.png", "late.png", "new.png"].map(|name| {
            added.insert(name.to_owned(), Bytes::new());
            added.revision()
        });
        assert_eq!(revisions, [0, 1, 2]);
    }

    #[test]
    fn the_oldest_files_make_room() {
        let (added, file) = (AddedMedia::default(), Bytes::from(vec![0; 1 << 20]));
        (0..600).for_each(|number| added.insert(number.to_string(), file.clone()));
        (0..600).for_each(|_| added.insert("599".to_owned(), file.clone()));
        assert_eq!(["0", "100", "599"].map(|name| added.get(name).is_some()), [false, true, true]);
    }
}
