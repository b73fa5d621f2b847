//! Hints to the operating system that keep ticks and frames smooth. Where one is not available, it
//! does nothing.

/// Lowers the calling thread's priority, so that ticks and frames come first.
pub fn lower_thread_priority() {
    // On Linux this applies to the calling thread alone.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(5);
}

/// Turns transparent huge pages off, for a program that draws frames: clearing one huge page of new
/// memory can take a quarter of a frame.
pub fn prefer_small_pages() {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
}
