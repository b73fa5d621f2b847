//! The world together with its game: edits made here run hooks.

use std::{collections::VecDeque, sync::Arc};

use loam_protocol::{EntityId, Event};
use loam_voxel::{BlockPos, ContentId, Face, Node, NodeFlags, NodePos};

use super::Game;
use crate::{
    content::NodeHooks,
    map::{Cause, DimensionId},
    metadata::Metadata,
    state::{Audience, Profile},
    world::{self, World},
};

/// How deep hooks may nest. The hooks of deeper edits run once the outermost have ended.
pub const HOOK_DEPTH_MAX: u32 = 64;
/// So many edits may follow from deferred hooks, which is enough for a column of the world's height.
/// Hooks that need more are taken to call each other for ever, and are stopped.
const DEFERRED_EDITS_MAX: usize = 1 << 18;
/// How far others see and hear digging and placing, in nodes.
const WORK_RANGE: f64 = 24.0;

/// What every hook and command is handed.
pub struct Ctx<'a> {
    /// Edits made through this run no hooks.
    pub world: &'a mut World,
    pub(crate) game: &'a dyn Game,
    depth: u32,
    deferred: VecDeque<(DimensionId, Cause, PendingHooks)>,
}

/// The hooks of one edit.
enum PendingHooks {
    Changed { pos: NodePos, old: Node, node: Node, metadata: Option<Arc<Metadata>> },
    Dug { digger: Option<EntityId>, pos: NodePos, old: Node },
}

impl<'a> Ctx<'a> {
    pub(crate) fn new(world: &'a mut World, game: &'a dyn Game) -> Self {
        Self { world, game, depth: 0, deferred: VecDeque::new() }
    }

    /// Runs `work` with its edits, and those of the hooks that they run, put down to `cause`.
    pub fn because_of<R>(&mut self, cause: Cause, work: impl FnOnce(&mut Self) -> R) -> R {
        world::because_of(self, |ctx| ctx.world, cause, work)
    }

    /// Runs `work` on a view of that dimension. `None` if there is no such dimension.
    pub fn within<R>(&mut self, id: DimensionId, work: impl FnOnce(&mut Self) -> R) -> Option<R> {
        world::within(self, |ctx| ctx.world, id, work)
    }

    /// Returns the old node, or `None` as for [`World::set_node`]. The hooks have run by then, in
    /// this order: the old node's removal, the new one's placing, the neighbours'.
    pub fn set_node(&mut self, pos: NodePos, node: Node) -> Option<Node> {
        let (old, metadata) = self.world.replace_node(pos, node)?;
        if old != node {
            self.run_or_defer(PendingHooks::Changed { pos, old, node, metadata });
        }
        Some(old)
    }

    /// Takes a node away with the noise and debris of digging, and lets the game hand out its drops.
    pub fn dig(&mut self, digger: Option<EntityId>, pos: NodePos) -> Option<Node> {
        let old = self.set_node(pos, Node::AIR)?;
        self.announce_work(digger, pos, old.content, true);
        self.run_or_defer(PendingHooks::Dug { digger, pos, old });
        Some(old)
    }

    /// Whether the player may change `pos` with an item, by [`World::admits`] and by [`Game::allows_edit`].
    pub fn admits(&mut self, player: EntityId, pos: NodePos) -> bool {
        self.world.admits(player, pos) && self.game.allows_edit(self, player, pos, Node::IGNORE)
    }

    /// Tells bystanders of a dig or a placing. The worker has predicted it.
    pub(crate) fn announce_work(
        &mut self,
        worker: Option<EntityId>,
        pos: NodePos,
        content: ContentId,
        dug: bool,
    ) {
        let near = Audience::Near { point: pos.centre(), range: WORK_RANGE, except: worker };
        self.world.send(near, Event::Worked { pos, content, dug });
    }

    pub(crate) fn touch(&mut self, pos: NodePos) {
        if self.has_hook(self.world.dimension().map().content(pos), NodeHooks::TOUCHED) {
            self.game.on_touched(self, pos);
        }
    }

    #[inline]
    pub(crate) fn has_hook(&self, content: ContentId, hook: NodeHooks) -> bool {
        self.world.registry.hooks(content).contains(hook)
    }

    /// Tells the node at `pos` that its neighbour on `side` has changed.
    pub(crate) fn notify(&mut self, pos: NodePos, content: ContentId, side: Face) {
        self.world.wake_fluid(pos, content);
        self.run_neighbour_hook(pos, content, side);
    }

    /// Runs `work`, and while a profile is being taken, charges its time to the block and the kind of entity.
    #[inline]
    pub(crate) fn profiled(
        &mut self,
        block: BlockPos,
        kind: Option<&str>,
        work: impl FnOnce(&mut Self),
    ) {
        let since = self.world.parts().tick.profile.as_ref().map(Profile::now);
        work(self);
        if let Some(since) = since
            && let Some(profile) = &mut self.world.parts().tick.profile
        {
            profile.charge(since, block, kind);
        }
    }

    #[inline]
    fn run_or_defer(&mut self, hooks: PendingHooks) {
        if self.depth == HOOK_DEPTH_MAX {
            self.deferred.push_back((self.world.dimension_id(), self.world.cause().clone(), hooks));
            return;
        }
        self.depth += 1;
        self.run(hooks);
        if self.depth == 1 && !self.deferred.is_empty() {
            self.run_deferred();
        }
        self.depth -= 1;
    }

    #[inline]
    fn run(&mut self, hooks: PendingHooks) {
        match hooks {
            PendingHooks::Changed { pos, old, node, metadata } => {
                if old.content != node.content {
                    self.run_replacement_hooks(pos, old, node, metadata);
                }
                self.notify_neighbours(pos, old, node);
            }
            PendingHooks::Dug { digger, pos, old } => self.game.on_dug(self, digger, pos, old),
        }
    }

    #[cold]
    fn run_deferred(&mut self) {
        let edit_count = |world: &World| world.dimension().nodes.edits().len();
        let last_edit = edit_count(self.world) + DEFERRED_EDITS_MAX;
        while let Some((dimension, cause, hooks)) = self.deferred.pop_front() {
            let is_runaway = edit_count(self.world) > last_edit;
            self.within(dimension, |ctx| match hooks {
                _ if !is_runaway => ctx.because_of(cause, |ctx| ctx.run(hooks)),
                PendingHooks::Changed { pos, metadata: Some(metadata), .. } => {
                    ctx.world.spill_contents(pos, &metadata);
                }
                _ => {}
            });
        }
    }

    #[inline]
    fn run_replacement_hooks(
        &mut self,
        pos: NodePos,
        old: Node,
        node: Node,
        metadata: Option<Arc<Metadata>>,
    ) {
        if self.has_hook(old.content, NodeHooks::REMOVED) {
            self.game.on_removed(self, pos, old, metadata.map(Arc::unwrap_or_clone));
        } else if let Some(metadata) = metadata {
            self.world.spill_contents(pos, &metadata);
        }
        if self.has_hook(node.content, NodeHooks::PLACED) && self.world.node(pos) == node {
            self.game.on_placed(self, pos, node);
        }
    }

    fn notify_neighbours(&mut self, pos: NodePos, old: Node, node: Node) {
        self.world.wake_fluid(pos, node.content);
        let dimension = self.world.dimension();
        let spread = dimension.fluids.spread_of(dimension.nodes.defs(), old, node);
        let (around, edits) = (dimension.map().contents_around(pos), dimension.nodes.edits().len());
        for (face, seen) in Face::ALL.into_iter().zip(around) {
            let (pos, nodes) = (pos.neighbour(face), &self.world.dimension().nodes);
            // An earlier neighbour's hook may have changed this one.
            let content =
                if nodes.edits().len() == edits { seen } else { nodes.map().content(pos) };
            if content == ContentId::AIR {
                continue;
            }
            if !spread.is_some_and(|it| it.leaves_unchanged(nodes.map(), pos, content, face)) {
                self.world.wake_fluid(pos, content);
            }
            self.run_neighbour_hook(pos, content, face.opposite());
        }
    }

    #[inline]
    fn run_neighbour_hook(&mut self, pos: NodePos, content: ContentId, side: Face) {
        if content == ContentId::AIR {
            return;
        }
        let nodes = &self.world.registry.nodes;
        let def = nodes.def(content);
        if def.attached && def.mount(self.world.node(pos).param2) == side {
            let support = self.world.node(pos.neighbour(side)).content;
            if !nodes.flags(support).contains(NodeFlags::SOLID) && support != content {
                self.dig(None, pos);
                return;
            }
        }
        if self.has_hook(content, NodeHooks::NEIGHBOUR) {
            self.game.on_neighbour_changed(self, pos, side);
        }
    }
}
