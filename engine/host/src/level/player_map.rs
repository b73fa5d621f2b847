//! Which map a client is on, and what it may show.

use loam_protocol::MapRules;
use loam_sim::{DimensionId, World};
use loam_store::Store;

use crate::PlayerMapSettings;

pub(super) fn map_rules(
    store: &Store,
    world: &World,
    dimension: DimensionId,
    settings: &PlayerMapSettings,
) -> MapRules {
    // The seed would tell worlds apart too, but it is a secret.
    let map_id = (!store.is_throwaway()).then(|| {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&(dimension.index() as u64).to_le_bytes());
        // A world in memory may have no number of its own.
        match store.read_origin().unwrap_or_default().id {
            0 => hasher.update(store.dir().file_name().unwrap_or_default().as_encoded_bytes()),
            id => hasher.update(&id.to_le_bytes()),
        };
        let mut bytes = [0; 8];
        hasher.finalize_xof().fill(&mut bytes);
        u64::from_le_bytes(bytes)
    });
    let PlayerMapSettings { map, minimap, coordinates, players } = *settings;
    MapRules {
        id: map_id,
        is_roofed: world.registry.generators[dimension.index()].has_roof(),
        allows_map: map,
        allows_minimap: minimap,
        allows_coordinates: coordinates,
        shows_players: players,
    }
}
