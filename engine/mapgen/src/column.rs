//! Everything about a chunk column that does not depend on y, worked out once for all its chunks.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use loam_voxel::ChunkPos;

use crate::{
    features::{clearings::Clearing, decorations::Feature, structures::Ruin},
    terrain::surface::Surface,
    underground::caves::CaveBounds,
};

/// The most chunk columns that are cached, at about 250 kB each. Past this, the least recently used
/// is dropped.
const CACHED_COLUMNS_MAX: usize = 64;

pub(crate) struct ChunkColumn {
    pub(crate) surface: Surface,
    pub(crate) cave_bounds: Option<CaveBounds>,
    /// The features, in an order that all columns agree on, since the first to be drawn wins a
    /// node.
    pub(crate) features: Vec<Feature>,
    pub(crate) ruin: Option<Ruin>,
    pub(crate) clearing: Option<Clearing>,
}

type Slot = Arc<OnceLock<Arc<ChunkColumn>>>;

/// The most recently used columns. Threads that want the same column wait for one of them to make
/// it.
#[derive(Default)]
pub(crate) struct ColumnCache(Mutex<Vec<([i32; 2], Slot)>>);

impl ColumnCache {
    pub(crate) fn get(
        &self,
        chunk: ChunkPos,
        make: impl FnOnce() -> ChunkColumn,
    ) -> Arc<ChunkColumn> {
        self.slot([chunk.0.x, chunk.0.z]).get_or_init(|| Arc::new(make())).clone()
    }

    pub(crate) fn clear(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }

    fn slot(&self, key: [i32; 2]) -> Slot {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = slots.iter().position(|(known, _)| *known == key);
        let slot = known.map(|at| slots.remove(at).1).unwrap_or_default();
        slots.truncate(CACHED_COLUMNS_MAX - 1);
        slots.insert(0, (key, slot.clone()));
        slot
    }
}
