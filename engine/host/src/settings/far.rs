//! The table `[far]`.

use documented::DocumentedFields;
use loam_voxel::FAR_RANGE_MAX;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, DocumentedFields)]
#[serde(default, deny_unknown_fields)]
pub struct FarSettings {
    /// How far players may see it, in nodes: up to 16384. 0 turns it off.
    pub range_max: u16,
    /// Whether it shows what players have built under the open sky. A change applies when a room next opens.
    pub shows_buildings: bool,
}

impl Default for FarSettings {
    fn default() -> Self {
        Self { range_max: FAR_RANGE_MAX, shows_buildings: true }
    }
}
