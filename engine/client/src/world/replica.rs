//! The client's copy of the map: the server's blocks, with the player's unconfirmed edits on top.

use std::{collections::VecDeque, time::Duration};

use loam_light::Relighter;
use loam_protocol::{EncodedBlock, View};
use loam_voxel::{Block, BlockMap, BlockPos, Map, Node, NodePos, NodeRegistry, Patch, Revision};
use rustc_hash::FxHashMap;

use crate::net::Disconnect;

/// A block that has been out of view this long is dropped.
const UNUSED_AGE_MAX: Duration = Duration::from_secs(30);
/// An edited block is packed again once it has gone unedited this long.
const PACK_AFTER: Duration = Duration::from_secs(10);

/// Between two unloadings, memory may pass its limit by this much. Past that, or with more blocks
/// than any server lets a client hold, the client disconnects.
const MEMORY_SLACK_BYTES: usize = 256 << 20;
const BLOCKS_MAX: usize = 1 << 19;

#[derive(Default)]
pub(super) struct Replica {
    map: Map,
    blocks: BlockMap<BlockInfo>,
    /// The view of the last unloading, and when blocks left it, in order. Some have come back since.
    view: Option<View>,
    unseen: VecDeque<(Duration, BlockPos)>,
    /// Whether anybody wants to know how blocks looked before they changed.
    is_drawn: bool,
    /// Blocks that patches have unpacked, each with the time of the last.
    edited: FxHashMap<BlockPos, Duration>,
    /// The server's version of each block that predictions have changed.
    confirmed: FxHashMap<BlockPos, Block>,
    predictions: VecDeque<Prediction>,
    /// The predictions have been taken off, and must be made again.
    is_rewound: bool,
    /// Blocks that have been touched since they were last handed on, as they were then.
    touched: FxHashMap<BlockPos, Block>,
    relighter: Relighter,
    memory_bytes: usize,
}

struct BlockInfo {
    revision: Revision,
    /// The newest revision that the server has said is on its way.
    promised: Revision,
    /// When it last left the view.
    unseen_at: Option<Duration>,
    memory_bytes: usize,
}

struct Prediction {
    serial: u32,
    pos: NodePos,
    node: Node,
    /// Once the action is answered: the revision of its block that has the result.
    settled_at: Option<Revision>,
}

impl Replica {
    pub(super) fn new(is_drawn: bool) -> Self {
        Self { is_drawn, ..Self::default() }
    }

    pub(super) fn map(&self) -> &Map {
        &self.map
    }

    pub(super) fn memory_bytes(&self) -> usize {
        self.memory_bytes
    }

    pub(super) fn revision(&self, pos: BlockPos) -> Option<Revision> {
        self.blocks.get(pos).map(|info| info.revision)
    }

    /// Returns whether the block is new, rather than a later version of one that is there.
    pub(super) fn receive_block(
        &mut self,
        encoded: &EncodedBlock,
        now: Duration,
    ) -> Result<bool, Disconnect> {
        let EncodedBlock { pos, revision, ref bytes } = *encoded;
        if !pos.is_in_world() {
            return Err(Disconnect::protocol_error("it sent a block from outside the world"));
        }
        let block = Block::decode(bytes).map_err(Disconnect::protocol_error)?;
        let memory_bytes = block.memory_bytes();
        let (promised, unseen_at) =
            self.blocks.get(pos).map_or((revision, None), |old| (old.promised, old.unseen_at));
        let replaced =
            self.blocks.insert(pos, BlockInfo { revision, promised, unseen_at, memory_bytes });
        self.memory_bytes =
            self.memory_bytes + memory_bytes - replaced.map_or(0, |old| old.memory_bytes);
        if !self.view.is_some_and(|view| view.contains(pos)) {
            self.note_unseen(pos, now);
        }
        let Some(old) = self.edit_confirmed(pos) else {
            self.map.insert(pos, block);
            return Ok(true);
        };
        *old = block;
        Ok(false)
    }

    /// A patch for a block that has been dropped, or since been sent whole, is ignored.
    pub(super) fn receive_patch(
        &mut self,
        pos: BlockPos,
        revision: Revision,
        patch: &Patch,
        now: Duration,
    ) -> Result<(), Disconnect> {
        let Some(info) = self.blocks.get_mut(pos).filter(|info| info.revision < revision) else {
            return Ok(());
        };
        info.revision = revision;
        let Some(block) = self.edit_confirmed(pos) else { return Ok(()) };
        patch.apply(block).map_err(Disconnect::protocol_error)?;
        if block.is_unpacked() {
            self.edited.insert(pos, now);
        }
        self.measure(pos);
        Ok(())
    }

    pub(super) fn receive_promise(&mut self, pos: BlockPos, revision: Revision) {
        if let Some(info) = self.blocks.get_mut(pos) {
            info.promised = revision;
        }
    }

    pub(super) fn check_size(&self, memory_bytes_max: usize) -> Result<(), Disconnect> {
        let fits = self.blocks.len() <= BLOCKS_MAX
            && self.memory_bytes + self.map.table_bytes() + self.blocks.table_bytes()
                <= memory_bytes_max.saturating_add(MEMORY_SLACK_BYTES);
        if fits {
            Ok(())
        } else {
            Err(Disconnect::protocol_error("it sent more land than fits in memory"))
        }
    }

    pub(super) fn predict(&mut self, serial: u32, pos: NodePos, node: Node, nodes: &NodeRegistry) {
        self.predictions.push_back(Prediction { serial, pos, node, settled_at: None });
        self.apply(pos, node, nodes);
    }

    /// The actions up to `serial` are answered, so their predictions go as soon as their blocks have all
    /// that has been promised so far.
    pub(super) fn forget_predictions(&mut self, serial: u32) {
        for prediction in
            self.predictions.iter_mut().take_while(|prediction| prediction.serial <= serial)
        {
            let promised = self.blocks.get(prediction.pos.block()).map(|info| info.promised);
            prediction.settled_at.get_or_insert(promised.unwrap_or_default());
        }
        self.drop_settled_predictions();
    }

    /// Puts the predictions back on after messages have been taken in.
    pub(super) fn reapply_predictions(&mut self, nodes: &NodeRegistry) {
        self.drop_settled_predictions();
        if std::mem::take(&mut self.is_rewound) {
            for index in 0..self.predictions.len() {
                self.apply(self.predictions[index].pos, self.predictions[index].node, nodes);
            }
        }
    }

    /// The blocks that may look different since the last call, each as it was then.
    pub(super) fn take_touched(&mut self) -> FxHashMap<BlockPos, Block> {
        self.note_changes();
        std::mem::take(&mut self.touched)
    }

    /// Drops what is out of view and old, or all that is out of view if memory is short.
    pub(super) fn unload(
        &mut self,
        view: View,
        now: Duration,
        memory_bytes_max: usize,
    ) -> Vec<(BlockPos, Revision)> {
        let is_short = self.memory_bytes > memory_bytes_max;
        if let Some(old) = self.view.replace(view) {
            for pos in old.blocks_beyond(Some(view)) {
                self.note_unseen(pos, now);
            }
        }
        self.pack_idle(now);
        let mut dropped = Vec::new();
        let is_due =
            |&mut (since, _): &mut _| is_short || now.saturating_sub(since) > UNUSED_AGE_MAX;
        while let Some((since, pos)) = self.unseen.pop_front_if(is_due) {
            if !view.contains(pos)
                && self.blocks.get(pos).is_some_and(|info| info.unseen_at == Some(since))
                && let Some(info) = self.blocks.remove(pos)
            {
                self.memory_bytes -= info.memory_bytes;
                dropped.push((pos, info.revision));
            }
        }
        for (pos, _) in &dropped {
            self.map.remove(*pos);
            self.edited.remove(pos);
            self.confirmed.remove(pos);
            self.touched.remove(pos);
        }
        dropped
    }

    fn note_unseen(&mut self, pos: BlockPos, now: Duration) {
        if self.blocks.get_mut(pos).is_some_and(|info| info.unseen_at.replace(now) != Some(now)) {
            self.unseen.push_back((now, pos));
        }
    }

    fn pack_idle(&mut self, now: Duration) {
        let idle = self.edited.extract_if(|_, at| now.saturating_sub(*at) > PACK_AFTER);
        for (pos, _) in idle.collect::<Vec<_>>() {
            self.map.pack(pos);
            self.measure(pos);
        }
    }

    fn measure(&mut self, pos: BlockPos) {
        if let Some((info, block)) = self.blocks.get_mut(pos).zip(self.map.block(pos)) {
            self.memory_bytes -= std::mem::replace(&mut info.memory_bytes, block.memory_bytes());
            self.memory_bytes += info.memory_bytes;
        }
    }

    fn drop_settled_predictions(&mut self) {
        let is_pending = |Prediction { pos, settled_at, .. }: &Prediction| {
            settled_at.is_none_or(|at| {
                self.blocks.get(pos.block()).is_some_and(|info| info.revision < at)
            })
        };
        let count = self.predictions.len();
        self.predictions.retain(is_pending);
        if self.predictions.len() < count {
            self.rewind();
        }
    }

    fn edit_confirmed(&mut self, pos: BlockPos) -> Option<&mut Block> {
        if self.confirmed.contains_key(&pos) {
            self.rewind();
        }
        if self.is_drawn { self.map.edit(pos) } else { self.map.edit_unrecorded(pos) }
    }

    fn rewind(&mut self) {
        self.is_rewound = true;
        for (pos, confirmed) in self.confirmed.drain() {
            if let Some(block) = self.map.edit(pos) {
                *block = confirmed;
            }
        }
    }

    fn apply(&mut self, pos: NodePos, node: Node, nodes: &NodeRegistry) {
        self.note_changes();
        self.map.set_node(pos, node);
        self.relighter.relight(&mut self.map, nodes, &[pos]);
        for change in self.map.take_changes() {
            self.confirmed.entry(change.pos).or_insert_with(|| change.before.clone());
            self.touched.entry(change.pos).or_insert(change.before);
        }
    }

    fn note_changes(&mut self) {
        for change in self.map.take_changes() {
            self.touched.entry(change.pos).or_insert(change.before);
        }
    }
}
