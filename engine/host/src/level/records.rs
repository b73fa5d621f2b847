//! Reading and changing a player's record, whether or not they are in the world.

use loam_items::ItemRegistry;
use loam_protocol::{EntityId, PlayerName};
use loam_sim::PlayerRecord;

use super::Level;

impl Level {
    /// `None` if the world has no record of the name's present holder that can be read.
    pub(crate) fn player_record(&self, name: &PlayerName) -> Option<PlayerRecord> {
        let (world, saver) = (&self.sim.world, self.saver());
        let here = self.playing_as(name).and_then(|id| world.player(id)).map(|it| it.record());
        // This one value is read on the tick, so that the player cannot join in between.
        let stored =
            || saver.recent_record(name).or_else(|| saver.store().read_player(name).ok()?);
        here.or_else(stored).filter(|it| world.is_of_present_holder(it))
    }

    /// For a player who is here, only changes to the inventory, the fields and the place count.
    pub(crate) fn edit_player<R>(
        &mut self,
        name: &PlayerName,
        edit: impl FnOnce(&mut PlayerRecord, &ItemRegistry) -> R,
    ) -> Option<R> {
        let mut record = self.player_record(name)?;
        let (before, here) = ((record.dimension, record.position), self.playing_as(name));
        let result = edit(&mut record, &self.sim.world.registry.items);
        let Some(id) = here else {
            self.land.saver.note_departure(record);
            return Some(result);
        };
        if (record.dimension, record.position) != before {
            self.sim
                .world
                .within(record.dimension, |world| world.teleport(id, record.position, None));
        }
        let player = self.sim.world.player_mut(id)?;
        (*player.inventory_mut(), player.fields) = (record.inventory, record.fields);
        Some(result)
    }

    fn playing_as(&self, name: &PlayerName) -> Option<EntityId> {
        self.sim.world.player_named(name).filter(|(_, it)| it.role().is_saved()).map(|(id, _)| id)
    }
}
