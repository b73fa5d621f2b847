//! Giving items to players, and leaving them on the ground.

use glam::DVec3;
use loam_items::{MAIN_LIST, Stack};
use loam_protocol::{EntityId, Event};
use loam_voxel::{NodePos, Region};

use super::World;
use crate::{
    entities::{Entity, SpawnError},
    metadata::Metadata,
    state::Audience,
};

/// So many edits take as long as an item does to make and to save.
const SPILL_WORK: usize = 8;

impl World {
    /// Puts a stack into the player's main list, and returns what did not fit.
    pub fn give(&mut self, id: EntityId, stack: Stack) -> Option<Stack> {
        let Some(player) = self.players.get_mut(id) else { return Some(stack) };
        let rest = player.inventory_mut().add(MAIN_LIST, stack.clone(), &self.registry.items);
        let count = stack.count - rest.as_ref().map_or(0, |rest| rest.count);
        if count > 0 {
            self.send(Audience::Player(id), Event::Gained(Stack { count, ..stack }));
        }
        rest
    }

    /// Leaves a stack lying at `position`, if there is room.
    pub fn drop_item(&mut self, position: DVec3, stack: Stack) -> Result<EntityId, SpawnError> {
        let item = Entity::tossed(stack, position, &mut self.rng);
        self.entities_mut().spawn(item)
    }

    /// Leaves a stack lying however crowded the place is, for items that have nowhere else to be.
    pub fn spill(&mut self, position: DVec3, stack: Stack) {
        let (min, max) = (Region::WORLD.min().centre(), Region::WORLD.max().centre());
        let item = Entity::tossed(stack, position.max(min).min(max), &mut self.rng);
        self.entities_mut().put_back(item);
        self.count_work(SPILL_WORK);
    }

    pub(crate) fn spill_contents(&mut self, pos: NodePos, metadata: &Metadata) {
        for stack in metadata.stacks() {
            self.spill(pos.centre(), stack.clone());
        }
    }
}
