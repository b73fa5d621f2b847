//! What the host knows about each loaded block: whether and why it needs saving, and when it was used.

use std::{cmp::Reverse, collections::BinaryHeap, sync::Arc, time::Duration};

use bytes::Bytes;
use loam_jobs::Fork;
use loam_sim::{BlockExtras, BlockSite, Cause, Dimension, Touch};
use loam_store::StoredBlock;
use loam_voxel::{
    Block, BlockGroup, BlockMap, BlockPos, Change, Face, LocalPos, Node, NodePos, Revision,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{emerger::Arrival, ore_mask::OreMask};

/// An edited block is packed again once it has rested this long.
const PACK_AFTER: Duration = Duration::from_secs(10);
/// In one tick, so many blocks are packed, so many groups of them looked at, and so many unloaded.
const PACKS_MAX: usize = 64;
const SWEPT_GROUPS_MAX: usize = 512;
const UNLOADS_MAX: usize = 2048;
const SNAPSHOTS_PER_JOB: usize = 128;

bitflags::bitflags! {
    /// Why a block differs from its stored copy. With none it is clean; with only those that may
    /// wait it is written at unload; with any other it goes into the next save point.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Reasons: u16 {
        const GENERATED = 1;
        const PLAYER = 1 << 1;
        const CONSOLE = 1 << 2;
        const RULE = 1 << 3;
        const LIGHT = 1 << 4;
        const METADATA = 1 << 5;
        const ENTITIES = 1 << 6;
        /// A face was found to be settled. If that is lost, it is merely checked again.
        const SEAM = 1 << 7;
        const TIMESTAMP = 1 << 8;
        const SCHEDULE = 1 << 9;
    }
}

impl Reasons {
    const MAY_WAIT: Self = Self::SEAM.union(Self::TIMESTAMP);
}

pub(super) enum Encoding {
    Ready(Bytes),
    Missing,
    UnderWay,
    /// The block changed while it was being encoded.
    Outdated,
}

#[derive(Default)]
pub(super) struct LoadedBlocks {
    loaded: BlockMap<LoadedBlock>,
    write_needed: Vec<BlockPos>,
    /// Blocks that are unpacked, each with the time of its last edit.
    unpacked: FxHashMap<BlockPos, Duration>,
    /// Damaged blocks, so that each is logged once, however often it is loaded.
    damaged: FxHashSet<BlockPos>,
    mask: Option<Arc<OreMask>>,
    /// With a mask, the blocks that have come since ores were last uncovered.
    arrived: Vec<BlockPos>,
    /// And the places that have been opened.
    holes: Vec<NodePos>,
    memory_bytes: usize,
    unsaved_bytes: usize,
}

struct LoadedBlock {
    reasons: Reasons,
    is_write_needed: bool,
    is_being_saved: bool,
    encoding: Encoding,
    /// What viewers get instead, if the block has ores to hide.
    masked: Option<Encoding>,
    used_at: Duration,
    /// The size of the block's extras, as of its last load or save.
    extras_bytes: usize,
    bytes: usize,
}

/// A block of the save point in flight.
pub(super) struct SavedBlock {
    pub(super) site: BlockSite,
    pub(super) revision: Revision,
    pub(super) reasons: Reasons,
}

/// One pass over all loaded blocks, which in a large world takes many ticks. It unloads what was last used
/// before `expired_at` and, while memory is short, what was last used before `idle_since`, oldest first.
pub(super) struct Sweep {
    expired_at: Option<Duration>,
    idle_since: Duration,
    excess_bytes: usize,
    rested: Vec<BlockPos>,
    unvisited: Vec<BlockGroup>,
    unused: BinaryHeap<Reverse<(Duration, [i32; 3])>>,
}

impl LoadedBlock {
    fn unsaved_bytes(&self) -> usize {
        if self.is_write_needed || self.is_being_saved { self.bytes } else { 0 }
    }
}

impl LoadedBlocks {
    pub(super) fn new(mask: Option<OreMask>) -> Self {
        Self { mask: mask.map(Arc::new), ..Self::default() }
    }

    pub(super) fn memory_bytes(&self) -> usize {
        self.memory_bytes
    }

    pub(super) fn unsaved_bytes(&self) -> usize {
        self.unsaved_bytes
    }

    /// Publishes each block, unless it is loaded already: memory is newer than disk and generator.
    pub(super) fn add(&mut self, arrivals: Vec<Arrival>, dimension: &mut Dimension, now: Duration) {
        self.adopt(dimension, now);
        for arrival in arrivals {
            self.publish(arrival, dimension, now);
        }
    }

    /// Takes in the blocks that the game has read from the disk itself.
    fn adopt(&mut self, dimension: &mut Dimension, now: Duration) {
        for pos in dimension.take_loaded_by_game() {
            if let Some(block) = dimension.map().block(pos) {
                self.insert(
                    pos,
                    block,
                    Encoding::Missing,
                    dimension.extras_to_save(pos).memory_bytes(),
                    now,
                );
            }
        }
    }

    fn insert(
        &mut self,
        pos: BlockPos,
        block: &Block,
        encoding: Encoding,
        extras_bytes: usize,
        now: Duration,
    ) {
        let (reasons, is_write_needed, is_being_saved, bytes) = Default::default();
        let entry = LoadedBlock {
            reasons,
            is_write_needed,
            is_being_saved,
            extras_bytes,
            encoding,
            masked: self.unmade_mask(block),
            used_at: now,
            bytes,
        };
        self.loaded.insert(pos, entry);
        self.arrived.extend(self.mask.is_some().then_some(pos));
        self.measure(pos, block);
    }

    fn publish(&mut self, arrival: Arrival, dimension: &mut Dimension, now: Duration) {
        let (Arrival::Read(pos, _) | Arrival::Generated(pos, _) | Arrival::Damaged(pos, _)) =
            arrival;
        if self.loaded.contains(pos) {
            return;
        }
        let (stored, reasons) = match arrival {
            Arrival::Read(_, stored) => (stored, Reasons::empty()),
            Arrival::Generated(_, stored) => (stored, Reasons::GENERATED),
            Arrival::Damaged(_, cause) => {
                if self.damaged.insert(pos) {
                    tracing::error!(
                        "{cause}; it is kept as it is, and acts as an invisible wall until `loam-world check --repair` has been run"
                    );
                }
                let (block, extras) = (Block::filled(Node::IGNORE), BlockExtras::default());
                (StoredBlock { block, encoded: None, extras, is_generated: true }, Reasons::empty())
            }
        };
        if stored.block.content.as_uniform() != Some(Node::IGNORE.content) {
            self.damaged.remove(&pos);
        }
        let encoding = stored.encoded.map_or(Encoding::Missing, Encoding::Ready);
        self.insert(pos, &stored.block, encoding, stored.extras.memory_bytes(), now);
        dimension.publish(pos, stored.block, stored.extras);
        self.mark(pos, reasons);
    }

    /// Returns whether the block is loaded.
    pub(super) fn touch(&mut self, pos: BlockPos, now: Duration) -> bool {
        self.loaded.get_mut(pos).map(|entry| entry.used_at = now).is_some()
    }

    /// What viewers get.
    pub(super) fn encoding(&self, pos: BlockPos) -> Option<&Encoding> {
        self.loaded.get(pos).map(|entry| entry.masked.as_ref().unwrap_or(&entry.encoding))
    }

    pub(super) fn set_encoding(&mut self, pos: BlockPos, encoding: Encoding) {
        self.update(pos, |entry| *entry.masked.as_mut().unwrap_or(&mut entry.encoding) = encoding);
    }

    /// `Some` if viewers get the block through it.
    pub(super) fn mask_of(&self, pos: BlockPos) -> Option<Arc<OreMask>> {
        self.loaded.get(pos)?.masked.as_ref().and(self.mask.clone())
    }

    fn unmade_mask(&self, block: &Block) -> Option<Encoding> {
        self.mask.as_ref().filter(|it| it.has_ore(block)).map(|_| Encoding::Missing)
    }

    /// See [`Land::uncover_ores`](super::Land::uncover_ores).
    pub(super) fn uncover_ores(
        &mut self,
        dimension: &mut Dimension,
        changes: &mut Vec<Change>,
        is_watched: impl Fn(BlockPos) -> bool,
    ) -> FxHashMap<BlockPos, Vec<LocalPos>> {
        let (mut found, mut by_block) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        let (Some(mask), map) = (&self.mask, dimension.map()) else { return by_block };
        mask.find_uncovered(map, std::mem::take(&mut self.holes), &mut found);
        // A copy that was made while a neighbour was missing took that for rock.
        let has_copy = |pos| {
            let masked = self.loaded.get(pos).and_then(|it| it.masked.as_ref());
            masked.is_some_and(|it| !matches!(it, Encoding::Missing) || is_watched(pos))
        };
        for pos in self.arrived.drain(..) {
            let is_known = has_copy(pos);
            for face in Face::ALL {
                if is_known {
                    mask.find_exposed(map, pos, face, &mut found);
                }
                if has_copy(pos.neighbour(face)) {
                    mask.find_exposed(map, pos.neighbour(face), face.opposite(), &mut found);
                }
            }
        }
        found.sort_unstable_by_key(|it| (it.block().sort_key(), it.local().index()));
        found.dedup();
        let changed =
            FxHashSet::from_iter(changes.iter().map(|it| it.pos).filter(|_| !found.is_empty()));
        for ores in found.chunk_by(|a, b| a.block() == b.block()) {
            let pos = ores[0].block();
            if !changed.contains(&pos) {
                dimension.revise(pos);
                self.set_encoding(pos, Encoding::Missing);
            }
            by_block.insert(pos, ores.iter().map(|it| it.local()).collect());
        }
        changes.extend(dimension.take_changes());
        by_block
    }

    /// Keeps bytes that were encoded for a save point, so that the next need not encode them again.
    pub(super) fn keep_encoding(&mut self, pos: BlockPos, bytes: Bytes) {
        self.update(pos, |entry| {
            if matches!(entry.encoding, Encoding::Missing | Encoding::Outdated) {
                entry.bytes += bytes.len();
                entry.encoding = Encoding::Ready(bytes);
            }
        });
    }

    /// Returns the changes that a viewer could see.
    pub(super) fn note_changes(&mut self, dimension: &mut Dimension, now: Duration) -> Vec<Change> {
        self.adopt(dimension, now);
        let mut changes = dimension.take_changes();
        changes.retain(|change| {
            dimension
                .map()
                .block(change.pos)
                .is_some_and(|block| self.note_change(change, block, now))
        });
        let edits = dimension.take_edits();
        if let Some(mask) = &self.mask {
            self.holes.extend(edits.iter().filter(|it| mask.opens(it)).map(|it| it.pos));
        }
        for edits in edits.chunk_by(|a, b| a.pos.block() == b.pos.block() && a.cause == b.cause) {
            let reason = match edits[0].cause {
                Cause::Player(_) => Reasons::PLAYER,
                Cause::Console | Cause::Rollback(_) => Reasons::CONSOLE,
                _ => Reasons::RULE,
            };
            if reason != Reasons::RULE {
                dimension.mark_worked(edits[0].pos.block());
            }
            self.mark(edits[0].pos.block(), reason);
        }
        let touches = dimension.take_touches();
        touches.iter().for_each(|&(pos, _)| self.loaded.prefetch(pos));
        for (pos, touch) in touches {
            let reason = match touch {
                Touch::Metadata => Reasons::METADATA,
                Touch::Entities => Reasons::ENTITIES,
                Touch::Schedule => Reasons::SCHEDULE,
                Touch::Timestamp => Reasons::TIMESTAMP,
            };
            self.mark(pos, reason);
        }
        changes
    }

    fn note_change(&mut self, change: &Change, block: &Block, now: Duration) -> bool {
        let (pos, before) = (change.pos, &change.before);
        let has_new_light = before.light != block.light;
        let has_new_seam = block.unsettled.iter().any(|face| !before.unsettled.contains(face));
        if has_new_light || has_new_seam {
            self.mark(pos, Reasons::LIGHT);
        } else if block.unsettled != before.unsettled {
            self.mark(pos, Reasons::SEAM);
        }
        let is_visible =
            has_new_light || before.content != block.content || before.param2 != block.param2;
        if is_visible {
            let masked = self.unmade_mask(block);
            self.update(pos, |entry| (entry.encoding, entry.masked) = (Encoding::Missing, masked));
            self.touch(pos, now);
            self.measure(pos, block);
        }
        if block.is_unpacked() {
            self.unpacked.insert(pos, now);
        }
        is_visible
    }

    /// Takes what the next save point must hold; with `everything`, also what could wait.
    pub(super) fn begin_saving(
        &mut self,
        dimension: &mut Dimension,
        everything: bool,
        fork: &Fork,
    ) -> Vec<(SavedBlock, StoredBlock)> {
        self.note_entity_changes(dimension);
        let mut due = std::mem::take(&mut self.write_needed);
        if everything {
            due.extend(
                self.loaded
                    .iter()
                    .filter(|(_, it)| !it.is_write_needed && !it.reasons.is_empty())
                    .map(|(pos, _)| pos),
            );
        }
        let snapshots = fork.filter_map("save", &mut due, SNAPSHOTS_PER_JOB, |&mut pos| {
            let (map, entry) = (dimension.map(), self.loaded.get(pos)?);
            let (block, extras) = (map.block(pos)?.clone(), dimension.extras_to_save(pos));
            let encoded = if let Encoding::Ready(bytes) = &entry.encoding {
                Some(bytes.clone())
            } else {
                None
            };
            let saved = SavedBlock {
                site: dimension.id().site(pos),
                revision: map.revision(pos)?,
                reasons: entry.reasons,
            };
            Some((saved, StoredBlock { block, encoded, extras, is_generated: true }))
        });
        snapshots.iter().for_each(|(saved, _)| self.loaded.prefetch(saved.site.pos));
        for (saved, stored) in &snapshots {
            self.update(saved.site.pos, |entry| {
                (entry.is_write_needed, entry.is_being_saved, entry.reasons) =
                    (false, true, Reasons::empty());
                entry.bytes -=
                    std::mem::replace(&mut entry.extras_bytes, stored.extras.memory_bytes());
                entry.bytes += entry.extras_bytes;
            });
        }
        snapshots
    }

    /// After a failure the block needs saving again, for the same reasons.
    pub(super) fn end_saving(&mut self, pos: BlockPos, reasons: Reasons, is_durable: bool) {
        self.update(pos, |entry| entry.is_being_saved = false);
        if !is_durable {
            self.mark(pos, reasons);
        }
    }

    pub(super) fn begin_sweep(
        &self,
        now: Duration,
        expired_at: Option<Duration>,
        idle_since: Duration,
        memory_bytes_max: usize,
    ) -> Sweep {
        let rested = self.unpacked.iter().filter(|&(_, &edited_at)| edited_at + PACK_AFTER <= now);
        Sweep {
            expired_at,
            idle_since,
            excess_bytes: self.memory_bytes.saturating_sub(memory_bytes_max),
            rested: rested.map(|(&pos, _)| pos).collect(),
            unvisited: self.loaded.groups().collect(),
            unused: BinaryHeap::new(),
        }
    }

    /// Does one tick's share, and returns whether the sweep is over. `is_busy` blocks stay loaded.
    pub(super) fn advance_sweep(
        &mut self,
        sweep: &mut Sweep,
        dimension: &mut Dimension,
        is_busy: impl Fn(BlockPos) -> bool,
    ) -> bool {
        for pos in sweep.rested.drain(sweep.rested.len().saturating_sub(PACKS_MAX)..) {
            self.unpacked.remove(&pos);
            dimension.pack(pos);
            if let Some(block) = dimension.map().block(pos) {
                self.measure(pos, block);
            }
        }
        let cutoff = if sweep.excess_bytes > 0 { Some(sweep.idle_since) } else { sweep.expired_at };
        let is_in_use = |dimension: &Dimension, pos| dimension.needs(pos) || is_busy(pos);
        for group in sweep.unvisited.drain(sweep.unvisited.len().saturating_sub(SWEPT_GROUPS_MAX)..)
        {
            for (pos, entry) in
                self.loaded.iter_mut_in(group).filter(|(_, it)| Some(it.used_at) < cutoff)
            {
                if is_in_use(dimension, pos) {
                    entry.used_at = sweep.idle_since;
                } else {
                    sweep.unused.push(Reverse((entry.used_at, pos.0.into())));
                }
            }
        }
        if !sweep.unvisited.is_empty() {
            return false;
        }
        self.note_entity_changes(dimension);
        for _ in 0..UNLOADS_MAX {
            let Some(Reverse((used_at, pos))) = sweep.unused.pop() else { break };
            let pos = BlockPos(pos.into());
            if sweep.excess_bytes == 0 && Some(used_at) >= sweep.expired_at {
                sweep.unused.clear();
            } else if self.loaded.get(pos).is_some_and(|it| it.used_at == used_at)
                && !is_in_use(dimension, pos)
            {
                sweep.excess_bytes = sweep.excess_bytes.saturating_sub(self.unload(dimension, pos));
            }
        }
        sweep.unused.is_empty() && sweep.rested.is_empty()
    }

    /// Only what is durable goes; the rest is saved first. Returns the block's size.
    fn unload(&mut self, dimension: &mut Dimension, pos: BlockPos) -> usize {
        let Some(&LoadedBlock { reasons, is_being_saved, bytes, .. }) = self.loaded.get(pos) else {
            return 0;
        };
        if !reasons.is_empty() {
            self.mark_with(pos, Reasons::empty(), true);
        } else if !is_being_saved {
            self.loaded.remove(pos);
            self.unpacked.remove(&pos);
            self.memory_bytes -= bytes;
            dimension.unload(pos);
        }
        bytes
    }

    fn note_entity_changes(&mut self, dimension: &mut Dimension) {
        let changed = dimension.take_entity_changes();
        changed.iter().for_each(|&pos| self.loaded.prefetch(pos));
        for pos in changed {
            self.mark(pos, Reasons::ENTITIES);
        }
    }

    fn mark(&mut self, pos: BlockPos, reasons: Reasons) {
        // Saving the stand-in for a damaged block would destroy what could still be recovered.
        if reasons.is_empty() || self.damaged.contains(&pos) {
            return;
        }
        let must_write = !Reasons::MAY_WAIT.contains(reasons);
        self.mark_with(pos, reasons, must_write);
    }

    fn mark_with(&mut self, pos: BlockPos, reasons: Reasons, must_write: bool) {
        let is_newly_needed = self.update(pos, |entry| {
            entry.reasons |= reasons;
            must_write && !std::mem::replace(&mut entry.is_write_needed, true)
        });
        if is_newly_needed == Some(true) {
            self.write_needed.push(pos);
        }
    }

    fn measure(&mut self, pos: BlockPos, block: &Block) {
        self.update(pos, |entry| {
            let encoded =
                if let Encoding::Ready(bytes) = &entry.encoding { bytes.len() } else { 0 };
            entry.bytes =
                size_of::<LoadedBlock>() + block.memory_bytes() + encoded + entry.extras_bytes;
        });
    }

    /// Every change to an entry goes through here, which keeps the totals right.
    fn update<R>(
        &mut self,
        pos: BlockPos,
        change: impl FnOnce(&mut LoadedBlock) -> R,
    ) -> Option<R> {
        let entry = self.loaded.get_mut(pos)?;
        let (bytes, unsaved) = (entry.bytes, entry.unsaved_bytes());
        let result = change(entry);
        self.memory_bytes = self.memory_bytes + entry.bytes - bytes;
        self.unsaved_bytes = self.unsaved_bytes + entry.unsaved_bytes() - unsaved;
        Some(result)
    }
}
