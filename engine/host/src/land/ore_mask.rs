//! Keeping buried ores from clients: a block's copy for viewers has rock in their place, and a patch
//! restates an ore once it can be seen.

use std::sync::Arc;

use loam_voxel::{
    BLOCK_EDGE, BLOCK_NODES, Block, BlockPos, Cells, Change, ContentId, Face, Layer, Light,
    LocalPos, Map, NodeFlags, NodePos, NodeRegistry,
};

/// Around a few holes, ores are sent so many steps deep, so that a miner's next node is true before it shows.
const DEPTH_AROUND_FEW: i32 = 2;
const FEW_HOLES_MAX: usize = 32;

pub(super) struct OreMask {
    /// By content id.
    is_ore: Vec<bool>,
    nodes: Arc<NodeRegistry>,
}

/// The content of a block's neighbours, in the order of [`Face::ALL`]. One that is not loaded counts as rock.
pub(super) type Surroundings = [Option<Layer<ContentId>>; 6];

pub(super) fn surroundings(map: &Map, pos: BlockPos) -> Surroundings {
    Face::ALL.map(|face| Some(map.block(pos.neighbour(face))?.content.clone()))
}

impl OreMask {
    /// `None` if there is nothing to hide. What stands in for an ore is one too.
    pub(super) fn new(ores: &[ContentId], nodes: &Arc<NodeRegistry>) -> Option<Self> {
        let is_ore = |id| {
            ores.contains(&nodes.acting(id)) && nodes.flags(id).contains(NodeFlags::OPAQUE_CUBE)
        };
        let is_ore =
            Vec::from_iter((0..=u16::MAX).take(nodes.defs().len()).map(ContentId).map(is_ore));
        is_ore.contains(&true).then(|| Self { is_ore, nodes: Arc::clone(nodes) })
    }

    pub(super) fn has_ore(&self, block: &Block) -> bool {
        block.content.values().iter().any(|&it| self.is_ore(it))
    }

    /// The block as viewers get it.
    pub(super) fn apply(&self, block: &Block, around: &Surroundings) -> Block {
        let mut scratch = Cells::default();
        let real = block.content.cells(&mut scratch);
        let is_covered = |at: LocalPos, side: usize| {
            let next = NodePos(at.to_ivec3() + Face::ALL[side].normal());
            match next.block() == BlockPos::default() {
                true => self.covers(real[next.local().index()]),
                false => around[side].as_ref().is_none_or(|it| self.covers(it.get(next.local()))),
            }
        };
        // An ore looks like the rock before it, so that no odd kind of rock gives it away.
        let is_rock = |it: ContentId| !self.is_ore(it) && self.covers(it);
        let Some(mut rock) = real.iter().copied().find(|&it| is_rock(it)) else {
            return block.clone();
        };
        let (mut shown, mut masked) = (real.clone(), block.clone());
        for at in (0..BLOCK_NODES).filter(|&it| self.is_ore(real[it])).map(LocalPos::from_index) {
            if (0..6).all(|side| is_covered(at, side)) {
                let before = [1, 16, 256].into_iter().filter_map(|it| at.index().checked_sub(it));
                rock = before.map(|it| shown[it]).find(|&it| is_rock(it)).unwrap_or(rock);
                shown[at.index()] = rock;
                masked.light.set(at, Light::DARK);
            }
        }
        masked.content = Layer::packed(&shown);
        masked
    }

    /// Adds the ores near the places that a change has opened.
    pub(super) fn find_uncovered(&self, map: &Map, change: &Change, found: &mut Vec<NodePos>) {
        let Some(block) = map.block(change.pos) else { return };
        let is_opened = |&at: &LocalPos| {
            self.covers(change.before.content.get(at)) && !self.covers(block.content.get(at))
        };
        let holes =
            Vec::from_iter(block.content.differences(&change.before.content).filter(is_opened));
        let depth = if holes.len() <= FEW_HOLES_MAX { DEPTH_AROUND_FEW } else { 1 };
        for hole in holes.into_iter().map(|at| change.pos.node(at)) {
            let near = loam_voxel::Region::at(hole).grown(depth).nodes();
            let near = near.filter(|it| (it.0 - hole.0).abs().element_sum() <= depth);
            found.extend(near.filter(|&it| self.is_ore(map.content(it))));
        }
    }

    /// Adds the ores on one face of a block that its neighbour there leaves in the open.
    pub(super) fn find_exposed(
        &self,
        map: &Map,
        pos: BlockPos,
        face: Face,
        found: &mut Vec<NodePos>,
    ) {
        let Some((block, other)) = map.block(pos).zip(map.block(pos.neighbour(face))) else {
            return;
        };
        if other.content.values().iter().all(|&it| self.covers(it)) || !self.has_ore(block) {
            return;
        }
        for index in 0..BLOCK_EDGE * BLOCK_EDGE {
            let mut inside =
                glam::IVec3::splat(if face.is_positive() { BLOCK_EDGE - 1 } else { 0 });
            (inside[(face.axis() + 1) % 3], inside[(face.axis() + 2) % 3]) =
                (index % BLOCK_EDGE, index / BLOCK_EDGE);
            let node = NodePos(pos.origin().0 + inside);
            if self.is_ore(block.content.get(node.local()))
                && !self.covers(other.content.get(node.neighbour(face).local()))
            {
                found.push(node);
            }
        }
    }

    #[inline]
    fn is_ore(&self, content: ContentId) -> bool {
        self.is_ore.get(usize::from(content.0)) == Some(&true)
    }

    #[inline]
    fn covers(&self, content: ContentId) -> bool {
        content == ContentId::IGNORE || self.nodes.flags(content).contains(NodeFlags::OPAQUE_CUBE)
    }
}
