//! A block's life on the server: wanted, read or generated, published, edited, saved, unloaded.

mod chunk;
mod dimension;
mod emerger;
mod far;
mod hold;
mod loaded;
mod ore_mask;
mod saver;
mod unsaved;

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use loam_mapgen::Generator;
use loam_sim::{BlockSite, DimensionId, Registry, Sim, WorldState};
use loam_store::Store;
use loam_voxel::{BlockPos, Change, FarPos, LocalPos, Map, Region};
use rustc_hash::FxHashMap;

use self::{
    dimension::DimensionBlocks,
    emerger::Emerger,
    far::FarLand,
    loaded::{Encoding, LoadedBlocks},
    ore_mask::OreMask,
};
pub(crate) use self::{hold::Hold, saver::Saver};
use crate::{Settings, workers::Workers};

/// Unused blocks are looked for as often as they are to be unloaded, within these bounds.
const SWEEP_PERIOD_MIN: Duration = Duration::from_millis(200);
const SWEEP_PERIOD_MAX: Duration = Duration::from_secs(2);
/// Blocks that keep changing while the pool encodes them are encoded on the tick, so many at most.
const ENCODES_ON_TICK_MAX: u32 = 16;
const MIB: usize = 1 << 20;

/// The blocks of all of a world's dimensions. A save point holds them all.
pub(crate) struct Land {
    dimensions: Vec<DimensionBlocks>,
    pub(crate) saver: Saver,
    encodes_left: u32,
    now: Duration,
    unload_after: Duration,
    memory_bytes_max: usize,
    unsaved_bytes_max: usize,
    workers: Arc<Workers>,
}

/// One dimension's encoded blocks, which any thread can read.
#[derive(Clone, Copy)]
pub(crate) struct Encodings<'a>(&'a LoadedBlocks);

impl<'a> Encodings<'a> {
    /// As [`Land::encoded`], but starts nothing.
    pub(crate) fn get(self, pos: BlockPos) -> Option<&'a Bytes> {
        match self.0.encoding(pos)? {
            Encoding::Ready(bytes) => Some(bytes),
            Encoding::Missing | Encoding::UnderWay | Encoding::Outdated => None,
        }
    }
}

impl Land {
    pub(crate) fn new(
        store: Arc<Store>,
        registry: &Registry,
        stored: &WorldState,
        workers: Arc<Workers>,
        settings: &Settings,
    ) -> Self {
        // Whoever plays their own game has its files anyway.
        let hides_ores = settings.map.hides_ores && settings.owner.is_none();
        let open = |id: DimensionId| {
            let ores =
                if hides_ores { registry.chunk_generator(id.index()).ores() } else { Vec::new() };
            DimensionBlocks::new(
                id,
                OreMask::new(&ores, &registry.nodes),
                Emerger::new(Arc::clone(&store), id, registry, workers.land.threads_max()),
                FarLand::new(Arc::clone(&store), id, registry, workers.land.threads_max()),
            )
        };
        let mut land = Self {
            dimensions: (0..registry.generators.len() as u16).map(DimensionId).map(open).collect(),
            saver: Saver::new(store, stored.clone(), settings.save.clone()),
            encodes_left: 0,
            now: Duration::ZERO,
            unload_after: Duration::ZERO,
            memory_bytes_max: 0,
            unsaved_bytes_max: 0,
            workers,
        };
        land.reconfigure(settings);
        land
    }

    fn total<T: std::iter::Sum>(&self, count: impl Fn(&DimensionBlocks) -> T) -> T {
        self.dimensions.iter().map(count).sum()
    }

    /// Applies what can change of `[save]`, `[map]` and `[far]`, but for the number of threads.
    pub(crate) fn reconfigure(&mut self, settings: &Settings) {
        self.unload_after = Duration::from_secs(settings.map.unload_after_s.into());
        self.memory_bytes_max = settings.map.memory_mib as usize * MIB;
        self.unsaved_bytes_max = settings.save.unsaved_mib as usize * MIB;
        self.saver.settings = settings.save.clone();
        if !settings.far.shows_buildings {
            self.dimensions.iter_mut().for_each(|it| it.far.forget_buildings());
        }
    }

    /// How many jobs of each kind are under way.
    pub(crate) fn queues(&self) -> Vec<(&'static str, usize)> {
        let (reads, chunks) =
            (self.total(|it| it.emerger.jobs().0), self.total(|it| it.emerger.jobs().1));
        let (encodes, saves) = (self.total(|it| it.encode_jobs()), self.saver.is_writing());
        vec![("reads", reads), ("chunks", chunks), ("encodes", encodes), ("saves", saves.into())]
    }

    /// Seconds since 1970, as the audit log counts it.
    pub(crate) fn wall_s(&mut self) -> u64 {
        self.saver.records.wall_s(self.now)
    }

    pub(crate) fn generator(&self, dimension: DimensionId) -> &Generator {
        self.dimensions[dimension.index()].emerger.generator()
    }

    /// Takes in what the workers and the disk have finished.
    pub(crate) fn admit(&mut self, sim: &mut Sim, now: Duration) {
        (self.now, self.encodes_left) = (now, ENCODES_ON_TICK_MAX);
        self.saver.collect(sim, &mut self.dimensions);
        for blocks in &mut self.dimensions {
            blocks.admit(sim, &self.workers.land, now);
            blocks.far.admit(now);
        }
    }

    /// Says that a block is in use, and returns whether it is loaded. If not, it is fetched for as
    /// long as someone goes on asking; the lowest `urgency` comes first.
    pub(crate) fn want(&mut self, site: BlockSite, urgency: u32) -> bool {
        let blocks = &mut self.dimensions[site.dimension.index()];
        let is_loaded = blocks.loaded.touch(site.pos, self.now);
        if !is_loaded {
            blocks.emerger.want(site.pos, urgency);
        }
        is_loaded
    }

    /// A loaded block's bytes, if they are ready. If not, they will be in a later tick. `map` is its dimension's.
    pub(crate) fn encoded(&mut self, site: BlockSite, map: &Map) -> Option<Bytes> {
        self.dimensions[site.dimension.index()].encoded(
            site.pos,
            map,
            &self.workers.land,
            &mut self.encodes_left,
        )
    }

    pub(crate) fn far(&mut self, dimension: DimensionId) -> &mut FarLand {
        &mut self.dimensions[dimension.index()].far
    }

    /// A far tile's bytes, if they are ready. If not, they will be for somebody who goes on asking.
    pub(crate) fn want_far(&mut self, dimension: DimensionId, pos: FarPos) -> Option<Bytes> {
        self.dimensions[dimension.index()].far.want(pos, &self.workers.land, self.now)
    }

    /// Goes on reading what players have built, for far land to show.
    pub(crate) fn survey_buildings(&mut self, dimension: DimensionId) {
        self.dimensions[dimension.index()].far.survey(&self.workers.land, self.now);
    }

    pub(crate) fn encodings(&self, dimension: DimensionId) -> Encodings<'_> {
        Encodings(&self.dimensions[dimension.index()].loaded)
    }

    /// Notes the tick's changes for saving, and returns those that a viewer could see.
    pub(crate) fn take_changes(&mut self, sim: &mut Sim, dimension: DimensionId) -> Vec<Change> {
        self.saver.records.take_from(sim, self.now);
        self.dimensions[dimension.index()]
            .loaded
            .note_changes(sim.dimension_mut(dimension), self.now)
    }

    /// The ores that `changes`, or blocks that have just been loaded, let viewers see. Their blocks are added to the changes.
    pub(crate) fn uncover_ores(
        &mut self,
        sim: &mut Sim,
        dimension: DimensionId,
        changes: &mut Vec<Change>,
        is_watched: impl Fn(BlockPos) -> bool,
    ) -> FxHashMap<BlockPos, Vec<LocalPos>> {
        self.dimensions[dimension.index()].loaded.uncover_ores(
            sim.dimension_mut(dimension),
            changes,
            is_watched,
        )
    }

    /// Starts the reads and the generation that are most wanted.
    /// Nothing is generated for a want that is less urgent than `urgency_max`.
    pub(crate) fn dispatch(&mut self, urgency_max: u32) {
        let may_generate = self.unsaved_bytes() <= self.unsaved_bytes_max;
        for blocks in &mut self.dimensions {
            blocks.emerger.dispatch(
                &self.workers.reader,
                &self.workers.land,
                may_generate.then_some(urgency_max),
            );
        }
    }

    /// Begins a save point if one is due. Call after [`take_changes`](Self::take_changes).
    pub(crate) fn save(&mut self, sim: &mut Sim) {
        let is_pressed = self.unsaved_bytes() > self.unsaved_bytes_max / 2;
        self.saver.begin_if_due(sim, &mut self.dimensions, self.now, is_pressed);
    }

    /// Saves everything and waits for it.
    pub(crate) fn save_and_wait(&mut self, sim: &mut Sim) -> Result<(), String> {
        for dimension in sim.world.dimension_ids() {
            self.take_changes(sim, dimension);
        }
        self.saver.save_and_wait(sim, &mut self.dimensions, self.now)
    }

    /// Now and then, packs blocks that have come to rest and unloads those that nobody uses.
    pub(crate) fn sweep(
        &mut self,
        sim: &mut Sim,
        dimension: DimensionId,
        held: impl Iterator<Item = Region>,
    ) {
        let total_bytes = self.memory_bytes();
        let blocks = &mut self.dimensions[dimension.index()];
        let period = self.unload_after.clamp(SWEEP_PERIOD_MIN, SWEEP_PERIOD_MAX);
        // Never in the same tick as a save point, which is long enough.
        if self.saver.has_begun_at(self.now) {
            return;
        }
        if !blocks.is_sweeping() && self.now.saturating_sub(blocks.swept_at()) >= period {
            let others_bytes = total_bytes - blocks.loaded.memory_bytes();
            blocks.touch_all(held, self.now);
            blocks.begin_sweep(
                self.now,
                self.unload_after,
                self.memory_bytes_max.saturating_sub(others_bytes),
            );
        }
        blocks.advance_sweep(sim.dimension_mut(dimension));
    }

    /// Unloads all that is saved and not `held`, for a room that will not tick for a while.
    pub(crate) fn shed(
        &mut self,
        sim: &mut Sim,
        dimension: DimensionId,
        held: impl Iterator<Item = Region>,
    ) {
        let (blocks, later) =
            (&mut self.dimensions[dimension.index()], self.now + Duration::from_nanos(1));
        blocks.far.shed();
        blocks.touch_all(held, later);
        blocks.unload_older_than(sim.dimension_mut(dimension), later);
        self.generator(dimension).clear_cache();
        sim.dimension_mut(dimension).shrink();
    }

    /// Whether so much is unsaved that the world must stop changing.
    pub(crate) fn is_overdrawn(&self) -> bool {
        self.unsaved_bytes() > 2 * self.unsaved_bytes_max
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        self.total(|it| it.loaded.memory_bytes())
    }

    pub(crate) fn unsaved_bytes(&self) -> usize {
        self.total(|it| it.loaded.unsaved_bytes()) + self.saver.records.bytes
    }

    /// How many blocks have been read from disk, and how many chunks generated.
    pub(crate) fn emerged(&self) -> (u64, u64) {
        (self.total(|it| it.emerger.blocks_read), self.total(|it| it.emerger.chunks_generated))
    }

    /// Blocks until every job under way has ended.
    pub(crate) fn wait_for_workers(&mut self) {
        for blocks in &mut self.dimensions {
            blocks.wait_for_workers();
            blocks.far.wait_for_workers();
        }
        self.saver.wait();
    }

    /// Blocks until there is something to admit.
    pub(crate) fn wait_for_progress(&mut self) {
        if !self.dimensions.iter_mut().any(|blocks| blocks.emerger.wait_for_one()) {
            self.saver.wait();
        }
    }
}
