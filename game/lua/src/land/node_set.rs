//! Kinds of node, as a mod names them by name or by group.

use loam_voxel::{Block, ContentId};
use serde::Deserialize;

/// Whether each content id is among them.
#[derive(Clone, Default, Deserialize)]
#[serde(from = "Vec<ContentId>")]
pub(crate) struct NodeSet(Vec<bool>);

impl From<Vec<ContentId>> for NodeSet {
    fn from(ids: Vec<ContentId>) -> Self {
        let mut members =
            vec![false; ids.iter().map(|id| usize::from(id.0) + 1).max().unwrap_or(0)];
        for id in ids {
            members[usize::from(id.0)] = true;
        }
        Self(members)
    }
}

impl NodeSet {
    #[inline]
    pub(crate) fn contains(&self, id: ContentId) -> bool {
        self.0.get(usize::from(id.0)) == Some(&true)
    }

    /// `false` is certain. The block's palette may still list a kind that it no longer holds.
    pub(crate) fn may_be_in(&self, block: &Block) -> bool {
        block.content.values().iter().any(|&id| self.contains(id))
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(|&id| self.0[id])
    }
}
