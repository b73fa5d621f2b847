//! Hints to the operating system that keep ticks and frames smooth. Where one is not available, it
//! does nothing.

use std::{ffi::c_long, sync::OnceLock, time::Duration};

use mimalloc::sys::mi_option_purge_delay;

/// Lowers the calling thread's priority below the process's, so that ticks and frames come first.
pub fn lower_thread_priority() {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{getpid, getpriority_process, setpriority_process};
        // On Linux, `None` is the calling thread alone. It may have inherited a lowered priority.
        _ = getpriority_process(Some(getpid()))
            .and_then(|nice| setpriority_process(None, nice + 5));
    }
    #[cfg(not(target_os = "linux"))]
    {
        use thread_priority::{ThreadPriority, set_current_thread_priority};
        // Of 0 to 99. Windows takes it as "below normal".
        _ = 30.try_into().map(|it| set_current_thread_priority(ThreadPriority::Crossplatform(it)));
    }
}

/// Turns transparent huge pages on or off for memory that the process touches from now on. They make
/// a large world faster. But each thread wastes megabytes in them, and clearing one can take a quarter
/// of a frame.
pub fn allow_huge_pages(is_allowed: bool) {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(!is_allowed);
    #[cfg(not(target_os = "linux"))]
    let _ = is_allowed;
}

/// Gives freed memory back to the system. The allocator does so by itself only while threads go on
/// allocating, so call this before one sleeps for long. It can take milliseconds.
pub fn release_free_memory() {
    mimalloc::collect(true);
}

/// The allocator's own delay before it gives memory back. It is known only once [`shrink_when_idle`] has been called.
static USUAL_PURGE_DELAY: OnceLock<c_long> = OnceLock::new();

/// While the process is idle, as it is from now until [`set_idle`] says otherwise, freed memory goes back to the system at
/// once. That would slow a busy one, which pays for each page again.
pub fn shrink_when_idle() {
    USUAL_PURGE_DELAY.get_or_init(|| mimalloc::option_get(mi_option_purge_delay));
    set_idle(true);
}

pub fn set_idle(is_idle: bool) {
    if let Some(&usual) = USUAL_PURGE_DELAY.get() {
        mimalloc::option_set(mi_option_purge_delay, if is_idle { 0 } else { usual });
    }
}

/// The CPU time that the calling thread has used. It is measured only on Linux.
pub fn thread_cpu_time() -> Duration {
    #[cfg(target_os = "linux")]
    return rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime)
        .try_into()
        .unwrap_or_default();
    #[cfg(not(target_os = "linux"))]
    Duration::ZERO
}
