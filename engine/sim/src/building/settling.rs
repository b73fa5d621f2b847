//! Running hooks for places that were written without them.
//!
//! With hooks run node by node, a door would lose the half that came first, and a torch would fall
//! before its wall was there. So a copy, an undo or a rollback writes everything, and then settles it.

use loam_voxel::{BLOCK_NODES, BlockPos, Face, Node, NodePos};
use rustc_hash::FxHashMap;

use crate::{Cause, Ctx, NodeHooks};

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

impl Ctx<'_> {
    /// Tells each place, which had the node beside it, and those of its neighbours that are not among
    /// all the `changed`.
    pub(crate) fn settle(&mut self, places: &[(NodePos, Node)], changed: &NodeSet) {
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
