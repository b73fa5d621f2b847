//! What is written into land that has not been generated yet: around a new chunk, or where a mod has asked to load.
//!
//! It waits in the world's rows, so it is saved in the same tick as all else, and is laid over its own chunk when
//! that comes.

use std::collections::BTreeMap;

use loam_luanti_mapgen::SHELL;
use loam_sim::{Metadata, NodeTimer, World};
use loam_voxel::{BLOCK_NODES, BlockPos, ChunkPos, ContentId, LocalPos, Node, NodePos, Region};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

/// With the version of [`Pending`].
const KEY_PREFIX: &str = "shell/1/";
/// A row that cannot be read is moved here, so that the block can be written to and nothing is deleted.
const DAMAGED_PREFIX: &str = "shell/damaged/";

/// Past this many, the blocks that mods have asked for are forgotten, as Luanti would unload them.
const BLANK_BLOCKS_MAX: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct Shell {
    /// Around the chunk that mods are working on.
    region: Option<Region>,
    /// Blocks that mods have asked to load, and that were not stored.
    blank: FxHashSet<BlockPos>,
    /// The blocks that have been looked for and are not stored.
    blocks: FxHashMap<BlockPos, Pending>,
}

/// What waits for one block, by index in the block.
///
/// This is a stored format: never change the order, number or types of its fields. [`Metadata`] is
/// serialized through its frozen twin.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Pending {
    /// The content id, `param2`, and whether the node takes the place of air alone.
    nodes: BTreeMap<u16, (u16, u8, bool)>,
    metadata: BTreeMap<u16, Metadata>,
    /// Each timeout, and how much of it has passed, in milliseconds.
    timers: BTreeMap<u16, (u32, u32)>,
}

fn key(pos: BlockPos) -> Vec<u8> {
    format!("{KEY_PREFIX}{},{},{}", pos.0.x, pos.0.y, pos.0.z).into_bytes()
}

impl Pending {
    /// A damaged row is logged and set aside.
    fn read(world: &mut World, pos: BlockPos) -> Option<Self> {
        let bytes = world.rows.get(&key(pos))?;
        let pending = Self::decode(bytes);
        if pending.is_none() {
            let (bytes, [x, y, z]) = (bytes.to_vec(), pos.0.to_array());
            let mut keys = (1..u64::MAX).map(|it| format!("{DAMAGED_PREFIX}{x},{y},{z}/{it}"));
            let aside = keys.find(|it| world.rows.get(it.as_bytes()).is_none())?;
            tracing::error!(
                "what mods wrote into block {x},{y},{z} before it was generated is damaged, and is \
                 left out; it is kept in the row {aside}"
            );
            world.rows.set(aside.as_bytes(), Some(&bytes));
            world.rows.set(&key(pos), None);
        }
        pending
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let (pending, rest) = postcard::take_from_bytes::<Self>(bytes).ok()?;
        let Self { nodes, metadata, timers } = &pending;
        let mut indices = nodes.keys().chain(metadata.keys()).chain(timers.keys());
        let is_valid = rest.is_empty() && indices.all(|&at| usize::from(at) < BLOCK_NODES);
        is_valid.then_some(pending)
    }

    pub(super) fn set(&mut self, at: LocalPos, node: Node, keeps_metadata: bool) {
        self.nodes.insert(at.index() as u16, (node.content.0, node.param2, false));
        if !keeps_metadata {
            self.metadata.remove(&(at.index() as u16));
        }
    }

    pub(super) fn set_timer(&mut self, at: LocalPos, timer: Option<NodeTimer>) {
        match timer {
            Some(it) => self.timers.insert(at.index() as u16, (it.timeout_ms, it.elapsed_ms)),
            None => self.timers.remove(&(at.index() as u16)),
        };
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = (LocalPos, Node)> {
        self.nodes.iter().map(|(&at, &(content, param2, _))| {
            (at.into(), Node { content: ContentId(content), param2 })
        })
    }

    pub(super) fn metadata(&self, at: LocalPos) -> Option<&Metadata> {
        self.metadata.get(&(at.index() as u16))
    }

    pub(super) fn metadata_mut(&mut self, at: LocalPos) -> &mut Metadata {
        self.metadata.entry(at.index() as u16).or_default()
    }
}

impl Shell {
    /// Lays over the chunk what has waited for it, and puts what the generator has made beyond it into the shell.
    pub(crate) fn open(
        &mut self,
        world: &mut World,
        chunk: ChunkPos,
        overflow: &[(NodePos, Node)],
    ) {
        for pos in chunk.blocks() {
            self.blank.remove(&pos);
            let Some(Pending { nodes, metadata, timers }) = Pending::read(world, pos) else {
                continue;
            };
            world.rows.set(&key(pos), None);
            for (at, (content, param2, is_soft)) in nodes {
                put(
                    world,
                    pos.node(at.into()),
                    Node { content: ContentId(content), param2 },
                    is_soft,
                );
            }
            for (at, (timeout_ms, elapsed_ms)) in timers {
                world.set_timer(pos.node(at.into()), Some(NodeTimer { timeout_ms, elapsed_ms }));
            }
            for (at, metadata) in metadata {
                if let Some(own) = world.metadata_mut(pos.node(at.into())) {
                    *own = metadata;
                }
            }
        }
        self.region = Some(chunk.region().grown(SHELL));
        for &(pos, node) in overflow {
            match self.pending(world, pos.block()) {
                Some(pending) => {
                    _ = pending.nodes.entry(pos.local().index() as u16).or_insert((
                        node.content.0,
                        node.param2,
                        true,
                    ))
                }
                None => put(world, pos, node, true),
            }
        }
    }

    pub(crate) fn close(&mut self, world: &mut World) {
        self.region = None;
        self.flush(world);
    }

    /// Returns whether the block is there. If it is not, it can be written to from now on.
    pub(crate) fn load(&mut self, world: &mut World, pos: BlockPos) -> bool {
        let is_there = !self.blocks.contains_key(&pos) && world.load_block(pos);
        if !is_there && pos.is_in_world() {
            if self.blank.len() == BLANK_BLOCKS_MAX {
                self.blank.clear();
            }
            self.blank.insert(pos);
        }
        is_there
    }

    /// Call this when mods' code has run.
    pub(crate) fn flush(&mut self, world: &mut World) {
        for (pos, mut pending) in self.blocks.drain() {
            pending.metadata.retain(|_, it| *it != Metadata::default());
            let is_empty = pending.nodes.is_empty()
                && pending.metadata.is_empty()
                && pending.timers.is_empty();
            let bytes = postcard::to_stdvec(&pending).expect("plain data can be encoded");
            world.rows.set(&key(pos), (!is_empty).then_some(&bytes[..]));
        }
    }

    /// `Some` for a block of the shell that has not been generated. One that is stored is loaded.
    #[inline]
    pub(super) fn pending(&mut self, world: &mut World, pos: BlockPos) -> Option<&mut Pending> {
        let is_inside = self.region.is_some_and(|it| it.contains(pos.origin()))
            || !self.blank.is_empty() && self.blank.contains(&pos);
        if !is_inside || !self.blocks.contains_key(&pos) && world.load_block(pos) {
            return None;
        }
        Some(
            self.blocks.entry(pos).or_insert_with(|| Pending::read(world, pos).unwrap_or_default()),
        )
    }

    /// For a place that is not loaded. `None` outside the shell.
    #[cold]
    pub(super) fn node(&mut self, world: &mut World, pos: NodePos) -> Option<Node> {
        let Some(pending) = self.pending(world, pos.block()) else {
            return Some(world.map().block(pos.block())?.node(pos.local()));
        };
        let waiting = pending.nodes.get(&(pos.local().index() as u16));
        Some(waiting.map_or(Node::IGNORE, |&(content, param2, _)| Node {
            content: ContentId(content),
            param2,
        }))
    }
}

fn put(world: &mut World, pos: NodePos, node: Node, is_soft: bool) {
    if !is_soft || world.map().content(pos) == ContentId::AIR {
        world.set_node(pos, node);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_keeps_its_stored_form() {
        let fields = [("a".to_owned(), vec![7])].into();
        let pending = Pending {
            nodes: [(1, (2, 3, true))].into(),
            metadata: [(4, Metadata { fields, ..Metadata::default() })].into(),
            timers: [(5, (6, 8))].into(),
        };
        let bytes = [1, 1, 2, 3, 1, 1, 4, 1, 1, b'a', 1, 7, 0, 1, 5, 6, 8];
        assert_eq!(postcard::to_stdvec(&pending).unwrap(), bytes);
        assert_eq!(Pending::decode(&bytes).unwrap().metadata, pending.metadata);
    }

    #[test]
    fn a_row_that_is_short_or_long_or_points_outside_its_block_is_damaged() {
        for bytes in [&[0_u8, 0][..], &[0, 0, 0, 0], &[0, 0, 1, 0x80, 0x20, 6, 8]] {
            assert!(Pending::decode(bytes).is_none(), "{bytes:?}");
        }
    }
}
