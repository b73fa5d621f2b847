//! One dimension's blocks: those that are loaded, and those on their way.

use std::time::Duration;

use bytes::Bytes;
use loam_jobs::{Mailbox, Pool, Priority};
use loam_sim::{Dimension, DimensionId, Sim};
use loam_voxel::{BlockPos, Map, Region, Revision};

use super::{
    emerger::{CHUNKS_ADMITTED_MAX, Emerger},
    far::FarLand,
    loaded::{Encoding, LoadedBlocks, Sweep},
    ore_mask::{OreMask, surroundings},
};

const ENCODE_JOBS_MAX: usize = 512;

pub(super) struct DimensionBlocks {
    id: DimensionId,
    pub(super) emerger: Emerger,
    pub(super) far: FarLand,
    pub(super) loaded: LoadedBlocks,
    encodings: Mailbox<(BlockPos, Revision, Bytes)>,
    swept_at: Duration,
    sweep: Option<Sweep>,
}

impl DimensionBlocks {
    pub(super) fn new(
        id: DimensionId,
        mask: Option<OreMask>,
        emerger: Emerger,
        far: FarLand,
    ) -> Self {
        Self {
            id,
            emerger,
            far,
            loaded: LoadedBlocks::new(mask),
            encodings: Mailbox::new(ENCODE_JOBS_MAX),
            swept_at: Duration::ZERO,
            sweep: None,
        }
    }

    pub(super) fn encode_jobs(&self) -> usize {
        ENCODE_JOBS_MAX - self.encodings.room()
    }

    pub(super) fn swept_at(&self) -> Duration {
        self.swept_at
    }

    /// Takes in what the workers and the disk have finished.
    pub(super) fn admit(&mut self, sim: &mut Sim, workers: &Pool, now: Duration) {
        while let Some((pos, revision, bytes)) = self.encodings.take() {
            let is_current = sim.dimension(self.id).map().revision(pos) == Some(revision);
            let encoding = if is_current { Encoding::Ready(bytes) } else { Encoding::Outdated };
            self.loaded.set_encoding(pos, encoding);
        }
        self.loaded.add(self.emerger.take_reads(), sim.dimension_mut(self.id), now);
        for _ in 0..CHUNKS_ADMITTED_MAX {
            let Some((arrivals, new_chunk)) = self.emerger.take_chunk(sim, workers) else { break };
            self.loaded.add(arrivals, sim.dimension_mut(self.id), now);
            if let Some(chunk) = new_chunk {
                sim.announce_chunk(self.id, chunk);
                if !sim.admits_another_chunk() {
                    break;
                }
            }
        }
    }

    /// `encodes_left` is how many blocks may still be encoded on the tick.
    pub(super) fn encoded(
        &mut self,
        pos: BlockPos,
        map: &Map,
        workers: &Pool,
        encodes_left: &mut u32,
    ) -> Option<Bytes> {
        let (block, revision) = (map.block(pos)?, map.revision(pos)?);
        let encode = |mask: Option<std::sync::Arc<OreMask>>| {
            let (block, mask) = (block.clone(), mask.map(|it| (it, surroundings(map, pos))));
            move || {
                Bytes::from(mask.map_or_else(
                    || block.encode(),
                    |(mask, around)| mask.apply(&block, &around).encode(),
                ))
            }
        };
        match self.loaded.encoding(pos)? {
            Encoding::Ready(bytes) => return Some(bytes.clone()),
            Encoding::Outdated if *encodes_left > 0 => {
                *encodes_left -= 1;
                let bytes = encode(self.loaded.mask_of(pos))();
                self.loaded.set_encoding(pos, Encoding::Ready(bytes.clone()));
                return Some(bytes);
            }
            Encoding::Missing => {
                let encode = encode(self.loaded.mask_of(pos));
                let job = move || (pos, revision, encode());
                self.encodings.submit(workers, Priority::Urgent, job)?.detach();
                self.loaded.set_encoding(pos, Encoding::UnderWay);
            }
            Encoding::Outdated | Encoding::UnderWay => {}
        }
        None
    }

    pub(super) fn touch_all(&mut self, areas: impl Iterator<Item = Region>, now: Duration) {
        for pos in areas.flat_map(Region::blocks) {
            self.loaded.touch(pos, now);
        }
    }

    /// Begins to pack blocks that have come to rest, and to unload those that are unused for
    /// `unload_after`, or that do not fit into `bytes_max`.
    pub(super) fn begin_sweep(&mut self, now: Duration, unload_after: Duration, bytes_max: usize) {
        // What was used since the last sweep is in use, however short memory is.
        let idle_since = std::mem::replace(&mut self.swept_at, now);
        let expired_at = now.checked_sub(unload_after).map(|at| at.min(idle_since));
        self.sweep = Some(self.loaded.begin_sweep(now, expired_at, idle_since, bytes_max));
    }

    pub(super) fn is_sweeping(&self) -> bool {
        self.sweep.is_some()
    }

    pub(super) fn advance_sweep(&mut self, dimension: &mut Dimension) {
        let is_busy = |pos: BlockPos| self.emerger.is_generating(pos.chunk());
        self.sweep.take_if(|sweep| self.loaded.advance_sweep(sweep, dimension, is_busy));
    }

    /// Unloads all that is saved, and was last used before `time`.
    pub(super) fn unload_older_than(&mut self, dimension: &mut Dimension, time: Duration) {
        self.sweep = Some(self.loaded.begin_sweep(time, Some(time), time, usize::MAX));
        while self.is_sweeping() {
            self.advance_sweep(dimension);
        }
    }

    pub(super) fn wait_for_workers(&mut self) {
        self.emerger.wait_for_all();
        self.encodings.wait_for_all();
    }
}
