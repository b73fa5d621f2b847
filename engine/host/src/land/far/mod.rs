//! One dimension's far tiles: made on the workers, encoded once, and shared by every client.

mod buildings;
mod nature;

use std::{
    sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard},
    time::Duration,
};

use bytes::Bytes;
use glam::{IVec2, Vec3Swizzles};
use indexmap::IndexSet;
use loam_jobs::{Mailbox, Pool, Priority};
use loam_mapgen::ChunkGenerator;
use loam_sim::{DimensionId, Registry};
use loam_store::Store;
use loam_voxel::{BLOCK_EDGE, BlockPos, FarPos};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::{
    buildings::{Buildings, Survey},
    nature::Nature,
};
use super::loaded::Reasons;

/// Past this, the half of the tiles that has been unused longest is dropped.
const CACHE_BYTES_MAX: usize = 32 << 20;
/// Few, since a chunk that a player waits for may be queued behind them.
const TILE_JOBS_PER_THREAD: usize = 4;
/// Edits are surveyed, and changed tiles announced, at most this often.
const SURVEY_PERIOD: Duration = Duration::from_secs(5);
/// What one job reads: of the whole world's blocks, and of the columns that have been edited.
const SURVEY_BLOCKS: usize = 2048;
const SURVEY_COLUMNS: usize = 16;

pub(crate) struct FarLand {
    source: Arc<Source>,
    /// Each with when it was last asked for.
    tiles: FxHashMap<FarPos, (Bytes, Duration)>,
    bytes: usize,
    /// The tiles under way, each with whether it is already out of date.
    making: FxHashMap<FarPos, bool>,
    made: Mailbox<(FarPos, Bytes)>,
    surveyed: Mailbox<Surveyed>,
    scan: Scan,
    /// Columns of blocks whose edits have been saved.
    edited: IndexSet<IVec2, FxBuildHasher>,
    surveyed_at: Duration,
    changed: FxHashSet<FarPos>,
    announced_at: Duration,
}

/// What workers read.
struct Source {
    generator: Arc<dyn ChunkGenerator>,
    nature: Mutex<Nature>,
    store: Arc<Store>,
    dimension: DimensionId,
    buildings: RwLock<Buildings>,
}

/// The one pass over all stored blocks, which begins once somebody has had a tile.
#[derive(Clone, Copy, PartialEq)]
enum Scan {
    NotBegun,
    From(Option<BlockPos>),
    Done,
}

struct Surveyed {
    /// The columns whose roofs have changed.
    changed: Vec<IVec2>,
    scan: Option<Scan>,
}

impl FarLand {
    pub(super) fn new(
        store: Arc<Store>,
        dimension: DimensionId,
        registry: &Registry,
        threads: usize,
    ) -> Self {
        let (generator, nodes) =
            (registry.chunk_generator(dimension.index()), Arc::clone(&registry.nodes));
        Self {
            source: Arc::new(Source {
                nature: Mutex::new(Nature::new(Arc::clone(&generator), nodes)),
                generator,
                store,
                dimension,
                buildings: RwLock::default(),
            }),
            tiles: FxHashMap::default(),
            bytes: 0,
            making: FxHashMap::default(),
            made: Mailbox::new(TILE_JOBS_PER_THREAD * threads),
            surveyed: Mailbox::new(1),
            scan: Scan::NotBegun,
            edited: IndexSet::default(),
            surveyed_at: Duration::ZERO,
            changed: FxHashSet::default(),
            announced_at: Duration::ZERO,
        }
    }

    pub(crate) fn exists(&self) -> bool {
        self.source.generator.has_far_land()
    }

    /// A tile's bytes, if they are ready. If not, they will be for somebody who goes on asking.
    pub(super) fn want(&mut self, pos: FarPos, pool: &Pool, now: Duration) -> Option<Bytes> {
        if let Some((bytes, used_at)) = self.tiles.get_mut(&pos) {
            *used_at = now;
            return Some(bytes.clone());
        }
        if self.made.room() > 0 && !self.making.contains_key(&pos) {
            let source = Arc::clone(&self.source);
            self.made.submit(pool, Priority::Background, move || (pos, source.make(pos)))?.detach();
            self.making.insert(pos, false);
        }
        None
    }

    /// Call once a block is on disk. Fire and blasts matter only where something has been built.
    pub(super) fn note_saved(&mut self, pos: BlockPos, reasons: Reasons) {
        let column = pos.0.xz();
        if self.scan != Scan::NotBegun
            && (reasons.intersects(Reasons::PLAYER | Reasons::CONSOLE)
                || reasons.contains(Reasons::RULE) && self.source.buildings().has(column))
        {
            self.edited.insert(column);
        }
    }

    /// Takes in what the workers have finished.
    pub(super) fn admit(&mut self, now: Duration) {
        while let Some(Surveyed { changed, scan }) = self.surveyed.take() {
            self.scan = scan.unwrap_or(self.scan);
            for pos in changed.into_iter().flat_map(|it| FarPos::all_containing(it * BLOCK_EDGE)) {
                self.making.entry(pos).and_modify(|is_outdated| *is_outdated = true);
                self.changed.insert(pos);
            }
        }
        while let Some((pos, bytes)) = self.made.take() {
            self.changed.extend(self.making.remove(&pos).filter(|&it| it).map(|_| pos));
            self.bytes += bytes.len();
            self.tiles.insert(pos, (bytes, now));
        }
        if self.bytes > CACHE_BYTES_MAX {
            let mut by_use =
                Vec::from_iter(self.tiles.iter().map(|(&pos, &(_, used_at))| (used_at, pos)));
            by_use.sort_unstable();
            by_use[..by_use.len() / 2].iter().for_each(|&(_, pos)| self.forget(pos));
        }
    }

    /// Goes on reading what players have built.
    pub(super) fn survey(&mut self, pool: &Pool, now: Duration) {
        if self.scan == Scan::NotBegun && !self.tiles.is_empty() {
            self.scan = Scan::From(None);
        }
        if !self.surveyed.is_idle() {
            return;
        }
        let is_due = now.saturating_sub(self.surveyed_at) >= SURVEY_PERIOD;
        let columns = Vec::from_iter(self.edited.iter().copied().take(if is_due {
            SURVEY_COLUMNS
        } else {
            0
        }));
        if columns.is_empty() && !matches!(self.scan, Scan::From(_)) {
            return;
        }
        let (source, scan, count) = (Arc::clone(&self.source), self.scan, columns.len());
        if let Some(ticket) =
            self.surveyed.submit(pool, Priority::Background, move || source.survey(&columns, scan))
        {
            ticket.detach();
            self.edited.drain(..count);
            if (1..SURVEY_COLUMNS).contains(&count) {
                self.surveyed_at = now;
            }
        }
    }

    /// Now and then, the tiles that are no longer as they were sent.
    pub(crate) fn take_changed(&mut self, now: Duration) -> Vec<FarPos> {
        if self.changed.is_empty() || now.saturating_sub(self.announced_at) < SURVEY_PERIOD {
            return Vec::new();
        }
        self.announced_at = now;
        let mut changed = Vec::from_iter(self.changed.drain());
        changed.sort_unstable();
        changed.iter().for_each(|&pos| self.forget(pos));
        changed
    }

    /// Takes what players have built out of all tiles, until it is surveyed again.
    pub(super) fn forget_buildings(&mut self) {
        if std::mem::replace(&mut self.scan, Scan::NotBegun) == Scan::NotBegun {
            return;
        }
        self.surveyed.abandon();
        self.made.abandon();
        self.making.clear();
        self.edited.clear();
        let built = std::mem::take(&mut *self.source.buildings_mut());
        let tiles = built.columns().flat_map(|it| FarPos::all_containing(it * BLOCK_EDGE));
        self.changed.extend(tiles);
        self.shed();
    }

    pub(super) fn shed(&mut self) {
        (self.tiles, self.bytes) = Default::default();
    }

    pub(super) fn wait_for_workers(&mut self) {
        self.made.wait_for_all();
        self.surveyed.wait_for_all();
    }

    fn forget(&mut self, pos: FarPos) {
        self.bytes -= self.tiles.remove(&pos).map_or(0, |(bytes, _)| bytes.len());
    }
}

/// Workers must not keep the world's database open.
impl Drop for FarLand {
    fn drop(&mut self) {
        self.made.abandon();
        self.surveyed.abandon();
    }
}

impl Source {
    fn make(&self, pos: FarPos) -> Bytes {
        let mut tile = self.generator.far_tile(pos);
        self.buildings().add_to(&mut tile, pos);
        tile.encode().into()
    }

    fn survey(&self, columns: &[IVec2], scan: Scan) -> Surveyed {
        let nature = &mut *self.nature.lock().unwrap_or_else(PoisonError::into_inner);
        let mut read = |first, blocks| {
            Survey::read(&self.store, self.dimension, first, blocks, nature)
                .inspect_err(|cause| tracing::warn!("far land lacks some buildings: {cause}"))
                .ok()
        };
        let edited = columns.iter().filter_map(|it| read(Some(BlockPos::new(it.x, 0, it.y)), 0));
        let mut found = Vec::from_iter(edited.flat_map(|it| it.columns));
        let scan = match scan {
            Scan::From(first) => {
                let survey = read(first, SURVEY_BLOCKS);
                let next = survey.as_ref().and_then(|it| it.next);
                found.extend(survey.into_iter().flat_map(|it| it.columns));
                Some(next.map_or(Scan::Done, |it| Scan::From(Some(it))))
            }
            Scan::NotBegun | Scan::Done => None,
        };
        let mut buildings = self.buildings_mut();
        let changed = found
            .into_iter()
            .filter_map(|(column, roofs)| buildings.set(column, roofs).then_some(column));
        Surveyed { changed: changed.collect(), scan }
    }

    fn buildings(&self) -> RwLockReadGuard<'_, Buildings> {
        self.buildings.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn buildings_mut(&self) -> RwLockWriteGuard<'_, Buildings> {
        self.buildings.write().unwrap_or_else(PoisonError::into_inner)
    }
}
