//! Running hooks for places that were written without them.
//!
//! With hooks run node by node, a door would lose the half that came first, and a torch would fall
//! before its wall was there. So a copy, an undo or a rollback writes everything, and then settles it.

use loam_voxel::{Face, Node, NodePos};

use crate::{
    content::NodeHooks,
    map::{Cause, NodeSet},
    seam::Ctx,
    state::UnsettledPlaces,
};

impl Ctx<'_> {
    /// Runs the hooks for places that were written without them, each given with the node that it had before.
    pub fn settle(&mut self, places: &[(NodePos, Node)]) {
        let mut changed = NodeSet::default();
        places.iter().for_each(|&(pos, _)| _ = changed.insert(pos));
        settle(self, places, &changed);
    }
}

/// Settles the oldest batch, and returns how many places it had. `None` if there is none left.
pub(super) fn settle_next(ctx: &mut Ctx, places: &mut UnsettledPlaces) -> Option<usize> {
    let (dimension, batch, changed) = places.pop_batch()?;
    ctx.within(dimension, |ctx| settle(ctx, &batch, changed));
    Some(batch.len())
}

/// Settles what commands had written when they were called off, as far as it is still loaded.
pub(crate) fn settle_abandoned(ctx: &mut Ctx) {
    for mut places in ctx.world.builders().take_abandoned() {
        while settle_next(ctx, &mut places).is_some() {}
    }
}

/// Tells each place, and those of its neighbours that are not among all the `changed`.
fn settle(ctx: &mut Ctx, places: &[(NodePos, Node)], changed: &NodeSet) {
    for &(pos, old) in places {
        let (registry, content) = (&ctx.world.registry, ctx.world.node(pos).content);
        let hooks = registry.hooks(old.content) | registry.hooks(content);
        if hooks.intersects(NodeHooks::PLACED | NodeHooks::REMOVED) {
            ctx.game.on_rewritten(ctx, pos, old);
        }
        if ctx.world.metadata(pos).is_some_and(|it| it.inventory.lists().next().is_some()) {
            ctx.because_of(Cause::Rule, |ctx| ctx.game.on_inventory_changed(ctx, pos));
        }
        ctx.world.wake_fluid(pos, content);
        for face in Face::ALL.into_iter().filter(|&face| !changed.contains(pos.neighbour(face))) {
            let near = pos.neighbour(face);
            ctx.notify(near, ctx.world.node(near).content, face.opposite());
        }
    }
}
