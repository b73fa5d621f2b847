//! Keeping buried ores from clients: a block's copy for viewers has rock in their place, and a patch
//! restates an ore once it can be seen.

use std::sync::Arc;

use loam_sim::Edit;
use loam_voxel::{
    BLOCK_EDGE, BLOCK_NODES, Block, BlockPos, Cells, ContentId, Face, Layer, Light, LocalPos, Map,
    NodeFlags, NodePos, NodeRegistry, Region,
};

/// Around a few holes, ores are sent so many steps deep, so that a miner's next node is true before it shows.
const DEPTH_AROUND_FEW: i32 = 2;
const FEW_HOLES_MAX: usize = 32;
const ROW_NODES: usize = BLOCK_EDGE as usize;

pub(super) struct OreMask {
    ores: Vec<ContentId>,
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
        let ids = (0..=u16::MAX).take(nodes.defs().len()).map(ContentId);
        let (ores, is_ore) =
            (Vec::from_iter(ids.clone().filter(|&id| is_ore(id))), ids.map(is_ore).collect());
        (!ores.is_empty()).then(|| Self { ores, is_ore, nodes: Arc::clone(nodes) })
    }

    pub(super) fn has_ore(&self, block: &Block) -> bool {
        block.content.values().iter().any(|&it| self.is_ore(it))
    }

    /// The block as viewers get it.
    pub(super) fn apply(&self, block: &Block, around: &Surroundings) -> Block {
        let mut shown = Cells::default();
        block.content.read_run(0, &mut shown.0);
        let is_rock = |it: ContentId| !self.is_ore(it) && self.covers(it);
        let Some(mut rock) = shown.iter().copied().find(|&it| is_rock(it)) else {
            return block.clone();
        };
        let mut masked = block.clone();
        // Most blocks have no cave, and most of their neighbours have none.
        let is_solid = self.is_solid(&block.content);
        let around = around.each_ref().map(|it| it.as_ref().filter(|it| !self.is_solid(it)));
        let is_sealed = is_solid && around.iter().all(Option::is_none);
        let is_covered =
            |at: LocalPos, face: Face, cells: &Cells<ContentId>| match at.neighbour(face) {
                (next, true) => is_solid || self.covers(cells[next.index()]),
                (next, false) => around[face as usize].is_none_or(|it| self.covers(it.get(next))),
            };
        // Rock covers as an ore does, so those that are replaced already change nothing for the rest.
        for at in self.find_ores(&block.content, &shown) {
            if is_sealed
                || Face::ALL.into_iter().fold(true, |all, face| all & is_covered(at, face, &shown))
            {
                // An ore looks like the rock before it, so that no odd kind of rock gives it away.
                let before = [1, 16, 256].into_iter().filter_map(|it| at.index().checked_sub(it));
                rock = before.map(|it| shown[it]).find(|&it| is_rock(it)).unwrap_or(rock);
                shown[at.index()] = rock;
                masked.light.set(at, Light::DARK);
            }
        }
        masked.content = Layer::packed(&shown);
        masked
    }

    /// `cells` are those of `layer`. The places are in the order of their indices.
    fn find_ores(&self, layer: &Layer<ContentId>, cells: &Cells<ContentId>) -> Vec<LocalPos> {
        // Few rows have any, and a whole row is compared with one id in a vector instruction.
        let mut has_ore = [false; BLOCK_NODES / ROW_NODES];
        for ore in self.ores.iter().filter(|ore| layer.values().contains(ore)) {
            for (has_ore, row) in has_ore.iter_mut().zip(cells.as_chunks::<ROW_NODES>().0) {
                *has_ore |= row.iter().fold(false, |any, it| any | (it == ore));
            }
        }
        let mut found = Vec::with_capacity(BLOCK_NODES / ROW_NODES);
        for row in (0..has_ore.len()).filter(|&row| has_ore[row]) {
            let ores =
                (row * ROW_NODES..(row + 1) * ROW_NODES).filter(|&it| self.is_ore(cells[it]));
            found.extend(ores.map(LocalPos::from_index));
        }
        found
    }

    /// Whether the edit lets a viewer look where they could not.
    pub(super) fn opens(&self, edit: &Edit) -> bool {
        self.covers(edit.old.content) && !self.covers(edit.new.content)
    }

    /// Adds the ores near the places that edits have opened.
    pub(super) fn find_uncovered(
        &self,
        map: &Map,
        mut holes: Vec<NodePos>,
        found: &mut Vec<NodePos>,
    ) {
        holes.retain(|&it| !self.covers(map.content(it)));
        holes.sort_unstable_by_key(|it| (it.block().sort_key(), it.local()));
        holes.dedup();
        for holes in holes.chunk_by(|a, b| a.block() == b.block()) {
            let depth = if holes.len() <= FEW_HOLES_MAX { DEPTH_AROUND_FEW } else { 1 };
            let steps = Region::at(NodePos::default()).grown(depth).nodes();
            let steps = Vec::from_iter(steps.filter(|it| it.0.abs().element_sum() <= depth));
            let near = holes.iter().flat_map(|hole| steps.iter().map(|it| NodePos(hole.0 + it.0)));
            let home = map.cursor(holes[0]);
            found.extend(near.filter(|&it| self.is_ore({ home }.content(it))));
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
        if self.is_solid(&other.content) || !self.has_ore(block) {
            return;
        }
        let is_exposed = |&at: &LocalPos| {
            self.is_ore(block.content.get(at))
                && !self.covers(other.content.get(at.neighbour(face).0))
        };
        found.extend(LocalPos::on_face(face).filter(is_exposed).map(|at| pos.node(at)));
    }

    fn is_solid(&self, content: &Layer<ContentId>) -> bool {
        content.values().iter().all(|&it| self.covers(it))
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

#[cfg(test)]
mod tests {
    use loam_voxel::{Node, NodeDef};

    use super::*;

    #[test]
    fn just_the_ores_that_are_covered_on_all_sides_are_hidden() {
        let defs = ["stone", "gravel", "iron", "gold"];
        let defs = defs.map(|name| NodeDef { name: name.to_owned(), ..NodeDef::default() });
        let nodes = Arc::new(NodeRegistry::new(defs.into()).unwrap());
        let [stone, gravel, iron, gold] = [2, 3, 4, 5].map(ContentId);
        let (mask, home) = (OreMask::new(&[iron, gold], &nodes).unwrap(), BlockPos::default());
        for seed in 0..60 {
            let (mut rng, mut map) = (fastrand::Rng::with_seed(seed), Map::default());
            let loaded = Face::ALL.into_iter().filter(|&face| face as u64 != seed % 12);
            for pos in loaded.map(|face| home.neighbour(face)).chain([home]) {
                let mut block = Block::filled(Node::new(stone));
                let kinds =
                    &[gravel, iron, gold, ContentId::AIR][..if rng.u8(..4) == 0 { 4 } else { 3 }];
                for _ in 0..rng.usize(..600) {
                    block.content.set(rng.u16(..).into(), kinds[rng.usize(..kinds.len())]);
                }
                block.pack();
                map.insert(pos, block);
            }
            let shown = mask.apply(map.block(home).unwrap(), &surroundings(&map, home)).content;
            for pos in home.region().nodes() {
                let (real, shown) = (map.content(pos), shown.get(pos.local()));
                let is_open =
                    Face::ALL.iter().any(|&it| map.content(pos.neighbour(it)) == ContentId::AIR);
                match [iron, gold].contains(&real) && !is_open {
                    true => assert!([stone, gravel].contains(&shown), "seed {seed}, {pos}"),
                    false => assert_eq!(shown, real, "seed {seed}, {pos}"),
                }
            }
        }
    }
}
