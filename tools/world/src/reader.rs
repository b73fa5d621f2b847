//! A world's stored blocks, read without a game.

use std::path::Path;

use anyhow::{Result, ensure};
use loam_sim::{BlockExtras, WorldState};
use loam_store::{Store, StoredBlock};
use loam_voxel::{Block, BlockPos, Node, Region};

/// A larger box is refused: even if empty it would take many minutes.
const BLOCKS_MAX: u64 = 100_000_000;

pub(crate) struct Reader {
    pub(crate) store: Store,
    pub(crate) state: WorldState,
}

impl Reader {
    pub(crate) fn open(dir: &Path) -> Result<Self> {
        let store = Store::open_to_read(dir)?;
        Ok(Self { state: store.read_state()?, store })
    }

    /// A block that is not stored is dark `ignore`.
    pub(crate) fn block(&self, pos: BlockPos) -> Result<(Block, BlockExtras)> {
        let parts = |StoredBlock { block, extras, .. }| (block, extras);
        Ok(self
            .store
            .read_block(pos)?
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
        let bar = crate::progress_bar(blocks, "blocks")?;
        // Chunk by chunk, since what is near in the world is near on disk.
        let pieces = region.chunks().filter_map(|chunk| chunk.region().intersection(region));
        for pos in bar.wrap_iter(pieces.flat_map(Region::blocks)) {
            let (block, extras) = self.block(pos)?;
            pos.region().intersection(region).inspect(|&inside| visit(inside, &block, extras));
        }
        Ok(())
    }
}
