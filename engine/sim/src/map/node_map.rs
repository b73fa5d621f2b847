//! A dimension's loaded blocks: nodes, light, metadata and timers, and what has changed in them.

use std::sync::Arc;

use loam_light::{Relighter, changes_light, light_chunk};
use loam_physics::Terrain;
use loam_voxel::{
    Block, BlockPos, BlockSet, CHUNK_EDGE, Change, ChunkPos, ContentId, LocalPos, Map, Node,
    NodePos, NodeRegistry, Revision,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{BlockExtras, Cause, Edit, NodeTimer, Touch};
use crate::metadata::Metadata;

pub(crate) struct NodeMap {
    map: Map,
    defs: Arc<NodeRegistry>,
    extras: FxHashMap<BlockPos, BlockExtras>,
    blocks_with_timers: FxHashSet<BlockPos>,
    relighter: Relighter,
    /// Light is worked out when it is next read, so that a run of edits shares one flood.
    unlit_nodes: Vec<NodePos>,
    unlit_blocks: Vec<BlockPos>,
    edits: Vec<Edit>,
    touches: Vec<(BlockPos, Touch)>,
    /// Which kinds of node have been put into which blocks.
    placed: Vec<(BlockPos, ContentId)>,
}

impl NodeMap {
    pub(crate) fn new(defs: Arc<NodeRegistry>) -> Self {
        Self {
            map: Map::default(),
            defs,
            extras: FxHashMap::default(),
            blocks_with_timers: FxHashSet::default(),
            relighter: Relighter::default(),
            unlit_nodes: Vec::new(),
            unlit_blocks: Vec::new(),
            edits: Vec::new(),
            touches: Vec::new(),
            placed: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn map(&self) -> &Map {
        &self.map
    }

    #[inline]
    pub(crate) fn defs(&self) -> &NodeRegistry {
        &self.defs
    }

    #[inline]
    pub(crate) fn terrain(&self) -> Terrain<'_> {
        Terrain { map: &self.map, nodes: &self.defs }
    }

    #[inline]
    pub(crate) fn node(&self, pos: NodePos) -> Node {
        self.map.node(pos)
    }

    /// The caller has taken the entities and the scheduled ticks out of `extras`.
    pub(crate) fn load(&mut self, pos: BlockPos, block: Block, extras: BlockExtras) -> Revision {
        if !extras.timers.is_empty() {
            self.blocks_with_timers.insert(pos);
        }
        if extras != BlockExtras::default() {
            self.extras.insert(pos, extras);
        }
        self.unlit_blocks.push(pos);
        self.map.insert(pos, block)
    }

    pub(crate) fn unload(&mut self, pos: BlockPos) {
        self.map.remove(pos);
        self.extras.remove(&pos);
        self.blocks_with_timers.remove(&pos);
    }

    pub(crate) fn revise(&mut self, pos: BlockPos) {
        self.map.edit(pos);
    }

    pub(crate) fn pack(&mut self, pos: BlockPos) {
        self.map.pack(pos);
    }

    pub(crate) fn shrink(&mut self) {
        self.relighter = Relighter::default();
    }

    /// Replaces `old`, which must be the node at `pos`. If the kind of node changes, its timer goes,
    /// and its metadata is returned.
    #[inline]
    pub(crate) fn replace(
        &mut self,
        pos: NodePos,
        old: Node,
        new: Node,
        cause: &Cause,
    ) -> Option<Arc<Metadata>> {
        let block = pos.block();
        self.map.edit(block)?.set_node(pos.local(), new);
        if self.placed.last() != Some(&(block, new.content)) {
            self.placed.push((block, new.content));
        }
        self.edits.push(Edit { pos, old, new, cause: cause.clone() });
        if changes_light(&self.defs, old.content, new.content) {
            self.unlit_nodes.push(pos);
        }
        if old.content == new.content {
            return None;
        }
        let extras = self.extras.get_mut(&block)?;
        extras.timers.remove(&pos.local());
        extras.metadata.remove(&pos.local())
    }

    pub(crate) fn extras(&self, pos: BlockPos) -> Option<&BlockExtras> {
        self.extras.get(&pos)
    }

    /// `None` if the block is not loaded.
    pub(crate) fn extras_mut(&mut self, pos: BlockPos, why: Touch) -> Option<&mut BlockExtras> {
        if !self.map.contains(pos) {
            return None;
        }
        self.touch(pos, why);
        Some(self.extras.entry(pos).or_default())
    }

    pub(crate) fn touch(&mut self, pos: BlockPos, why: Touch) {
        self.touches.push((pos, why));
    }

    pub(crate) fn shared_metadata(&self, pos: NodePos) -> Option<&Arc<Metadata>> {
        self.extras.get(&pos.block())?.metadata.get(&pos.local())
    }

    pub(crate) fn metadata(&self, pos: NodePos) -> Option<&Metadata> {
        self.shared_metadata(pos).map(Arc::as_ref)
    }

    /// Gives the node empty metadata if it has none.
    pub(crate) fn metadata_mut(&mut self, pos: NodePos) -> Option<&mut Metadata> {
        let extras = self.extras_mut(pos.block(), Touch::Metadata)?;
        Some(Arc::make_mut(extras.metadata.entry(pos.local()).or_default()))
    }

    pub(crate) fn remove_metadata(&mut self, pos: NodePos) {
        if let Some(extras) = self.extras.get_mut(&pos.block()) {
            extras.metadata.remove(&pos.local());
        }
    }

    pub(crate) fn timer(&self, pos: NodePos) -> Option<NodeTimer> {
        self.extras.get(&pos.block())?.timers.get(&pos.local()).copied()
    }

    pub(crate) fn set_timer(&mut self, pos: NodePos, timer: Option<NodeTimer>) {
        let Some(extras) = self.extras_mut(pos.block(), Touch::Schedule) else { return };
        if let Some(timer) = timer {
            extras.timers.insert(pos.local(), timer);
            self.blocks_with_timers.insert(pos.block());
        } else {
            extras.timers.remove(&pos.local());
        }
    }

    /// Advances the timers in `active` blocks. Those that run out are removed, and returned.
    pub(crate) fn advance_timers(
        &mut self,
        active: &BlockSet,
        step_ms: u32,
    ) -> Vec<(NodePos, NodeTimer)> {
        let mut expired = Vec::new();
        for block in Vec::from_iter(
            self.blocks_with_timers.iter().copied().filter(|&pos| active.contains(pos)),
        ) {
            let Some(extras) = self.extras_mut(block, Touch::Timestamp) else { continue };
            let expires = |_: &LocalPos, timer: &mut NodeTimer| {
                timer.elapsed_ms = timer.elapsed_ms.saturating_add(step_ms);
                timer.elapsed_ms >= timer.timeout_ms
            };
            for (at, timer) in extras.timers.extract_if(.., expires) {
                expired.push((block.node(at), timer));
            }
            if extras.timers.is_empty() {
                self.blocks_with_timers.remove(&block);
            }
        }
        self.touches.extend(expired.iter().map(|(pos, _)| (pos.block(), Touch::Schedule)));
        expired
    }

    pub(crate) fn open_to_sky(&mut self, chunk: ChunkPos) {
        let blocks = chunk
            .blocks()
            .map(|pos| Some(Block { underground: false, ..self.map.block(pos)?.clone() }));
        let Some(mut blocks) = blocks.collect::<Option<Vec<_>>>() else { return };
        light_chunk(&mut blocks, &[true; (CHUNK_EDGE * CHUNK_EDGE) as usize], &self.defs);
        for (pos, lit) in chunk.blocks().zip(blocks) {
            if let Some(block) = self.map.edit(pos) {
                *block = lit;
            }
            self.unlit_blocks.push(pos);
        }
    }

    /// Brings light up to date with every loaded block and every edit so far.
    pub(crate) fn relight(&mut self) {
        if !self.unlit_nodes.is_empty() {
            self.relighter.relight(&mut self.map, &self.defs, &self.unlit_nodes);
            self.unlit_nodes.clear();
        }
        if !self.unlit_blocks.is_empty() {
            self.relighter.settle(&mut self.map, &self.defs, &self.unlit_blocks);
            self.unlit_blocks.clear();
        }
    }

    /// The edits since they were last taken, which is once a tick.
    #[inline]
    pub(crate) fn edits(&self) -> &[Edit] {
        &self.edits
    }

    pub(crate) fn take_edits(&mut self) -> Vec<Edit> {
        std::mem::take(&mut self.edits)
    }

    pub(crate) fn take_changes(&mut self) -> Vec<Change> {
        self.relight();
        self.map.take_changes()
    }

    pub(crate) fn take_touches(&mut self) -> Vec<(BlockPos, Touch)> {
        std::mem::take(&mut self.touches)
    }

    pub(crate) fn take_placed(&mut self) -> Vec<(BlockPos, ContentId)> {
        std::mem::take(&mut self.placed)
    }
}
