//! Deciding which blocks to mesh and when.
//!
//! A mesh depends on all 26 neighbours, so a block waits briefly for those that are still to come,
//! rather than being meshed again as each arrives.

use std::{cell::RefCell, collections::VecDeque, sync::Arc, time::Duration};

use glam::IVec3;
use loam_jobs::{Mailbox, Pool, Priority};
use loam_mesh::{BlockMesh, Mesher, Neighbourhood, has_coloured_lamps};
use loam_protocol::View;
use loam_voxel::{BLOCK_EDGE, Block, BlockPos, ContentId, Map, Patch};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::content::Content;

const NEIGHBOUR_WAIT: Duration = Duration::from_millis(150);
/// The clock is read once for so many blocks.
const CLOCK_PERIOD: usize = 8;
const JOBS_MAX: usize = 1024;
/// Meshes handed to the renderer in one frame. The rest wait.
const SWAPS_PER_FRAME_MAX: usize = 512;
/// Land comes in bursts at the view's rim, one for each block that the player crosses. It is deep in
/// the fog there, so a frame does only this much for it, and no frame stutters.
const RIM_BLOCKS: i64 = 2;
const RIM_BUDGET: Duration = Duration::from_micros(600);
const RIM_SWAPS_PER_FRAME_MAX: usize = 64;
/// Blocks meshed on the spot, so that one's own edit shows in the next frame. The rest are queued.
const AT_ONCE_MAX: usize = 27;

thread_local! {
    static MESHER: RefCell<Mesher> = RefCell::default();
}

/// What the renderer must do to stay in step.
pub enum MeshUpdate {
    Set(BlockPos, BlockMesh),
    Remove(BlockPos),
}

pub(super) struct Meshing {
    content: Arc<Content>,
    pool: Arc<Pool>,
    results: Mailbox<(BlockPos, u64, BlockMesh)>,
    /// New blocks that have not been looked at, in order and as a set.
    arrivals: VecDeque<BlockPos>,
    is_arriving: FxHashSet<BlockPos>,
    waiting: FxHashMap<BlockPos, Waiting>,
    /// The serial of the job whose result is wanted; any other is stale.
    running: FxHashMap<BlockPos, u64>,
    last_serial: u64,
    updates: Vec<MeshUpdate>,
}

struct Waiting {
    due_at: Duration,
    neighbours_to_come: usize,
}

impl Meshing {
    pub(super) fn new(content: Arc<Content>, pool: Arc<Pool>) -> Self {
        Self {
            content,
            pool,
            results: Mailbox::new(JOBS_MAX),
            arrivals: VecDeque::new(),
            is_arriving: FxHashSet::default(),
            waiting: FxHashMap::default(),
            running: FxHashMap::default(),
            last_serial: 0,
            updates: Vec::new(),
        }
    }

    pub(super) fn take_updates(&mut self) -> Vec<MeshUpdate> {
        std::mem::take(&mut self.updates)
    }

    pub(super) fn is_idle(&self) -> bool {
        self.arrivals.is_empty() && self.waiting.is_empty() && self.running.is_empty()
    }

    pub(super) fn wait_for_workers(&mut self) {
        self.results.wait_for_all();
    }

    pub(super) fn arrived(&mut self, pos: BlockPos) {
        self.arrivals.push_back(pos);
        self.is_arriving.insert(pos);
    }

    /// One frame's work. Blocks that are now on show are added to `shown`.
    pub(super) fn advance(
        &mut self,
        map: &Map,
        view: View,
        clock: &dyn Fn() -> Duration,
        has_time: impl Fn() -> bool,
        shown: &mut Vec<BlockPos>,
    ) {
        let now = clock();
        let has_time_for =
            |pos| has_time() && (!is_on_rim(view, pos) || clock() < now + RIM_BUDGET);
        self.collect(view, shown);
        while let Some(pos) = self.arrivals.pop_front() {
            self.is_arriving.remove(&pos);
            self.queue_around(map, view, pos, now);
            if self.arrivals.len() % CLOCK_PERIOD == 1 && !has_time_for(pos) {
                break;
            }
        }
        self.dispatch(map, view, now, has_time_for, shown);
    }

    fn queue_around(&mut self, map: &Map, view: View, pos: BlockPos, now: Duration) {
        for other in pos.neighbourhood() {
            if let Some(waiting) = self.waiting.get_mut(&other) {
                waiting.neighbours_to_come = waiting.neighbours_to_come.saturating_sub(1);
            } else if map.block(other).is_some_and(|block| !is_air(block)) {
                let is_to_come = |near| {
                    self.is_arriving.contains(&near) || !map.contains(near) && view.contains(near)
                };
                let to_come = other.neighbourhood().filter(|&near| is_to_come(near));
                self.waiting.insert(
                    other,
                    Waiting { due_at: now + NEIGHBOUR_WAIT, neighbours_to_come: to_come.count() },
                );
            } else if other == pos {
                self.mark(pos);
            }
        }
    }

    /// Queues the blocks whose mesh depends on what has changed since `before`.
    pub(super) fn changed(&mut self, map: &Map, pos: BlockPos, before: &Block) -> Vec<BlockPos> {
        let Some(block) = map.block(pos) else { return Vec::new() };
        let (patch, nodes) = (Patch::between(before, block), &self.content.nodes);
        // A lamp changes the colour of light even where a brighter one keeps the level as it was.
        let lamp = |content| (nodes.glow(content), nodes.def(content).glow_colour);
        let is_recoloured =
            patch.positions().any(|at| lamp(before.content.get(at)) != lamp(block.content.get(at)))
                && pos
                    .neighbourhood()
                    .filter_map(|it| map.block(it))
                    .chain([before])
                    .any(|it| has_coloured_lamps(it, nodes));
        let mut reached = [is_recoloured; 27];
        for at in patch.positions().map(|at| at.to_ivec3()) {
            let low = IVec3::select(at.cmpeq(IVec3::ZERO), IVec3::ZERO, IVec3::ONE);
            let high =
                IVec3::select(at.cmpeq(IVec3::splat(BLOCK_EDGE - 1)), IVec3::splat(2), IVec3::ONE);
            for corner in 0..8 {
                let pick = |axis: usize| if corner >> axis & 1 == 0 { low[axis] } else { high[axis] } as usize;
                reached[(pick(1) * 3 + pick(2)) * 3 + pick(0)] = true;
            }
        }
        let affected = pos
            .neighbourhood()
            .zip(reached)
            .filter(|&(other, is_reached)| is_reached && map.contains(other));
        affected.map(|(other, _)| other).inspect(|&other| self.mark(other)).collect()
    }

    pub(super) fn mark(&mut self, pos: BlockPos) {
        self.waiting.insert(pos, Waiting { due_at: Duration::ZERO, neighbours_to_come: 0 });
    }

    pub(super) fn remove(&mut self, pos: BlockPos) {
        self.waiting.remove(&pos);
        self.running.remove(&pos);
        self.updates.push(MeshUpdate::Remove(pos));
    }

    /// Meshes the nearest of `blocks` now, and adds them to `shown`.
    pub(super) fn mesh_at_once(
        &mut self,
        map: &Map,
        view: View,
        mut blocks: Vec<BlockPos>,
        shown: &mut Vec<BlockPos>,
    ) {
        blocks.sort_unstable_by_key(|&pos| (view.distance_squared(pos), pos.sort_key()));
        blocks.dedup();
        for pos in blocks.into_iter().take(AT_ONCE_MAX) {
            self.waiting.remove(&pos);
            self.running.remove(&pos);
            if let Some(around) = Neighbourhood::of(map, pos) {
                self.updates.push(MeshUpdate::Set(pos, mesh(&self.content, &around)));
                shown.push(pos);
            }
        }
    }

    fn collect(&mut self, view: View, shown: &mut Vec<BlockPos>) {
        let mut rim_swaps = 0;
        for (pos, serial, mesh) in
            std::iter::from_fn(|| self.results.take()).take(SWAPS_PER_FRAME_MAX)
        {
            if self.running.get(&pos) == Some(&serial) {
                self.running.remove(&pos);
                self.updates.push(MeshUpdate::Set(pos, mesh));
                shown.push(pos);
            }
            rim_swaps += usize::from(is_on_rim(view, pos));
            if rim_swaps == RIM_SWAPS_PER_FRAME_MAX {
                break;
            }
        }
    }

    /// Starts the jobs that are due, nearest first. A block has one job at a time, so one that
    /// keeps changing is still shown.
    fn dispatch(
        &mut self,
        map: &Map,
        view: View,
        now: Duration,
        has_time_for: impl Fn(BlockPos) -> bool,
        shown: &mut Vec<BlockPos>,
    ) {
        let is_due = |waiting: &Waiting| waiting.neighbours_to_come == 0 || waiting.due_at <= now;
        let due = self
            .waiting
            .iter()
            .filter(|(pos, waiting)| is_due(waiting) && !self.running.contains_key(pos));
        let mut due: Vec<_> = due.map(|(&pos, _)| pos).collect();
        due.sort_by_cached_key(|&pos| view.distance_squared(pos));
        for (index, pos) in due.into_iter().enumerate() {
            if index % CLOCK_PERIOD == CLOCK_PERIOD - 1 && !has_time_for(pos) {
                break;
            }
            // Most blocks have no faces, and a job would cost more than seeing that.
            let faceless =
                |table| BlockMesh::if_faceless(table, |by| map.block(BlockPos(pos.0 + by)));
            if let Some(mesh) =
                self.content.mesh_table.as_deref().filter(|_| map.contains(pos)).and_then(faceless)
            {
                self.updates.push(MeshUpdate::Set(pos, mesh));
                shown.push(pos);
            } else if let Some(around) = Neighbourhood::of(map, pos) {
                let content = Arc::clone(&self.content);
                let serial = self.last_serial + 1;
                let job = move || (pos, serial, mesh(&content, &around));
                let priority = if view.distance_squared(pos) <= 4 {
                    Priority::Urgent
                } else {
                    Priority::Normal
                };
                let Some(ticket) = self.results.submit(&self.pool, priority, job) else { break };
                ticket.detach();
                self.last_serial = serial;
                self.running.insert(pos, serial);
            }
            self.waiting.remove(&pos);
        }
    }
}

fn is_on_rim(view: View, pos: BlockPos) -> bool {
    let inner = (i64::from(view.range) / i64::from(BLOCK_EDGE) + 1 - RIM_BLOCKS).max(4);
    view.distance_squared(pos) > inner * inner
}

fn is_air(block: &Block) -> bool {
    block.content.as_uniform() == Some(ContentId::AIR)
}

fn mesh(content: &Content, around: &Neighbourhood) -> BlockMesh {
    let mesh = |table| MESHER.with_borrow_mut(|mesher| mesher.mesh(table, &content.nodes, around));
    content.mesh_table.as_deref().map(mesh).unwrap_or_default()
}
