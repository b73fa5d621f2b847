//! Homes, warps and the way back, as they are stored in players' fields and the world's rows.

use std::collections::BTreeMap;

use glam::DVec3;
use loam_physics::Look;
use loam_sim::{DimensionId, Player, World};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// In the world's rows, with a name after it.
pub(crate) const WARP_PREFIX: &str = "#warp/";
/// In a player's fields.
pub(crate) const BACK_FIELD: &str = "#back";
/// The first byte of every value.
const VERSION: u8 = 1;

/// This is stored: a change needs a new [`VERSION`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Place {
    dimension: u16,
    feet: [f64; 3],
    /// Yaw and pitch.
    look: [f32; 2],
}

impl Place {
    pub(crate) fn new(dimension: DimensionId, feet: DVec3, look: Look) -> Self {
        Self { dimension: dimension.0, feet: feet.into(), look: [look.yaw(), look.pitch()] }
    }

    pub(crate) fn of(player: &Player) -> Self {
        Self::new(player.dimension(), player.body.position, player.look)
    }

    pub(crate) fn dimension(self) -> DimensionId {
        DimensionId(self.dimension)
    }

    pub(crate) fn feet(self) -> DVec3 {
        self.feet.into()
    }

    pub(crate) fn look(self) -> Look {
        Look::new(self.look[0], self.look[1])
    }
}

/// Each warp's place, and the role that it is kept for, by its name.
pub(crate) fn warps(world: &World) -> BTreeMap<String, (Place, Option<String>)> {
    let name = |key: &[u8]| String::from_utf8_lossy(&key[WARP_PREFIX.len()..]).into_owned();
    let rows = world.rows.with_prefix(WARP_PREFIX.as_bytes());
    rows.filter_map(|(key, value)| Some((name(key), decode(value)?))).collect()
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_extend(value, vec![VERSION]).expect("a vector takes whatever is written")
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes.strip_prefix(&[VERSION])?).ok()
}
