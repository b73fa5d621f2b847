//! Asking for memory ahead of its use.
//!
//! A large world does not fit the cache, so a tick mostly waits for memory. A read that depends on the one
//! before takes over ten times as long as one that overlaps with others.

/// Starts fetching `value` into the cache. It changes nothing, and on other processors does nothing.
#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of_val(value)).step_by(64).chain(size_of_val(value).checked_sub(1)) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        let line = std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset);
        #[expect(unsafe_code, reason = "stable Rust has no safe way to prefetch")]
        // SAFETY: every x86-64 processor has SSE, and a prefetch neither reads nor faults.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(line)
        };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}
