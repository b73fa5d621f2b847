//! Keeping a live map's light right as nodes change and blocks arrive.

use loam_voxel::{
    BlockPos, ContentId, Face, Layer, Light, LocalPos, Map, NodeFlags, NodePos, NodeRegistry,
};

use crate::workspace::{Cell, LAMP, SKY, Source, Workspace};

/// Whether turning one node into the other can change any light.
pub fn changes_light(nodes: &NodeRegistry, old: ContentId, new: ContentId) -> bool {
    let optics =
        |id| (nodes.flags(id) & (NodeFlags::PASSES_LIGHT | NodeFlags::PASSES_SUN), nodes.glow(id));
    optics(old) != optics(new)
}

/// Holds only scratch memory.
///
/// A missing block counts as dark, unless it is above a block that is not
/// [`underground`](loam_voxel::Block::underground). Wherever light meets one, that face is marked
/// [`unsettled`](loam_voxel::Block::unsettled) until [`settle`](Self::settle) sees both sides
/// and, where it matters, the blocks along its edges.
#[derive(Default)]
pub struct Relighter {
    workspace: Workspace,
    /// Each with the face that it is checked for, unless it was edited.
    suspects: Vec<(Cell, Option<Face>)>,
}

impl Relighter {
    /// Call once the nodes at `edited` have changed.
    pub fn relight(&mut self, map: &mut Map, nodes: &NodeRegistry, edited: &[NodePos]) {
        for pos in edited {
            let first = self.workspace.open(map, pos.block());
            self.suspects.extend(first.map(|first| (first + pos.local().index() as Cell, None)));
        }
        self.resolve(Source { map, nodes });
        self.workspace.commit(map, Layer::unpacked);
    }

    /// Call once `arrived` have been inserted: reconciles them with the neighbours that are loaded.
    pub fn settle(&mut self, map: &mut Map, nodes: &NodeRegistry, arrived: &[BlockPos]) {
        // An arrival may be the block that a neighbour's face was waiting for.
        let neighbours = |&pos: &BlockPos| Face::ALL.map(|face| pos.neighbour(face));
        let mut seams = Vec::new();
        for pos in arrived.iter().flat_map(neighbours).chain(arrived.iter().copied()) {
            let faces = map.block(pos).into_iter().flat_map(|block| block.unsettled.iter());
            let met = faces.filter(|&face| map.contains(pos.neighbour(face)));
            seams.extend(met.map(|face| match face.is_positive() {
                true => (pos, face),
                false => (pos.neighbour(face), face.opposite()),
            }));
        }
        seams.sort_unstable_by_key(|&(pos, face)| (pos.sort_key(), face as u8));
        seams.dedup();
        // Marks are taken off before any block is copied into the workspace.
        for (pos, face) in seams.iter().flat_map(|&(pos, face)| sides(pos, face)) {
            if map.block(pos).is_some_and(|block| block.unsettled.contains(face))
                && let Some(block) = map.edit(pos)
            {
                block.unsettled = block.unsettled.without(face);
            }
        }
        for (pos, face) in seams {
            self.suspect_seam(map, sides(pos, face));
        }
        self.resolve(Source { map, nodes });
        self.workspace.commit(map, Layer::packed);
    }

    fn suspect_seam(&mut self, map: &Map, sides: [(BlockPos, Face); 2]) -> Option<()> {
        let agree = |a: Light, b: Light| a == b && (a == Light::DARK || a == Light::SUN);
        let uniform = sides.map(|(pos, _)| map.block(pos)?.light.as_uniform());
        if matches!(uniform, [Some(a), Some(b)] if agree(a, b)) {
            return None;
        }
        let firsts = [self.workspace.open(map, sides[0].0)?, self.workspace.open(map, sides[1].0)?];
        for across in 0..256 {
            let cells = [0, 1].map(|side| firsts[side] + on_face(sides[side].1, across));
            if !agree(self.workspace.both_levels(cells[0]), self.workspace.both_levels(cells[1])) {
                self.suspects.extend([0, 1].map(|side| (cells[side], Some(sides[side].1))));
            }
        }
        Some(())
    }

    fn resolve(&mut self, source: Source) {
        for &(cell, seam) in &self.suspects {
            self.workspace.check::<SKY>(source, cell, seam);
        }
        self.workspace.flood::<SKY>(source);
        for (cell, seam) in self.suspects.drain(..) {
            self.workspace.check::<LAMP>(source, cell, seam);
        }
        self.workspace.flood::<LAMP>(source);
    }
}

/// The two blocks that meet at a face, each with its own side of it.
fn sides(pos: BlockPos, face: Face) -> [(BlockPos, Face); 2] {
    [(pos, face), (pos.neighbour(face), face.opposite())]
}

/// The index of one of the 256 nodes along a block's face. Opposite faces count alike.
fn on_face(face: Face, across: usize) -> Cell {
    let (u, v, edge) = (across % 16, across / 16, if face.is_positive() { 15 } else { 0 });
    let at = match face.axis() {
        0 => LocalPos::new(edge, v, u),
        1 => LocalPos::new(u, edge, v),
        _ => LocalPos::new(u, v, edge),
    };
    at.index() as Cell
}
