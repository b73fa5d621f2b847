//! Where edits may have taken the ground from under a body at rest.

use loam_voxel::{BlockSet, Region};

use crate::map::Edit;

const SHAKEN_NODES: i32 = 2;

#[derive(Default)]
pub(super) struct Shaken {
    blocks: BlockSet,
    /// How many of this tick's edits have been looked at.
    edits_seen: usize,
}

impl Shaken {
    /// `edits` are all of this tick's so far.
    pub(super) fn take(&mut self, edits: &[Edit]) -> BlockSet {
        self.note(edits);
        std::mem::take(&mut self.blocks)
    }

    /// Edits that came after the bodies' step count in the next tick.
    pub(super) fn end_tick(&mut self, edits: &[Edit]) {
        self.note(edits);
        self.edits_seen = 0;
    }

    fn note(&mut self, edits: &[Edit]) {
        let new = edits.iter().skip(std::mem::replace(&mut self.edits_seen, edits.len()));
        for pos in new.flat_map(|edit| Region::at(edit.pos).grown(SHAKEN_NODES).blocks()) {
            self.blocks.insert(pos);
        }
    }
}
