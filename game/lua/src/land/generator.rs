//! Makes a Lua game's chunks on the workers, and keeps what the room needs to know of each.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use loam_luanti_mapgen::{Buffers, Mapgen, Notes, SHELL, Volume, pack_chunk};
use loam_mapgen::{ChunkGenerator, GeneratedChunk, Spawn};
use loam_voxel::{Block, ChunkPos, FarPos, FarTile, Node, NodePos};

/// A chunk may be given up after it was made. Past this many, the oldest notes are dropped, and made again if need be.
const KEPT_MAX: usize = 256;

/// Runs the mapgen environment's callbacks, and returns what they have saved for the room.
pub(crate) type MapgenHook = Box<dyn Fn(ChunkPos, &Notes, &mut Volume) -> Vec<u8> + Send + Sync>;

pub(crate) struct Generator {
    pub(crate) mapgen: Arc<Mapgen>,
    hook: Option<MapgenHook>,
    spawn: Option<NodePos>,
    spare_buffers: Mutex<Vec<Buffers>>,
    made: Mutex<IndexMap<ChunkPos, Made>>,
}

/// What making a chunk gives beside its blocks.
#[derive(Default)]
pub(crate) struct Made {
    pub(crate) notes: Notes,
    /// The nodes that reach into its neighbours.
    pub(crate) overflow: Vec<(NodePos, Node)>,
    pub(crate) saved_by_mods: Vec<u8>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Generator {
    pub(crate) fn new(
        mapgen: Arc<Mapgen>,
        hook: Option<MapgenHook>,
        spawn: Option<NodePos>,
    ) -> Self {
        Self { mapgen, hook, spawn, spare_buffers: Mutex::default(), made: Mutex::default() }
    }

    pub(crate) fn take_made(&self, chunk: ChunkPos) -> Made {
        let kept = lock(&self.made).shift_remove(&chunk);
        kept.unwrap_or_else(|| self.make(chunk).1)
    }

    fn make(&self, chunk: ChunkPos) -> (GeneratedChunk, Made) {
        let mut buffers = lock(&self.spare_buffers).pop().unwrap_or_default();
        let mut volume = buffers.volume(chunk.region().grown(SHELL));
        let notes = self.mapgen.generate(chunk, &mut volume);
        let hook = self.hook.as_ref().filter(|_| self.mapgen.covers(chunk));
        let saved_by_mods = hook.map(|hook| hook(chunk, &notes, &mut volume)).unwrap_or_default();
        let (blocks, overflow) = pack_chunk(chunk, &volume, &notes);
        lock(&self.spare_buffers).push(buffers);
        (blocks, Made { notes, overflow, saved_by_mods })
    }
}

impl ChunkGenerator for Generator {
    fn generate(&self, chunk: ChunkPos) -> GeneratedChunk {
        let (blocks, made) = self.make(chunk);
        let mut kept = lock(&self.made);
        if kept.len() == KEPT_MAX {
            kept.shift_remove_index(0);
        }
        kept.insert(chunk, made);
        blocks
    }

    fn ores(&self) -> Vec<loam_voxel::ContentId> {
        self.mapgen.ores()
    }

    fn preview(&self, chunk: ChunkPos) -> Vec<Block> {
        self.make(chunk).0.blocks
    }

    fn has_far_land(&self) -> bool {
        self.mapgen.has_far_land()
    }

    fn far_tile(&self, pos: FarPos) -> FarTile {
        self.mapgen.far_tile(pos)
    }

    fn spawn(&self) -> Spawn {
        Spawn { feet: self.spawn.unwrap_or_else(|| self.mapgen.spawn()), yaw: 0.0 }
    }
}
