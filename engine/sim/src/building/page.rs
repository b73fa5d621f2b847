//! Some places, each with all that it takes to put its node back.

use std::{collections::BTreeMap, sync::Arc};

use loam_voxel::{Node, NodePos};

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
}

impl Page {
    pub(super) fn push(&mut self, pos: NodePos, node: Node, belongings: Option<Belongings>) {
        self.belongings.extend(belongings.map(|it| (self.nodes.len(), it)));
        self.nodes.push((pos, node));
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (NodePos, Node, Option<&Belongings>)> {
        self.nodes
            .iter()
            .enumerate()
            .map(|(at, &(pos, node))| (pos, node, self.belongings.get(&at)))
    }

    pub(super) fn reversed(mut self) -> Self {
        self.nodes.reverse();
        self.nodes.shrink_to_fit();
        let mirror = |(at, belongings): (usize, _)| (self.nodes.len() - 1 - at, belongings);
        Self { belongings: self.belongings.into_iter().map(mirror).collect(), nodes: self.nodes }
    }

    /// Roughly.
    pub(super) fn memory_bytes(&self) -> usize {
        let metadata = self.belongings.values().filter_map(|it| it.metadata.as_deref());
        size_of_val(&self.nodes[..])
            + self.belongings.len() * 2 * size_of::<Belongings>()
            + metadata.map(Metadata::memory_bytes).sum::<usize>()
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
    pub(super) fn write(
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
