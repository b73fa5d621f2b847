//! The ids of the game's dimensions. Worlds store them.

use loam_sim::DimensionId;

pub(crate) const OVERWORLD: DimensionId = DimensionId::OVERWORLD;
pub(crate) const UNDERWORLD: DimensionId = DimensionId(1);
pub(crate) const END: DimensionId = DimensionId(2);
