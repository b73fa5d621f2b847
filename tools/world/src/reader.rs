//! A world's stored blocks, read without a game.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use loam_sim::{BlockExtras, DimensionId, WorldState};
use loam_store::{Store, StoredBlock};
use loam_voxel::{Block, BlockPos, Node, Region};

use crate::progress::progress_bar;

pub(crate) const DAMAGE_ADVICE: &str =
    "the world cannot be read whole; `loam-world check` tells more";
/// A larger box is refused: even if empty it would take many minutes.
const BLOCKS_MAX: u64 = 100_000_000;

pub(crate) struct Reader {
    pub(crate) store: Store,
    pub(crate) state: WorldState,
    pub(crate) dimension: DimensionId,
}

/// With no name, finds the overworld.
pub(crate) fn find_dimension(state: &WorldState, name: Option<&str>) -> Result<DimensionId> {
    let Some(name) = name else { return Ok(DimensionId::OVERWORLD) };
    let names = || state.dimensions.iter().map(|dimension| dimension.name.as_str());
    let index = names().position(|known| known.eq_ignore_ascii_case(name)).with_context(|| {
        format!(
            "that world has no dimension called {name:?}; it has: {}",
            Vec::from_iter(names()).join(", ")
        )
    })?;
    Ok(DimensionId(index as u16))
}

impl Reader {
    pub(crate) fn open(dir: &Path, dimension: Option<&str>) -> Result<Self> {
        let store = Store::open_to_read(dir)?;
        let state = store.read_state()?;
        Ok(Self { dimension: find_dimension(&state, dimension)?, state, store })
    }

    /// A block that is not stored is dark `ignore`.
    pub(crate) fn block(&self, pos: BlockPos) -> Result<(Block, BlockExtras)> {
        let parts = |StoredBlock { block, extras, .. }| (block, extras);
        Ok(self
            .store
            .read_block(self.dimension.site(pos))?
            .map_or_else(|| (Block::filled(Node::IGNORE), BlockExtras::default()), parts))
    }

    /// Visits each block that `region` touches, with the part of it that is inside.
    pub(crate) fn scan(
        &self,
        region: Region,
        mut visit: impl FnMut(Region, &Block, BlockExtras),
    ) -> Result<()> {
        let blocks = region.block_count();
        ensure!(
            blocks <= BLOCKS_MAX,
            "that box touches {blocks} blocks, and the limit is {BLOCKS_MAX}"
        );
        let bar = progress_bar(blocks, "blocks")?;
        // Chunk by chunk, since what is near in the world is near on disk.
        let pieces = region.chunks().filter_map(|chunk| chunk.region().intersection(region));
        for pos in bar.wrap_iter(pieces.flat_map(Region::blocks)) {
            let (block, extras) = self.block(pos)?;
            if let Some(inside) = pos.region().intersection(region) {
                visit(inside, &block, extras);
            }
        }
        Ok(())
    }
}
