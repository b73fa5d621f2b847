//! In which ticks each client is sent something.
//!
//! In a full room, packets cost more than all of the world's rules. Each client is then sent one batch
//! in every other tick, and asked to send its inputs as seldom.

use std::time::Duration;

use loam_protocol::SPARSE_PERIOD;

use crate::messages::MemberId;

/// A room with more clients is full.
const EVERY_TICK_CLIENTS_MAX: usize = 100;
/// How many clients a job of a forked loop sends to.
pub(crate) const CLIENTS_PER_JOB: usize = 32;

/// One tick's turns.
#[derive(Clone, Copy, Default)]
pub(crate) struct Turns {
    tick: u64,
    is_sparse: bool,
}

impl Turns {
    pub(super) fn new(tick: u64, clients: usize) -> Self {
        Self { tick, is_sparse: clients > EVERY_TICK_CLIENTS_MAX }
    }

    pub(super) fn tick(self) -> u64 {
        self.tick
    }

    pub(crate) fn is_sparse(self) -> bool {
        self.is_sparse
    }

    /// Counts ticks, from a start of the client's own.
    pub(super) fn count(self, member: MemberId) -> u64 {
        self.tick + member.0
    }

    /// The ticks from one of a client's turns to the next.
    pub(super) fn stride(self) -> u8 {
        if self.is_sparse { 2 } else { 1 }
    }

    pub(crate) fn is_due(self, member: MemberId) -> bool {
        !self.is_sparse || self.count(member).is_multiple_of(2)
    }

    /// How soon a client's next batch is promised. In a small room none is, so that acknowledgements
    /// do not wait, and round trips are measured exactly.
    pub(crate) fn period(self) -> Duration {
        if self.is_sparse { SPARSE_PERIOD } else { Duration::ZERO }
    }
}
