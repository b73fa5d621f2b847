//! One client's blocks: which it has, and which it is sent next.
//!
//! Blocks travel on streams of their own, and patches on the control stream. So a block's patches are
//! held back until the client has acknowledged it, and it is never sent twice at once.

use std::collections::VecDeque;

use bytes::Bytes;
use glam::Vec3;
use loam_net::Channel;
use loam_protocol::{BlockBatch, EncodedBlock, EntityId, Event, VIEW_RANGES, View, Wire};
use loam_sim::{Dimension, Player};
use loam_voxel::{BlockMap, BlockPos, Map, NodePos, Revision};
use rustc_hash::FxHashMap;

use super::{recipient::Recipient, watchers::Watchers};
use crate::land::{Encodings, Land};

/// Blocks that a client may have unacknowledged. Past it, the stream waits.
const WINDOW_BLOCKS: usize = 1024;
/// Their bytes are also held to a second of what the link carries, or to this if that is less. So the
/// land at the far end of a teleport waits behind little else.
const WINDOW_BYTES_MIN: usize = 16 << 10;
/// Nor are blocks sent while this much waits to go out, whatever the client has acknowledged.
const BACKLOG_BYTES_MAX: usize = 1 << 20;
/// A client's queue is made or sorted at most once in this many ticks.
const REPLAN_TICKS: u8 = 4;
/// Blocks that a client may hold. Past it, nothing new is sent until it drops some.
const HELD_BLOCKS_MAX: usize = 1 << 18;
/// Past so many patches held back, the block is sent again whole.
const HELD_PATCHES_MAX: usize = 8;
/// A block behind the player waits as if it were twice as far.
const BEHIND_PENALTY: i64 = 4;
/// The queue is sorted again after a turn of about 45 degrees.
const TURN_COSINE: f32 = 0.7;

#[derive(Default)]
pub(super) struct BlockView {
    /// `None` until the client asks for land.
    range: Option<u16>,
    /// The view that `queue` was made for, and the direction that it is sorted for.
    plan: Option<(View, Vec3)>,
    queue: VecDeque<BlockPos>,
    copies: BlockMap<ClientCopy>,
    /// The patches of blocks that have not been acknowledged.
    held_patches: FxHashMap<BlockPos, Vec<Bytes>>,
    unacknowledged: usize,
    unacknowledged_bytes: usize,
    is_told_complete: bool,
    ticks_until_replan: u8,
    /// The last block whose whole neighbourhood the client was found to have acknowledged.
    surrounded: Option<BlockPos>,
}

/// What a client has of one block.
struct ClientCopy {
    /// The revision at which the block was last sent whole.
    sent: Revision,
    sent_bytes: u32,
    is_acknowledged: bool,
    /// The copy has missed a change, and must be sent again.
    is_stale: bool,
}

/// What one client's streaming leaves for the room's thread.
#[derive(Default)]
pub(super) struct Streamed {
    /// The blocks that were sent, each with whether the client had no copy before.
    pub(super) sent: Vec<(EncodedBlock, bool)>,
    /// The blocks that were not, each with its urgency.
    pub(super) wanted: Vec<(BlockPos, u32)>,
}

impl BlockView {
    pub(super) fn set_range(&mut self, range: u16, range_max: u16) {
        self.range = Some(range.clamp(*VIEW_RANGES.start(), range_max));
    }

    pub(super) fn limit_range(&mut self, range_max: u16) {
        self.range = self.range.map(|it| it.min(range_max));
    }

    pub(super) fn is_waiting(&self) -> bool {
        !self.queue.is_empty()
    }

    /// For a client that has forgotten all its land.
    pub(super) fn clear(&mut self, id: EntityId, watchers: &mut Watchers) {
        std::mem::take(self).copies.keys().for_each(|pos| watchers.remove(id, pos));
    }

    pub(super) fn drop_blocks(
        &mut self,
        id: EntityId,
        watchers: &mut Watchers,
        blocks: &[(BlockPos, Revision)],
    ) {
        for &(pos, _) in blocks {
            watchers.prefetch(pos);
            self.copies.prefetch(pos);
        }
        for &(pos, revision) in blocks {
            // An older revision means that a newer copy is on its way, which the client will keep.
            if self.copies.get(pos).is_some_and(|copy| copy.sent <= revision) {
                if let Some(copy) = self.copies.remove(pos).filter(|it| !it.is_acknowledged) {
                    self.held_patches.remove(&pos);
                    self.unacknowledged -= 1;
                    self.unacknowledged_bytes -= copy.sent_bytes as usize;
                }
                watchers.remove(id, pos);
                self.requeue(pos, false);
            }
        }
    }

    pub(super) fn take_acknowledgements(
        &mut self,
        to: &Recipient,
        blocks: &[(BlockPos, Revision)],
    ) {
        for &(pos, revision) in blocks {
            let copy = self.copies.get_mut(pos).filter(|copy| copy.sent <= revision);
            if let Some(copy) = copy
                && !std::mem::replace(&mut copy.is_acknowledged, true)
            {
                let patches = self.held_patches.remove(&pos).unwrap_or_default();
                self.unacknowledged -= 1;
                self.unacknowledged_bytes -= copy.sent_bytes as usize;
                patches.into_iter().for_each(|patch| to.connection.send(Channel::Control, patch));
                self.requeue(pos, true);
            }
        }
    }

    /// `patch` is `None` for a change that is too large for one.
    pub(super) fn update_copy(
        &mut self,
        to: &Recipient,
        pos: BlockPos,
        revision: Revision,
        patch: Option<&Bytes>,
    ) {
        let Some(copy) = self.copies.get_mut(pos) else { return };
        let held = &mut self.held_patches;
        match patch {
            _ if copy.is_stale => {}
            Some(patch) if copy.is_acknowledged => {
                return to.connection.send(Channel::Control, patch.clone());
            }
            Some(patch) if held.get(&pos).map_or(0, Vec::len) < HELD_PATCHES_MAX => {
                held.entry(pos).or_default().push(patch.clone())
            }
            _ => {
                copy.is_stale = true;
                self.requeue(pos, true);
            }
        }
        // Or an acknowledgement would overtake the change, and take a prediction off too soon.
        to.send(Event::Promised { pos, revision });
    }

    /// Looks at the front of the queue, and sends what is ready.
    pub(super) fn stream(
        &mut self,
        to: &Recipient,
        looks: usize,
        encodings: Encodings,
        map: &Map,
        streamed: &mut Streamed,
    ) {
        let Some((view, heading)) = self.plan else { return };
        let window_bytes = if self.queue.is_empty() { 0 } else { window_bytes(to) };
        for _ in 0..looks {
            let Some(pos) = self.queue.pop_front() else { break };
            if !self.needs(pos) {
                continue;
            }
            let bytes = self.has_room(window_bytes).then(|| encodings.get(pos));
            match bytes.flatten().and_then(|bytes| Some((bytes.clone(), map.revision(pos)?))) {
                Some((bytes, revision)) => {
                    self.add_sent(EncodedBlock { pos, revision, bytes }, &mut streamed.sent);
                }
                None => streamed.wanted.push((pos, urgency(view, heading, pos))),
            }
        }
        for &(pos, _) in streamed.wanted.iter().rev() {
            self.queue.push_front(pos);
        }
        let is_complete = self.queue.is_empty() && self.unacknowledged == 0;
        if is_complete && !std::mem::replace(&mut self.is_told_complete, true) {
            to.send(Event::ViewComplete(view));
        }
        send_blocks(to, &streamed.sent);
    }

    /// Asks for the blocks that were not ready. One that keeps changing is encoded and sent at once.
    pub(super) fn fetch_wanted(
        &mut self,
        to: &Recipient,
        land: &mut Land,
        dimension: &Dimension,
        streamed: &mut Streamed,
    ) {
        let (window_bytes, sent_before) = (window_bytes(to), streamed.sent.len());
        for &(pos, urgency) in &streamed.wanted {
            let (site, map) = (dimension.id().site(pos), dimension.map());
            if land.want(site, urgency)
                && self.has_room(window_bytes)
                && self.needs(pos)
                && let Some((bytes, revision)) = land.encoded(site, map).zip(map.revision(pos))
            {
                self.add_sent(EncodedBlock { pos, revision, bytes }, &mut streamed.sent);
            }
        }
        send_blocks(to, &streamed.sent[sent_before..]);
    }

    fn needs(&self, pos: BlockPos) -> bool {
        self.copies.get(pos).is_none_or(|copy| copy.is_stale && copy.is_acknowledged)
    }

    fn has(&self, pos: BlockPos) -> bool {
        !pos.is_in_world() || self.copies.get(pos).is_some_and(|copy| copy.is_acknowledged)
    }

    fn requeue(&mut self, pos: BlockPos, is_urgent: bool) {
        if self.needs(pos) && self.plan.is_some_and(|(view, _)| view.contains(pos)) {
            self.is_told_complete = false;
            if is_urgent { self.queue.push_front(pos) } else { self.queue.push_back(pos) }
        }
    }

    /// Whether the client has yet to acknowledge any of the land around the player.
    pub(super) fn awaits_land(&mut self, player: &Player) -> bool {
        let centre = NodePos::containing(player.body.position).block();
        let is_surrounded =
            self.surrounded == Some(centre) || centre.neighbourhood().all(|pos| self.has(pos));
        self.surrounded = is_surrounded.then_some(centre);
        !is_surrounded
    }

    fn has_room(&self, window_bytes: usize) -> bool {
        self.unacknowledged_bytes < window_bytes
            && self.unacknowledged < WINDOW_BLOCKS
            && self.copies.len() < HELD_BLOCKS_MAX
    }

    /// Books the block as sent, and adds it to those that are to go.
    fn add_sent(&mut self, block: EncodedBlock, sent_blocks: &mut Vec<(EncodedBlock, bool)>) {
        self.unacknowledged += 1;
        self.unacknowledged_bytes += block.bytes.len();
        let (sent, sent_bytes) = (block.revision, block.bytes.len() as u32);
        let copy = ClientCopy { sent, sent_bytes, is_acknowledged: false, is_stale: false };
        let is_new = self.copies.insert(block.pos, copy).is_none();
        sent_blocks.push((block, is_new));
    }

    /// Lists what the client lacks, nearest and in view first, if the player has moved or turned.
    pub(super) fn replan(&mut self, player: &Player, range_max: u16, ticks: u8) {
        self.ticks_until_replan = self.ticks_until_replan.saturating_sub(ticks);
        let Some(range) = self.range.filter(|_| self.ticks_until_replan == 0) else { return };
        let view = View {
            centre: NodePos::containing(player.body.position).block(),
            range: range.min(range_max),
        };
        let heading = player.look.direction();
        match self.plan {
            Some((old, sorted_for)) if old == view => {
                if self.queue.is_empty() || sorted_for.dot(heading) > TURN_COSINE {
                    return;
                }
            }
            // The queue holds all that the client lacks of the old view.
            old => {
                let gained = view.blocks_beyond(old.map(|(old, _)| old));
                let gained: Vec<_> = gained.filter(|&pos| self.needs(pos)).collect();
                self.queue.retain(|&pos| view.contains(pos));
                self.queue.extend(gained);
                self.is_told_complete = false;
            }
        }
        (self.plan, self.ticks_until_replan) = (Some((view, heading)), REPLAN_TICKS);
        self.queue.make_contiguous().sort_by_cached_key(|&pos| urgency(view, heading, pos));
    }
}

fn urgency(view: View, heading: Vec3, pos: BlockPos) -> u32 {
    let (distance_squared, way) = (view.distance_squared(pos), (pos.0 - view.centre.0).as_vec3());
    let is_ahead = distance_squared <= 3 || way.dot(heading) > 0.4 * way.length() - 1.0;
    (distance_squared * if is_ahead { 1 } else { BEHIND_PENALTY }) as u32
}

/// How many bytes of blocks the client may have unacknowledged now.
fn window_bytes(to: &Recipient) -> usize {
    match to.connection.download_room(BACKLOG_BYTES_MAX) {
        0 => 0,
        _ => to.connection.bytes_per_second().max(WINDOW_BYTES_MIN),
    }
}

fn send_blocks(to: &Recipient, sent: &[(EncodedBlock, bool)]) {
    for batch in sent.chunks(BlockBatch::BLOCKS_MAX) {
        let blocks = batch.iter().map(|(block, _)| block.clone()).collect();
        to.connection.send(Channel::Bulk, BlockBatch { epoch: to.epoch, blocks }.encode());
    }
}
