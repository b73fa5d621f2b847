//! Lag compensation: where players and creatures were in the last ticks.

use std::collections::VecDeque;

use glam::DVec3;
use loam_protocol::EntityId;

/// An attack is judged where its target was in any of this many last ticks: 200 ms.
const REWIND_TICKS: usize = 4;

#[derive(Default)]
pub(crate) struct PositionHistory(VecDeque<Vec<(EntityId, DVec3)>>);

impl PositionHistory {
    pub(crate) fn push_tick(&mut self, positions: Vec<(EntityId, DVec3)>) {
        self.0.push_front(positions);
        self.0.truncate(REWIND_TICKS);
    }

    /// The target's recent positions, the latest first.
    pub(crate) fn of(&self, target: EntityId) -> impl Iterator<Item = DVec3> {
        let found = self.0.iter().filter_map(move |tick| tick.iter().find(|(id, _)| *id == target));
        found.map(|&(_, position)| position)
    }
}
