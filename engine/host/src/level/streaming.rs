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
use loam_voxel::{BlockMap, BlockPos, Map, NodePos, Patch, Revision};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    CLIENTS_PER_JOB, Level,
    dimension::LevelDimension,
    session::{Session, due_sessions},
};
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
/// Blocks that one tick looks at, shared among the clients that wait for any.
const LOOKS_PER_TICK: usize = 8192;
const LOOKS_PER_CLIENT: std::ops::RangeInclusive<usize> = 16..=1024;
/// For a larger change, or for more patches than this held back, the block is sent again whole.
const PATCH_BYTES_MAX: usize = 6 << 10;
const HELD_PATCHES_MAX: usize = 8;
const PATCHES_PER_JOB: usize = 16;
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
struct Streamed {
    id: EntityId,
    /// Whether the client lacks the land around its player.
    awaits_land: bool,
    /// The blocks that were sent, each with whether the client had no copy before.
    sent: Vec<(EncodedBlock, bool)>,
    /// The blocks that were not, each with its urgency.
    wanted: Vec<(BlockPos, u32)>,
}

/// For each block, the players whose clients hold it.
#[derive(Default)]
pub(super) struct Watchers(BlockMap<SmallVec<[EntityId; 4]>>);

impl Watchers {
    pub(super) fn drop_blocks(
        &mut self,
        id: EntityId,
        block_view: &mut BlockView,
        blocks: &[(BlockPos, Revision)],
    ) {
        for &(pos, _) in blocks {
            self.0.prefetch(pos);
            block_view.copies.prefetch(pos);
        }
        for &(pos, revision) in blocks {
            // An older revision means that a newer copy is on its way, which the client will keep.
            if block_view.copies.get(pos).is_some_and(|copy| copy.sent <= revision) {
                if let Some(copy) = block_view.copies.remove(pos).filter(|it| !it.is_acknowledged) {
                    block_view.held_patches.remove(&pos);
                    block_view.unacknowledged -= 1;
                    block_view.unacknowledged_bytes -= copy.sent_bytes as usize;
                }
                self.remove(id, pos);
                block_view.requeue(pos, false);
            }
        }
    }

    pub(super) fn is_watched(&self, pos: BlockPos) -> bool {
        self.0.contains(pos)
    }

    pub(super) fn forget(&mut self, id: EntityId, block_view: &BlockView) {
        block_view.copies.keys().for_each(|pos| self.remove(id, pos));
    }

    fn remove(&mut self, id: EntityId, pos: BlockPos) {
        if let Some(watchers) = self.0.get_mut(pos) {
            if let Some(index) = watchers.iter().position(|&other| other == id) {
                watchers.swap_remove(index);
            }
            if watchers.is_empty() {
                self.0.remove(pos);
            }
        }
    }
}

impl BlockView {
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
    fn awaits_land(&mut self, player: &Player) -> bool {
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
    fn replan(&mut self, player: &Player, range_max: u16, ticks: u8) {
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

impl Session {
    pub(super) fn take_acknowledgements(&mut self, blocks: &[(BlockPos, Revision)]) {
        for &(pos, revision) in blocks {
            let copy = self.block_view.copies.get_mut(pos).filter(|copy| copy.sent <= revision);
            if let Some(copy) = copy
                && !std::mem::replace(&mut copy.is_acknowledged, true)
            {
                let patches = self.block_view.held_patches.remove(&pos).unwrap_or_default();
                self.block_view.unacknowledged -= 1;
                self.block_view.unacknowledged_bytes -= copy.sent_bytes as usize;
                patches.into_iter().for_each(|patch| self.connection.send(Channel::Control, patch));
                self.block_view.requeue(pos, true);
            }
        }
    }

    /// `patch` is `None` for a change that is too large for one.
    fn update_copy(&mut self, pos: BlockPos, revision: Revision, patch: Option<&Bytes>) {
        let Some(copy) = self.block_view.copies.get_mut(pos) else { return };
        let held = &mut self.block_view.held_patches;
        match patch {
            _ if copy.is_stale => {}
            Some(patch) if copy.is_acknowledged => {
                return self.connection.send(Channel::Control, patch.clone());
            }
            Some(patch) if held.get(&pos).map_or(0, Vec::len) < HELD_PATCHES_MAX => {
                held.entry(pos).or_default().push(patch.clone())
            }
            _ => {
                copy.is_stale = true;
                self.block_view.requeue(pos, true);
            }
        }
        // Or an acknowledgement would overtake the change, and take a prediction off too soon.
        self.send(Event::Promised { pos, revision });
    }

    /// How many bytes of blocks the client may have unacknowledged now.
    fn window_bytes(&self) -> usize {
        match self.connection.download_room(BACKLOG_BYTES_MAX) {
            0 => 0,
            _ => self.connection.bytes_per_second().max(WINDOW_BYTES_MIN),
        }
    }

    /// Looks at the front of the queue, and sends what is ready.
    fn stream(&mut self, looks: usize, encodings: Encodings, map: &Map, streamed: &mut Streamed) {
        let Some((view, heading)) = self.block_view.plan else { return };
        let window_bytes = if self.block_view.queue.is_empty() { 0 } else { self.window_bytes() };
        let block_view = &mut self.block_view;
        for _ in 0..looks {
            let Some(pos) = block_view.queue.pop_front() else { break };
            if !block_view.needs(pos) {
                continue;
            }
            let bytes = block_view.has_room(window_bytes).then(|| encodings.get(pos));
            match bytes.flatten().and_then(|bytes| Some((bytes.clone(), map.revision(pos)?))) {
                Some((bytes, revision)) => {
                    block_view.add_sent(EncodedBlock { pos, revision, bytes }, &mut streamed.sent);
                }
                None => streamed.wanted.push((pos, urgency(view, heading, pos))),
            }
        }
        for &(pos, _) in streamed.wanted.iter().rev() {
            block_view.queue.push_front(pos);
        }
        let is_complete = block_view.queue.is_empty() && block_view.unacknowledged == 0;
        if is_complete && !std::mem::replace(&mut block_view.is_told_complete, true) {
            self.send(Event::ViewComplete(view));
        }
        self.send_blocks(&streamed.sent);
    }

    /// Asks for the blocks that were not ready. One that keeps changing is encoded and sent at once.
    fn fetch_wanted(&mut self, land: &mut Land, map: &Map, streamed: &mut Streamed) {
        let (window_bytes, sent_before) = (self.window_bytes(), streamed.sent.len());
        for &(pos, urgency) in &streamed.wanted {
            let site = self.dimension.site(pos);
            if land.want(site, urgency)
                && self.block_view.has_room(window_bytes)
                && self.block_view.needs(pos)
                && let Some((bytes, revision)) = land.encoded(site, map).zip(map.revision(pos))
            {
                self.block_view.add_sent(EncodedBlock { pos, revision, bytes }, &mut streamed.sent);
            }
        }
        self.send_blocks(&streamed.sent[sent_before..]);
    }

    fn send_blocks(&self, sent: &[(EncodedBlock, bool)]) {
        for batch in sent.chunks(BlockBatch::BLOCKS_MAX) {
            let blocks = batch.iter().map(|(block, _)| block.clone()).collect();
            self.connection.send(Channel::Bulk, BlockBatch { epoch: self.epoch, blocks }.encode());
        }
    }
}

impl Level {
    /// Each change is worked out and encoded once, whatever the number of its watchers.
    pub(super) fn send_patches(&mut self, here: DimensionId) {
        let LevelDimension { watchers, recorder, .. } = &mut self.dimensions[here.index()];
        let mut changes = self.land.take_changes(&mut self.sim, here);
        let uncovered = self
            .land
            .uncover_ores(&mut self.sim, here, &mut changes, |pos| watchers.is_watched(pos));
        let map = self.sim.dimension(here).map();
        let patches =
            self.sim.fork().filter_map("patches", &mut changes, PATCHES_PER_JOB, |change| {
                let (pos, is_watched) = (change.pos, watchers.is_watched(change.pos));
                let is_wanted = is_watched || recorder.follows(pos);
                let (block, revision) =
                    map.block(pos).zip(map.revision(pos)).filter(|_| is_wanted)?;
                let mut patch = Patch::between(&change.before, block);
                uncovered.get(&pos).into_iter().flatten().for_each(|&at| patch.restate(block, at));
                let message = (is_watched && patch.size_bytes() <= PATCH_BYTES_MAX).then(|| {
                    ToClient::Event(Event::Patch { pos, revision, patch: patch.clone() }).encode()
                });
                Some((pos, revision, patch, message))
            });
        // Each delivery is the index of a session, and that of a change.
        let (mut changed, mut deliveries) = (Vec::new(), Vec::new());
        for (pos, revision, patch, message) in patches {
            recorder.note_patch(pos, patch);
            let watchers = watchers.0.get(pos).into_iter().flatten();
            deliveries.extend(
                watchers.filter_map(|id| Some((self.sessions.get_index_of(id)?, changed.len()))),
            );
            changed.push((pos, revision, message));
        }
        deliveries.sort_unstable();
        let mut sessions = self.sessions.values_mut().enumerate();
        let mut inboxes =
            Vec::from_iter(deliveries.chunk_by(|a, b| a.0 == b.0).filter_map(|inbox| {
                Some((sessions.find(|&(index, _)| index == inbox[0].0)?.1, inbox))
            }));
        self.sim.fork().for_each(
            "patches",
            &mut inboxes,
            2 * CLIENTS_PER_JOB,
            |(session, inbox)| {
                for (pos, revision, message) in inbox.iter().map(|&(_, change)| &changed[change]) {
                    session.update_copy(*pos, *revision, message.as_ref());
                }
            },
        );
    }

    pub(super) fn stream_blocks(&mut self, here: DimensionId) {
        let (range_max, ticks) = (self.overload().view_range_max(), self.turns.stride());
        let map = self.sim.dimension(here).map();
        let mut due = due_sessions(&mut self.sessions, &self.sim.world, here, self.turns);
        let waiting =
            due.iter().filter(|(_, session, _)| !session.block_view.queue.is_empty()).count();
        let looks = (LOOKS_PER_TICK / (waiting + 1))
            .clamp(*LOOKS_PER_CLIENT.start(), *LOOKS_PER_CLIENT.end());
        let encodings = self.land.encodings(here);
        let streamed = self.sim.fork().filter_map(
            "stream",
            &mut due,
            CLIENTS_PER_JOB,
            |(id, session, player)| {
                session.block_view.replan(player, range_max, ticks);
                let awaits_land = session.block_view.awaits_land(player);
                let mut streamed =
                    Streamed { id: *id, awaits_land, sent: Vec::new(), wanted: Vec::new() };
                session.stream(looks, encodings, map, &mut streamed);
                let has_news = awaits_land != player.awaits_land
                    || !streamed.sent.is_empty()
                    || !streamed.wanted.is_empty();
                has_news.then_some(streamed)
            },
        );
        for streamed in streamed {
            self.finish_streaming(here, streamed);
        }
    }

    fn finish_streaming(&mut self, here: DimensionId, mut streamed: Streamed) {
        if let Some(player) = self.sim.world.player_mut(streamed.id) {
            player.awaits_land = streamed.awaits_land;
        }
        if let Some(session) =
            self.sessions.get_mut(&streamed.id).filter(|_| !streamed.wanted.is_empty())
        {
            session.fetch_wanted(&mut self.land, self.sim.dimension(here).map(), &mut streamed);
        }
        let LevelDimension { watchers, recorder, .. } = &mut self.dimensions[here.index()];
        for (block, _) in &streamed.sent {
            watchers.0.prefetch(block.pos);
        }
        for (block, is_new) in streamed.sent {
            self.land.want(here.site(block.pos), 0);
            recorder.follow(block.pos, &block.bytes);
            if is_new {
                watchers.0.get_or_insert_default(block.pos).push(streamed.id);
            }
        }
    }
}
