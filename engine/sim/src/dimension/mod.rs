//! One dimension: its map, its entities, and the work that is due in it.

mod activity;
mod border;
mod fluids;
mod node_events;
mod path_queue;
mod player_grid;
mod position_history;
mod scenery;
mod shaken;
mod tick_buckets;

use std::sync::Arc;

use glam::DVec3;
use loam_protocol::EntityId;
use loam_voxel::{Block, BlockPos, Change, ContentId, Map, Node, NodePos, Region, Revision};

pub use self::border::Border;
use self::{
    activity::Activity, fluids::Fluids, node_events::NodeEvents, path_queue::PathQueue,
    player_grid::PlayerGrid, position_history::PositionHistory, scenery::Scenery, shaken::Shaken,
    tick_buckets::TickBuckets,
};
pub(crate) use self::{
    border::{BORDER_WIDTH_MAX, BorderSync},
    node_events::Origin,
    path_queue::PathRequest,
};
use crate::{
    content::{NodeHooks, Registry},
    entities::{Entities, Entity, EntityIds},
    map::{BlockExtras, Cause, DimensionId, Edit, NodeExtras, NodeMap, Page, TickQueue, Touch},
    metadata::Metadata,
};

/// A block takes the random ticks of so many ticks at once, since fetching it costs more than they do.
pub(crate) const RANDOM_TICK_BATCH: u64 = 16;

/// The host loads and unloads a dimension's blocks. Games reach it through the [`World`](crate::World).
pub struct Dimension {
    id: DimensionId,
    name: String,
    pub(crate) nodes: NodeMap,
    pub(crate) entities: Entities,
    pub(crate) activity: Activity,
    pub(crate) node_ticks: TickQueue,
    pub(crate) node_events: NodeEvents,
    pub(crate) fluids: Fluids,
    pub(crate) paths: PathQueue,
    /// Active blocks that hold a node with random ticks, or did while they were active.
    pub(crate) random_ticks: TickBuckets,
    /// The same for interval ticks.
    pub(crate) interval_ticks: TickBuckets,
    pub(crate) border: Border,
    pub(crate) border_sync: BorderSync,
    pub(crate) scenery: Scenery,
    pub(crate) player_grid: PlayerGrid,
    pub(crate) position_history: PositionHistory,
    shaken: Shaken,
    /// The blocks that the game has asked for in this tick.
    pub(crate) requested: Vec<BlockPos>,
    /// The blocks that the game has loaded itself, of which the host does not know yet.
    loaded_by_game: Vec<BlockPos>,
    /// While a builder's edit is under way: what it has overwritten, and the game time.
    overwritten: Option<(Page, u64)>,
    /// What this tick's commands have done beside edits, counted in edits that would take as long.
    other_work: usize,
}

/// What is saved of a dimension, beside its blocks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DimensionState {
    pub name: String,
    pub force_loaded: Vec<Region>,
    pub border: Border,
    /// Entities whose block is not loaded yet, and so cannot hold them.
    pub unplaced_entities: Vec<Entity>,
}

impl Dimension {
    pub(crate) fn new(
        id: DimensionId,
        registry: &Registry,
        state: DimensionState,
        ids: EntityIds,
    ) -> Self {
        let def = id.index().checked_sub(1).map(|index| &registry.dimensions[index]);
        let mut entities = Entities::new(ids);
        for entity in state.unplaced_entities {
            entities.insert(entity);
        }
        Self {
            id,
            name: def.map_or("overworld", |def| &def.name).to_owned(),
            nodes: NodeMap::new(Arc::clone(&registry.nodes)),
            entities,
            activity: Activity::new(state.force_loaded, def.is_some()),
            node_ticks: TickQueue::default(),
            node_events: NodeEvents::default(),
            paths: PathQueue::default(),
            fluids: Fluids::new(registry.fluids(def.map_or(&[], |def| &def.flows))),
            random_ticks: TickBuckets::new(RANDOM_TICK_BATCH),
            interval_ticks: TickBuckets::new(registry.interval_ticks),
            border: state.border,
            border_sync: BorderSync::default(),
            scenery: Scenery::default(),
            player_grid: PlayerGrid::default(),
            shaken: Shaken::default(),
            position_history: PositionHistory::default(),
            requested: Vec::new(),
            loaded_by_game: Vec::new(),
            overwritten: None,
            other_work: 0,
        }
    }

    pub(crate) fn state(&self) -> DimensionState {
        let mut unloaded =
            Vec::from_iter(self.entities.blocks().filter(|&pos| !self.can_hold_entities(pos)));
        unloaded.sort_by_key(|pos| pos.sort_key());
        let unplaced_entities = unloaded.into_iter().flat_map(|pos| self.entities.in_block(pos));
        DimensionState {
            name: self.name.clone(),
            force_loaded: self.force_loaded().to_vec(),
            border: self.border,
            unplaced_entities: unplaced_entities.map(|(_, entity)| entity.clone()).collect(),
        }
    }

    #[inline]
    pub fn id(&self) -> DimensionId {
        self.id
    }

    /// What commands call the dimension.
    pub fn name(&self) -> &str {
        &self.name
    }

    #[inline]
    pub fn map(&self) -> &Map {
        self.nodes.map()
    }

    pub fn entities(&self) -> &Entities {
        &self.entities
    }

    /// The areas that stay loaded with nobody near.
    pub fn force_loaded(&self) -> &[Region] {
        self.activity.force_loaded()
    }

    /// The areas that the game keeps loaded.
    pub fn kept_loaded(&self) -> &[Region] {
        self.activity.kept_loaded()
    }

    /// Keeps an area loaded and active, whatever its size. This is for tools; the command has limits.
    pub fn force_load(&mut self, area: Region) {
        self.activity.force_loaded_mut().push(area);
    }

    /// Whether things happen in the block by themselves.
    pub fn is_active(&self, pos: BlockPos) -> bool {
        self.activity.active().contains(pos)
    }

    /// Whether the block is active or beside one that is, or soon will be. It must stay loaded.
    pub fn needs(&self, pos: BlockPos) -> bool {
        self.activity.needs(pos)
    }

    /// Blocks that would be active if they and their six neighbours were loaded.
    pub fn waiting_blocks(&self) -> impl Iterator<Item = BlockPos> {
        self.activity.waiting()
    }

    /// Makes a block that is not loaded part of the world, and brings its entities to life.
    pub fn publish(&mut self, pos: BlockPos, block: Block, mut extras: BlockExtras) -> Revision {
        if self.entities.in_block(pos).next().is_some() {
            self.nodes.touch(pos, Touch::Entities);
        }
        for entity in std::mem::take(&mut extras.entities) {
            self.entities.insert(entity);
        }
        self.node_ticks.load(pos, std::mem::take(&mut extras.node_ticks));
        self.fluids.queue.load(pos, std::mem::take(&mut extras.fluid_ticks));
        self.node_events.queue.load(pos, std::mem::take(&mut extras.node_events));
        for at in std::mem::take(&mut extras.unsettled_liquids) {
            self.fluids.queue.schedule(pos.node(at), ContentId::AIR, 0, 0);
        }
        self.nodes.load(pos, block, extras)
    }

    pub(crate) fn publish_for_game(&mut self, pos: BlockPos, block: Block, extras: BlockExtras) {
        self.publish(pos, block, extras);
        self.loaded_by_game.push(pos);
    }

    /// The blocks that the game has read from the disk since the last call. They are published already.
    pub fn take_loaded_by_game(&mut self) -> Vec<BlockPos> {
        std::mem::take(&mut self.loaded_by_game)
    }

    /// The blocks that the game has asked for since the last call, the most urgent first.
    pub fn take_requested(&mut self) -> Vec<BlockPos> {
        std::mem::take(&mut self.requested)
    }

    /// The block's extras as they are to be saved, its entities included.
    pub fn extras_to_save(&self, pos: BlockPos) -> BlockExtras {
        BlockExtras {
            entities: self.entities.in_block(pos).map(|(_, entity)| entity.clone()).collect(),
            node_ticks: self.node_ticks.to_save(pos),
            fluid_ticks: self.fluids.queue.to_save(pos),
            node_events: self.node_events.queue.to_save(pos),
            ..self.nodes.extras(pos).cloned().unwrap_or_default()
        }
    }

    /// Forgets a block that has been saved, and its entities.
    pub fn unload(&mut self, pos: BlockPos) {
        if self.can_hold_entities(pos) {
            self.entities.forget_block(pos);
        }
        self.nodes.unload(pos);
        for queue in self.queues() {
            queue.unload(pos);
        }
    }

    /// Packs a block that has come to rest.
    pub fn pack(&mut self, pos: BlockPos) {
        self.nodes.pack(pos);
    }

    /// Frees the memory that is kept only to make ticks faster.
    pub fn shrink(&mut self) {
        self.nodes.shrink();
    }

    /// Notes that a player is near the block.
    pub fn stamp(&mut self, pos: BlockPos, game_time: u64) {
        if let Some(extras) = self.nodes.extras_mut(pos, Touch::Timestamp) {
            extras.visited_at = game_time;
        }
    }

    /// Notes that somebody has changed the block, which the generator could then not make again.
    pub fn mark_worked(&mut self, pos: BlockPos) {
        if let Some(extras) = self.nodes.extras_mut(pos, Touch::Timestamp) {
            extras.is_worked = true;
        }
    }

    /// Brings light up to date with every loaded block and every edit so far.
    pub fn relight(&mut self) {
        self.nodes.relight();
    }

    /// Gives a block a new revision, and so has it among the changes, although nothing in it has changed.
    pub fn revise(&mut self, pos: BlockPos) {
        self.nodes.revise(pos);
    }

    /// The blocks whose nodes or light changed since the last call.
    pub fn take_changes(&mut self) -> Vec<Change> {
        self.nodes.take_changes()
    }

    pub fn take_edits(&mut self) -> Vec<Edit> {
        self.other_work = 0;
        let edits = self.nodes.take_edits();
        self.shaken.end_tick(if self.entities.is_empty() { &[] } else { &edits });
        edits
    }

    /// The blocks in or near which something has been edited since the last call.
    pub(crate) fn take_shaken(&mut self) -> loam_voxel::BlockSet {
        self.shaken.take(if self.entities.is_empty() { &[] } else { self.nodes.edits() })
    }

    /// This tick's edits so far, with other work of commands that takes as long.
    pub fn edit_count(&self) -> usize {
        self.nodes.edits().len() + self.other_work
    }

    /// As [`edit_count`](Self::edit_count), and one more for each tick or event that has been queued.
    #[inline]
    pub fn work(&self) -> usize {
        let queues = [&self.node_ticks, &self.fluids.queue, &self.node_events.queue];
        self.edit_count() + queues.into_iter().map(TickQueue::new_count).sum::<usize>()
    }

    /// The changes to blocks' extras since the last call, but for those to their entities.
    pub fn take_touches(&mut self) -> Vec<(BlockPos, Touch)> {
        let mut touches = self.nodes.take_touches();
        for queue in self.queues() {
            touches.extend(queue.take_touched().into_iter().map(|pos| (pos, Touch::Schedule)));
        }
        touches
    }

    /// The blocks whose entities have changed since the last call. The same blocks change in every tick,
    /// so ask only before saving or unloading.
    pub fn take_entity_changes(&mut self) -> Vec<BlockPos> {
        self.entities.take_touched()
    }

    /// The entities that have been removed or unloaded since the last call.
    pub fn take_removed_entities(&mut self) -> Vec<EntityId> {
        self.entities.take_removed()
    }

    pub(crate) fn count_work(&mut self, edits: usize) {
        self.other_work += edits;
    }

    /// Replaces `old`, which must be the node at `pos`. Returns its metadata if the kind of node changes.
    #[inline]
    pub(crate) fn replace_node(
        &mut self,
        pos: NodePos,
        old: Node,
        new: Node,
        cause: &Cause,
    ) -> Option<Arc<Metadata>> {
        self.note_overwritten(pos, old);
        self.nodes.replace(pos, old, new, cause)
    }

    /// Has the liquid at `pos`, if `content` is one, looked at after its period.
    #[inline]
    pub(crate) fn wake_fluid(&mut self, pos: NodePos, content: ContentId, game_time: u64) {
        self.fluids.wake(pos, self.nodes.defs().acting(content), game_time);
    }

    /// What `node`, which is at `pos`, has beside its kind and its `param2`.
    pub(crate) fn node_extras(
        &self,
        pos: NodePos,
        node: Node,
        game_time: u64,
    ) -> Option<NodeExtras> {
        let tick = self.node_ticks.pending_at(pos, node.content);
        let extras = NodeExtras {
            metadata: self.nodes.shared_metadata(pos).cloned(),
            timer: self.nodes.timer(pos),
            tick: tick.map(|(due, priority)| (due.saturating_sub(game_time) as u32, priority)),
        };
        (extras != NodeExtras::default()).then_some(extras)
    }

    /// From now on, all that is overwritten is kept for an undo.
    pub(crate) fn start_capture(&mut self, game_time: u64) {
        self.overwritten = Some((Page::default(), game_time));
    }

    /// What has been overwritten, if anything, with what is in those places now.
    pub(crate) fn finish_capture(&mut self) -> Option<Page> {
        let (page, _) = self.overwritten.take()?;
        (page.len() > 0).then(|| page.with_results(&self.nodes))
    }

    /// Call this before the node or its extras change.
    #[inline]
    pub(crate) fn note_overwritten(&mut self, pos: NodePos, old: Node) {
        let Some(&(_, game_time)) = self.overwritten.as_ref() else { return };
        let extras = self.node_extras(pos, old, game_time);
        if let Some((page, _)) = &mut self.overwritten {
            page.push(pos, old, extras);
        }
    }

    /// Works out which blocks are active, given where the players stand who keep land awake. Returns those
    /// that have become active, and those that no longer are.
    pub(crate) fn update_activity(
        &mut self,
        players: &[(EntityId, DVec3)],
        registry: &Registry,
    ) -> (Vec<BlockPos>, Vec<BlockPos>) {
        let (woken, asleep) = self.activity.update(players, self.nodes.map());
        for &pos in &asleep {
            self.entities.recheck_activity(pos);
            self.random_ticks.remove(pos);
            self.interval_ticks.remove(pos);
        }
        self.map().prefetch(woken.iter().map(|pos| pos.origin()), 0);
        for queue in self.queues() {
            queue.wake(&woken);
        }
        for &pos in &woken {
            self.entities.recheck_activity(pos);
            let kinds = self.map().block(pos).map_or(&[][..], |block| block.content.values());
            self.add_to_buckets(pos, kinds.iter().map(|&id| registry.hooks(id)).collect());
        }
        for (pos, id) in self.nodes.take_placed() {
            let hooks = registry.hooks(id);
            if hooks.intersects(NodeHooks::RANDOM | NodeHooks::INTERVAL) && self.is_active(pos) {
                self.add_to_buckets(pos, hooks);
            }
        }
        (woken, asleep)
    }

    fn add_to_buckets(&mut self, pos: BlockPos, hooks: NodeHooks) {
        if hooks.contains(NodeHooks::RANDOM) {
            self.random_ticks.add(pos);
        }
        if hooks.contains(NodeHooks::INTERVAL) {
            self.interval_ticks.add(pos);
        }
    }

    fn queues(&mut self) -> [&mut TickQueue; 3] {
        [&mut self.node_ticks, &mut self.fluids.queue, &mut self.node_events.queue]
    }

    /// A block cannot hold entities if it is not loaded, or only stands in for a damaged one.
    fn can_hold_entities(&self, pos: BlockPos) -> bool {
        self.map()
            .block(pos)
            .is_some_and(|block| block.content.as_uniform() != Some(ContentId::IGNORE))
    }
}
