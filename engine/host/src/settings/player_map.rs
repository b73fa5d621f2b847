//! The table `[player_map]`.

use documented::DocumentedFields;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, DocumentedFields)]
#[serde(default, deny_unknown_fields)]
pub struct PlayerMapSettings {
    /// Whether players may open a map of what they have seen.
    pub map: bool,
    /// Whether they may have it in a corner of the screen.
    pub minimap: bool,
    /// Whether they see their coordinates: on the screen, on the map and in F3.
    pub coordinates: bool,
    /// Whether the map shows other players who are near.
    pub players: bool,
}

impl Default for PlayerMapSettings {
    fn default() -> Self {
        Self { map: true, minimap: true, coordinates: true, players: true }
    }
}
