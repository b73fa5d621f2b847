//! What a player's map may show.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MapRules {
    /// Tells this dimension of this world from the server's others. `None` for a world that is thrown away after use.
    pub id: Option<u64>,
    /// Whether the land has a roof, so that the floor at the player's height is shown instead of the top.
    pub is_roofed: bool,
    pub allows_map: bool,
    pub allows_minimap: bool,
    pub allows_coordinates: bool,
    pub shows_players: bool,
}
