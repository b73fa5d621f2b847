//! What a world keeps for builders' commands. None of this is saved.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Arc, Mutex, PoisonError},
};

use loam_protocol::Selection;
use loam_voxel::{Node, NodePos};

use super::undo_history::{Builder, UndoHistory};
use crate::map::{DimensionId, NodeSet};

#[derive(Default)]
pub(crate) struct Builders {
    selections: BTreeMap<Builder, Selection>,
    pub(crate) history: UndoHistory,
    /// The places of commands that were called off before their hooks had run.
    abandoned: Arc<Mutex<Vec<UnsettledPlaces>>>,
}

impl Builders {
    pub(crate) fn selection(&self, builder: &Builder) -> Selection {
        self.selections.get(builder).copied().unwrap_or_default()
    }

    /// Returns whether the builder's selection has changed.
    pub(crate) fn select(&mut self, builder: Builder, selection: Selection) -> bool {
        let old = if selection == Selection::default() {
            self.selections.remove(&builder)
        } else {
            self.selections.insert(builder, selection)
        };
        old.unwrap_or_default() != selection
    }

    /// Starts an empty list of places, for a command that writes without hooks.
    pub(crate) fn new_unsettled(&self) -> Unsettled {
        Unsettled { places: UnsettledPlaces::default(), abandoned: Arc::clone(&self.abandoned) }
    }

    pub(crate) fn take_abandoned(&self) -> Vec<UnsettledPlaces> {
        std::mem::take(&mut *self.abandoned.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// One command's places that wait for their hooks. If the command is called off, the world takes them over.
pub(crate) struct Unsettled {
    pub(crate) places: UnsettledPlaces,
    abandoned: Arc<Mutex<Vec<UnsettledPlaces>>>,
}

impl Drop for Unsettled {
    fn drop(&mut self) {
        if !self.places.batches.is_empty() {
            let mut abandoned = self.abandoned.lock().unwrap_or_else(PoisonError::into_inner);
            abandoned.push(std::mem::take(&mut self.places));
        }
    }
}

/// Places, each with the node that it had before.
type Batch = Vec<(NodePos, Node)>;

#[derive(Default)]
pub(crate) struct UnsettledPlaces {
    changed: BTreeMap<DimensionId, NodeSet>,
    batches: VecDeque<(DimensionId, Batch)>,
}

impl UnsettledPlaces {
    pub(crate) fn begin_batch(&mut self, dimension: DimensionId) {
        self.batches.push_back((dimension, Vec::new()));
    }

    /// Adds the place to the last batch, unless it has been changed before. Returns whether it did.
    pub(crate) fn add(&mut self, pos: NodePos, old: Node) -> bool {
        let Some((dimension, batch)) = self.batches.back_mut() else { return false };
        let is_new = self.changed.entry(*dimension).or_default().insert(pos);
        if is_new {
            batch.push((pos, old));
        }
        is_new
    }

    pub(crate) fn contains(&self, dimension: DimensionId, pos: NodePos) -> bool {
        self.changed.get(&dimension).is_some_and(|changed| changed.contains(pos))
    }

    /// The oldest batch, and all places that the command has changed in its dimension.
    pub(crate) fn pop_batch(&mut self) -> Option<(DimensionId, Batch, &NodeSet)> {
        let (dimension, batch) = self.batches.pop_front()?;
        Some((dimension, batch, self.changed.entry(dimension).or_default()))
    }
}
