//! The players of a world, in all its dimensions.

mod controls;
mod hearing;
mod player;
mod record;
mod role;

use loam_protocol::{EntityId, PlayerName};
use rustc_hash::FxHashMap;

pub use self::{
    controls::Violation,
    player::{ClientInfo, InventoryView, Player},
    record::{PlayerRecord, SpawnPoint},
    role::{EndReason, Role, Seating},
};
pub(crate) use self::{controls::is_work, player::PLAYER_MODEL};
use crate::map::DimensionId;

/// Players are listed in the order in which they joined, which is that of their ids.
#[derive(Default)]
pub(crate) struct Players {
    all: Vec<(EntityId, Player)>,
    indices: FxHashMap<EntityId, usize>,
    /// Who has joined under an alias, as the host of a game does.
    host: Option<EntityId>,
    /// The players who have changed dimension, and whose clients have not been told.
    crossed: Vec<EntityId>,
}

impl Players {
    #[inline]
    pub(crate) fn get(&self, id: EntityId) -> Option<&Player> {
        self.indices.get(&id).map(|&index| &self.all[index].1)
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, id: EntityId) -> Option<&mut Player> {
        self.indices.get(&id).map(|&index| &mut self.all[index].1)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (EntityId, &Player)> {
        self.all.iter().map(|(id, player)| (*id, player))
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (EntityId, &mut Player)> {
        self.all.iter_mut().map(|(id, player)| (*id, player))
    }

    pub(crate) fn len(&self) -> usize {
        self.all.len()
    }

    /// For a forked loop.
    pub(crate) fn as_slice(&self) -> &[(EntityId, Player)] {
        &self.all
    }

    /// For a forked loop.
    pub(crate) fn as_mut_slice(&mut self) -> &mut [(EntityId, Player)] {
        &mut self.all
    }

    pub(crate) fn in_dimension(
        &self,
        dimension: DimensionId,
    ) -> impl Iterator<Item = (EntityId, &Player)> {
        self.iter().filter(move |(_, player)| player.dimension == dimension)
    }

    pub(crate) fn named(&self, name: &PlayerName) -> Option<(EntityId, &Player)> {
        self.iter().find(|(_, player)| {
            player.name == *name || player.rights.title.alias.as_ref() == Some(name)
        })
    }

    /// The name under which the host's belongings are stored, if `name` is their alias. This takes any text, and no
    /// search, since it is asked for every score.
    pub(crate) fn name_behind(&self, name: &str) -> Option<&PlayerName> {
        let host = self.get(self.host?)?;
        host.shown_name().as_str().eq_ignore_ascii_case(name).then_some(&host.name)
    }

    pub(crate) fn insert(&mut self, id: EntityId, player: Player) {
        if player.rights.title.alias.is_some() {
            self.host = Some(id);
        }
        self.indices.insert(id, self.all.len());
        self.all.push((id, player));
    }

    pub(crate) fn remove(&mut self, id: EntityId) -> Option<Player> {
        let removed = self.indices.remove(&id)?;
        for index in self.indices.values_mut().filter(|index| **index > removed) {
            *index -= 1;
        }
        Some(self.all.remove(removed).1)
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
