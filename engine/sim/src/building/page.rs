//! Some places, each with all that it takes to put its node back.

use std::{collections::BTreeMap, sync::Arc};

use loam_items::Stack;
use loam_protocol::EntityId;
use loam_voxel::{Node, NodePos};

use super::NodeSet;
use crate::{Dimension, Metadata, NodeTimer, Touch, World};

/// What a node has beside its kind and its `param2`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Belongings {
    pub(crate) metadata: Option<Arc<Metadata>>,
    pub(crate) timer: Option<NodeTimer>,
    /// The delay and the priority of its scheduled tick.
    pub(crate) tick: Option<(u32, i8)>,
}

/// They are written in order, so of two entries for one place the later counts.
#[derive(Default)]
pub(crate) struct Page {
    nodes: Vec<(NodePos, Node)>,
    /// By place in `nodes`. Few nodes have any.
    belongings: BTreeMap<usize, Belongings>,
    /// In the history, these two are what the edit left in each place of `nodes`.
    results: Vec<Node>,
    result_metadata: BTreeMap<usize, Arc<Metadata>>,
    /// What the edit's hooks dropped, and at which place.
    pub(super) spills: Vec<(EntityId, NodePos, Stack)>,
}

pub(super) struct Entry<'a> {
    pub(super) pos: NodePos,
    pub(super) node: Node,
    pub(super) belongings: Option<&'a Belongings>,
    /// In the history: what took its place.
    pub(super) result: Option<(Node, Option<&'a Metadata>)>,
}

impl Belongings {
    pub(super) fn stacks(&self) -> impl Iterator<Item = &Stack> {
        self.metadata.iter().flat_map(|it| it.stacks())
    }
}

impl Page {
    pub(super) fn push(&mut self, pos: NodePos, node: Node, belongings: Option<Belongings>) {
        self.belongings.extend(belongings.map(|it| (self.nodes.len(), it)));
        self.nodes.push((pos, node));
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.nodes.iter().enumerate().map(|(at, &(pos, node))| Entry {
            pos,
            node,
            belongings: self.belongings.get(&at),
            result: self
                .results
                .get(at)
                .map(|&it| (it, self.result_metadata.get(&at).map(Arc::as_ref))),
        })
    }

    /// For one that has just been overwritten: keeps each place's first entry, with what is there now.
    pub(super) fn concluded(mut self, dimension: &Dimension) -> Self {
        let (mut page, mut seen) = (Self::default(), NodeSet::default());
        for (at, (pos, node)) in
            self.nodes.into_iter().enumerate().filter(|(_, it)| seen.insert(it.0))
        {
            let metadata =
                dimension.extras.get(&pos.block()).and_then(|it| it.metadata.get(&pos.local()));
            page.result_metadata.extend(metadata.map(|it| (page.nodes.len(), Arc::clone(it))));
            page.results.push(dimension.map.node(pos));
            page.push(pos, node, self.belongings.remove(&at));
        }
        page.nodes.shrink_to_fit();
        page.results.shrink_to_fit();
        page
    }

    /// Roughly.
    pub(super) fn memory_bytes(&self) -> usize {
        let metadata = self.belongings.values().filter_map(|it| it.metadata.as_ref());
        size_of_val(&self.nodes[..])
            + size_of_val(&self.results[..])
            + size_of_val(&self.spills[..])
            + self.belongings.len() * 2 * size_of::<Belongings>()
            + metadata
                .chain(self.result_metadata.values())
                .map(|it| it.memory_bytes())
                .sum::<usize>()
    }
}

impl Dimension {
    /// `node` is the one at `pos`, and `now` the game time.
    pub(super) fn belongings(&self, pos: NodePos, node: Node, now: u64) -> Option<Belongings> {
        let extras = self.extras.get(&pos.block());
        let tick = self.node_ticks.pending_at(pos, node.content);
        let belongings = Belongings {
            metadata: extras.and_then(|it| it.metadata.get(&pos.local()).cloned()),
            timer: extras.and_then(|it| it.timers.get(&pos.local()).copied()),
            tick: tick.map(|(due, priority)| (due.saturating_sub(now) as u32, priority)),
        };
        Some(belongings).filter(|it| *it != Belongings::default())
    }

    /// Call before the node or its belongings change.
    #[inline]
    pub(crate) fn note_overwritten(&mut self, pos: NodePos, old: Node) {
        let Some(&(_, now)) = self.overwritten.as_ref() else { return };
        let belongings = self.belongings(pos, old, now);
        if let Some((page, _)) = &mut self.overwritten {
            page.push(pos, old, belongings);
        }
    }
}

impl World {
    /// Makes a place exactly so, and runs no hook. Returns whether anything had to change, or
    /// `None` as for [`World::set_node`].
    pub(crate) fn write(
        &mut self,
        pos: NodePos,
        node: Node,
        wanted: Option<&Belongings>,
    ) -> Option<bool> {
        let old = self.set_node(pos, node)?;
        let had = self.dimension.belongings(pos, node, self.game_time);
        if had.as_ref() == wanted {
            return Some(old != node);
        }
        if old == node {
            self.dimension.note_overwritten(pos, old);
        }
        let Belongings { metadata, timer, tick } = wanted.cloned().unwrap_or_default();
        if self.metadata(pos) != metadata.as_deref() {
            *self.metadata_mut(pos)? = metadata.as_deref().cloned().unwrap_or_default();
            self.dimension.compare_lent();
        }
        let extras = self.dimension.extras_mut(pos.block(), Touch::Schedule)?;
        if metadata.is_none() {
            extras.metadata.remove(&pos.local());
        }
        extras.timers.remove(&pos.local());
        extras.timers.extend(timer.map(|timer| (pos.local(), timer)));
        self.dimension.timed.extend(timer.map(|_| pos.block()));
        if let Some((delay, priority)) = tick {
            self.schedule(pos, delay, priority);
        }
        Some(true)
    }
}
