//! Reading and changing nodes, and asking for their hooks to be called later.

use std::sync::Arc;

use loam_physics::Terrain;
use loam_voxel::{ContentId, Light, Node, NodePos};

use super::World;
use crate::{
    map::{NodeExtras, NodeTimer},
    metadata::Metadata,
    protection::Alteration,
};

impl World {
    /// The map with its definitions, for rays and collision.
    #[inline]
    pub fn terrain(&self) -> Terrain<'_> {
        self.dimension().nodes.terrain()
    }

    /// Ids differ from world to world.
    pub fn content_id(&self, name: &str) -> Option<ContentId> {
        self.registry.nodes.id(name)
    }

    /// [`Node::IGNORE`] where the block is not loaded.
    #[inline]
    pub fn node(&self, pos: NodePos) -> Node {
        self.dimension().nodes.node(pos)
    }

    /// The light takes every edit so far into account.
    pub fn light(&mut self, pos: NodePos) -> Option<Light> {
        self.dimension_mut().relight();
        self.dimension().map().light(pos)
    }

    /// Runs no hook. Returns the old node, or `None` if the place is not loaded or is barred to
    /// the player who is the cause.
    pub fn set_node(&mut self, pos: NodePos, node: Node) -> Option<Node> {
        self.replace_node(pos, node).map(|(old, _)| old)
    }

    /// As [`set_node`](Self::set_node), but the place keeps its metadata and its timer.
    #[inline]
    pub fn swap_node(&mut self, pos: NodePos, node: Node) -> Option<Node> {
        let timer = self.timer(pos);
        let (old, metadata) = self.replace_node(pos, node)?;
        if let Some(metadata) = metadata {
            *self.metadata_mut(pos)? = Arc::unwrap_or_clone(metadata);
        }
        if timer.is_some() {
            self.set_timer(pos, timer);
        }
        Some(old)
    }

    /// As [`set_node`](Self::set_node), and also returns the metadata that went with the old node.
    #[inline]
    pub(crate) fn replace_node(
        &mut self,
        pos: NodePos,
        new: Node,
    ) -> Option<(Node, Option<Arc<Metadata>>)> {
        let old = self.node(pos);
        let is_unknown = [old.content, new.content].contains(&ContentId::IGNORE);
        if is_unknown || !pos.is_in_world() || self.bars_edit(pos, old, new) {
            return None;
        }
        if old == new {
            return Some((old, None));
        }
        self.log_metadata_changes();
        let (id, cause) = (self.view.dimension, &self.view.cause);
        let lost = self.dimensions[id.index()].replace_node(pos, old, new, cause);
        if self.audit.covers(cause) {
            self.audit.push(id, pos, cause, Alteration::Node { old, new, lost: lost.clone() });
        }
        Some((old, lost))
    }

    /// Makes a place exactly so, and runs no hook. Returns whether anything had to change, or
    /// `None` as for [`World::set_node`].
    pub(crate) fn set_node_with_extras(
        &mut self,
        pos: NodePos,
        node: Node,
        wanted: Option<&NodeExtras>,
    ) -> Option<bool> {
        let old = self.set_node(pos, node)?;
        if self.dimension().node_extras(pos, node, self.game_time()).as_ref() == wanted {
            return Some(old != node);
        }
        if old == node {
            self.dimension_mut().note_overwritten(pos, old);
        }
        let NodeExtras { metadata, timer, tick } = wanted.cloned().unwrap_or_default();
        if self.metadata(pos) != metadata.as_deref() {
            *self.metadata_mut(pos)? = metadata.as_deref().cloned().unwrap_or_default();
            self.log_metadata_changes();
        }
        if metadata.is_none() {
            self.dimension_mut().nodes.remove_metadata(pos);
        }
        self.dimension_mut().nodes.set_timer(pos, timer);
        if let Some((delay, priority)) = tick {
            self.schedule(pos, delay, priority);
        }
        Some(true)
    }

    /// `None` if the node has no metadata, or is not loaded.
    pub fn metadata(&self, pos: NodePos) -> Option<&Metadata> {
        self.dimension().nodes.metadata(pos)
    }

    /// Gives the node empty metadata if it has none. `None` if the place is not loaded.
    pub fn metadata_mut(&mut self, pos: NodePos) -> Option<&mut Metadata> {
        self.tick.changed_metadata.insert(pos);
        if self.node(pos).content == ContentId::IGNORE {
            return None;
        }
        self.log_metadata_changes();
        let (id, cause) = (self.view.dimension, &self.view.cause);
        let nodes = &mut self.dimensions[id.index()].nodes;
        if self.audit.covers(cause) {
            self.audit.watch(id, pos, cause, nodes.shared_metadata(pos).cloned());
        }
        nodes.metadata_mut(pos)
    }

    /// Takes the node's metadata away, and spills nothing.
    pub fn remove_metadata(&mut self, pos: NodePos) {
        if self.metadata(pos).is_some()
            && let Some(metadata) = self.metadata_mut(pos)
        {
            *metadata = Metadata::default();
            self.log_metadata_changes();
            self.dimension_mut().nodes.remove_metadata(pos);
        }
    }

    /// The node's timer, if one is running.
    #[inline]
    pub fn timer(&self, pos: NodePos) -> Option<NodeTimer> {
        self.dimension().nodes.timer(pos)
    }

    /// Replaces the node's timer, or with `None` stops it.
    pub fn set_timer(&mut self, pos: NodePos, timer: Option<NodeTimer>) {
        if self.timer(pos) != timer {
            self.dimension_mut().nodes.set_timer(pos, timer);
        }
    }

    /// Has [`Game::on_scheduled`](crate::Game::on_scheduled) called after `delay` ticks, if the node
    /// is then still of its kind. A lower `priority` goes first. A second request changes nothing.
    pub fn schedule(&mut self, pos: NodePos, delay: u32, priority: i8) {
        let (due, dimension) = (self.game_time() + u64::from(delay.max(1)), self.dimension_mut());
        if dimension.map().contains(pos.block()) {
            dimension.node_ticks.schedule(pos, dimension.nodes.node(pos).content, due, priority);
        }
    }

    /// Has [`Game::on_timer`](crate::Game::on_timer) called once the node has been active for so long.
    /// A timer that is running already goes on.
    pub fn start_timer(&mut self, pos: NodePos, timeout_ms: u32) {
        let nodes = &mut self.dimension_mut().nodes;
        let timer = nodes.timer(pos).unwrap_or(NodeTimer { timeout_ms, elapsed_ms: 0 });
        nodes.set_timer(pos, Some(timer));
    }

    /// Whether the tick is between its node ticks and its node events. Players, commands and entities
    /// act outside that.
    pub fn is_handling_tick(&self) -> bool {
        self.tick.is_handling_tick
    }

    /// Has [`Game::on_node_events`](crate::Game::on_node_events) called in the next node event phase,
    /// or in the one under way. The event is saved with the block, and waits while that is inactive.
    pub fn queue_node_event(&mut self, pos: NodePos, stage: u8) {
        let (is_handling_tick, dimension) = (self.is_handling_tick(), self.dimension_mut());
        if dimension.map().contains(pos.block()) {
            dimension.node_events.push(pos, stage, is_handling_tick);
        }
    }

    /// Charges work to the block's allowance for node events. Returns whether it had any left; if
    /// not, nothing is charged, and the work should be queued again.
    pub fn afford(&mut self, pos: NodePos, units: u32) -> bool {
        self.dimension_mut().node_events.budget.try_charge(pos.block(), units)
    }

    /// As [`afford`](Self::afford), for work that is done already.
    pub fn charge(&mut self, pos: NodePos, units: u32) {
        self.dimension_mut().node_events.budget.charge(pos.block(), units);
    }

    /// Counts work that takes as long as so many edits, so that a long command is spread over ticks.
    pub fn count_work(&mut self, edits: usize) {
        self.dimension_mut().count_work(edits);
    }

    #[inline]
    pub(crate) fn wake_fluid(&mut self, pos: NodePos, content: ContentId) {
        let game_time = self.game_time();
        self.dimension_mut().wake_fluid(pos, content, game_time);
    }

    /// Adds an entry to the audit log, if that covers the cause.
    pub(crate) fn log(&mut self, pos: NodePos, alteration: Alteration) {
        self.log_metadata_changes();
        if self.audit.covers(&self.view.cause) {
            self.audit.push(self.view.dimension, pos, &self.view.cause, alteration);
        }
    }

    /// Logs what has become of the metadata that was last handed out.
    #[inline]
    pub(crate) fn log_metadata_changes(&mut self) {
        self.audit.compare_watched(|id, pos| self.dimensions[id.index()].nodes.metadata(pos));
    }
}
