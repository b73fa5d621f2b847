//! The threads that all of a process's worlds share.

use std::num::NonZeroUsize;

use loam_jobs::{Helpers, Pool};

use crate::Settings;

/// Reads mostly wait, and a world on a slow disk must not hold up all others.
const READ_THREADS: NonZeroUsize = NonZeroUsize::new(4).expect("it is not 0");

pub(crate) struct Workers {
    /// Generates and encodes land, at a lower priority than ticks.
    pub(crate) land: Pool,
    pub(crate) reader: Pool,
    /// Share the loops inside ticks.
    pub(crate) helpers: Helpers,
}

impl Workers {
    pub(crate) fn new(settings: &Settings) -> Self {
        let land = Pool::for_computing("land", settings.threads());
        let workers = Self { land, reader: Pool::for_io("read"), helpers: Helpers::default() };
        workers.reconfigure(settings);
        workers
    }

    pub(crate) fn reconfigure(&self, settings: &Settings) {
        self.land.set_threads(settings.threads());
        self.reader.set_threads(settings.threads().min(READ_THREADS));
        self.helpers.set_threads(settings.threads());
    }
}
