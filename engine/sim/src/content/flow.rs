//! A liquid as a game declares it, and its levels.

use loam_voxel::{ContentId, Node};

const SOURCE_LEVEL: u8 = 8;
/// The `param2` of a liquid that falls.
pub(crate) const FALLING: u8 = 8 | 7;

/// What a game says about one liquid.
#[derive(Clone, Debug)]
pub struct Flow {
    /// The name of its source node.
    pub source: String,
    /// Ticks from one node to the next.
    pub period: u32,
    /// How many nodes it runs over level ground, 1 to 7.
    pub reach: u8,
    /// Whether two sources make a third between them.
    pub renews: bool,
}

/// A [`Flow`], bound to a world's ids.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fluid {
    pub(crate) source: ContentId,
    pub(crate) flowing: ContentId,
    pub(crate) period: u32,
    pub(crate) reach: u8,
    pub(crate) renews: bool,
}

impl Fluid {
    /// What a node of this liquid offers to its neighbours; a falling one, as much as a source.
    pub(crate) fn level(self, node: Node) -> Option<u8> {
        match node.content {
            content if content == self.source => Some(SOURCE_LEVEL),
            content if content == self.flowing => {
                Some(if node.param2 & 8 == 0 { node.param2 & 7 } else { SOURCE_LEVEL })
            }
            _ => None,
        }
    }

    /// The node one step on from `level`, if it gets that far.
    pub(crate) fn beyond(self, level: u8) -> Option<Node> {
        let step = 7 / self.reach;
        let param2 =
            level.checked_sub(step).filter(|&next| next >= SOURCE_LEVEL - step * self.reach)?;
        Some(Node { content: self.flowing, param2 })
    }
}
