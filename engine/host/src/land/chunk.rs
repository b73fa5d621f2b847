//! The stages of making a chunk that run on a worker.

use loam_mapgen::{ChunkGenerator, GeneratedChunk};
use loam_sim::{BlockExtras, DimensionId};
use loam_store::{Store, StoredBlock};
use loam_voxel::{BlockPos, ChunkPos, ContentId, LocalPos, NodeRegistry};

/// A chunk that has its nodes, but no light yet.
pub(super) struct UnlitChunk {
    pub(super) pos: ChunkPos,
    pub(super) chunk: GeneratedChunk,
    /// `None` for a block that must not be published: the stored one stands, even if damaged.
    extras: Vec<Option<BlockExtras>>,
}

impl UnlitChunk {
    /// Generates the chunk, and lays over it whatever is stored there.
    pub(super) fn generate(
        dimension: DimensionId,
        pos: ChunkPos,
        generator: &dyn ChunkGenerator,
        store: &Store,
    ) -> Self {
        let mut chunk = generator.generate(pos);
        let lay_over = |(pos, block): (BlockPos, &mut loam_voxel::Block)| match store
            .read_block(dimension.site(pos))
        {
            _ if !pos.is_in_world() => None,
            Ok(None) => Some(BlockExtras::default()),
            Ok(Some(stored)) => {
                for at in
                    LocalPos::all().filter(|&at| stored.block.content.get(at) != ContentId::IGNORE)
                {
                    block.set_node(at, stored.block.node(at));
                }
                (!stored.is_generated).then_some(stored.extras)
            }
            Err(_) => None,
        };
        let extras = pos.blocks().zip(&mut chunk.blocks).map(lay_over).collect();
        Self { pos, chunk, extras }
    }

    /// Lights and encodes the blocks that are new.
    pub(super) fn finish(self, nodes: &NodeRegistry) -> Vec<(BlockPos, StoredBlock)> {
        let Self { pos, mut chunk, mut extras } = self;
        loam_light::light_chunk(&mut chunk.blocks, &chunk.open_sky, nodes);
        for liquid in chunk.unsettled_liquids.iter().filter(|liquid| liquid.chunk() == pos) {
            if let Some(extras) = &mut extras[liquid.block().index_in_chunk()] {
                extras.unsettled_liquids.push(liquid.local());
            }
        }
        // A stored block has its own light, which the new ones beside it have yet to meet.
        let is_whole = extras.iter().all(Option::is_some);
        let finish =
            |((pos, mut block), extras): ((BlockPos, loam_voxel::Block), Option<BlockExtras>)| {
                if !is_whole {
                    block.unsettled = loam_voxel::Faces::ALL;
                }
                block.pack();
                let (extras, encoded) = (extras?, Some(block.encode().into()));
                Some((pos, StoredBlock { block, encoded, extras, is_generated: true }))
            };
        pos.blocks().zip(chunk.blocks).zip(extras).filter_map(finish).collect()
    }
}
