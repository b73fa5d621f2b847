//! Which phase of its tick a thread is in. A stuck thread cannot say so itself.

use std::{
    cell::OnceCell,
    fmt,
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use crossbeam::atomic::AtomicCell;

thread_local!(static HEARTBEAT: OnceCell<Arc<Heartbeat>> = const { OnceCell::new() });

pub(super) struct Heartbeat {
    name: String,
    /// When the tick began, and its phase. `None` between ticks.
    tick: AtomicCell<Option<(Instant, &'static str)>>,
}

/// A tick that has not ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stall {
    /// The lobby, or a room.
    pub place: String,
    pub phase: &'static str,
    pub duration: Duration,
}

impl Heartbeat {
    pub(super) fn of_this_thread(name: String) -> Weak<Self> {
        let new = || Arc::new(Self { name, tick: AtomicCell::new(None) });
        HEARTBEAT.with(|heartbeat| Arc::downgrade(heartbeat.get_or_init(new)))
    }

    pub(super) fn under_way(&self) -> Option<Stall> {
        let (began, phase) = self.tick.load()?;
        Some(Stall { place: self.name.clone(), phase, duration: began.elapsed() })
    }
}

/// The calling thread's tick goes on to `phase`, or begins with it.
pub(crate) fn enter(phase: &'static str) {
    HEARTBEAT.with(|heartbeat| {
        if let Some(Heartbeat { tick, .. }) = heartbeat.get().map(Arc::as_ref) {
            tick.store(Some((tick.load().map_or_else(Instant::now, |(began, _)| began), phase)));
        }
    });
}

/// The calling thread's tick is over.
pub(crate) fn rest() {
    HEARTBEAT.with(|heartbeat| {
        heartbeat.get().into_iter().for_each(|heartbeat| heartbeat.tick.store(None))
    });
}

impl fmt::Display for Stall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { place, phase, duration } = self;
        write!(
            f,
            "a tick of {place} has been stuck for {} s, in the phase {phase}",
            duration.as_secs()
        )
    }
}
