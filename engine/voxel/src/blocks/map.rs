//! The loaded blocks of one dimension, and a journal of what changed in them.

use serde::{Deserialize, Serialize};

use crate::{Block, BlockMap, BlockPos, ContentId, Face, Light, LocalPos, Node, NodePos};

/// A map of so few blocks stays in the cache by itself.
const CACHED_BLOCKS_MAX: usize = 4096;

/// Identifies one version of one block. Later versions compare greater, even if the block was
/// unloaded in between.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Revision(pub u64);

/// The loaded blocks of one dimension. One thread owns a map; workers get snapshots of its blocks.
#[derive(Debug, Default)]
pub struct Map {
    slots: BlockMap<Slot>,
    journal: Vec<Change>,
    last_revision: Revision,
}

#[derive(Debug)]
struct Slot {
    block: Block,
    revision: Revision,
    journalled: bool,
}

/// A block as it was before its first edit since the journal was last taken.
#[derive(Debug)]
pub struct Change {
    pub pos: BlockPos,
    pub before: Block,
}

impl Map {
    #[inline]
    pub fn block(&self, pos: BlockPos) -> Option<&Block> {
        self.slots.get(pos).map(|slot| &slot.block)
    }

    #[inline]
    pub fn contains(&self, pos: BlockPos) -> bool {
        self.slots.contains(pos)
    }

    pub fn revision(&self, pos: BlockPos) -> Option<Revision> {
        self.slots.get(pos).map(|slot| slot.revision)
    }

    /// The node at `pos`, or [`Node::IGNORE`] if its block is not loaded.
    #[inline]
    pub fn node(&self, pos: NodePos) -> Node {
        self.block(pos.block()).map_or(Node::IGNORE, |block| block.node(pos.local()))
    }

    /// The kinds of the six neighbours, in the order of [`Face::ALL`].
    #[inline]
    pub fn contents_around(&self, pos: NodePos) -> [ContentId; 6] {
        let (neighbours, mut around) = (self.neighbours(pos), [ContentId::IGNORE; 6]);
        for (content, face) in around.iter_mut().zip(Face::ALL) {
            *content = neighbours.content(face);
        }
        around
    }

    /// A reader for the node at `pos` and the six that touch it.
    #[inline]
    pub fn neighbours(&self, pos: NodePos) -> Neighbours<'_> {
        Neighbours { map: self, pos, home: self.block(pos.block()) }
    }

    /// A cursor, which is faster for reading several nodes that lie close to `near`.
    #[inline]
    pub fn cursor(&self, near: NodePos) -> Cursor<'_> {
        Cursor { map: self, pos: near.block(), block: self.block(near.block()) }
    }

    /// The light at `pos`, or `None` if its block is not loaded.
    #[inline]
    pub fn light(&self, pos: NodePos) -> Option<Light> {
        self.block(pos.block()).map(|block| block.light.get(pos.local()))
    }

    /// The node's content id alone, which is faster than also fetching its `param2`.
    #[inline]
    pub fn content(&self, pos: NodePos) -> ContentId {
        self.cursor(pos).content(pos)
    }

    /// Starts fetching what reading the nodes at these places will need, from one below each to
    /// `height` above it. For many places, that is several times as fast as meeting each in turn.
    #[inline]
    pub fn prefetch(&self, places: impl Iterator<Item = NodePos> + Clone, height: i32) {
        if self.len() <= CACHED_BLOCKS_MAX {
            return;
        }
        for pos in places.clone() {
            self.slots.prefetch(pos.block());
        }
        for pos in places {
            if let Some(block) = self.block(pos.block()) {
                let column =
                    (-1..=height).map(|up| NodePos(pos.0.with_y(pos.0.y.wrapping_add(up))));
                block
                    .content
                    .prefetch(column.filter(|it| it.block() == pos.block()).map(NodePos::local));
            }
        }
    }

    /// As [`edit`](Self::edit), but the journal stays as it is. That spares copying the layers that change.
    pub fn edit_unrecorded(&mut self, pos: BlockPos) -> Option<&mut Block> {
        let slot = self.slots.get_mut(pos)?;
        self.last_revision.0 += 1;
        slot.revision = self.last_revision;
        Some(&mut slot.block)
    }

    /// The memory that the map takes, beside the layers of its blocks.
    pub fn table_bytes(&self) -> usize {
        self.slots.table_bytes()
    }

    /// Opens a loaded block for editing: gives it a new revision and records it in the journal.
    pub fn edit(&mut self, pos: BlockPos) -> Option<&mut Block> {
        let slot = self.slots.get_mut(pos)?;
        if !std::mem::replace(&mut slot.journalled, true) {
            self.journal.push(Change { pos, before: slot.block.clone() });
        }
        self.last_revision.0 += 1;
        slot.revision = self.last_revision;
        Some(&mut slot.block)
    }

    /// Sets a node without relighting. Returns the node that was there, or `None` if its block is
    /// not loaded.
    pub fn set_node(&mut self, pos: NodePos, node: Node) -> Option<Node> {
        let old = self.block(pos.block())?.node(pos.local());
        if old != node {
            self.edit(pos.block())?.set_node(pos.local(), node);
        }
        Some(old)
    }

    /// Adds a block that is not loaded yet. Loading is not an edit, so the journal does not record
    /// it.
    pub fn insert(&mut self, pos: BlockPos, block: Block) -> Revision {
        self.last_revision.0 += 1;
        let slot = Slot { block, revision: self.last_revision, journalled: false };
        let replaced = self.slots.insert(pos, slot);
        debug_assert!(replaced.is_none(), "block {pos} was already loaded");
        self.last_revision
    }

    pub fn remove(&mut self, pos: BlockPos) -> Option<Block> {
        let slot = self.slots.remove(pos)?;
        if slot.journalled {
            self.journal.retain(|change| change.pos != pos);
        }
        Some(slot.block)
    }

    /// Compresses a block that is no longer being edited. Its nodes and its revision stay the same.
    pub fn pack(&mut self, pos: BlockPos) {
        if let Some(slot) = self.slots.get_mut(pos) {
            slot.block.pack();
        }
    }

    /// Empties the journal. Changes come in the order of each block's first edit.
    pub fn take_changes(&mut self) -> Vec<Change> {
        for change in &self.journal {
            if let Some(slot) = self.slots.get_mut(change.pos) {
                slot.journalled = false;
            }
        }
        std::mem::take(&mut self.journal)
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Every loaded block, in no particular order.
    pub fn blocks(&self) -> impl Iterator<Item = (BlockPos, &Block)> {
        self.slots.iter().map(|(pos, slot)| (pos, &slot.block))
    }
}

/// Reads one node and its neighbours, and looks another block up only for those that lie in it.
#[derive(Clone, Copy)]
pub struct Neighbours<'a> {
    map: &'a Map,
    pos: NodePos,
    home: Option<&'a Block>,
}

impl<'a> Neighbours<'a> {
    #[inline(always)]
    pub fn centre(self) -> Node {
        self.home.map_or(Node::IGNORE, |block| block.node(self.pos.local()))
    }

    #[inline(always)]
    pub fn node(self, face: Face) -> Node {
        self.across(face).map_or(Node::IGNORE, |(block, at)| block.node(at))
    }

    #[inline(always)]
    pub fn content(self, face: Face) -> ContentId {
        self.across(face).map_or(ContentId::IGNORE, |(block, at)| block.content.get(at))
    }

    #[inline(always)]
    fn across(self, face: Face) -> Option<(&'a Block, LocalPos)> {
        let (at, is_home) = self.pos.local().neighbour(face);
        let block =
            if is_home { self.home } else { self.map.block(self.pos.block().neighbour(face)) };
        Some((block?, at))
    }
}

/// Reads nodes as [`Map::node`] does, but looks a block up only on crossing into it.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    map: &'a Map,
    pos: BlockPos,
    block: Option<&'a Block>,
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn node(&mut self, pos: NodePos) -> Node {
        self.block_of(pos).map_or(Node::IGNORE, |block| block.node(pos.local()))
    }

    #[inline(always)]
    pub fn content(&mut self, pos: NodePos) -> ContentId {
        self.block_of(pos).map_or(ContentId::IGNORE, |block| block.content.get(pos.local()))
    }

    #[inline(always)]
    fn block_of(&mut self, pos: NodePos) -> Option<&'a Block> {
        if pos.block() != self.pos {
            self.enter(pos.block());
        }
        self.block
    }

    fn enter(&mut self, pos: BlockPos) {
        (self.pos, self.block) = (pos, self.map.block(pos));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ContentId;

    #[test]
    fn the_journal_holds_each_block_once_as_it_was() {
        let (mut map, pos) = (Map::default(), NodePos::new(-1, 0, 0));
        let stone = Node::new(ContentId(2));
        assert_eq!(map.set_node(pos, stone), None);
        let loaded = map.insert(pos.block(), Block::filled(Node::AIR));
        assert_eq!(map.set_node(pos, Node::AIR), Some(Node::AIR));
        assert_eq!(map.revision(pos.block()), Some(loaded), "nothing changed");

        map.set_node(pos, stone);
        map.set_node(pos.offset(0, 1, 0), stone);
        let [change] = &map.take_changes()[..] else { panic!("one block changed") };
        assert_eq!(change.before.node(pos.local()), Node::AIR);
        assert!(map.revision(pos.block()) > Some(loaded));
        assert!(map.take_changes().is_empty());
    }
}
