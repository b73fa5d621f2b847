//! For each block, the players whose clients hold it.

use loam_protocol::EntityId;
use loam_voxel::{BlockMap, BlockPos};
use smallvec::SmallVec;

#[derive(Default)]
pub(super) struct Watchers(BlockMap<SmallVec<[EntityId; 4]>>);

impl Watchers {
    pub(super) fn is_watched(&self, pos: BlockPos) -> bool {
        self.0.contains(pos)
    }

    pub(super) fn of(&self, pos: BlockPos) -> &[EntityId] {
        self.0.get(pos).map_or(&[], SmallVec::as_slice)
    }

    pub(super) fn prefetch(&self, pos: BlockPos) {
        self.0.prefetch(pos);
    }

    pub(super) fn add(&mut self, id: EntityId, pos: BlockPos) {
        self.0.get_or_insert_default(pos).push(id);
    }

    pub(super) fn remove(&mut self, id: EntityId, pos: BlockPos) {
        if let Some(watchers) = self.0.get_mut(pos) {
            if let Some(index) = watchers.iter().position(|&other| other == id) {
                watchers.swap_remove(index);
            }
            if watchers.is_empty() {
                self.0.remove(pos);
            }
        }
    }
}
