//! Keeps a live map's light right as nodes change and blocks arrive.

use loam_voxel::{
    BlockPos, ContentId, Face, Layer, Light, LocalPos, Map, NodeFlags, NodePos, NodeRegistry,
};

use crate::workspace::{Cell, LAMP, SKY, Scene, Workspace};

/// Whether turning one node into the other can change any light.
pub fn changes_light(nodes: &NodeRegistry, old: ContentId, new: ContentId) -> bool {
    let optics =
        |id| (nodes.flags(id) & (NodeFlags::PASSES_LIGHT | NodeFlags::PASSES_SUN), nodes.glow(id));
    optics(old) != optics(new)
}

/// Updates a map's light. It keeps no state between calls, only scratch memory.
///
/// A missing block counts as dark, unless it is above a block that is not
/// [`underground`](loam_voxel::Block::underground). Wherever light meets a missing block, that face
/// is marked [`unsettled`](loam_voxel::Block::unsettled) until [`settle`](Self::settle) sees both
/// sides and, where it matters, the blocks along its edges.
#[derive(Default)]
pub struct Relighter {
    workspace: Workspace,
    /// The cells whose light may be wrong, each with the block face that it is checked for, or
    /// `None` if its node was edited.
    to_check: Vec<(Cell, Option<Face>)>,
}

impl Relighter {
    /// Updates the light after the nodes at `edited` have changed.
    pub fn relight(&mut self, map: &mut Map, nodes: &NodeRegistry, edited: &[NodePos]) {
        for pos in edited {
            let first = self.workspace.open(map, pos.block());
            self.to_check.extend(first.map(|first| (first + pos.local().index() as Cell, None)));
        }
        self.resolve(Scene { map, nodes });
        self.workspace.commit(map, Layer::unpacked);
    }

    /// Reconciles the light of newly inserted blocks with that of their loaded neighbours.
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
            self.queue_seam(map, sides(pos, face));
        }
        self.resolve(Scene { map, nodes });
        self.workspace.commit(map, Layer::packed);
    }

    fn queue_seam(&mut self, map: &Map, sides: [(BlockPos, Face); 2]) {
        let agree = |a: Light, b: Light| a == b && (a == Light::DARK || a == Light::SUN);
        let uniform = sides.map(|(pos, _)| map.block(pos)?.light.as_uniform());
        if matches!(uniform, [Some(a), Some(b)] if agree(a, b)) {
            return;
        }
        let Some(near) = self.workspace.open(map, sides[0].0) else { return };
        let Some(far) = self.workspace.open(map, sides[1].0) else { return };
        for at in LocalPos::on_face(sides[0].1) {
            let cells =
                [near + at.index() as Cell, far + at.neighbour(sides[0].1).0.index() as Cell];
            if !agree(self.workspace.both_levels(cells[0]), self.workspace.both_levels(cells[1])) {
                self.to_check.extend([0, 1].map(|side| (cells[side], Some(sides[side].1))));
            }
        }
    }

    fn resolve(&mut self, scene: Scene) {
        for &(cell, seam) in &self.to_check {
            self.workspace.check::<SKY>(scene, cell, seam);
        }
        self.workspace.flood::<SKY>(scene);
        for (cell, seam) in self.to_check.drain(..) {
            self.workspace.check::<LAMP>(scene, cell, seam);
        }
        self.workspace.flood::<LAMP>(scene);
    }
}

/// The two blocks that meet at a face, each with its own side of it.
fn sides(pos: BlockPos, face: Face) -> [(BlockPos, Face); 2] {
    [(pos, face), (pos.neighbour(face), face.opposite())]
}
