//! A list of places, each with all that it takes to put its node back.

use std::{collections::BTreeMap, sync::Arc};

use loam_items::Stack;
use loam_protocol::EntityId;
use loam_voxel::{Node, NodePos};

use super::{NodeMap, NodeSet, NodeTimer};
use crate::metadata::Metadata;

/// What a node has beside its kind and its `param2`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct NodeExtras {
    pub(crate) metadata: Option<Arc<Metadata>>,
    pub(crate) timer: Option<NodeTimer>,
    /// The delay and the priority of its scheduled tick.
    pub(crate) tick: Option<(u32, i8)>,
}

/// Entries are written in order, so of two entries for one place the later counts.
#[derive(Default)]
pub(crate) struct Page {
    nodes: Vec<(NodePos, Node)>,
    /// Extras by index into `nodes`. Few nodes have any.
    extras: BTreeMap<usize, NodeExtras>,
    /// In the undo history, the node and the metadata that the edit left in each place of `nodes`.
    results: Vec<Node>,
    result_metadata: BTreeMap<usize, Arc<Metadata>>,
    /// What the edit's hooks dropped, and at which place.
    pub(crate) spills: Vec<(EntityId, NodePos, Stack)>,
}

pub(crate) struct PageEntry<'a> {
    pub(crate) pos: NodePos,
    pub(crate) node: Node,
    pub(crate) extras: Option<&'a NodeExtras>,
    /// In the undo history, the node and the metadata that replaced this one.
    pub(crate) result: Option<(Node, Option<&'a Metadata>)>,
}

impl NodeExtras {
    pub(crate) fn stacks(&self) -> impl Iterator<Item = &Stack> {
        self.metadata.iter().flat_map(|it| it.stacks())
    }
}

impl Page {
    pub(crate) fn push(&mut self, pos: NodePos, node: Node, extras: Option<NodeExtras>) {
        self.extras.extend(extras.map(|it| (self.nodes.len(), it)));
        self.nodes.push((pos, node));
    }

    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = PageEntry<'_>> {
        self.nodes.iter().enumerate().map(|(at, &(pos, node))| PageEntry {
            pos,
            node,
            extras: self.extras.get(&at),
            result: self
                .results
                .get(at)
                .map(|&it| (it, self.result_metadata.get(&at).map(Arc::as_ref))),
        })
    }

    /// For a page of places that have just been overwritten: keeps each place's first entry, with what is there now.
    pub(crate) fn with_results(mut self, map: &NodeMap) -> Self {
        let (mut page, mut seen) = (Self::default(), NodeSet::default());
        for (at, (pos, node)) in
            self.nodes.into_iter().enumerate().filter(|(_, it)| seen.insert(it.0))
        {
            let metadata = map.shared_metadata(pos);
            page.result_metadata.extend(metadata.map(|it| (page.nodes.len(), Arc::clone(it))));
            page.results.push(map.node(pos));
            page.push(pos, node, self.extras.remove(&at));
        }
        page.nodes.shrink_to_fit();
        page.results.shrink_to_fit();
        page
    }

    /// An estimate.
    pub(crate) fn memory_bytes(&self) -> usize {
        let metadata = self.extras.values().filter_map(|it| it.metadata.as_ref());
        size_of_val(&self.nodes[..])
            + size_of_val(&self.results[..])
            + size_of_val(&self.spills[..])
            + self.extras.len() * 2 * size_of::<NodeExtras>()
            + metadata
                .chain(self.result_metadata.values())
                .map(|it| it.memory_bytes())
                .sum::<usize>()
    }
}
