//! Generating land ahead of the players, while they play. It is saved with the world, and goes on after a restart.

use std::collections::VecDeque;

use loam_sim::{DimensionId, World};
use loam_voxel::{ChunkPos, NodePos, Region};
use serde::{Deserialize, Serialize};

use super::community::{decode, encode};
use crate::land::Land;

const ROW: &[u8] = b"#pregen";
/// One more chunk is asked for in each tick, so that a minute's land fits in memory, and so many at once.
const ASKED_MAX: usize = 4;
/// After all that any player is waiting for.
const URGENCY: u32 = 1 << 20;

/// This is stored.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Job {
    dimension: u16,
    corners: [[i32; 3]; 2],
    /// All chunks before the one of this number are made.
    pub(crate) done: u64,
}

#[derive(Default)]
pub(crate) struct Pregen {
    job: Option<Job>,
    asked: VecDeque<ChunkPos>,
}

impl Job {
    pub(crate) fn new(dimension: DimensionId, area: Region) -> Self {
        Self {
            dimension: dimension.0,
            corners: [area.min(), area.max()].map(|it| it.0.into()),
            done: 0,
        }
    }

    fn area(self) -> Region {
        Region::between(NodePos(self.corners[0].into()), NodePos(self.corners[1].into()))
    }

    pub(crate) fn total(self) -> u64 {
        self.area().chunk_count()
    }

    /// A column at a time and from the top down, since its chunks share most of the generator's work.
    fn chunk(self, number: u64) -> Option<ChunkPos> {
        let [low, high] = [self.area().min(), self.area().max()].map(|it| it.chunk().0);
        let size = (high - low + 1).as_u64vec3();
        let (column, depth) = (number / size.y, number % size.y);
        let (x, z) = ((column / size.z) as i32, (column % size.z) as i32);
        (number < self.total()).then(|| ChunkPos::new(low.x + x, high.y - depth as i32, low.z + z))
    }
}

impl Pregen {
    pub(super) fn resume(world: &World) -> Self {
        let job = world.rows.get(ROW).and_then(decode::<Job>);
        Self {
            job: job.filter(|job| world.dimension_ids().any(|it| it.0 == job.dimension)),
            asked: VecDeque::new(),
        }
    }

    pub(crate) fn job(&self) -> Option<Job> {
        self.job
    }

    /// `None` stops it.
    pub(crate) fn set_job(&mut self, world: &mut World, job: Option<Job>) {
        self.asked.clear();
        self.store(world, job);
    }

    fn store(&mut self, world: &mut World, job: Option<Job>) {
        self.job = job;
        world.rows.set(ROW, job.map(|it| encode(&it)).as_deref());
    }

    pub(super) fn advance(&mut self, world: &mut World, land: &mut Land) {
        let Some(mut job) = self.job else { return };
        let asked = &mut self.asked;
        if asked.len() < ASKED_MAX {
            asked.extend(job.chunk(job.done + asked.len() as u64));
        }
        // The rim of the world cuts through its last chunks.
        let site = |chunk: &ChunkPos| {
            DimensionId(job.dimension).site(chunk.region().grown(0).min().block())
        };
        let are_there = Vec::from_iter(asked.iter().map(|it| land.want(site(it), URGENCY)));
        job.done +=
            asked.drain(..are_there.into_iter().take_while(|&it| it).count()).count() as u64;
        let is_done = job.done >= job.total();
        if is_done {
            tracing::info!("pregen has finished its {} chunks", job.total());
        }
        self.store(world, Some(job).filter(|_| !is_done));
    }
}
