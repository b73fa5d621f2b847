//! Sending one dimension's blocks to those who see them, and then keeping their copies up to date.

use loam_protocol::{Event, ToClient, Wire};
use loam_sim::{DimensionId, Sim};
use loam_voxel::Patch;

use super::{
    block_view::Streamed,
    recorder::Recorder,
    session::{Session, Sessions, due_sessions},
    turns::{CLIENTS_PER_JOB, Turns},
    watchers::Watchers,
};
use crate::land::Land;

/// Blocks that one tick looks at, shared among the clients that wait for any.
const LOOKS_PER_TICK: usize = 8192;
const LOOKS_PER_CLIENT: std::ops::RangeInclusive<usize> = 16..=1024;
/// For a larger change, the block is sent again whole.
const PATCH_BYTES_MAX: usize = 6 << 10;
const PATCHES_PER_JOB: usize = 16;

/// Who is sent the dimension's blocks.
pub(super) struct Streaming<'a> {
    pub(super) here: DimensionId,
    pub(super) sessions: &'a mut Sessions,
    pub(super) watchers: &'a mut Watchers,
    pub(super) recorder: &'a mut Recorder,
}

impl Streaming<'_> {
    /// Each change is worked out and encoded once, whatever the number of its watchers.
    pub(super) fn send_patches(self, sim: &mut Sim, land: &mut Land) {
        let Self { here, sessions, watchers, recorder } = self;
        let mut changes = land.take_changes(sim, here);
        let uncovered = land.uncover_ores(sim, here, &mut changes, |pos| watchers.is_watched(pos));
        let map = sim.dimension(here).map();
        let patches = sim.fork().filter_map("patches", &mut changes, PATCHES_PER_JOB, |change| {
            let (pos, is_watched) = (change.pos, watchers.is_watched(change.pos));
            let is_wanted = is_watched || recorder.follows(pos);
            let (block, revision) = map.block(pos).zip(map.revision(pos)).filter(|_| is_wanted)?;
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
            let watchers = watchers.of(pos).iter();
            deliveries.extend(
                watchers.filter_map(|id| Some((sessions.get_index_of(id)?, changed.len()))),
            );
            changed.push((pos, revision, message));
        }
        deliveries.sort_unstable();
        let mut sessions = sessions.values_mut().enumerate();
        let mut inboxes =
            Vec::from_iter(deliveries.chunk_by(|a, b| a.0 == b.0).filter_map(|inbox| {
                Some((sessions.find(|&(index, _)| index == inbox[0].0)?.1, inbox))
            }));
        sim.fork().for_each("patches", &mut inboxes, 2 * CLIENTS_PER_JOB, |(session, inbox)| {
            for (pos, revision, message) in inbox.iter().map(|&(_, change)| &changed[change]) {
                session.blocks.update_copy(&session.to, *pos, *revision, message.as_ref());
            }
        });
    }

    pub(super) fn send_blocks(self, sim: &mut Sim, land: &mut Land, turns: Turns, range_max: u16) {
        let Self { here, sessions, watchers, recorder } = self;
        let (map, encodings) = (sim.dimension(here).map(), land.encodings(here));
        let mut due = due_sessions(sessions, &sim.world, here, turns);
        let waiting = due.iter().filter(|(_, session, _)| session.blocks.is_waiting()).count();
        let looks = (LOOKS_PER_TICK / (waiting + 1))
            .clamp(*LOOKS_PER_CLIENT.start(), *LOOKS_PER_CLIENT.end());
        let news =
            sim.fork().filter_map("stream", &mut due, CLIENTS_PER_JOB, |(id, it, player)| {
                it.blocks.replan(player, range_max, turns.stride());
                let (awaits_land, mut streamed) =
                    (it.blocks.awaits_land(player), Streamed::default());
                it.blocks.stream(&it.to, looks, encodings, map, &mut streamed);
                let has_news = awaits_land != player.awaits_land
                    || !streamed.sent.is_empty()
                    || !streamed.wanted.is_empty();
                has_news.then_some((*id, awaits_land, streamed))
            });
        for (id, awaits_land, mut streamed) in news {
            if let Some(player) = sim.world.player_mut(id) {
                player.awaits_land = awaits_land;
            }
            if !streamed.wanted.is_empty()
                && let Some(Session { to, blocks, .. }) = sessions.get_mut(&id)
            {
                blocks.fetch_wanted(to, land, sim.dimension(here), &mut streamed);
            }
            streamed.sent.iter().for_each(|(block, _)| watchers.prefetch(block.pos));
            for (block, is_new) in streamed.sent {
                land.want(here.site(block.pos), 0);
                recorder.follow(block.pos, &block.bytes);
                if is_new {
                    watchers.add(id, block.pos);
                }
            }
        }
    }
}
