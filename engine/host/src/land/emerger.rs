//! Fetching wanted blocks: from disk if they are there, or else from the generator.
//!
//! Those who want a block ask again every tick. What nobody has asked for lately is forgotten, and
//! its job cancelled.

use std::sync::Arc;

use loam_jobs::{Mailbox, Pool, Priority, Ticket};
use loam_mapgen::{ChunkGenerator, Generator};
use loam_sim::{DimensionId, Registry, Sim};
use loam_store::{Store, StoreError, StoredBlock};
use loam_voxel::{BlockPos, ChunkPos, NodeRegistry};
use rustc_hash::FxHashMap;

use super::chunk::UnlitChunk;

/// A want lapses after this many dispatches without being repeated.
const WANT_ROUNDS_MAX: u64 = 4;
const BLOCKS_PER_READ: usize = 128;
/// Reads under way. This times `BLOCKS_PER_READ` is also the most blocks that one tick admits from disk.
const READS_MAX: usize = 32;
/// Enough to keep a worker busy from one tick to the next, and few enough to stay nearest first.
const CHUNKS_PER_WORKER: usize = 12;
/// Publishing a chunk takes the tick about half a millisecond. The rest wait for the next.
pub(super) const CHUNKS_ADMITTED_MAX: usize = 24;

type Read = Result<Option<StoredBlock>, StoreError>;

pub(super) enum Arrival {
    Read(BlockPos, StoredBlock),
    Generated(BlockPos, StoredBlock),
    Damaged(BlockPos, StoreError),
}

pub(super) struct Emerger {
    dimension: DimensionId,
    store: Arc<Store>,
    generator: Arc<Generator>,
    /// The generator, unless the game has its own.
    source: Arc<dyn ChunkGenerator>,
    nodes: Arc<NodeRegistry>,
    hooks_generation: bool,
    wants: FxHashMap<BlockPos, Want>,
    /// The chunks under way, each with its job's serial.
    chunks: FxHashMap<ChunkPos, (u64, Ticket)>,
    reads: Mailbox<(u64, Vec<(BlockPos, Read)>)>,
    made: Mailbox<(u64, Made)>,
    round: u64,
    last_serial: u64,
    /// The last one that was logged.
    read_failure: Option<String>,
    pub(super) blocks_read: u64,
    pub(super) chunks_generated: u64,
}

struct Want {
    urgency: u32,
    round: u64,
    state: WantState,
}

#[derive(Clone, Copy, PartialEq)]
enum WantState {
    Unread,
    /// The read job with that serial is fetching the block.
    Reading(u64),
    NotStored,
}

enum Made {
    /// Waits for the game's hook.
    Unlit(Box<UnlitChunk>),
    Finished(ChunkPos, Vec<(BlockPos, StoredBlock)>),
}

/// The pools outlive the world, and its jobs hold its store open.
impl Drop for Emerger {
    fn drop(&mut self) {
        self.reads.abandon();
        self.made.abandon();
    }
}

impl Emerger {
    pub(super) fn new(
        store: Arc<Store>,
        dimension: DimensionId,
        registry: &Registry,
        workers: usize,
    ) -> Self {
        Self {
            store,
            dimension,
            generator: Arc::clone(&registry.generators[dimension.index()]),
            source: registry.chunk_generator(dimension.index()),
            nodes: Arc::clone(&registry.nodes),
            hooks_generation: registry.hooks_generation,
            wants: FxHashMap::default(),
            chunks: FxHashMap::default(),
            reads: Mailbox::new(READS_MAX),
            made: Mailbox::new((workers * CHUNKS_PER_WORKER).min(4 * CHUNKS_ADMITTED_MAX)),
            round: 0,
            last_serial: 0,
            read_failure: None,
            blocks_read: 0,
            chunks_generated: 0,
        }
    }

    pub(super) fn generator(&self) -> &Generator {
        &self.generator
    }

    /// How many reads and how many chunks are under way.
    pub(super) fn jobs(&self) -> (usize, usize) {
        (READS_MAX - self.reads.room(), self.chunks.len())
    }

    /// While it holds, the chunk's blocks must stay loaded: the job may have seen them as absent.
    pub(super) fn is_generating(&self, chunk: ChunkPos) -> bool {
        self.chunks.contains_key(&chunk)
    }

    /// Asks for a block that is not loaded.
    pub(super) fn want(&mut self, pos: BlockPos, urgency: u32) {
        if pos.is_in_world() {
            let want = self.wants.entry(pos).or_insert(Want {
                urgency,
                round: self.round,
                state: WantState::Unread,
            });
            want.urgency =
                if want.round == self.round { want.urgency.min(urgency) } else { urgency };
            want.round = self.round;
        }
    }

    pub(super) fn dispatch(&mut self, reader: &Pool, workers: &Pool, urgency_max: Option<u32>) {
        self.round += 1;
        self.wants.retain(|_, want| self.round - want.round <= WANT_ROUNDS_MAX);
        let (mut unread, mut needed) = (Vec::new(), FxHashMap::default());
        for (&pos, want) in &self.wants {
            let chunk = pos.chunk();
            if want.state == WantState::NotStored || self.chunks.contains_key(&chunk) {
                let urgency = needed.entry(chunk).or_insert(want.urgency);
                *urgency = want.urgency.min(*urgency);
            } else if want.state == WantState::Unread {
                unread.push((want.urgency, pos));
            }
        }
        self.chunks.retain(|chunk, _| needed.contains_key(chunk));
        self.start_reads(reader, unread);
        if let Some(urgency_max) = urgency_max {
            needed.retain(|_, urgency| *urgency <= urgency_max);
            self.start_chunks(needed, workers);
        }
    }

    fn start_reads(&mut self, reader: &Pool, mut unread: Vec<(u32, BlockPos)>) {
        let dimension = self.dimension;
        unread.sort_unstable_by_key(|&(urgency, pos)| (urgency, pos.sort_key()));
        for batch in unread.chunks(BLOCKS_PER_READ) {
            let (store, serial) = (Arc::clone(&self.store), self.next_serial());
            let blocks: Vec<_> = batch.iter().map(|&(_, pos)| pos).collect();
            let job = move || {
                (
                    serial,
                    blocks
                        .into_iter()
                        .map(|pos| (pos, store.read_block(dimension.site(pos))))
                        .collect(),
                )
            };
            let Some(ticket) = self.reads.submit(reader, Priority::Normal, job) else {
                return;
            };
            ticket.detach();
            for (_, pos) in batch {
                self.wants.entry(*pos).and_modify(|want| want.state = WantState::Reading(serial));
            }
        }
    }

    fn start_chunks(&mut self, needed: FxHashMap<ChunkPos, u32>, workers: &Pool) {
        let mut needed: Vec<_> =
            needed.into_iter().filter(|(chunk, _)| !self.is_generating(*chunk)).collect();
        needed.sort_unstable_by_key(|&(chunk, urgency)| (urgency, chunk.first_block().sort_key()));
        for (pos, _) in needed.into_iter().take(self.made.room()) {
            let (store, generator, nodes) =
                (self.store.clone(), self.source.clone(), self.nodes.clone());
            let (dimension, hooks_generation) = (self.dimension, self.hooks_generation);
            self.start_stage(pos, workers, Priority::Background, move || {
                let unlit = UnlitChunk::generate(dimension, pos, &*generator, &store);
                if hooks_generation {
                    Made::Unlit(Box::new(unlit))
                } else {
                    Made::Finished(pos, unlit.finish(&nodes))
                }
            });
        }
    }

    fn start_stage(
        &mut self,
        pos: ChunkPos,
        workers: &Pool,
        priority: Priority,
        job: impl FnOnce() -> Made + Send + 'static,
    ) {
        let serial = self.next_serial();
        match self.made.submit(workers, priority, move || (serial, job())) {
            Some(ticket) => self.chunks.insert(pos, (serial, ticket)),
            None => self.chunks.remove(&pos),
        };
    }

    /// The blocks that have been read since the last call.
    pub(super) fn take_reads(&mut self) -> Vec<Arrival> {
        let mut arrivals = Vec::new();
        while let Some((serial, blocks)) = self.reads.take() {
            arrivals.extend(
                blocks.into_iter().filter_map(|(pos, read)| self.take_read(serial, pos, read)),
            );
        }
        arrivals
    }

    /// Takes the result of one job, if any has ended: the blocks that it gives, and their chunk if that is new.
    pub(super) fn take_chunk(
        &mut self,
        sim: &mut Sim,
        workers: &Pool,
    ) -> Option<(Vec<Arrival>, Option<ChunkPos>)> {
        let (serial, made) = self.made.take()?;
        let is_current = |pos| self.chunks.get(&pos).is_some_and(|&(current, _)| current == serial);
        match made {
            Made::Unlit(mut unlit) if is_current(unlit.pos) => {
                let (pos, nodes) = (unlit.pos, Arc::clone(&self.nodes));
                sim.run_generation_hook(self.dimension, pos, &mut unlit.chunk);
                self.start_stage(pos, workers, Priority::Normal, move || {
                    Made::Finished(pos, unlit.finish(&nodes))
                });
            }
            Made::Finished(pos, blocks) if is_current(pos) => {
                self.chunks.remove(&pos);
                self.chunks_generated += 1;
                let map = sim.dimension(self.dimension).map();
                // Where a part is stored or loaded, the game has built already, and players may have.
                let unseen = blocks.iter().filter(|(pos, _)| !map.contains(*pos)).count();
                let is_new = unseen == pos.blocks().filter(|it| it.is_in_world()).count();
                // Blocks still wanted after this are stored ones, and are asked for afresh.
                for pos in pos.blocks() {
                    self.wants.remove(&pos);
                }
                let arrivals =
                    blocks.into_iter().map(|(pos, block)| Arrival::Generated(pos, block));
                return Some((arrivals.collect(), is_new.then_some(pos)));
            }
            Made::Unlit(_) | Made::Finished(..) => {}
        }
        Some((Vec::new(), None))
    }

    fn take_read(&mut self, serial: u64, pos: BlockPos, read: Read) -> Option<Arrival> {
        let want =
            self.wants.get_mut(&pos).filter(|want| want.state == WantState::Reading(serial))?;
        let arrival = match read {
            Ok(Some(stored)) if stored.is_generated => Arrival::Read(pos, stored),
            Err(cause @ StoreError::Damaged { .. }) => Arrival::Damaged(pos, cause),
            Err(cause) => {
                if self.read_failure.replace(cause.to_string()) != self.read_failure {
                    tracing::error!("reading failed, and is tried again: {cause}");
                }
                want.state = WantState::Unread;
                return None;
            }
            Ok(_) => {
                want.state = WantState::NotStored;
                return None;
            }
        };
        self.wants.remove(&pos);
        self.blocks_read += 1;
        Some(arrival)
    }

    pub(super) fn wait_for_all(&mut self) {
        self.reads.wait_for_all();
        self.made.wait_for_all();
    }

    /// Returns whether there was anything to wait for.
    pub(super) fn wait_for_one(&mut self) -> bool {
        match (self.reads.is_idle(), self.made.is_idle()) {
            (false, _) => self.reads.wait_for_one(),
            (_, false) => self.made.wait_for_one(),
            _ => return false,
        }
        true
    }

    fn next_serial(&mut self) -> u64 {
        self.last_serial += 1;
        self.last_serial
    }
}
