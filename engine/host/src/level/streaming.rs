//! Sending blocks to those who see them, and then keeping their copies up to date.
//!
//! Blocks travel on streams of their own, and patches on the control stream. So a block's patches are
//! held back until the client has acknowledged it, and it is never sent twice at once.

use std::collections::VecDeque;

use bytes::Bytes;
use glam::Vec3;
use loam_net::Channel;
use loam_protocol::{BlockBatch, EncodedBlock, EntityId, Event, ToClient, View, Wire};
use loam_sim::{DimensionId, Player};
use loam_voxel::{BlockPos, Map, NodePos, Patch, Revision};
use rustc_hash::FxHashMap;

use super::{Level, dimension::LevelDimension, recorder::Recorder, session::Session};
use crate::land::Land;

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
/// Blocks that one tick looks at, shared among the clients that wait for any.
const LOOKS_PER_TICK: usize = 8192;
const LOOKS_PER_CLIENT: std::ops::RangeInclusive<usize> = 16..=1024;
/// For a larger change, or for more patches than this held back, the block is sent again whole.
const PATCH_BYTES_MAX: usize = 6 << 10;
const HELD_PATCHES_MAX: usize = 8;
/// A block behind the player waits as if it were twice as far.
const BEHIND_PENALTY: i64 = 4;
/// The queue is sorted again after a turn of about 45 degrees.
const TURN_COSINE: f32 = 0.7;

/// One client's blocks.
#[derive(Default)]
pub(super) struct BlockView {
    /// `None` until the client asks for land.
    pub(super) range: Option<u16>,
    /// The view that `queue` was made for, and the direction that it is sorted for.
    plan: Option<(View, Vec3)>,
    queue: VecDeque<BlockPos>,
    copies: FxHashMap<BlockPos, ClientCopy>,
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
    /// Until the block is acknowledged, the patches that are held back.
    held_patches: Option<Vec<Bytes>>,
    /// The copy has missed a change, and must be sent again.
    is_stale: bool,
}

/// For each block, the players whose clients hold it.
#[derive(Default)]
pub(super) struct Watchers(FxHashMap<BlockPos, Vec<EntityId>>);

impl Watchers {
    pub(super) fn drop_blocks(
        &mut self,
        id: EntityId,
        block_view: &mut BlockView,
        blocks: &[(BlockPos, Revision)],
    ) {
        for &(pos, revision) in blocks {
            // An older revision means that a newer copy is on its way, which the client will keep.
            if block_view.copies.get(&pos).is_some_and(|copy| copy.sent <= revision) {
                if let Some(copy) =
                    block_view.copies.remove(&pos).filter(|it| it.held_patches.is_some())
                {
                    block_view.unacknowledged -= 1;
                    block_view.unacknowledged_bytes -= copy.sent_bytes as usize;
                }
                self.remove(id, pos);
                block_view.requeue(pos, false);
            }
        }
    }

    pub(super) fn is_watched(&self, pos: BlockPos) -> bool {
        self.0.contains_key(&pos)
    }

    pub(super) fn forget(&mut self, id: EntityId, block_view: &BlockView) {
        block_view.copies.keys().for_each(|&pos| self.remove(id, pos));
    }

    fn remove(&mut self, id: EntityId, pos: BlockPos) {
        if let Some(watchers) = self.0.get_mut(&pos) {
            watchers.retain(|&other| other != id);
            if watchers.is_empty() {
                self.0.remove(&pos);
            }
        }
    }
}

impl BlockView {
    fn needs(&self, pos: BlockPos) -> bool {
        self.copies.get(&pos).is_none_or(|copy| copy.is_stale && copy.held_patches.is_none())
    }

    fn has(&self, pos: BlockPos) -> bool {
        !pos.is_in_world() || self.copies.get(&pos).is_some_and(|copy| copy.held_patches.is_none())
    }

    fn requeue(&mut self, pos: BlockPos, is_urgent: bool) {
        if self.needs(pos) && self.plan.is_some_and(|(view, _)| view.contains(pos)) {
            self.is_told_complete = false;
            if is_urgent { self.queue.push_front(pos) } else { self.queue.push_back(pos) }
        }
    }

    /// Lists what the client lacks, nearest and in view first, if the player has moved or turned.
    fn replan(&mut self, player: &Player, range_max: u16) {
        self.ticks_until_replan = self.ticks_until_replan.saturating_sub(1);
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

impl Session {
    pub(super) fn take_acknowledgements(&mut self, blocks: &[(BlockPos, Revision)]) {
        for &(pos, revision) in blocks {
            let copy = self.block_view.copies.get_mut(&pos).filter(|copy| copy.sent <= revision);
            if let Some(copy) = copy
                && let Some(patches) = copy.held_patches.take()
            {
                self.block_view.unacknowledged -= 1;
                self.block_view.unacknowledged_bytes -= copy.sent_bytes as usize;
                patches.into_iter().for_each(|patch| self.connection.send(Channel::Control, patch));
                self.block_view.requeue(pos, true);
            }
        }
    }

    /// `patch` is `None` for a change that is too large for one.
    fn update_copy(&mut self, pos: BlockPos, revision: Revision, patch: Option<&Bytes>) {
        let Some(copy) = self.block_view.copies.get_mut(&pos) else { return };
        match (patch, &mut copy.held_patches) {
            _ if copy.is_stale => {}
            (Some(patch), None) => return self.connection.send(Channel::Control, patch.clone()),
            (Some(patch), Some(held)) if held.len() < HELD_PATCHES_MAX => held.push(patch.clone()),
            _ => {
                copy.is_stale = true;
                self.block_view.requeue(pos, true);
            }
        }
        // Or an acknowledgement would overtake the change, and take a prediction off too soon.
        self.send(Event::Promised { pos, revision });
    }

    /// Looks at the front of the queue: sends what is ready, and asks for the rest.
    fn stream(
        &mut self,
        id: EntityId,
        looks: usize,
        land: &mut Land,
        map: &Map,
        watchers: &mut Watchers,
        recorder: &mut Recorder,
    ) {
        let Some((view, heading)) = self.block_view.plan else { return };
        let is_open = !self.block_view.queue.is_empty()
            && self.connection.download_room(BACKLOG_BYTES_MAX) > 0;
        let window_bytes =
            if is_open { self.connection.bytes_per_second().max(WINDOW_BYTES_MIN) } else { 0 };
        let (block_view, mut ready, mut waiting) = (&mut self.block_view, Vec::new(), Vec::new());
        for _ in 0..looks {
            let Some(pos) = block_view.queue.pop_front() else { break };
            if !block_view.needs(pos) {
                continue;
            }
            let has_room = block_view.unacknowledged_bytes < window_bytes
                && block_view.unacknowledged < WINDOW_BLOCKS
                && block_view.copies.len() < HELD_BLOCKS_MAX;
            let bytes = (land.want(self.dimension.site(pos), urgency(view, heading, pos))
                && has_room)
                .then(|| land.encoded(self.dimension.site(pos), map));
            let Some((bytes, revision)) = bytes.flatten().zip(map.revision(pos)) else {
                waiting.push(pos);
                continue;
            };
            let copy = ClientCopy {
                sent: revision,
                sent_bytes: bytes.len() as u32,
                held_patches: Some(Vec::new()),
                is_stale: false,
            };
            if block_view.copies.insert(pos, copy).is_none() {
                watchers.0.entry(pos).or_default().push(id);
            }
            block_view.unacknowledged += 1;
            block_view.unacknowledged_bytes += bytes.len();
            recorder.follow(pos, &bytes);
            ready.push(EncodedBlock { pos, revision, bytes });
        }
        waiting.into_iter().rev().for_each(|pos| block_view.queue.push_front(pos));
        for blocks in ready.chunks(BlockBatch::BLOCKS_MAX) {
            self.connection.send(
                Channel::Bulk,
                BlockBatch { epoch: self.epoch, blocks: blocks.to_vec() }.encode(),
            );
        }
        let is_complete = block_view.queue.is_empty() && block_view.unacknowledged == 0;
        if is_complete && !std::mem::replace(&mut block_view.is_told_complete, true) {
            self.send(Event::ViewComplete(view));
        }
    }
}

impl Level {
    /// Each change is worked out and encoded once, whatever the number of its watchers.
    pub(super) fn send_patches(&mut self, here: DimensionId) {
        let LevelDimension { watchers, recorder, .. } = &mut self.dimensions[here.index()];
        for change in self.land.take_changes(&mut self.sim, here) {
            let (pos, map) = (change.pos, self.sim.dimension(here).map());
            let watchers = watchers.0.get(&pos).map_or(&[][..], Vec::as_slice);
            let is_wanted = !watchers.is_empty() || recorder.follows(pos);
            let Some((block, revision)) =
                map.block(pos).zip(map.revision(pos)).filter(|_| is_wanted)
            else {
                continue;
            };
            let patch = Patch::between(&change.before, block);
            recorder.note_patch(pos, &patch);
            let message = (patch.size_bytes() <= PATCH_BYTES_MAX && !watchers.is_empty())
                .then(|| ToClient::Event(Event::Patch { pos, revision, patch }).encode());
            for id in watchers {
                self.sessions
                    .entry(*id)
                    .and_modify(|session| session.update_copy(pos, revision, message.as_ref()));
            }
        }
    }

    pub(super) fn stream_blocks(&mut self, here: DimensionId) {
        let range_max = self.overload().view_range_max();
        if self.sessions.values().all(|it| it.dimension != here) {
            return;
        }
        let LevelDimension { watchers, recorder, .. } = &mut self.dimensions[here.index()];
        for (&id, session) in self.sessions.iter_mut().filter(|(_, it)| it.dimension == here) {
            let (Some(player), block_view) =
                (self.sim.world.player_mut(id), &mut session.block_view)
            else {
                continue;
            };
            block_view.replan(player, range_max);
            let centre = NodePos::containing(player.body.position).block();
            player.awaits_land = block_view.surrounded != Some(centre)
                && !centre.neighbourhood().all(|pos| block_view.has(pos));
            block_view.surrounded = Some(centre).filter(|_| !player.awaits_land);
        }
        let waiting =
            self.sessions.values().filter(|session| !session.block_view.queue.is_empty()).count();
        let looks = (LOOKS_PER_TICK / waiting.max(1))
            .clamp(*LOOKS_PER_CLIENT.start(), *LOOKS_PER_CLIENT.end());
        for (&id, session) in self.sessions.iter_mut().filter(|(_, it)| it.dimension == here) {
            session.stream(
                id,
                looks,
                &mut self.land,
                self.sim.dimension(here).map(),
                watchers,
                recorder,
            );
        }
    }
}
