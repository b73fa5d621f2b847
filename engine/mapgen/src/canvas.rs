//! The nodes of the chunk that is being generated. A block stays a single value until something is
//! drawn in it.

use std::cell::Cell;

use glam::IVec3;
use loam_voxel::{
    BLOCK_EDGE, CHUNK_BLOCKS, CHUNK_EDGE, CHUNK_EDGE_BLOCKS, Cells, ContentId, Layer, NodePos,
};

thread_local! {
    /// The last canvas's buffer: a megabyte that would otherwise be paged in again for each chunk.
    static SPARE: Cell<Vec<Cells<ContentId>>> = const { Cell::new(Vec::new()) };
}

/// One chunk's nodes. Positions are relative to `origin`.
pub(crate) struct Canvas {
    pub(crate) origin: IVec3,
    /// The one node of each uniform block. Where this is `Some`, the block's `cells` are stale.
    uniform: [Option<ContentId>; CHUNK_BLOCKS],
    cells: Vec<Cells<ContentId>>,
}

impl Canvas {
    /// A canvas full of air.
    pub(crate) fn new(origin: IVec3) -> Self {
        let mut cells = SPARE.take();
        cells.resize_with(CHUNK_BLOCKS, Cells::default);
        Self { origin, uniform: [Some(ContentId::AIR); CHUNK_BLOCKS], cells }
    }

    #[inline]
    pub(crate) fn contains(at: IVec3) -> bool {
        at.as_uvec3().max_element() < CHUNK_EDGE as u32
    }

    #[inline]
    pub(crate) fn get(&self, at: IVec3) -> ContentId {
        let block = block_index(at);
        self.uniform[block].unwrap_or_else(|| self.cells[block][NodePos(at).local().index()])
    }

    #[inline]
    pub(crate) fn set(&mut self, at: IVec3, node: ContentId) {
        self.block_mut(at)[NodePos(at).local().index()] = node;
    }

    /// Sets a node if it lies in the chunk and what is there `yields`.
    #[inline]
    pub(crate) fn replace(
        &mut self,
        at: IVec3,
        node: ContentId,
        yields: impl Fn(ContentId) -> bool,
    ) {
        if Self::contains(at) && yields(self.get(at)) {
            self.set(at, node);
        }
    }

    /// Fills the block that holds `at`.
    pub(crate) fn fill_block(&mut self, at: IVec3, node: ContentId) {
        self.uniform[block_index(at)] = Some(node);
    }

    /// The cells of the block that holds `at`.
    #[inline]
    pub(crate) fn block_mut(&mut self, at: IVec3) -> &mut Cells<ContentId> {
        let block = block_index(at);
        if let Some(node) = self.uniform[block].take() {
            self.cells[block].fill(node);
        }
        &mut self.cells[block]
    }

    /// A block's packed layer. Blocks are numbered in the order of `ChunkPos::blocks`.
    pub(crate) fn packed(&self, block: usize) -> Layer<ContentId> {
        self.uniform[block].map_or_else(|| Layer::packed(&self.cells[block]), Layer::uniform)
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        SPARE.set(std::mem::take(&mut self.cells));
    }
}

#[inline]
fn block_index(at: IVec3) -> usize {
    let block = at.as_uvec3() / BLOCK_EDGE as u32;
    ((block.y * CHUNK_EDGE_BLOCKS as u32 + block.z) * CHUNK_EDGE_BLOCKS as u32 + block.x) as usize
}
