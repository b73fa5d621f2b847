//! The land as it was generated, to tell what players have changed from what was always there.

use std::sync::Arc;

use loam_mapgen::ChunkGenerator;
use loam_voxel::{BLOCK_NODES, BlockPos, ContentId, LocalPos, NodeRegistry, Shape};
use rustc_hash::FxHashMap;

/// About 4 MiB. Past it, all are forgotten.
const BLOCKS_MAX: usize = 8192;

pub(super) struct Nature {
    generator: Arc<dyn ChunkGenerator>,
    nodes: Arc<NodeRegistry>,
    /// A bit for each node that [`shows`].
    blocks: FxHashMap<BlockPos, Box<[u64; BLOCK_NODES / 64]>>,
    /// How many chunks have been generated, which is most of a survey's cost.
    pub(super) chunks_made: usize,
}

/// Whether a node is bulky enough for far land.
pub(super) fn shows(nodes: &NodeRegistry, content: ContentId) -> bool {
    let def = nodes.def(content);
    content != ContentId::IGNORE && (def.liquid.is_some() || def.solid && def.shape != Shape::Empty)
}

impl Nature {
    pub(super) fn new(generator: Arc<dyn ChunkGenerator>, nodes: Arc<NodeRegistry>) -> Self {
        Self { generator, nodes, blocks: FxHashMap::default(), chunks_made: 0 }
    }

    pub(super) fn nodes(&self) -> Arc<NodeRegistry> {
        Arc::clone(&self.nodes)
    }

    pub(super) fn is_filled(&mut self, pos: BlockPos, at: LocalPos) -> bool {
        if !self.blocks.contains_key(&pos) {
            self.generate_around(pos);
        }
        self.blocks[&pos][at.index() / 64] >> (at.index() % 64) & 1 == 1
    }

    /// Keeps the layers beside the block's too, where the same surface goes on.
    fn generate_around(&mut self, wanted: BlockPos) {
        if self.blocks.len() >= BLOCKS_MAX {
            self.blocks.clear();
        }
        self.chunks_made += 1;
        let chunk = wanted.chunk();
        let blocks = chunk.blocks().zip(self.generator.preview(chunk));
        for (pos, block) in blocks.filter(|(pos, _)| pos.0.y.abs_diff(wanted.0.y) <= 1) {
            let mut bits = Box::new([0; BLOCK_NODES / 64]);
            for at in LocalPos::all().filter(|&at| shows(&self.nodes, block.content.get(at))) {
                bits[at.index() / 64] |= 1 << (at.index() % 64);
            }
            self.blocks.insert(pos, bits);
        }
    }
}
