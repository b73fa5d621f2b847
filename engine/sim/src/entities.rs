//! Everything that moves and is not a player, in a dense array indexed by block.

use glam::{DVec3, Vec2, Vec3};
use loam_items::Stack;
use loam_physics::{Look, LooseBody};
use loam_protocol::{Appearance, EntityId, Figure};
use loam_voxel::{BlockPos, NodePos, Region};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::Fields;

/// Spawning into a block that holds this many is refused.
const ENTITIES_PER_BLOCK_MAX: usize = 4096;
/// Spawning is refused while this many are loaded. Stored ones still come to life.
const ENTITIES_MAX: usize = 65_536;

/// It is saved with the block that it is in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entity {
    /// The game's name for what it is.
    pub kind: String,
    pub body: LooseBody,
    pub look: Look,
    pub appearance: Appearance,
    /// Makes it a dropped item, which players pick up.
    pub stack: Option<Stack>,
    /// Ticks until that is allowed.
    pub pickup_delay: u16,
    /// Ticks that it has spent in active blocks.
    pub age: u32,
    /// [`Game::on_think`](crate::Game::on_think) is called once in so many ticks; never for 0.
    pub think_period: u8,
    /// Ticks for which its arm still swings.
    pub swing_ticks: u8,
    /// Where it is walking, last first, and at how many nodes a second.
    pub path: Vec<NodePos>,
    pub pace: f32,
    /// The game's own numbers, for what it reads too often to keep in `fields`.
    pub memory: [i32; 8],
    pub fields: Fields,
}

impl Entity {
    /// Something of a player's size, at rest.
    pub fn new(kind: impl Into<String>, figure: Figure, position: DVec3) -> Self {
        Self {
            kind: kind.into(),
            body: LooseBody {
                position,
                velocity: Vec3::ZERO,
                width: 0.6,
                height: 1.8,
                drive: Vec2::ZERO,
                friction: 12.0,
                floats: true,
                on_ground: false,
            },
            look: Look::default(),
            appearance: Appearance { figure, name_tag: None, held: None, scale: 1.0, size: None },
            stack: None,
            pickup_delay: 0,
            age: 0,
            think_period: 0,
            swing_ticks: 0,
            path: Vec::new(),
            pace: 0.0,
            memory: [0; 8],
            fields: Fields::new(),
        }
    }

    pub(crate) fn block(&self) -> BlockPos {
        NodePos::containing(self.body.position).block()
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SpawnError {
    #[error("its position, speed or size is not a finite one inside the world")]
    InvalidBody,
    #[error("a block holds up to {ENTITIES_PER_BLOCK_MAX} entities, and a world {ENTITIES_MAX}")]
    Crowded,
}

#[derive(Default)]
pub struct Entities {
    ids: Vec<EntityId>,
    entities: Vec<Entity>,
    indices: FxHashMap<EntityId, usize>,
    by_block: FxHashMap<BlockPos, Vec<EntityId>>,
    /// Blocks whose entities differ from the saved ones.
    touched: FxHashSet<BlockPos>,
    last_id: u32,
}

impl Entities {
    /// An entity in a block that is not loaded waits there, unmoving, for the block to arrive.
    pub fn spawn(&mut self, entity: Entity) -> Result<EntityId, SpawnError> {
        if !entity.body.is_valid() {
            return Err(SpawnError::InvalidBody);
        }
        if self.ids.len() >= ENTITIES_MAX
            || self
                .by_block
                .get(&entity.block())
                .is_some_and(|ids| ids.len() >= ENTITIES_PER_BLOCK_MAX)
        {
            return Err(SpawnError::Crowded);
        }
        self.touched.insert(entity.block());
        Ok(self.insert(entity))
    }

    pub fn get(&self, id: EntityId) -> Option<&Entity> {
        self.indices.get(&id).map(|&index| &self.entities[index])
    }

    /// Changes an entity. A change that leaves its body invalid has that part undone.
    pub fn update<R>(&mut self, id: EntityId, change: impl FnOnce(&mut Entity) -> R) -> Option<R> {
        let entity = &mut self.entities[*self.indices.get(&id)?];
        let (body, pace, from) = (entity.body, entity.pace, entity.block());
        let result = change(entity);
        if !entity.body.is_valid() || !entity.pace.is_finite() {
            (entity.body, entity.pace) = (body, pace);
        }
        let to = entity.block();
        self.note_move(id, from, to);
        Some(result)
    }

    pub fn remove(&mut self, id: EntityId) -> Option<Entity> {
        let entity = self.take(id)?;
        self.leave_block(id, entity.block());
        self.touched.insert(entity.block());
        Some(entity)
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &Entity)> {
        self.ids.iter().copied().zip(&self.entities)
    }

    /// Those whose position is within `radius` of `point`.
    pub fn near(&self, point: DVec3, radius: f64) -> impl Iterator<Item = (EntityId, &Entity)> {
        let region = Region::at(NodePos::containing(point)).grown(radius.ceil() as i32);
        let candidates = region.blocks().flat_map(|pos| self.in_block(pos));
        candidates.filter(move |(_, entity)| entity.body.position.distance(point) <= radius)
    }

    /// The blocks that hold any entity, in no particular order.
    pub fn blocks(&self) -> impl Iterator<Item = BlockPos> {
        self.by_block.keys().copied()
    }

    pub(crate) fn in_block(&self, pos: BlockPos) -> impl Iterator<Item = (EntityId, &Entity)> {
        self.by_block.get(&pos).into_iter().flatten().filter_map(|&id| Some((id, self.get(id)?)))
    }

    /// Players draw on the same ids.
    pub(crate) fn next_id(&mut self) -> EntityId {
        self.last_id = self.last_id.wrapping_add(1);
        EntityId(self.last_id)
    }

    pub(crate) fn insert(&mut self, entity: Entity) -> EntityId {
        let id = self.next_id();
        self.by_block.entry(entity.block()).or_default().push(id);
        self.indices.insert(id, self.ids.len());
        self.ids.push(id);
        self.entities.push(entity);
        id
    }

    /// `step` says whether the entity must be saved: its age alone, like a timestamp, is no reason.
    pub(crate) fn step_each(
        &mut self,
        active: &FxHashSet<BlockPos>,
        mut step: impl FnMut(EntityId, &mut Entity) -> bool,
    ) {
        for index in 0..self.ids.len() {
            let (id, entity) = (self.ids[index], &mut self.entities[index]);
            let from = entity.block();
            if active.contains(&from) && step(id, entity) {
                let to = entity.block();
                self.note_move(id, from, to);
            }
        }
    }

    fn note_move(&mut self, id: EntityId, from: BlockPos, to: BlockPos) {
        self.touched.insert(from);
        if from != to {
            self.touched.insert(to);
            self.leave_block(id, from);
            self.by_block.entry(to).or_default().push(id);
        }
    }

    pub(crate) fn forget_block(&mut self, pos: BlockPos) {
        for id in self.by_block.remove(&pos).unwrap_or_default() {
            self.take(id);
        }
    }

    pub(crate) fn take_touched(&mut self) -> FxHashSet<BlockPos> {
        std::mem::take(&mut self.touched)
    }

    fn take(&mut self, id: EntityId) -> Option<Entity> {
        let index = self.indices.remove(&id)?;
        self.ids.swap_remove(index);
        if let Some(&moved) = self.ids.get(index) {
            self.indices.insert(moved, index);
        }
        Some(self.entities.swap_remove(index))
    }

    fn leave_block(&mut self, id: EntityId, pos: BlockPos) {
        if let Some(ids) = self.by_block.get_mut(&pos) {
            ids.retain(|&other| other != id);
            if ids.is_empty() {
                self.by_block.remove(&pos);
            }
        }
    }
}
