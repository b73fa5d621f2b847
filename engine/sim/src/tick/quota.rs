//! How much queued work one phase of a tick may do. The rest waits, in order.

use crate::world::World;

/// In the units of [`Dimension::work`](crate::Dimension::work). A hook that changes nothing is one.
const WORK_PER_PHASE_MAX: usize = 12_288;

pub(super) struct Quota {
    /// The dimension's work at which the quota is used up.
    end: usize,
}

impl Quota {
    pub(super) fn new(world: &World) -> Self {
        Self { end: world.dimension().work() + WORK_PER_PHASE_MAX }
    }

    /// Returns whether any is left, and if so counts so many hooks. What they do counts by itself.
    pub(super) fn take(&mut self, world: &World, hooks: usize) -> bool {
        let has_some = world.dimension().work() < self.end;
        self.end = self.end.saturating_sub(hooks);
        has_some
    }
}
