//! One limit on memory for all Lua states of the process.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static TOTAL_BYTES: AtomicUsize = AtomicUsize::new(0);

/// Whatever the others use, a state may have one part in so many. Otherwise a mod that has filled the memory in
/// one room would stop all others.
const FLOOR_SHARE: usize = 4;

/// One state's part of the total.
#[derive(Default)]
pub(super) struct Share(AtomicUsize);

impl Share {
    /// Returns how much the state may use in all.
    pub(super) fn update(&self, used_bytes: usize, total_max: usize) -> usize {
        let before = self.0.swap(used_bytes, Relaxed);
        let others =
            TOTAL_BYTES.fetch_add(used_bytes.wrapping_sub(before), Relaxed).wrapping_sub(before);
        total_max.saturating_sub(others).max(total_max / FLOOR_SHARE)
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        TOTAL_BYTES.fetch_sub(*self.0.get_mut(), Relaxed);
    }
}
