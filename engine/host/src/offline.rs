//! A room with no players and no clock, for tools.

use std::{sync::Arc, time::Duration};

use glam::IVec3;
use loam_mapgen::Generator;
use loam_sim::{DimensionId, GameFactory, Sim};
use loam_voxel::{BLOCK_EDGE, BlockPos, CHUNK_BLOCKS, ChunkPos, Face, Faces, Region};
use rustc_hash::FxHashMap;

use crate::{
    HostError, Settings, WorldSpec,
    land::{Hold, Land},
    workers::Workers,
};

/// Pre-generation works on about this many chunks at a time, which bounds its memory.
const TILE_CHUNKS: u32 = 256;

/// Runs the same pipeline as a server, as fast as it goes.
pub struct OfflineWorld {
    sim: Sim,
    land: Land,
    /// How many blocks are asked for at a time. Each result has all of them asked for again.
    window_blocks: usize,
}

impl OfflineWorld {
    /// With 0 `threads`, there is one thread for each processor.
    pub fn open(
        games: &dyn GameFactory,
        spec: &WorldSpec,
        threads: usize,
    ) -> Result<Self, HostError> {
        let mut settings = Settings::default();
        settings.map.threads = threads;
        // One tile is saved at a time, and must fit whatever its height.
        settings.save.unsaved_mib = 4096;
        settings.map.hides_ores = false;
        settings.check()?;
        let (sim, land) =
            spec.open(games)?.start(games, &Arc::new(Workers::new(&settings)), &settings)?;
        Ok(Self { sim, land, window_blocks: (2 + 3 * settings.threads().get()) * CHUNK_BLOCKS })
    }

    pub fn sim(&mut self) -> &mut Sim {
        &mut self.sim
    }

    /// The overworld's generator.
    pub fn generator(&self) -> &Generator {
        self.land.generator(DimensionId::OVERWORLD)
    }

    /// How many blocks have been read from disk, and how many chunks generated.
    pub fn emerged(&self) -> (u64, u64) {
        self.land.emerged()
    }

    /// Reads or generates all of `region` in the overworld, and settles its light. `progress` is told how many
    /// blocks are still missing.
    pub fn load(&mut self, region: Region, mut progress: impl FnMut(usize)) {
        self.fetch(Hold::new(DimensionId::OVERWORLD, region), &mut progress);
    }

    /// Makes and saves every chunk that touches `region`. `progress` is told how many are done.
    /// What has been saved stays if this is interrupted, and another run goes on from there.
    pub fn pregenerate(
        &mut self,
        dimension: DimensionId,
        region: Region,
        mut progress: impl FnMut(u64),
    ) -> Result<(), HostError> {
        let (first, last) = (region.min().chunk().0, region.max().chunk().0);
        // Growing it by nothing cuts it to the world.
        let span = |from: IVec3, to: IVec3| {
            Region::between(ChunkPos(from).origin(), ChunkPos(to).region().max()).grown(0)
        };
        let edge = (TILE_CHUNKS / (last.y.abs_diff(first.y) + 1)).isqrt().max(1) as i32;
        let starts = |axis: usize| (first[axis]..=last[axis]).step_by(edge as usize);
        let mut done = 0;
        for corner in starts(0).flat_map(|x| starts(2).map(move |z| IVec3::new(x, first.y, z))) {
            let tile = span(corner, (corner + edge - 1).with_y(last.y).min(last));
            self.land.shed(&mut self.sim, dimension, std::iter::empty());
            let chunks = tile.chunk_count();
            self.fetch(Hold::new(dimension, tile), &mut |missing| {
                progress(done + chunks.saturating_sub((missing / CHUNK_BLOCKS) as u64))
            });
            self.settle_with_stored_land(dimension, tile);
            self.save()?;
            done += chunks;
            progress(done);
        }
        Ok(())
    }

    /// Returns once everything is durable.
    pub fn save(&mut self) -> Result<(), HostError> {
        self.land.save_and_wait(&mut self.sim).map_err(HostError::Unsaved)
    }

    fn fetch(&mut self, mut hold: Hold, progress: &mut dyn FnMut(usize)) {
        while !hold.fetch_next(&mut self.land, self.window_blocks) {
            progress(hold.missing_blocks());
            self.land.dispatch(u32::MAX);
            self.land.wait_for_progress();
            self.land.admit(&mut self.sim, Duration::ZERO);
            self.land.take_changes(&mut self.sim, hold.dimension);
        }
    }

    /// Follows unsettled faces into the land that is stored, as far as light keeps changing.
    fn settle_with_stored_land(&mut self, dimension: DimensionId, tile: Region) {
        let (store, near) = (Arc::clone(self.land.saver.store()), tile.grown(2 * BLOCK_EDGE));
        let mut looked_up = FxHashMap::<BlockPos, Faces>::default();
        loop {
            let (map, mut stored) = (self.sim.dimension(dimension).map(), Vec::new());
            for (pos, block) in map.blocks().filter(|(_, block)| block.unsettled != Faces::NONE) {
                // Far from the tile, an old mark is the rim of the stored land, which goes on for ever.
                let old = looked_up
                    .get(&pos)
                    .copied()
                    .filter(|_| !near.contains(pos.origin()))
                    .unwrap_or(Faces::NONE);
                let faces = block.unsettled.iter().filter(|&face| !old.contains(face));
                let sides = faces.flat_map(|face| [pos, pos.neighbour(face)]);
                for other in sides.flat_map(|side| Face::ALL.map(|face| side.neighbour(face))) {
                    if !map.contains(other)
                        && other.is_in_world()
                        && !looked_up.contains_key(&other)
                    {
                        let found = store
                            .read_block(dimension.site(other))
                            .ok()
                            .flatten()
                            .filter(|it| it.is_generated);
                        stored.extend(found.is_some().then_some(other));
                        looked_up.insert(other, found.map_or(Faces::NONE, |it| it.block.unsettled));
                    }
                }
            }
            if stored.is_empty() {
                return;
            }
            self.fetch(Hold::of_blocks(dimension, stored), &mut |_| {});
        }
    }
}
