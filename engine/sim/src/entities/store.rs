//! All of a dimension's entities, in a dense array that is indexed by place.

use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};

use glam::{DVec3, IVec2, Vec3Swizzles};
use loam_jobs::Fork;
use loam_protocol::{Appearance, EntityId};
use loam_voxel::{BlockPos, BlockSet, Map, NodePos, Region, prefetch};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::Entity;

/// Spawning into a block that holds this many is refused.
const ENTITIES_PER_BLOCK_MAX: usize = 4096;
/// Spawning is refused while this many are loaded. Stored ones still come to life.
const ENTITIES_MAX: usize = 65_536;

const ENTITIES_PER_JOB: usize = 256;
const BODIES_PER_PREFETCH: usize = 32;

/// Why an entity was not made.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SpawnError {
    #[error("its position, speed or size is not a finite one inside the world")]
    InvalidBody,
    #[error("a block holds up to {ENTITIES_PER_BLOCK_MAX} entities, and a world {ENTITIES_MAX}")]
    Crowded,
}

/// One dimension's loaded entities.
#[derive(Default)]
pub struct Entities {
    tags: Vec<Tag>,
    entities: Vec<Entity>,
    indices: FxHashMap<EntityId, usize>,
    /// Entities by their block's x and z, and then its y, since most blocks of a column hold none.
    columns: FxHashMap<IVec2, SmallVec<[(i32, BlockIds); 1]>>,
    kinds: FxHashMap<Arc<str>, Kind>,
    /// How many of each kind are not known to be in an inactive block, by the kind's number.
    counts: Vec<usize>,
    last_stamp: Stamp,
    /// Blocks whose entities differ from the saved ones.
    touched: FxHashSet<BlockPos>,
    /// The last stamp when those were taken.
    touches_taken_at: Stamp,
    ids: EntityIds,
    /// Passengers that have been loaded, and do not know their mounts yet.
    unseated: Vec<EntityId>,
    removed: Vec<EntityId>,
}

/// Entities share their kind's name and usual appearance, which so stay in the cache and cost a save nothing.
struct Kind {
    usual_appearance: Arc<Appearance>,
    number: u32,
}

/// One block's entities. Few need an allocation, which would be one more cache miss.
type BlockIds = SmallVec<[EntityId; 4]>;

/// Later changes to entities have greater stamps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp(u64);

/// One tick of an entity, in two parts, so that the land under many can be fetched between them.
pub(crate) trait Stepper: Sync {
    /// What a job leaves to be done.
    type Notes: Default + Send;

    /// All that needs no land. It must not move the body.
    fn begin(&self, id: EntityId, entity: &mut Entity, notes: &mut Self::Notes) -> Needs;

    /// Returns whether the body has changed.
    fn step(&self, id: EntityId, entity: &mut Entity, notes: &mut Self::Notes) -> bool;
}

#[derive(Clone, Copy)]
pub(crate) struct Needs {
    pub(crate) step: bool,
    /// An entity's age alone, like a timestamp, is no reason to save it.
    pub(crate) has_changed: bool,
}

/// What a pass over all entities needs in order to skip one without fetching it.
struct Tag {
    id: EntityId,
    /// Its place among its block's entities.
    slot: u32,
    /// The number of the kind that it was made as.
    kind: u32,
    /// Whether its block is active, if that is known.
    is_active: Option<bool>,
    moved_at: Stamp,
    updated_at: Stamp,
    /// When its block was last put among the touched ones for its sake.
    touched_at: Stamp,
}

/// The source of a world's ids, which all its dimensions and its players share. Later ids are higher.
#[derive(Clone, Default)]
pub(crate) struct EntityIds(Arc<AtomicU32>);

impl EntityIds {
    pub(crate) fn next(&self) -> EntityId {
        EntityId(self.0.fetch_add(1, Ordering::Relaxed).wrapping_add(1))
    }

    pub(crate) fn last(&self) -> EntityId {
        EntityId(self.0.load(Ordering::Relaxed))
    }
}

impl Entities {
    pub(crate) fn new(ids: EntityIds) -> Self {
        Self { ids, ..Self::default() }
    }

    /// An entity in a block that is not loaded waits there, unmoving, for the block to arrive.
    pub fn spawn(&mut self, entity: Entity) -> Result<EntityId, SpawnError> {
        if !entity.body.is_valid() || entity.ride.is_some_and(|it| !it.is_valid()) {
            return Err(SpawnError::InvalidBody);
        }
        if self.is_crowded(entity.block()) {
            return Err(SpawnError::Crowded);
        }
        self.touched.insert(entity.block());
        Ok(self.insert(entity))
    }

    /// `None` once the entity has been removed or unloaded.
    pub fn get(&self, id: EntityId) -> Option<&Entity> {
        self.indices.get(&id).map(|&index| &self.entities[index])
    }

    /// Changes an entity. A change that leaves its body invalid has that part undone.
    pub fn update<R>(&mut self, id: EntityId, change: impl FnOnce(&mut Entity) -> R) -> Option<R> {
        let index = *self.indices.get(&id)?;
        let entity = &mut self.entities[index];
        let (body, pace, from, pose) = (entity.body, entity.pace, entity.block(), entity.pose());
        let result = change(entity);
        if !entity.body.is_valid() || !entity.pace.is_finite() {
            (entity.body, entity.pace) = (body, pace);
        }
        let has_moved = entity.pose() != pose;
        self.note_change(index, from);
        let tag = &mut self.tags[index];
        tag.updated_at = self.last_stamp;
        if has_moved {
            tag.moved_at = self.last_stamp;
        }
        Some(result)
    }

    /// Removing an entity runs no hook and drops nothing.
    pub fn remove(&mut self, id: EntityId) -> Option<Entity> {
        let index = *self.indices.get(&id)?;
        let block = self.entities[index].block();
        self.leave_block(index, block);
        self.touched.insert(block);
        self.take(id)
    }

    pub fn len(&self) -> usize {
        self.tags.len()
    }

    pub fn is_empty(&self) -> bool {
        self.tags.is_empty()
    }

    /// How many that were made as that kind are in active blocks, as of the last entity phase, or
    /// have come since.
    pub fn active_count_of(&self, kind: &str) -> usize {
        self.kinds.get(kind).map_or(0, |kind| self.counts[kind.number as usize])
    }

    /// All entities, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &Entity)> {
        self.tags.iter().map(|tag| tag.id).zip(&self.entities)
    }

    /// The stamp of the latest change.
    pub fn stamp(&self) -> Stamp {
        self.last_stamp
    }

    /// The entities at these places of [`iter`](Self::iter), each with two stamps: that of its last
    /// movement, and that of its last change of block or of anything but its pose. An entity that the
    /// caller skips by its stamps is never fetched.
    pub fn stamped(
        &self,
        places: Range<usize>,
    ) -> impl Iterator<Item = (EntityId, &Entity, [Stamp; 2])> {
        let pairs = self.tags[places.clone()].iter().zip(&self.entities[places]);
        pairs.map(|(tag, entity)| (tag.id, entity, [tag.moved_at, tag.updated_at]))
    }

    /// The entities whose position is within `radius` of `point`.
    pub fn near(&self, point: DVec3, radius: f64) -> impl Iterator<Item = (EntityId, &Entity)> {
        self.within(point, radius, self.blocks_near(point, radius).flatten())
    }

    /// How many entities [`near`](Self::near) has to look at.
    pub fn crowd_near(&self, point: DVec3, radius: f64) -> usize {
        self.blocks_near(point, radius).map(<[_]>::len).sum()
    }

    /// As [`near`](Self::near), but of each block's entities only `count` are looked at. `seed` picks them.
    pub(crate) fn sample_near(
        &self,
        point: DVec3,
        radius: f64,
        count: usize,
        seed: usize,
    ) -> impl Iterator<Item = (EntityId, &Entity)> {
        let samples = self.blocks_near(point, radius).flat_map(move |ids| {
            let (before, after) =
                ids.split_at(if ids.len() > count { seed % ids.len() } else { 0 });
            after.iter().chain(before).take(count)
        });
        self.within(point, radius, samples)
    }

    fn blocks_near(&self, point: DVec3, radius: f64) -> impl Iterator<Item = &[EntityId]> {
        let region = Region::at(NodePos::containing(point)).grown(radius.ceil() as i32);
        let (low, high) = (region.min().block().0, region.max().block().0);
        let squares =
            (low.z..=high.z).flat_map(move |z| (low.x..=high.x).map(move |x| IVec2::new(x, z)));
        let blocks = squares.filter_map(|square| self.columns.get(&square)).flatten();
        blocks.filter(move |(y, _)| (low.y..=high.y).contains(y)).map(|(_, ids)| &ids[..])
    }

    fn within<'a>(
        &'a self,
        point: DVec3,
        radius: f64,
        ids: impl Iterator<Item = &'a EntityId>,
    ) -> impl Iterator<Item = (EntityId, &'a Entity)> {
        let candidates = ids.filter_map(|&id| Some((id, self.get(id)?)));
        candidates.filter(move |(_, entity)| entity.body.position.distance(point) <= radius)
    }

    /// The blocks that hold any entity, in no particular order.
    pub fn blocks(&self) -> impl Iterator<Item = BlockPos> {
        self.columns
            .iter()
            .flat_map(|(at, column)| column.iter().map(|&(y, _)| BlockPos::new(at.x, y, at.y)))
    }

    pub(crate) fn is_crowded(&self, pos: BlockPos) -> bool {
        self.len() >= ENTITIES_MAX || self.ids_in(pos).len() >= ENTITIES_PER_BLOCK_MAX
    }

    /// The entities whose position is in that block.
    pub fn in_block(&self, pos: BlockPos) -> impl Iterator<Item = (EntityId, &Entity)> {
        self.ids_in(pos).iter().filter_map(|&id| Some((id, self.get(id)?)))
    }

    /// Adds an entity that must not be lost, however crowded the place.
    pub(crate) fn put_back(&mut self, entity: Entity) {
        self.touched.insert(entity.block());
        self.insert(entity);
    }

    pub(crate) fn take_unseated(&mut self) -> Vec<EntityId> {
        std::mem::take(&mut self.unseated)
    }

    pub(crate) fn insert(&mut self, mut entity: Entity) -> EntityId {
        let id = self.ids.next();
        self.unseated.extend(entity.is_passenger.then_some(id));
        let kind = self.kinds.entry(Arc::clone(&entity.kind));
        entity.kind = Arc::clone(kind.key());
        let &mut Kind { usual_appearance: ref mut usual, number: kind } =
            kind.or_insert_with(|| {
                self.counts.push(0);
                let number = self.counts.len() as u32 - 1;
                Kind { usual_appearance: Arc::clone(&entity.appearance), number }
            });
        self.counts[kind as usize] += 1;
        if *usual == entity.appearance {
            entity.appearance = Arc::clone(usual);
        } else {
            *usual = Arc::clone(&entity.appearance);
        }
        let slot = self.enter_block(id, entity.block());
        self.indices.insert(id, self.len());
        self.last_stamp.0 += 1;
        let (moved_at, updated_at) = (self.last_stamp, self.last_stamp);
        self.tags.push(Tag {
            id,
            slot,
            kind,
            is_active: None,
            moved_at,
            updated_at,
            touched_at: Stamp::default(),
        });
        self.entities.push(entity);
        id
    }

    /// Steps the entities in active blocks side by side, and returns each job's notes, in order.
    pub(crate) fn step_each<S: Stepper>(
        &mut self,
        fork: &Fork,
        map: &Map,
        active: &BlockSet,
        stepper: &S,
    ) -> Vec<S::Notes> {
        self.last_stamp.0 += 1;
        let (stamp, touches_taken_at) = (self.last_stamp, self.touches_taken_at);
        let jobs =
            self.tags.chunks_mut(ENTITIES_PER_JOB).zip(self.entities.chunks_mut(ENTITIES_PER_JOB));
        let done = fork.map("entities", jobs.enumerate(), |(job, (tags, entities))| {
            let (mut notes, mut awake, mut changes) = (S::Notes::default(), Vec::new(), Vec::new());
            for (index, (tag, entity)) in tags.iter_mut().zip(&mut *entities).enumerate() {
                if *tag.is_active.get_or_insert_with(|| active.contains(entity.block())) {
                    let needs = stepper.begin(tag.id, entity, &mut notes);
                    if needs.step || needs.has_changed {
                        awake.push((index, NodePos::containing(entity.body.position), needs));
                    }
                }
            }
            for batch in awake.chunks(BODIES_PER_PREFETCH) {
                map.prefetch(batch.iter().map(|&(_, feet, _)| feet), 2);
                for &(index, feet, needs) in batch {
                    let (tag, entity) = (&mut tags[index], &mut entities[index]);
                    if (needs.step && stepper.step(tag.id, entity, &mut notes)) | needs.has_changed
                    {
                        tag.moved_at = stamp;
                        if tag.touched_at <= touches_taken_at || feet.block() != entity.block() {
                            changes.push((job * ENTITIES_PER_JOB + index, feet.block()));
                        }
                    }
                }
            }
            (notes, changes)
        });
        self.counts.fill(0);
        for tag in self.tags.iter().filter(|tag| tag.is_active != Some(false)) {
            self.counts[tag.kind as usize] += 1;
        }
        let (notes, changes): (_, Vec<_>) = done.into_iter().unzip();
        for (index, from) in changes.into_iter().flatten() {
            self.note_change(index, from);
        }
        notes
    }

    /// Call this for a block that has become active, or no longer is.
    pub(crate) fn recheck_activity(&mut self, pos: BlockPos) {
        for id in self.ids_in(pos).to_vec() {
            self.tags[self.indices[&id]].is_active = None;
        }
    }

    fn note_change(&mut self, index: usize, from: BlockPos) {
        let (tag, to) = (&mut self.tags[index], self.entities[index].block());
        self.last_stamp.0 += 1;
        if std::mem::replace(&mut tag.touched_at, self.last_stamp) <= self.touches_taken_at {
            self.touched.insert(from);
        }
        if from != to {
            (tag.is_active, tag.updated_at) = (None, self.last_stamp);
            let id = tag.id;
            self.touched.insert(to);
            self.leave_block(index, from);
            self.tags[index].slot = self.enter_block(id, to);
        }
    }

    pub(crate) fn forget_block(&mut self, pos: BlockPos) {
        for id in self.ids_in(pos).to_vec() {
            self.take(id);
        }
        self.prune_block(pos, BlockIds::clear);
    }

    pub(crate) fn take_removed(&mut self) -> Vec<EntityId> {
        std::mem::take(&mut self.removed)
    }

    /// Starts fetching these entities into the cache.
    pub(crate) fn prefetch(&self, ids: &[EntityId]) {
        for index in ids.iter().filter_map(|id| self.indices.get(id)) {
            prefetch(&self.entities[*index]);
        }
    }

    pub(crate) fn take_touched(&mut self) -> Vec<BlockPos> {
        self.touches_taken_at = self.last_stamp;
        self.touched.drain().collect()
    }

    fn take(&mut self, id: EntityId) -> Option<Entity> {
        let index = self.indices.remove(&id)?;
        self.removed.push(id);
        let Tag { kind, is_active, .. } = self.tags.swap_remove(index);
        let count = &mut self.counts[kind as usize];
        *count = count.saturating_sub((is_active != Some(false)).into());
        if let Some(moved) = self.tags.get(index) {
            self.indices.insert(moved.id, index);
        }
        Some(self.entities.swap_remove(index))
    }

    fn ids_in(&self, pos: BlockPos) -> &[EntityId] {
        let mut column = self.columns.get(&pos.0.xz()).into_iter().flatten();
        column.find(|(y, _)| *y == pos.0.y).map_or(&[], |(_, ids)| &ids[..])
    }

    /// Returns the entity's slot there.
    fn enter_block(&mut self, id: EntityId, pos: BlockPos) -> u32 {
        let column = self.columns.entry(pos.0.xz()).or_default();
        let Some((_, ids)) = column.iter_mut().find(|(y, _)| *y == pos.0.y) else {
            column.push((pos.0.y, smallvec![id]));
            return 0;
        };
        ids.push(id);
        ids.len() as u32 - 1
    }

    fn leave_block(&mut self, index: usize, pos: BlockPos) {
        let (slot, mut moved) = (self.tags[index].slot, None);
        self.prune_block(pos, |ids| {
            ids.swap_remove(slot as usize);
            moved = ids.get(slot as usize).copied();
        });
        if let Some(id) = moved {
            self.tags[self.indices[&id]].slot = slot;
        }
    }

    fn prune_block(&mut self, pos: BlockPos, mut prune: impl FnMut(&mut BlockIds)) {
        let Some(column) = self.columns.get_mut(&pos.0.xz()) else { return };
        column.iter_mut().filter(|(y, _)| *y == pos.0.y).for_each(|(_, ids)| prune(ids));
        column.retain(|(_, ids)| !ids.is_empty());
        if column.is_empty() {
            self.columns.remove(&pos.0.xz());
        }
    }
}
