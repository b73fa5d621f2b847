//! What generation needs to know of each kind of node.

use loam_voxel::{ContentId, Face, Node, Param2Kind, Rotation};
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct NodeTraits {
    pub(crate) is_walkable: bool,
    pub(crate) is_liquid: bool,
    /// Whether caves and dungeons may take it away.
    pub(crate) is_ground: bool,
    /// Whether it is drawn as a whole cube, on which dust can lie.
    pub(crate) is_cube: bool,
    param2: Param2Kind,
}

/// Traits by content id.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct NodeTable(Vec<NodeTraits>);

impl NodeTable {
    const UNKNOWN: NodeTraits = NodeTraits {
        is_walkable: true,
        is_liquid: false,
        is_ground: false,
        is_cube: true,
        param2: Param2Kind::None,
    };

    #[inline]
    pub(crate) fn get(&self, id: ContentId) -> &NodeTraits {
        self.0.get(usize::from(id.0)).unwrap_or(&Self::UNKNOWN)
    }

    /// The node after so many quarter turns about the upright axis. Its colour stays.
    pub(crate) fn turned(&self, node: Node, turns: u8) -> Node {
        let (turn, old) = (Rotation::from_facedir(turns), node.param2);
        let param2 = match self.get(node.content).param2 {
            _ if turns == 0 => old,
            Param2Kind::FourDir => old & !3 | old.wrapping_add(turns) & 3,
            Param2Kind::Facedir => {
                let face = |face| turn.face(Rotation::from_facedir(old).face(face));
                let turned = Rotation::with_top_and_back(face(Face::Up), face(Face::North));
                turned.map_or(old, |it| old & !31 | it.facedir())
            }
            Param2Kind::WallMounted if (2..6).contains(&(old & 7)) => {
                old & !7 | turn.face(Face::ALL[usize::from(old & 7)]) as u8
            }
            _ => old,
        };
        Node { param2, ..node }
    }
}

/// Some kinds of node. There are seldom more than a few.
#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct NodeSet(Vec<ContentId>);

impl NodeSet {
    #[inline]
    pub(crate) fn contains(&self, id: ContentId) -> bool {
        self.0.contains(&id)
    }
}
