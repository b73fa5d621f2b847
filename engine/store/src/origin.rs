//! The identity that each database is given when it is made.

use loam_formats::frozen;

use crate::{Seed, encoding::value::first_version};

/// The identity of a world, or of a server's accounts, which tells the database from any other that
/// takes its place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// A random number. It is 0 for the accounts that Loam 0.1 made, and for its worlds until they are first opened.
    pub id: u64,
    /// Milliseconds since 1970, or 0 for a database that Loam 0.1 made.
    pub made_at_ms: u64,
}

impl Origin {
    pub(crate) fn new() -> Self {
        let made_at_ms = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        Self { id: Seed::random().0, made_at_ms }
    }

    /// For a world that has been made without one.
    pub(crate) fn belated() -> Self {
        Self { made_at_ms: 0, ..Self::new() }
    }
}

frozen! {
    struct OriginV1 = Origin { id: u64, made_at_ms: u64 }
}

first_version!(Origin as OriginV1);
