//! Telling clients which map they are on, and what it may show.

use loam_protocol::{EntityId, Event, MapRules};

use super::Level;
use crate::PlayerMapSettings;

impl Level {
    pub(super) fn send_map_rules(&mut self, id: EntityId) {
        let Some(dimension) = self.sessions.get(&id).map(|it| it.dimension) else { return };
        let store = self.saver().store();
        // The seed would tell worlds apart too, but it is a secret.
        let map_id = (!store.is_throwaway()).then(|| {
            let mut hasher = blake3::Hasher::new();
            hasher.update(&(dimension.index() as u64).to_le_bytes());
            // A world that Loam 0.1 made has no number of its own.
            match store.read_origin().unwrap_or_default().id {
                0 => hasher.update(store.dir().file_name().unwrap_or_default().as_encoded_bytes()),
                id => hasher.update(&id.to_le_bytes()),
            };
            let mut bytes = [0; 8];
            hasher.finalize_xof().fill(&mut bytes);
            u64::from_le_bytes(bytes)
        });
        let PlayerMapSettings { map, minimap, coordinates, players } = self.settings.player_map;
        let rules = MapRules {
            id: map_id,
            is_roofed: self.sim.world.registry.generators[dimension.index()].has_roof(),
            allows_map: map,
            allows_minimap: minimap,
            allows_coordinates: coordinates,
            shows_players: players,
        };
        if let Some(session) = self.sessions.get_mut(&id) {
            session.send(Event::MapRules(rules));
        }
    }
}
