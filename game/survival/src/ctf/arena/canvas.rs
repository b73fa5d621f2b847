//! The island's nodes. Whatever is drawn is drawn in both halves, so it cannot favour a team.

use glam::IVec3;
use loam_voxel::{Node, NodePos, Region};

/// The island's far corner; the near one is opposite, at y = 0.
const CORNER: NodePos = NodePos::new(70, 39, 38);
const SIZE: IVec3 = IVec3::new(2 * CORNER.0.x + 1, CORNER.0.y + 1, 2 * CORNER.0.z + 1);

pub(super) struct Canvas {
    nodes: Vec<Node>,
    /// For each column, whether something is there that trees and ruins must keep off.
    taken: Vec<bool>,
}

/// The same place in the other half.
pub(super) fn opposite(pos: NodePos) -> NodePos {
    NodePos(pos.0 * IVec3::new(-1, 1, -1))
}

/// The columns within `radius` along x and z, at the height of `centre`.
pub(super) fn square(centre: NodePos, radius: i32) -> impl Iterator<Item = NodePos> {
    Region::between(centre.offset(-radius, 0, -radius), centre.offset(radius, 0, radius)).nodes()
}

impl Canvas {
    pub(super) fn new() -> Self {
        let columns = (SIZE.x * SIZE.z) as usize;
        Self { nodes: vec![Node::AIR; columns * SIZE.y as usize], taken: vec![false; columns] }
    }

    pub(super) fn region() -> Region {
        Region::between(NodePos(opposite(CORNER).0.with_y(0)), CORNER)
    }

    /// The columns of the red half and of the middle line, at y = 0.
    pub(super) fn columns() -> impl Iterator<Item = NodePos> {
        Region::between(Self::region().min(), NodePos::new(0, 0, CORNER.0.z)).nodes()
    }

    pub(super) fn get(&self, pos: NodePos) -> Node {
        index(pos).map_or(Node::AIR, |index| self.nodes[index])
    }

    pub(super) fn set(&mut self, pos: NodePos, node: Node) {
        self.set_pair(pos, [node; 2]);
    }

    /// The first here, and the second opposite.
    pub(super) fn set_pair(&mut self, pos: NodePos, nodes: [Node; 2]) {
        for (pos, node) in [pos, opposite(pos)].into_iter().zip(nodes) {
            if let Some(index) = index(pos) {
                self.nodes[index] = node;
            }
        }
    }

    pub(super) fn fill(&mut self, from: NodePos, to: NodePos, node: Node) {
        for pos in Region::between(from, to).nodes() {
            self.set(pos, node);
        }
    }

    pub(super) fn claim(&mut self, centre: NodePos, radius: i32) {
        for pos in square(centre, radius).flat_map(|pos| [pos, opposite(pos)]) {
            if let Some(index) = index(NodePos(pos.0.with_y(0))) {
                self.taken[index] = true;
            }
        }
    }

    pub(super) fn is_free(&self, centre: NodePos, radius: i32) -> bool {
        square(NodePos(centre.0.with_y(0)), radius)
            .all(|pos| index(pos).is_some_and(|index| !self.taken[index]))
    }
}

fn index(pos: NodePos) -> Option<usize> {
    let at = pos.0 + CORNER.0.with_y(0);
    (at.cmpge(IVec3::ZERO).all() && at.cmplt(SIZE).all())
        .then(|| ((at.y * SIZE.z + at.z) * SIZE.x + at.x) as usize)
}
