//! Where mods think that a player is. They know one map, the overworld, so other dimensions lie far above it.

use glam::DVec3;
use loam_sim::{DimensionId, Player, World};

/// From one dimension to the next. No map reaches half as high.
const DIMENSION_STEP: f64 = 100_000.0;

pub(crate) fn shown_position(player: &Player) -> DVec3 {
    player.body.position + DVec3::Y * DIMENSION_STEP * player.dimension().index() as f64
}

/// The dimension that a mod's position lies in, and the place there.
pub(crate) fn locate(world: &World, shown: DVec3) -> (DimensionId, DVec3) {
    let index = (shown.y / DIMENSION_STEP).round().max(0.0);
    match world.dimension_ids().nth(index as usize) {
        Some(id) => (id, shown - DVec3::Y * DIMENSION_STEP * index),
        None => (DimensionId::OVERWORLD, shown),
    }
}
