//! Everything about a chunk column that does not depend on y, worked out once for all its chunks.

use crate::{
    features::{clearings::Clearing, decorations::Feature, structures::Ruin},
    terrain::surface::Surface,
    underground::caves::CaveBounds,
};

/// The most chunk columns that are cached, at about 250 kB each. Past this, the least recently used
/// is dropped.
pub(crate) const CACHED_COLUMNS_MAX: usize = 64;

pub(crate) struct ChunkColumn {
    pub(crate) surface: Surface,
    pub(crate) cave_bounds: Option<CaveBounds>,
    /// The features, in an order that all columns agree on, since the first to be drawn wins a
    /// node.
    pub(crate) features: Vec<Feature>,
    pub(crate) ruin: Option<Ruin>,
    pub(crate) clearing: Option<Clearing>,
}
