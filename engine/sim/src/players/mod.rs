//! The players of a world, in all its dimensions.

mod controls;
mod hearing;
mod player;
mod record;
mod role;

use std::collections::BTreeMap;

use loam_protocol::{EntityId, PlayerName};

pub use self::{
    controls::Violation,
    player::Player,
    record::{PlayerRecord, SpawnPoint},
    role::{EndReason, Role, Seating},
};
pub(crate) use self::{controls::is_work, player::PLAYER_MODEL};
use crate::map::DimensionId;

/// Players are listed in the order of their ids, which is that in which they joined.
#[derive(Default)]
pub(crate) struct Players {
    by_id: BTreeMap<EntityId, Player>,
    /// The players who have changed dimension, and whose clients have not been told.
    crossed: Vec<EntityId>,
}

impl Players {
    #[inline]
    pub(crate) fn get(&self, id: EntityId) -> Option<&Player> {
        self.by_id.get(&id)
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, id: EntityId) -> Option<&mut Player> {
        self.by_id.get_mut(&id)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (EntityId, &Player)> {
        self.by_id.iter().map(|(&id, player)| (id, player))
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (EntityId, &mut Player)> {
        self.one_or_all(None)
    }

    pub(crate) fn one_or_all(
        &mut self,
        only: Option<EntityId>,
    ) -> impl Iterator<Item = (EntityId, &mut Player)> {
        let ids = only.map_or(EntityId(0)..=EntityId(u32::MAX), |id| id..=id);
        self.by_id.range_mut(ids).map(|(&id, player)| (id, player))
    }

    pub(crate) fn in_dimension(
        &self,
        dimension: DimensionId,
    ) -> impl Iterator<Item = (EntityId, &Player)> {
        self.iter().filter(move |(_, player)| player.dimension == dimension)
    }

    pub(crate) fn named(&self, name: &PlayerName) -> Option<(EntityId, &Player)> {
        self.iter().find(|(_, player)| player.name == *name)
    }

    pub(crate) fn insert(&mut self, id: EntityId, player: Player) {
        self.by_id.insert(id, player);
    }

    pub(crate) fn remove(&mut self, id: EntityId) -> Option<Player> {
        self.by_id.remove(&id)
    }

    pub(crate) fn note_crossing(&mut self, id: EntityId) {
        self.crossed.push(id);
    }

    /// Each player who has changed dimension since the last call, once.
    pub(crate) fn take_crossed(&mut self) -> Vec<EntityId> {
        let mut ids = std::mem::take(&mut self.crossed);
        ids.sort_unstable();
        ids.dedup();
        ids
    }
}
