//! One map with its light, its metadata and its entities.

use std::sync::Arc;

use loam_light::{Relighter, changes_light};
use loam_protocol::PlayerName;
use loam_voxel::{
    Block, BlockPos, Change, ContentId, Map, Node, NodePos, NodeRegistry, Region, Revision,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Alteration, BlockExtras, Border, Deed, DimensionId, DimensionState, Entities, Metadata,
    Registry,
    activity::Activity,
    audit::{self, Audit},
    border::BorderWatch,
    building::Page,
    combat::Trail,
    crowd::Crowd,
    effects::Scenery,
    fluids::Fluid,
    node_events::Allowances,
    node_ticks::RANDOM_TICK_BATCH,
    rota::Rota,
    tick_queue::TickQueue,
};

/// Who or what made an edit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// By hand or by command.
    Player(PlayerName),
    Console,
    /// A creature, another entity, or a force such as fire, by its kind.
    Entity(Arc<str>),
    /// The world by itself. The audit log leaves it out.
    Rule,
    /// By its number, from 1.
    Rollback(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub pos: NodePos,
    pub old: Node,
    pub new: Node,
    pub cause: Cause,
}

/// A change to a block's extras, which the map's journal does not see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Touch {
    Metadata,
    Entities,
    /// Scheduled ticks or timers.
    Schedule,
    Timestamp,
}

/// The host loads and unloads its blocks; games reach it through the [`World`](crate::World).
pub struct Dimension {
    pub(crate) id: DimensionId,
    pub(crate) name: String,
    pub(crate) map: Map,
    pub(crate) entities: Entities,
    pub(crate) activity: Activity,
    pub(crate) force_loaded: Vec<Region>,
    pub(crate) kept_loaded: Vec<Region>,
    /// Areas that are active for so many more ticks.
    pub(crate) leases: Vec<(Region, u32)>,
    /// For how long it has had no player and nothing force-loaded.
    pub(crate) empty_ticks: u32,
    pub(crate) border: Border,
    pub(crate) border_watch: BorderWatch,
    pub(crate) scenery: Scenery,
    pub(crate) trail: Trail,
    pub(crate) crowd: Crowd,
    pub(crate) allowances: Allowances,
    pub(crate) fluids: Vec<Fluid>,
    pub(crate) node_ticks: TickQueue,
    pub(crate) fluid_ticks: TickQueue,
    pub(crate) node_events: TickQueue,
    /// Active blocks that hold a node with random ticks, or did while they were active; then the same
    /// for interval ticks.
    pub(crate) rotas: [Rota; 2],
    /// What has been put into which block, since those were last brought up to date.
    pub(crate) placed: Vec<(BlockPos, ContentId)>,
    /// Blocks that hold a timer.
    pub(crate) timed: FxHashSet<BlockPos>,
    nodes: Arc<NodeRegistry>,
    pub(crate) extras: FxHashMap<BlockPos, BlockExtras>,
    relighter: Relighter,
    /// Light is worked out when it is next read, so that a run of edits shares one flood.
    unlit: Vec<NodePos>,
    arrived: Vec<BlockPos>,
    pub(crate) edits: Vec<Edit>,
    pub(crate) audit: Audit,
    /// While a builder's edit is under way, what has been overwritten, and the game time.
    pub(crate) overwritten: Option<(Page, u64)>,
    /// What this tick's commands have done beside edits, counted in edits that would take as long.
    pub(crate) toil: usize,
    touches: Vec<(BlockPos, Touch)>,
}

impl Dimension {
    /// Its strays are left to the caller, since they need ids.
    pub(crate) fn new(id: DimensionId, registry: &Registry, state: &DimensionState) -> Self {
        let def = id.index().checked_sub(1).map(|index| &registry.dimensions[index]);
        Self {
            id,
            name: def.map_or("overworld", |def| &def.name).to_owned(),
            force_loaded: state.force_loaded.clone(),
            kept_loaded: Vec::new(),
            leases: Vec::new(),
            empty_ticks: if def.is_some() { u32::MAX } else { 0 },
            border_watch: BorderWatch::default(),
            scenery: Scenery::default(),
            trail: Trail::default(),
            crowd: Crowd::default(),
            allowances: Allowances::default(),
            fluids: registry.fluids(def.map_or(&[], |def| &def.flows)),
            map: Map::default(),
            entities: Entities::default(),
            activity: Activity::default(),
            border: state.border,
            node_ticks: TickQueue::default(),
            fluid_ticks: TickQueue::default(),
            node_events: TickQueue::default(),
            rotas: [RANDOM_TICK_BATCH, registry.interval_ticks].map(Rota::new),
            placed: Vec::new(),
            timed: FxHashSet::default(),
            nodes: Arc::clone(&registry.nodes),
            extras: FxHashMap::default(),
            relighter: Relighter::default(),
            unlit: Vec::new(),
            arrived: Vec::new(),
            edits: Vec::new(),
            audit: Audit::default(),
            overwritten: None,
            toil: 0,
            touches: Vec::new(),
        }
    }

    /// Ids and the audit log run on through all dimensions, so the present one keeps them.
    pub(crate) fn take_over_from(&mut self, last: &mut Self) {
        last.compare_lent();
        self.audit = Audit { dimension: self.id, ..std::mem::take(&mut last.audit) };
        self.entities.last_id = last.entities.last_id;
    }

    pub(crate) fn state(&self) -> DimensionState {
        let mut unloaded =
            Vec::from_iter(self.entities.blocks().filter(|&pos| !self.can_hold_entities(pos)));
        unloaded.sort_by_key(|pos| pos.sort_key());
        let strays = unloaded.into_iter().flat_map(|pos| self.entities.in_block(pos));
        DimensionState {
            name: self.name.clone(),
            force_loaded: self.force_loaded.clone(),
            border: self.border,
            strays: strays.map(|(_, it)| it.clone()).collect(),
        }
    }

    pub fn id(&self) -> DimensionId {
        self.id
    }

    pub fn entity_count(&self) -> usize {
        self.entities.len()
    }

    pub fn map(&self) -> &Map {
        &self.map
    }

    /// Makes a block that is not loaded part of the world, and brings its entities to life.
    pub fn publish(&mut self, pos: BlockPos, block: Block, mut extras: BlockExtras) -> Revision {
        if self.entities.in_block(pos).next().is_some() {
            self.touches.push((pos, Touch::Entities));
        }
        for entity in std::mem::take(&mut extras.entities) {
            self.entities.insert(entity);
        }
        self.node_ticks.load(pos, std::mem::take(&mut extras.node_ticks));
        self.fluid_ticks.load(pos, std::mem::take(&mut extras.fluid_ticks));
        self.node_events.load(pos, std::mem::take(&mut extras.node_events));
        for at in std::mem::take(&mut extras.unsettled_liquids) {
            self.fluid_ticks.schedule(pos.node(at), ContentId::AIR, 0, 0);
        }
        self.timed.extend((!extras.timers.is_empty()).then_some(pos));
        if extras != BlockExtras::default() {
            self.extras.insert(pos, extras);
        }
        self.arrived.push(pos);
        self.map.insert(pos, block)
    }

    /// The block's extras as they are to be saved, its entities included.
    pub fn extras_to_save(&self, pos: BlockPos) -> BlockExtras {
        let entities = self.entities.in_block(pos).map(|(_, entity)| entity.clone()).collect();
        let (node_ticks, fluid_ticks) =
            (self.node_ticks.to_save(pos), self.fluid_ticks.to_save(pos));
        BlockExtras {
            entities,
            node_ticks,
            fluid_ticks,
            node_events: self.node_events.to_save(pos),
            ..self.extras.get(&pos).cloned().unwrap_or_default()
        }
    }

    /// Forgets a block that has been saved, and its entities.
    pub fn unload(&mut self, pos: BlockPos) {
        if self.can_hold_entities(pos) {
            self.entities.forget_block(pos);
        }
        self.map.remove(pos);
        self.extras.remove(&pos);
        self.node_ticks.unload(pos);
        self.fluid_ticks.unload(pos);
        self.node_events.unload(pos);
        self.timed.remove(&pos);
    }

    /// Whether the block is active or beside one that is, or soon will be. It must stay loaded.
    pub fn needs(&self, pos: BlockPos) -> bool {
        self.activity.needs(pos)
    }

    /// Blocks that would be active if they and their six neighbours were loaded.
    pub fn waiting_blocks(&self) -> impl Iterator<Item = BlockPos> {
        self.activity.waiting.iter().copied()
    }

    /// Not if it is not loaded, or only stands in for a damaged one. Its entities are then strays.
    pub(crate) fn can_hold_entities(&self, pos: BlockPos) -> bool {
        self.map
            .block(pos)
            .is_some_and(|block| block.content.as_uniform() != Some(ContentId::IGNORE))
    }

    /// Packs a block that has come to rest.
    pub fn pack(&mut self, pos: BlockPos) {
        self.map.pack(pos);
    }

    /// Notes that a player is near the block.
    pub fn stamp(&mut self, pos: BlockPos, game_time: u64) {
        if let Some(extras) = self.extras_mut(pos, Touch::Timestamp) {
            extras.visited_at = game_time;
        }
    }

    /// Notes that somebody has changed the block, which the generator could then not make again.
    pub fn mark_worked(&mut self, pos: BlockPos) {
        if let Some(extras) = self.extras_mut(pos, Touch::Timestamp) {
            extras.is_worked = true;
        }
    }

    /// `None` if the block is not loaded.
    pub(crate) fn extras_mut(&mut self, pos: BlockPos, why: Touch) -> Option<&mut BlockExtras> {
        self.map.contains(pos).then(|| self.touches.push((pos, why)))?;
        Some(self.extras.entry(pos).or_default())
    }

    /// Brings light up to date with every arrival and edit so far.
    pub fn relight(&mut self) {
        if !self.unlit.is_empty() {
            self.relighter.relight(&mut self.map, &self.nodes, &self.unlit);
            self.unlit.clear();
        }
        if !self.arrived.is_empty() {
            self.relighter.settle(&mut self.map, &self.nodes, &self.arrived);
            self.arrived.clear();
        }
    }

    /// The blocks whose nodes or light changed since the last call.
    pub fn take_changes(&mut self) -> Vec<Change> {
        self.relight();
        self.map.take_changes()
    }

    pub fn take_edits(&mut self) -> Vec<Edit> {
        self.toil = 0;
        std::mem::take(&mut self.edits)
    }

    /// Whether deeds are noted. Whoever turns that on must take them.
    pub fn set_audited(&mut self, is_audited: bool) {
        self.audit.is_on = is_audited;
    }

    pub fn take_deeds(&mut self) -> Vec<Deed> {
        self.compare_lent();
        std::mem::take(&mut self.audit.deeds)
    }

    /// How many deeds have ever been noted, which is the serial of the next.
    pub fn deed_count(&self) -> u64 {
        self.audit.next_serial
    }

    /// This tick's edits so far, with what builders' tools have done that takes as long.
    pub fn edit_count(&self) -> usize {
        self.edits.len() + self.toil
    }

    pub fn take_touches(&mut self) -> Vec<(BlockPos, Touch)> {
        let moved = self.entities.take_touched().into_iter().map(|pos| (pos, Touch::Entities));
        let queued = [&mut self.node_ticks, &mut self.fluid_ticks, &mut self.node_events]
            .into_iter()
            .flat_map(TickQueue::take_touched);
        self.touches
            .drain(..)
            .chain(moved)
            .chain(queued.map(|pos| (pos, Touch::Schedule)))
            .collect()
    }

    /// Returns the old node and, if its kind changed, its metadata. `None` where nothing is known.
    pub(crate) fn set_node(
        &mut self,
        pos: NodePos,
        new: Node,
        cause: &Cause,
    ) -> Option<(Node, Option<Metadata>)> {
        let old = self.map.node(pos);
        if [old.content, new.content].contains(&ContentId::IGNORE) || !pos.is_in_world() {
            return None;
        }
        if old == new {
            return Some((old, None));
        }
        self.compare_lent();
        self.note_overwritten(pos, old);
        self.map.edit(pos.block())?.set_node(pos.local(), new);
        if self.placed.last() != Some(&(pos.block(), new.content)) {
            self.placed.push((pos.block(), new.content));
        }
        self.edits.push(Edit { pos, old, new, cause: cause.clone() });
        if changes_light(&self.nodes, old.content, new.content) {
            self.unlit.push(pos);
        }
        let extras = self.extras.get_mut(&pos.block()).filter(|_| old.content != new.content);
        let metadata = extras.and_then(|extras| {
            extras.timers.remove(&pos.local());
            extras.metadata.remove(&pos.local())
        });
        if self.audit.covers(cause) {
            self.audit.note(pos, cause, Alteration::Node { old, new, lost: metadata.clone() });
        }
        Some((old, metadata.map(Arc::unwrap_or_clone)))
    }

    pub(crate) fn note(&mut self, pos: NodePos, cause: &Cause, alteration: Alteration) {
        self.compare_lent();
        if self.audit.covers(cause) {
            self.audit.note(pos, cause, alteration);
        }
    }

    /// Notes what has become of the metadata that was last handed out.
    #[inline]
    pub(crate) fn compare_lent(&mut self) {
        if let Some((pos, cause, old)) = self.audit.lent.take()
            && let Some(new) = self.metadata(pos)
        {
            for alteration in audit::differences(&old.unwrap_or_default(), new) {
                self.audit.note(pos, &cause, alteration);
            }
        }
    }

    pub(crate) fn metadata(&self, pos: NodePos) -> Option<&Metadata> {
        self.extras.get(&pos.block())?.metadata.get(&pos.local()).map(Arc::as_ref)
    }

    pub(crate) fn metadata_mut(&mut self, pos: NodePos, cause: &Cause) -> Option<&mut Metadata> {
        if self.map.node(pos).content == ContentId::IGNORE {
            return None;
        }
        self.compare_lent();
        if self.audit.covers(cause) {
            let old = self.extras.get(&pos.block()).and_then(|it| it.metadata.get(&pos.local()));
            self.audit.lent = Some((pos, cause.clone(), old.cloned()));
        }
        Some(Arc::make_mut(
            self.extras_mut(pos.block(), Touch::Metadata)?.metadata.entry(pos.local()).or_default(),
        ))
    }
}
