//! The areas that mods have asked to be loaded or generated.

use std::collections::VecDeque;

use loam_sim::World;
use loam_voxel::{BlockPos, ChunkPos, Region};
use rustc_hash::{FxHashMap, FxHashSet};

/// So many blocks are asked for at a time.
const WINDOW_BLOCKS: usize = 4096;

/// Luanti's `EMERGE_*` constants.
#[derive(Clone, Copy)]
pub(crate) enum Outcome {
    Cancelled = 0,
    FromMemory = 2,
    FromDisk = 3,
    Generated = 4,
}

#[derive(Default)]
pub(crate) struct Emerging {
    /// Each request's number, and its blocks that have not been asked for.
    requests: VecDeque<(u32, Box<dyn Iterator<Item = BlockPos> + Send>)>,
    awaited: Vec<(u32, BlockPos)>,
    /// The chunks that have been generated since the last poll.
    generated: FxHashSet<ChunkPos>,
}

impl Emerging {
    pub(crate) fn request(&mut self, number: u32, region: Region) {
        let parts = region.chunks().filter_map(move |chunk| chunk.region().intersection(region));
        self.requests.push_back((number, Box::new(parts.flat_map(Region::blocks))));
    }

    pub(crate) fn note_generated(&mut self, chunk: ChunkPos) {
        self.generated.insert(chunk);
    }

    pub(crate) fn awaits(&self, pos: BlockPos) -> bool {
        self.awaited.iter().any(|&(_, it)| it == pos)
    }

    /// Returns the blocks that have come, each with its request. Call it in every tick.
    pub(crate) fn poll(&mut self, world: &mut World) -> Vec<(u32, BlockPos, Outcome)> {
        // One block of a new chunk counts as generated, and the others as found in memory.
        let mut is_told = FxHashMap::from_iter(self.generated.drain().map(|chunk| (chunk, false)));
        let mut outcome = |pos: BlockPos, otherwise| match is_told.get_mut(&pos.chunk()) {
            Some(is_told) => {
                if std::mem::replace(is_told, true) {
                    Outcome::FromMemory
                } else {
                    Outcome::Generated
                }
            }
            None => otherwise,
        };
        let arrived = self.awaited.extract_if(.., |&mut (_, pos)| world.map().contains(pos));
        let mut done = Vec::from_iter(
            arrived.map(|(number, pos)| (number, pos, outcome(pos, Outcome::FromDisk))),
        );
        while self.awaited.len() < WINDOW_BLOCKS
            && done.len() < 2 * WINDOW_BLOCKS
            && let Some((number, blocks)) = self.requests.front_mut()
        {
            match blocks.next() {
                None => _ = self.requests.pop_front(),
                Some(pos) if !pos.is_in_world() => done.push((*number, pos, Outcome::Cancelled)),
                Some(pos) if world.map().contains(pos) => {
                    done.push((*number, pos, outcome(pos, Outcome::FromMemory)))
                }
                Some(pos) => self.awaited.push((*number, pos)),
            }
        }
        self.awaited.iter().for_each(|&(_, pos)| world.request_block(pos));
        done
    }
}
