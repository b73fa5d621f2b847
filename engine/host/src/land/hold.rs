//! Keeping a whole region loaded.

use std::collections::VecDeque;

use loam_sim::DimensionId;
use loam_voxel::{BlockPos, ChunkPos, NodePos, Region};

use super::Land;

/// How many of its missing blocks a hold asks for at a time.
const WINDOW_BLOCKS: usize = 4096;

/// A hold's owner must also name the region to [`Land::sweep`], or its blocks may be unloaded again.
pub(crate) struct Hold {
    pub(crate) region: Region,
    pub(crate) dimension: DimensionId,
    missing: VecDeque<BlockPos>,
}

impl Hold {
    pub(crate) fn new(dimension: DimensionId, region: Region) -> Self {
        // A column of chunks at a time, since they share most of the generator's work.
        let mut chunks: Vec<ChunkPos> = region.chunks().collect();
        chunks.sort_unstable_by_key(|chunk| (chunk.0.x, chunk.0.z, -chunk.0.y));
        let pieces = chunks.into_iter().filter_map(|chunk| chunk.region().intersection(region));
        Self { region, dimension, missing: pieces.flat_map(Region::blocks).collect() }
    }

    /// Loose blocks, which nothing keeps from being unloaded again.
    pub(crate) fn of_blocks(dimension: DimensionId, blocks: Vec<BlockPos>) -> Self {
        Self { region: Region::at(NodePos::default()), dimension, missing: blocks.into() }
    }

    /// Asks for what is missing, and returns whether everything is there.
    pub(crate) fn fetch(&mut self, land: &mut Land) -> bool {
        self.fetch_next(land, WINDOW_BLOCKS)
    }

    /// As [`fetch`](Self::fetch), asking for only so many blocks.
    pub(crate) fn fetch_next(&mut self, land: &mut Land, count: usize) -> bool {
        let mut waiting = Vec::new();
        while waiting.len() < count
            && let Some(pos) = self.missing.pop_front()
        {
            // A block's place in the queue stands for its distance.
            if !land.want(self.dimension.site(pos), waiting.len() as u32 / 16) {
                waiting.push(pos);
            }
        }
        waiting.into_iter().rev().for_each(|pos| self.missing.push_front(pos));
        self.missing.is_empty()
    }

    /// `None` if the hold is of another dimension.
    pub(crate) fn region_in(&self, dimension: DimensionId) -> Option<Region> {
        (self.dimension == dimension).then_some(self.region)
    }

    pub(crate) fn missing_blocks(&self) -> usize {
        self.missing.len()
    }
}
