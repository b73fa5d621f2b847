//! The world together with its game: edits made here run hooks.

use std::collections::VecDeque;

use loam_protocol::{EntityId, Event};
use loam_voxel::{ContentId, Face, Node, NodeFlags, NodePos};

use crate::{Audience, Cause, DimensionId, Game, Metadata, NodeHooks, World};

/// How deep hooks may nest. Those of deeper edits run once the outermost have ended.
pub const HOOK_DEPTH_MAX: u32 = 64;
/// So many edits may follow from those, which is enough for a column of the world's height. Hooks that
/// need more are taken to call each other for ever, and are stopped.
const DEFERRED_EDITS_MAX: usize = 1 << 18;
/// How far others see and hear digging and placing, in nodes.
const WORK_RANGE: f64 = 24.0;

/// What every hook and command is handed.
pub struct Ctx<'a> {
    /// Edits made through this run no hooks.
    pub world: &'a mut World,
    pub(crate) game: &'a dyn Game,
    depth: u32,
    deferred: VecDeque<(DimensionId, Cause, Hooks)>,
}

/// Those of one edit.
enum Hooks {
    Changed { pos: NodePos, old: Node, node: Node, metadata: Option<Metadata> },
    Dug { digger: Option<EntityId>, pos: NodePos, old: Node },
}

impl<'a> Ctx<'a> {
    pub(crate) fn new(world: &'a mut World, game: &'a dyn Game, cause: Cause) -> Self {
        world.cause = cause;
        Self { world, game, depth: 0, deferred: VecDeque::new() }
    }

    /// Runs `work` with its edits, and those of the hooks that they run, put down to `cause`.
    pub fn because_of<R>(&mut self, cause: Cause, work: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.world.cause, cause);
        let result = work(self);
        self.world.cause = outer;
        result
    }

    /// Returns the old node, or `None` as for [`World::set_node`]. Its hooks have run by then, in
    /// this order: the old node's removal, the new one's placing, the neighbours'.
    pub fn set_node(&mut self, pos: NodePos, node: Node) -> Option<Node> {
        (!self.world.bars_edit(pos)).then_some(())?;
        let (old, metadata) = self.world.dimension.set_node(pos, node, &self.world.cause)?;
        if old != node {
            self.nested(Hooks::Changed { pos, old, node, metadata });
        }
        Some(old)
    }

    fn run_hooks(&mut self, pos: NodePos, old: Node, node: Node, metadata: Option<Metadata>) {
        if old.content != node.content {
            if self.has_hook(old.content, NodeHooks::REMOVED) {
                self.game.on_removed(self, pos, old, metadata);
            } else if let Some(metadata) = metadata {
                self.world.spill_contents(pos, &metadata);
            }
            if self.has_hook(node.content, NodeHooks::PLACED) && self.world.node(pos) == node {
                self.game.on_placed(self, pos, node);
            }
        }
        self.world.stir(pos, node.content);
        let (dimension, spread) = (&self.world.dimension, self.world.spread_of(old, node));
        let (around, edits) = (dimension.map.contents_around(pos), dimension.edit_count());
        for (face, seen) in Face::ALL.into_iter().zip(around) {
            let (pos, dimension) = (pos.neighbour(face), &self.world.dimension);
            // An earlier neighbour's hook may have changed this one.
            let content =
                if dimension.edit_count() == edits { seen } else { dimension.map.content(pos) };
            if !spread.is_some_and(|it| it.leaves_be(self.world, pos, content, face)) {
                self.world.stir(pos, content);
            }
            self.run_neighbours_hook(pos, content, face.opposite());
        }
    }

    #[inline]
    fn nested(&mut self, hooks: Hooks) {
        if self.depth == HOOK_DEPTH_MAX {
            return self.deferred.push_back((
                self.world.dimension.id,
                self.world.cause.clone(),
                hooks,
            ));
        }
        self.depth += 1;
        self.run(hooks);
        if self.depth == 1 && !self.deferred.is_empty() {
            self.run_deferred();
        }
        self.depth -= 1;
    }

    #[inline]
    fn run(&mut self, hooks: Hooks) {
        match hooks {
            Hooks::Changed { pos, old, node, metadata } => self.run_hooks(pos, old, node, metadata),
            Hooks::Dug { digger, pos, old } => self.game.on_dug(self, digger, pos, old),
        }
    }

    #[cold]
    fn run_deferred(&mut self) {
        let last_edit = self.world.dimension.edits.len() + DEFERRED_EDITS_MAX;
        while let Some((dimension, cause, hooks)) = self.deferred.pop_front() {
            let is_runaway = self.world.dimension.edits.len() > last_edit;
            self.within(dimension, |ctx| match hooks {
                _ if !is_runaway => ctx.because_of(cause, |ctx| ctx.run(hooks)),
                Hooks::Changed { pos, metadata: Some(it), .. } => {
                    ctx.world.spill_contents(pos, &it)
                }
                _ => {}
            });
        }
    }

    /// Takes a node away with the noise and debris of digging, and lets the game hand out its drops.
    pub fn dig(&mut self, digger: Option<EntityId>, pos: NodePos) -> Option<Node> {
        let old = self.set_node(pos, Node::AIR)?;
        self.announce_work(digger, pos, old.content, true);
        self.nested(Hooks::Dug { digger, pos, old });
        Some(old)
    }

    /// The worker has predicted it, and needs no telling.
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
        if self.has_hook(self.world.dimension.map.content(pos), NodeHooks::TOUCHED) {
            self.game.on_touched(self, pos);
        }
    }

    pub(crate) fn has_hook(&self, content: ContentId, hook: NodeHooks) -> bool {
        self.world.registry.hooks(content).contains(hook)
    }

    /// Tells the node at `pos` that its neighbour on `side` has changed.
    pub(crate) fn notify(&mut self, pos: NodePos, content: ContentId, side: Face) {
        self.world.stir(pos, content);
        self.run_neighbours_hook(pos, content, side);
    }

    #[inline]
    fn run_neighbours_hook(&mut self, pos: NodePos, content: ContentId, side: Face) {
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
