//! The ids of the game's dimensions. Worlds store them.

use loam_sim::DimensionId;

pub(crate) const OVERWORLD: DimensionId = DimensionId::OVERWORLD;
pub(crate) const UNDERWORLD: DimensionId = DimensionId(1);
pub(crate) const END: DimensionId = DimensionId(2);

impl crate::content::Habitat {
    pub(crate) fn id(self) -> DimensionId {
        match self {
            Self::Overworld => OVERWORLD,
            Self::Underworld => UNDERWORLD,
            Self::End => END,
        }
    }
}
