//! Entities that wait for a path, first come first served, so that none waits for ever.

use std::collections::VecDeque;

use loam_protocol::EntityId;
use loam_voxel::NodePos;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(crate) struct PathQueue {
    order: VecDeque<EntityId>,
    requests: FxHashMap<EntityId, PathRequest>,
}

#[derive(Clone, Copy)]
pub(crate) struct PathRequest {
    pub(crate) goal: NodePos,
    pub(crate) speed: f32,
}

impl PathQueue {
    /// An entity that is waiting already keeps its place, with the new goal.
    pub(crate) fn push(&mut self, id: EntityId, request: PathRequest) {
        if self.requests.insert(id, request).is_none() {
            self.order.push_back(id);
        }
    }

    pub(crate) fn cancel(&mut self, id: EntityId) {
        self.requests.remove(&id);
    }

    pub(crate) fn pop(&mut self) -> Option<(EntityId, PathRequest)> {
        std::iter::from_fn(|| self.order.pop_front()).find_map(|id| self.requests.remove_entry(&id))
    }
}
