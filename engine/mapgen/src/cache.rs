//! Work that many chunks share, kept while it is in use.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::IVec2;

type Slot<T> = Arc<OnceLock<Arc<T>>>;

/// The most recently used values, by place. Threads that want the same one wait for one of them to make it.
pub(crate) struct Cache<T> {
    slots: Mutex<Vec<(IVec2, Slot<T>)>>,
    len_max: usize,
}

impl<T> Cache<T> {
    pub(crate) fn new(len_max: usize) -> Self {
        Self { slots: Mutex::default(), len_max }
    }

    pub(crate) fn get(&self, key: IVec2, make: impl FnOnce() -> T) -> Arc<T> {
        self.slot(key).get_or_init(|| Arc::new(make())).clone()
    }

    pub(crate) fn clear(&self) {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }

    fn slot(&self, key: IVec2) -> Slot<T> {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        let known = slots.iter().position(|(known, _)| *known == key);
        let slot = known.map(|at| slots.remove(at).1).unwrap_or_default();
        slots.truncate(self.len_max - 1);
        slots.insert(0, (key, slot.clone()));
        slot
    }
}
