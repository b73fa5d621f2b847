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
/// [`unsettled`](loam_voxel::Block::unsettled) until [`settle`](Self::settle) sees both sides.
#[derive(Default)]
pub struct Relighter {
    workspace: Workspace,
    suspects: Vec<Cell>,
}

impl Relighter {
    /// Call once the nodes at `edited` have changed.
    pub fn relight(&mut self, map: &mut Map, nodes: &NodeRegistry, edited: &[NodePos]) {
        for pos in edited {
            let first = self.workspace.open(map, pos.block());
            self.suspects.extend(first.map(|first| first + pos.local().index() as Cell));
        }
        self.resolve(Source { map, nodes }, true);
        self.workspace.commit(map, Layer::unpacked);
    }

    /// Call once `arrived` have been inserted: reconciles them with the neighbours that are loaded.
    pub fn settle(&mut self, map: &mut Map, nodes: &NodeRegistry, arrived: &[BlockPos]) {
        for &pos in arrived {
            for face in Face::ALL {
                self.settle_face(map, pos, face);
            }
        }
        self.resolve(Source { map, nodes }, false);
        self.workspace.commit(map, Layer::packed);
    }

    fn settle_face(&mut self, map: &mut Map, pos: BlockPos, face: Face) -> Option<()> {
        let sides = [(pos, face), (pos.neighbour(face), face.opposite())];
        let (near, far) = (map.block(sides[0].0)?, map.block(sides[1].0)?);
        let marked = [near.unsettled.contains(face), far.unsettled.contains(face.opposite())];
        if marked == [false; 2] {
            return None;
        }
        let agree = |a: Light, b: Light| a == b && (a == Light::DARK || a == Light::SUN);
        if !matches!((near.light.as_uniform(), far.light.as_uniform()), (Some(a), Some(b)) if agree(a, b))
        {
            let firsts =
                [self.workspace.open(map, sides[0].0)?, self.workspace.open(map, sides[1].0)?];
            for across in 0..256 {
                let cells = [0, 1].map(|side| firsts[side] + on_face(sides[side].1, across));
                if !agree(
                    self.workspace.both_levels(cells[0]),
                    self.workspace.both_levels(cells[1]),
                ) {
                    self.suspects.extend(cells);
                }
            }
        }
        for ((pos, face), _) in sides.into_iter().zip(marked).filter(|&(_, is_marked)| is_marked) {
            let block = map.edit(pos)?;
            block.unsettled = block.unsettled.without(face);
        }
        Some(())
    }

    fn resolve(&mut self, source: Source, is_edited: bool) {
        for &cell in &self.suspects {
            self.workspace.check::<SKY>(source, cell, is_edited);
        }
        self.workspace.flood::<SKY>(source);
        for cell in self.suspects.drain(..) {
            self.workspace.check::<LAMP>(source, cell, is_edited);
        }
        self.workspace.flood::<LAMP>(source);
    }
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
