//! The difference between two versions of a block.

use serde::{Deserialize, Serialize};

use crate::{BLOCK_NODES, Block, Cell, Cells, ContentId, Layer, Light, LocalPos};

/// A layer with no more changes than this is not unpacked for them.
const IN_PLACE_VALUES_MAX: usize = 64;

/// The changes to one block, as runs of new values for each layer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    pub content: Runs<ContentId>,
    pub param2: Runs<u8>,
    pub light: Runs<Light>,
}

/// A run lies outside the block, or lacks values.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a patch does not fit its block")]
pub struct PatchError;

impl Patch {
    pub fn between(old: &Block, new: &Block) -> Self {
        Self {
            content: Runs::between(&old.content, &new.content),
            param2: Runs::between(&old.param2, &new.param2),
            light: Runs::between(&old.light, &new.light),
        }
    }

    /// Adds what the block has at a place, for a copy that was given something else there.
    pub fn restate(&mut self, block: &Block, at: LocalPos) {
        self.content.push(at.index() as u16, block.content.get(at));
        self.light.push(at.index() as u16, block.light.get(at));
    }

    pub fn apply(&self, block: &mut Block) -> Result<(), PatchError> {
        self.content.apply(&mut block.content)?;
        self.param2.apply(&mut block.param2)?;
        self.light.apply(&mut block.light)
    }

    /// Every changed position, once for each layer that changed there.
    pub fn positions(&self) -> impl Iterator<Item = LocalPos> {
        self.content.positions().chain(self.param2.positions()).chain(self.light.positions())
    }

    /// Roughly the patch's size when it is sent.
    pub fn size_bytes(&self) -> usize {
        self.content.size_bytes() + self.param2.size_bytes() + self.light.size_bytes()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Runs<T> {
    /// The first index and the length of each run.
    pub spans: Vec<(u16, u16)>,
    pub values: Vec<T>,
}

impl<T: Cell + Default> Runs<T> {
    fn between(old: &Layer<T>, new: &Layer<T>) -> Self {
        let mut runs = Self::default();
        if old.shares(new) {
            return runs;
        }
        let (mut old_scratch, mut new_scratch) = (Cells::default(), Cells::default());
        let (old, new) = (old.cells(&mut old_scratch), new.cells(&mut new_scratch));
        let rows = old.as_chunks::<32>().0.iter().zip(new.as_chunks::<32>().0);
        for (start, (old, new)) in (0..).step_by(32).zip(rows) {
            // Without an early exit, the comparison becomes a few vector instructions.
            if old.iter().zip(new).fold(false, |differs, (old, new)| differs | (old != new)) {
                for index in (0..32).filter(|&index| old[index] != new[index]) {
                    runs.push(start + index as u16, new[index]);
                }
            }
        }
        runs
    }

    fn push(&mut self, index: u16, value: T) {
        match self.spans.last_mut() {
            Some((start, length)) if *start + *length == index => *length += 1,
            _ => self.spans.push((index, 1)),
        }
        self.values.push(value);
    }

    fn apply(&self, layer: &mut Layer<T>) -> Result<(), PatchError> {
        let mut values = &self.values[..];
        for &(start, length) in &self.spans {
            let (start, end) = (usize::from(start), usize::from(start) + usize::from(length));
            let run = values
                .split_off(..length.into())
                .filter(|_| end <= BLOCK_NODES)
                .ok_or(PatchError)?;
            if self.values.len() > IN_PLACE_VALUES_MAX {
                layer.cells_mut()[start..end].copy_from_slice(run);
            } else {
                for (index, &value) in (start..).zip(run) {
                    layer.set(LocalPos::from_index(index), value);
                }
            }
        }
        Ok(())
    }

    fn positions(&self) -> impl Iterator<Item = LocalPos> {
        let span = |&(start, length): &(u16, u16)| start..start.saturating_add(length);
        self.spans.iter().flat_map(span).map(LocalPos::from)
    }

    fn size_bytes(&self) -> usize {
        3 * self.spans.len() + size_of_val(&self.values[..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Node;

    #[test]
    fn a_patch_turns_the_old_block_into_the_new() {
        let mut old = Block::filled(Node::AIR);
        for seed in 0..50 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut new = old.clone();
            for _ in 0..rng.usize(1..300) {
                let node = Node { content: ContentId(rng.u16(0..5)), param2: rng.u8(0..2) };
                new.set_node(rng.u16(..).into(), node);
                new.light.set(rng.u16(..).into(), Light(rng.u8(..)));
            }
            assert_eq!(Patch::between(&old, &new).apply(&mut old), Ok(()));
            old.pack();
            assert!(old == new && Patch::between(&old, &new) == Patch::default(), "seed {seed}");
        }
    }

    #[test]
    fn a_run_past_the_block_is_refused() {
        let param2 = Runs { spans: vec![(4095, 2)], values: vec![1, 1] };
        let patch = Patch { param2, ..Patch::default() };
        assert_eq!(patch.apply(&mut Block::filled(Node::AIR)), Err(PatchError));
    }
}
