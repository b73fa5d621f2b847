//! Running hooks for places that were written without them.
//!
//! With hooks run node by node, a door would lose the half that came first, and a torch would fall
//! before its wall was there. So a copy, an undo or a rollback writes everything, and then settles it.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Arc, Mutex, PoisonError},
};

use loam_voxel::{BLOCK_NODES, BlockPos, Face, Node, NodePos};
use rustc_hash::FxHashMap;

use crate::{Cause, Ctx, DimensionId, NodeHooks, Sim, World};

/// A bit for each node.
#[derive(Default)]
pub(crate) struct NodeSet(FxHashMap<BlockPos, Box<[u64; BLOCK_NODES / 64]>>);

impl NodeSet {
    /// Returns whether it is new.
    pub(crate) fn insert(&mut self, pos: NodePos) -> bool {
        let words = self.0.entry(pos.block()).or_insert_with(|| Box::new([0; _]));
        let (word, bit) = (&mut words[pos.local().index() / 64], 1 << (pos.local().index() % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }

    pub(crate) fn contains(&self, pos: NodePos) -> bool {
        let index = pos.local().index();
        self.0.get(&pos.block()).is_some_and(|words| words[index / 64] >> (index % 64) & 1 == 1)
    }
}

pub(super) type Abandoned = Arc<Mutex<Vec<Batches>>>;

/// The places of one command that wait for their hooks. If the command is called off, the world takes them over.
pub(crate) struct Unsettled {
    work: Batches,
    heir: Abandoned,
}

#[derive(Default)]
pub(super) struct Batches {
    changed: BTreeMap<DimensionId, NodeSet>,
    /// Each place with the node that it had.
    waiting: VecDeque<(DimensionId, Vec<(NodePos, Node)>)>,
}

impl Unsettled {
    pub(crate) fn new(world: &World) -> Self {
        Self { work: Batches::default(), heir: Arc::clone(&world.builders.abandoned) }
    }

    pub(crate) fn begin_batch(&mut self, dimension: DimensionId) {
        self.work.waiting.push_back((dimension, Vec::new()));
    }

    /// Adds the place to the last batch, unless it has been changed before. Returns whether it did.
    pub(crate) fn note(&mut self, pos: NodePos, old: Node) -> bool {
        let Some((dimension, places)) = self.work.waiting.back_mut() else { return false };
        self.work
            .changed
            .entry(*dimension)
            .or_default()
            .insert(pos)
            .then(|| places.push((pos, old)))
            .is_some()
    }

    pub(crate) fn has(&self, dimension: DimensionId, pos: NodePos) -> bool {
        self.work.changed.get(&dimension).is_some_and(|it| it.contains(pos))
    }

    /// Settles the oldest batch, and returns how many places it had.
    pub(crate) fn settle_next(&mut self, ctx: &mut Ctx) -> usize {
        self.work.settle_next(ctx).unwrap_or(0)
    }
}

impl Drop for Unsettled {
    fn drop(&mut self) {
        if !self.work.waiting.is_empty() {
            self.heir
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push(std::mem::take(&mut self.work));
        }
    }
}

impl Batches {
    fn settle_next(&mut self, ctx: &mut Ctx) -> Option<usize> {
        let (dimension, places) = self.waiting.pop_front()?;
        ctx.within(dimension, |ctx| {
            ctx.settle(&places, self.changed.entry(dimension).or_default())
        });
        Some(places.len())
    }
}

impl Sim {
    /// Settles what commands had written when they were called off, as far as it is still loaded.
    pub fn settle_abandoned_edits(&mut self) {
        let abandoned = std::mem::take(
            &mut *self.world.builders.abandoned.lock().unwrap_or_else(PoisonError::into_inner),
        );
        for mut batches in abandoned {
            while batches.settle_next(&mut self.ctx(Cause::Rule)).is_some() {}
        }
    }
}

impl Ctx<'_> {
    /// Tells each place, and those of its neighbours that are not among all the `changed`.
    fn settle(&mut self, places: &[(NodePos, Node)], changed: &NodeSet) {
        for &(pos, old) in places {
            let (registry, content) = (&self.world.registry, self.world.node(pos).content);
            let hooks = registry.hooks(old.content) | registry.hooks(content);
            if hooks.intersects(NodeHooks::PLACED | NodeHooks::REMOVED) {
                self.game.on_rewritten(self, pos, old);
            }
            if self.world.metadata(pos).is_some_and(|it| it.inventory.lists().next().is_some()) {
                self.because_of(Cause::Rule, |ctx| ctx.game.on_inventory_changed(ctx, pos));
            }
            self.world.stir(pos, content);
            for face in Face::ALL.into_iter().filter(|&face| !changed.contains(pos.neighbour(face)))
            {
                let near = pos.neighbour(face);
                self.notify(near, self.world.node(near).content, face.opposite());
            }
        }
    }
}
