//! From a volume to the blocks that the engine takes.

use glam::IVec3;
use loam_mapgen::{GeneratedChunk, NO_BIOME};
use loam_voxel::{
    BLOCK_EDGE, Block, BlockPos, CHUNK_EDGE, Cell, Cells, ChunkPos, Layer, Node, NodePos,
};

use crate::{Notes, Volume, volume::is_free};

/// So many nodes around a chunk can be written while it is made.
pub const SHELL: i32 = BLOCK_EDGE;

const EDGE: usize = BLOCK_EDGE as usize;
const COLUMNS: usize = (CHUNK_EDGE * CHUNK_EDGE) as usize;

/// Also returns what was put into the shell, block by block.
pub fn pack_chunk(
    chunk: ChunkPos,
    volume: &Volume,
    notes: &Notes,
) -> (GeneratedChunk, Vec<(NodePos, Node)>) {
    let open_sky =
        if notes.is_open.is_empty() { vec![true; COLUMNS] } else { notes.is_open.clone() };
    let heights =
        if notes.heights.is_empty() { vec![i32::MIN; COLUMNS] } else { notes.heights.clone() };
    let block = |pos: BlockPos| {
        let middle = pos.origin().0 - chunk.origin().0 + BLOCK_EDGE / 2;
        let column = (middle.z * CHUNK_EDGE + middle.x) as usize;
        Block {
            content: layer(pos, volume, volume.content),
            param2: layer(pos, volume, volume.param2),
            underground: !open_sky[column] || heights[column] > pos.region().max().0.y,
            ..Block::filled(Node::AIR)
        }
    };
    let blocks = chunk.blocks().map(block).collect();
    let mut overflow = Vec::new();
    for pos in volume.region().blocks().filter(|pos| pos.chunk() != chunk) {
        for (start, index) in rows(pos, volume) {
            let row = &volume.content[index..][..EDGE];
            if row.iter().fold(false, |any, &content| any | !is_free(content)) {
                let placed = (0..EDGE).filter(|&x| !is_free(row[x]));
                overflow.extend(placed.map(|x| {
                    (
                        NodePos(start + IVec3::X * x as i32),
                        Node { content: row[x], param2: volume.param2[index + x] },
                    )
                }));
            }
        }
    }
    let (features, unsettled_liquids) = Default::default();
    (
        GeneratedChunk {
            blocks,
            open_sky,
            heights,
            biomes: vec![NO_BIOME; COLUMNS],
            features,
            unsettled_liquids,
        },
        overflow,
    )
}

/// Where each row of a block begins, in the world and in the volume, in the order of the block's cells.
fn rows<'a>(pos: BlockPos, volume: &'a Volume) -> impl Iterator<Item = (IVec3, usize)> + 'a {
    let starts = (0..BLOCK_EDGE * BLOCK_EDGE)
        .map(move |row| pos.origin().0 + IVec3::new(0, row / BLOCK_EDGE, row % BLOCK_EDGE));
    starts.map(|start| (start, volume.index(start)))
}

fn layer<T: Cell>(pos: BlockPos, volume: &Volume, values: &[T]) -> Layer<T> {
    let mut cells = Cells::default();
    for (row, (_, index)) in cells.as_chunks_mut::<EDGE>().0.iter_mut().zip(rows(pos, volume)) {
        row.copy_from_slice(&values[index..][..EDGE]);
    }
    Layer::packed(&cells)
}
