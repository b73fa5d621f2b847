//! The map as a Lua game has it: Luanti's liquids, ABMs and LBMs, emerging, and generation.

mod abms;
mod activation;
mod emerge;
mod generator;
mod liquids;
mod node_set;
mod search;
mod shell;

use std::collections::VecDeque;

use loam_luanti_mapgen::Volume;
use loam_sim::{Cause, Metadata, NodeTimer, World};
use loam_voxel::{BLOCK_EDGE, BlockPos, Cells, ContentId, Layer, LocalPos, Node, NodePos, Region};
use rustc_hash::FxHashSet;

pub(crate) use self::{
    abms::{AbmDef, Abms},
    activation::{Activation, LbmDef},
    emerge::Emerging,
    generator::{Generator, MapgenHook},
    liquids::{LiquidDef, Liquids},
    node_set::NodeSet,
    search::{find_in, find_near},
    shell::Shell,
};

/// Past this many waiting edits, the game does not hear of further ones, as it would of none in a VoxelManip in Luanti.
const UNSETTLED_MAX: usize = 1 << 20;
/// Further places that are refused in one callback are not remembered.
const REFUSED_MAX: usize = 1 << 16;

#[derive(Default)]
pub(crate) struct Land {
    pub(crate) liquids: Liquids,
    pub(crate) abms: Abms,
    pub(crate) activation: Activation,
    pub(crate) emerging: Emerging,
    pub(crate) shell: Shell,
    /// The blocks that mods have changed, if any mod wants to know.
    pub(crate) changed: Option<FxHashSet<BlockPos>>,
    /// These two are there if the mods lie over another game: their own nodes, and the places that they have changed
    /// and the game has not heard of, each with its old node.
    pub(crate) own_nodes: Option<NodeSet>,
    pub(crate) unsettled: Option<VecDeque<(NodePos, Node)>>,
    /// The places at which the acting player has just been refused a new node.
    refused: FxHashSet<NodePos>,
}

impl Land {
    /// A stored name that is now an alias reads as the node that it stands for. `None` if the place is not loaded.
    #[inline]
    pub(crate) fn node(&mut self, world: &mut World, pos: NodePos) -> Option<Node> {
        let node = match world.map().block(pos.block()) {
            Some(block) => block.node(pos.local()),
            None => self.shell.node(world, pos)?,
        };
        Some(Node { content: world.registry.nodes.acting(node.content), ..node })
    }

    /// Returns whether the node could be set.
    pub(crate) fn set_node(
        &mut self,
        world: &mut World,
        pos: NodePos,
        node: Node,
        keeps_metadata: bool,
    ) -> bool {
        let pending = self.shell.pending(world, pos.block());
        if (pending.is_some() || !keeps_metadata) && is_barred(world, pos) {
            if !keeps_metadata && self.refused.len() < REFUSED_MAX {
                self.refused.insert(pos);
            }
            return false;
        }
        if let Some(pending) = pending {
            pending.set(pos.local(), node, keeps_metadata);
            return true;
        }
        let timer = world.timer(pos);
        let old =
            if keeps_metadata { world.swap_node(pos, node) } else { world.set_node(pos, node) };
        let Some(old) = old else { return false };
        if !keeps_metadata && old.content == node.content {
            world.remove_metadata(pos);
        }
        // As in Luanti, a timer outlasts its node.
        if timer.is_some() {
            world.set_timer(pos, timer);
        }
        self.liquids.wake_around(world, pos);
        self.note_change(pos.block());
        if old != node {
            self.unsettle(world, pos, old);
        }
        true
    }

    /// Few mods check that their node was set. The fields that they go on to write, such as its owner, are not for the
    /// node that has stayed.
    pub(crate) fn was_refused(&self, pos: NodePos) -> bool {
        self.refused.contains(&pos)
    }

    /// Call this when mods cease to act for a player.
    pub(crate) fn forget_refusals(&mut self) {
        self.refused.clear();
    }

    pub(crate) fn set_timer(&mut self, world: &mut World, pos: NodePos, timer: Option<NodeTimer>) {
        match self.shell.pending(world, pos.block()) {
            Some(pending) => pending.set_timer(pos.local(), timer),
            None => _ = world.load_block(pos.block()).then(|| world.set_timer(pos, timer)),
        }
    }

    /// A block that is stored is loaded for this.
    pub(crate) fn metadata<'a>(
        &'a mut self,
        world: &'a mut World,
        pos: NodePos,
    ) -> Option<&'a Metadata> {
        match self.shell.pending(world, pos.block()) {
            Some(pending) => pending.metadata(pos.local()),
            None => world.load_block(pos.block()).then(|| world.metadata(pos))?,
        }
    }

    /// `None` if there is no such place.
    pub(crate) fn edit_metadata<R>(
        &mut self,
        world: &mut World,
        pos: NodePos,
        edit: impl FnOnce(&mut Metadata) -> R,
    ) -> Option<R> {
        if let Some(pending) = self.shell.pending(world, pos.block()) {
            return Some(edit(pending.metadata_mut(pos.local())));
        }
        let metadata = world.load_block(pos.block()).then(|| world.metadata_mut(pos))??;
        let result = edit(metadata);
        if metadata.fields.is_empty() && metadata.inventory.lists().next().is_none() {
            world.remove_metadata(pos);
        }
        self.note_change(pos.block());
        Some(result)
    }

    /// Copies the part of the map that `region` covers, and loads what is stored of it.
    pub(crate) fn read(&mut self, world: &mut World, region: Region, volume: &mut Volume) {
        let has_aliases = !world.registry.undefined.missing.is_empty()
            || !world.registry.undefined.imported.is_empty();
        for (pos, part) in parts(region) {
            self.shell.load(world, pos);
            let pending = self.shell.pending(world, pos);
            let is_loaded = pending.is_none() && world.load_block(pos);
            let unknown = (Layer::uniform(ContentId::IGNORE), Layer::uniform(0));
            let (content, param2) = world
                .map()
                .block(pos)
                .filter(|_| is_loaded)
                .map_or((&unknown.0, &unknown.1), |it| (&it.content, &it.param2));
            let (mut contents, mut params) = (Cells::default(), Cells::default());
            let (contents, params) = (content.cells(&mut contents), param2.cells(&mut params));
            for (start, length) in rows(part) {
                let (from, to) = (start.local().index(), volume.index(start.0));
                volume.content[to..][..length].copy_from_slice(&contents[from..][..length]);
                volume.param2[to..][..length].copy_from_slice(&params[from..][..length]);
                if has_aliases {
                    volume.content[to..][..length]
                        .iter_mut()
                        .for_each(|id| *id = world.registry.nodes.acting(*id));
                }
            }
            for (at, node) in pending
                .into_iter()
                .flat_map(|it| it.nodes())
                .filter(|&(at, _)| part.contains(pos.node(at)))
            {
                volume.replace(pos.node(at).0, node, |_| true);
            }
        }
    }

    /// Writes the nodes that differ from the map's, but for `ignore`. They keep their metadata, and no liquid is woken.
    pub(crate) fn write(&mut self, world: &mut World, volume: &Volume) {
        let (known, mut changes) = (world.registry.nodes.defs().len(), Vec::new());
        for (pos, part) in parts(volume.region()) {
            self.shell.load(world, pos);
            let pending = self.shell.pending(world, pos);
            let is_loaded = pending.is_none() && world.load_block(pos);
            if !is_loaded && pending.is_none() {
                continue;
            }
            let unknown = (Layer::uniform(ContentId::IGNORE), Layer::uniform(0));
            let (content, param2) = world
                .map()
                .block(pos)
                .map_or((&unknown.0, &unknown.1), |it| (&it.content, &it.param2));
            let (mut contents, mut params) = (Cells::default(), Cells::default());
            let (contents, params) = (content.cells(&mut contents), param2.cells(&mut params));
            for (start, length) in rows(part) {
                let (old, new) = (start.local().index(), volume.index(start.0));
                // With no early exit, this compiles to a few wide comparisons.
                let pairs = contents[old..][..length].iter().zip(&volume.content[new..]);
                if pairs.fold(true, |is_same, (old, new)| is_same & (old == new))
                    && params[old..][..length] == volume.param2[new..][..length]
                {
                    continue;
                }
                for x in 0..length {
                    let node =
                        Node { content: volume.content[new + x], param2: volume.param2[new + x] };
                    let is_new =
                        node != Node { content: contents[old + x], param2: params[old + x] };
                    if is_new
                        && node.content != ContentId::IGNORE
                        && usize::from(node.content.0) < known
                    {
                        changes.push((LocalPos::from_index(old + x), node));
                    }
                }
            }
            changes.retain(|&(at, _)| !is_barred(world, pos.node(at)));
            match pending {
                _ if changes.is_empty() => {}
                Some(pending) => {
                    changes.drain(..).for_each(|(at, node)| pending.set(at, node, true))
                }
                None => {
                    let has_extras = world
                        .block_extras(pos)
                        .is_some_and(|it| !it.metadata.is_empty() || !it.timers.is_empty());
                    let set = if has_extras { World::swap_node } else { World::set_node };
                    for (at, node) in changes.drain(..) {
                        if let Some(old) = set(world, pos.node(at), node) {
                            self.unsettle(world, pos.node(at), old);
                        }
                    }
                    self.note_change(pos);
                }
            }
        }
    }

    pub(crate) fn is_of_mods(&self, world: &World, id: ContentId) -> bool {
        self.own_nodes.as_ref().is_none_or(|it| it.contains(world.registry.nodes.acting(id)))
    }

    /// The oldest, up to so many.
    pub(crate) fn take_unsettled(&mut self, count_max: usize) -> Vec<(NodePos, Node)> {
        self.unsettled.iter_mut().flat_map(|it| it.drain(..count_max.min(it.len()))).collect()
    }

    fn unsettle(&mut self, world: &mut World, pos: NodePos, old: Node) {
        let Some(unsettled) = &mut self.unsettled else { return };
        // The mod may be building for a player, whatever the cause, and pruning must spare that.
        world.mark_worked(pos.block());
        if unsettled.len() < UNSETTLED_MAX {
            unsettled.push_back((pos, old));
        }
    }

    fn note_change(&mut self, pos: BlockPos) {
        if let Some(changed) = &mut self.changed {
            changed.insert(pos);
        }
    }
}

/// The engine lets a visitor turn one usable node into another, so that doors swing. Mods do that by `swap_node`.
pub(crate) fn is_barred(world: &World, pos: NodePos) -> bool {
    matches!(world.cause(), Cause::Player(_)) && !world.may_harm(pos)
}

/// Each block that the region touches, with the part of it that it covers.
pub(crate) fn parts(region: Region) -> impl Iterator<Item = (BlockPos, Region)> {
    region.blocks().filter_map(move |pos| Some((pos, pos.region().intersection(region)?)))
}

/// The first node and the length of each row along x, in a part of one block.
pub(crate) fn rows(part: Region) -> impl Iterator<Item = (NodePos, usize)> {
    let (min, max) = (part.min().0, part.max().0);
    let length = (max.x - min.x + 1).min(BLOCK_EDGE) as usize;
    (min.z..=max.z)
        .flat_map(move |z| (min.y..=max.y).map(move |y| (NodePos::new(min.x, y, z), length)))
}
