//! Waiting for a network thread, here and in the crate's own tests.

use std::time::{Duration, Instant};

/// Polls, since the network thread gives no signal. The deadline only ends a test that would hang.
pub(crate) fn eventually<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(found) = poll() {
            return found;
        }
        assert!(Instant::now() < deadline, "nothing came");
        std::thread::park_timeout(Duration::from_millis(1));
    }
}
