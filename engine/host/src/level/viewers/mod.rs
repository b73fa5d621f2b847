//! What a level's clients and its recording are sent. Nothing here decides what happens in the world.

mod block_view;
mod entity_sync;
mod far;
mod kept_appearances;
mod recipient;
mod recorder;
mod session;
mod streaming;
mod tracker;
mod turns;
mod watchers;

use std::{cmp::Reverse, time::Duration};

use loam_formats::{Frame, Keyframe};
use loam_net::Channel;
use loam_protocol::{EntityId, Event, Pose, Text, ToClient, Wire};
use loam_sim::{Audience, Crossing, DimensionId, Sim, World};
use loam_voxel::{BlockPos, FarPos, NodePos, Revision};

use self::{
    entity_sync::Scene,
    far::FarRequests,
    recorder::Recorder,
    session::{Session, Sessions, due_sessions},
    streaming::Streaming,
    tracker::EntityTracker,
    watchers::Watchers,
};
pub(crate) use self::{
    recipient::Recipient,
    turns::{CLIENTS_PER_JOB, Turns},
};
use super::community::Skins;
use crate::{HistorySettings, Overload, Settings, land::Land};

pub(crate) struct Viewers {
    /// One for each connected player, and none for a computer player.
    sessions: Sessions,
    dimensions: Vec<ViewedDimension>,
    turns: Turns,
}

struct ViewedDimension {
    watchers: Watchers,
    tracker: EntityTracker,
    recorder: Recorder,
}

/// Who is here.
impl Viewers {
    pub(super) fn new(world: &World, history: &HistorySettings) -> Self {
        let dimensions = world.dimensions().map(|it| ViewedDimension {
            watchers: Watchers::default(),
            tracker: EntityTracker::default(),
            recorder: Recorder::new(history, it),
        });
        Self {
            sessions: Sessions::default(),
            dimensions: dimensions.collect(),
            turns: Turns::default(),
        }
    }

    pub(super) fn add(&mut self, id: EntityId, to: Recipient, dimension: DimensionId) {
        self.sessions.insert(id, Session::new(to, dimension));
    }

    pub(super) fn remove(&mut self, id: EntityId) {
        if let Some(mut session) = self.sessions.shift_remove(&id) {
            session.blocks.clear(id, &mut self.dimensions[session.dimension.index()].watchers);
        }
    }

    pub(super) fn ids(&self) -> impl ExactSizeIterator<Item = EntityId> {
        self.sessions.keys().copied()
    }

    /// `None` for a computer player, and for one who has left.
    pub(crate) fn recipient(&self, id: EntityId) -> Option<&Recipient> {
        self.sessions.get(&id).map(|it| &it.to)
    }

    pub(crate) fn turns(&self) -> Turns {
        self.turns
    }

    pub(super) fn is_watched(&self, here: DimensionId, pos: BlockPos) -> bool {
        self.dimensions[here.index()].watchers.is_watched(pos)
    }
}

/// What clients ask for.
impl Viewers {
    /// Counts a request for completions or the roster, and returns whether it is to be answered.
    pub(super) fn admits_query(&mut self, id: EntityId, tick: u64) -> bool {
        self.sessions.get_mut(&id).is_some_and(|it| it.admits_query(tick))
    }

    pub(super) fn set_view_range(&mut self, id: EntityId, range: u16, settings: &Settings) {
        if let Some(session) = self.sessions.get_mut(&id) {
            session.blocks.set_range(range, settings.view_range_max);
        }
    }

    pub(super) fn set_far_range(
        &mut self,
        id: EntityId,
        range: u16,
        land: &mut Land,
        settings: &Settings,
    ) {
        if let Some(Session { to, dimension, far, .. }) = self.sessions.get_mut(&id) {
            far.grant(to, range, far_range_max(land, *dimension, settings));
        }
    }

    /// Call when the settings have changed.
    pub(super) fn limit_ranges(&mut self, land: &mut Land, settings: &Settings) {
        for Session { to, dimension, blocks, far, .. } in self.sessions.values_mut() {
            blocks.limit_range(settings.view_range_max);
            far.grant_afresh(to, far_range_max(land, *dimension, settings));
        }
    }

    pub(super) fn ask_far(&mut self, id: EntityId, tiles: Vec<FarPos>) -> Result<(), Text> {
        self.sessions.get_mut(&id).map_or(Ok(()), |it| it.far.ask(tiles))
    }

    pub(super) fn take_acknowledgements(&mut self, id: EntityId, got: &[(BlockPos, Revision)]) {
        if let Some(Session { to, blocks, .. }) = self.sessions.get_mut(&id) {
            blocks.take_acknowledgements(to, got);
        }
    }

    pub(super) fn drop_blocks(&mut self, id: EntityId, dropped: &[(BlockPos, Revision)]) {
        if let Some(Session { dimension, blocks, .. }) = self.sessions.get_mut(&id) {
            blocks.drop_blocks(id, &mut self.dimensions[dimension.index()].watchers, dropped);
        }
    }
}

/// What a tick sends.
impl Viewers {
    pub(super) fn begin_tick(&mut self, tick: u64) {
        let turns = Turns::new(tick, self.sessions.len());
        if turns.is_sparse() && !self.turns.is_sparse() {
            // A full room's memory is so large that they waste little of it.
            loam_jobs::allow_huge_pages(true);
        }
        self.turns = turns;
    }

    /// A client that crosses over forgets all land, and whatever is on its way from there.
    pub(super) fn send_crossing(
        &mut self,
        Crossing { player: id, dimension, body, look }: Crossing,
    ) {
        let Some(session) = self.sessions.get_mut(&id) else { return };
        let left = std::mem::replace(&mut session.dimension, dimension);
        session.blocks.clear(id, &mut self.dimensions[left.index()].watchers);
        session.entities.clear();
        session.far = FarRequests::default();
        let Recipient { connection, epoch, .. } = &mut session.to;
        *epoch = connection.cross();
        connection.send_message(&ToClient::Cross { epoch: *epoch, body, look });
    }

    pub(super) fn send_patches(&mut self, sim: &mut Sim, land: &mut Land, here: DimensionId) {
        self.streaming(here).send_patches(sim, land);
    }

    pub(super) fn send_movement(
        &mut self,
        sim: &mut Sim,
        here: DimensionId,
        skins: &Skins,
        overload: Overload,
        now: Duration,
    ) {
        let gone = sim.dimension_mut(here).take_removed_entities();
        let (world, dimension, turns) = (&sim.world, sim.dimension(here), self.turns);
        let ViewedDimension { tracker, recorder, .. } = &mut self.dimensions[here.index()];
        tracker.update((world, dimension), gone, turns, sim.fork(), recorder);
        let (reach_max, time_ms) = (overload.sight_cells_max(), now.as_millis() as u64);
        let scene = Scene { world, dimension, tracker, skins, reach_max, turns, time_ms };
        let mut due = due_sessions(&mut self.sessions, world, here, turns);
        sim.fork().for_each("movement", &mut due, CLIENTS_PER_JOB, |(id, session, player)| {
            session.entities.send_snapshot(&session.to, *id, player, &scene)
        });
    }

    pub(super) fn send_event(
        &mut self,
        world: &mut World,
        here: DimensionId,
        audience: Audience,
        event: Event,
    ) {
        match audience {
            Audience::Player(_) => {}
            Audience::Everyone => self.record_event(&event),
            _ => self.dimensions[here.index()].recorder.note_event(&event),
        }
        let message = ToClient::Event(event).encode();
        let send = |it: &Session| it.to.connection.send(Channel::Control, message.clone());
        match audience {
            Audience::Everyone => self.sessions.values().for_each(send),
            Audience::Player(id) => self.sessions.get(&id).into_iter().for_each(send),
            Audience::Here => {
                self.sessions.values().filter(|it| it.dimension == here).for_each(send)
            }
            Audience::Near { point, range, except } => {
                world.within(here, |world| {
                    let near =
                        world.players_near(point, range).filter(|&(id, _)| Some(id) != except);
                    near.filter_map(|(id, _)| self.sessions.get(&id)).for_each(send);
                });
            }
            Audience::Recording => {}
        }
    }

    /// Sends ahead of the tick's events. `event` is given the dimension in which the client believes itself to be.
    pub(super) fn send_at_once(&self, id: EntityId, event: impl FnOnce(DimensionId) -> Event) {
        if let Some(session) = self.sessions.get(&id) {
            session.to.send(event(session.dimension));
        }
    }

    pub(super) fn send_blocks(
        &mut self,
        sim: &mut Sim,
        land: &mut Land,
        here: DimensionId,
        overload: Overload,
    ) {
        let turns = self.turns;
        self.streaming(here).send_blocks(sim, land, turns, overload.view_range_max());
    }

    pub(super) fn send_far_land(
        &mut self,
        world: &World,
        land: &mut Land,
        here: DimensionId,
        now: Duration,
    ) {
        let changed = land.far(here).take_changed(now);
        let (count, mut sends_left) = (self.sessions.len(), far::SENT_PER_TICK_MAX);
        // Another client is the first in each tick, since the workers take only a few jobs.
        for index in (0..count).map(|it| (it + self.turns.tick() as usize) % count) {
            if let Some((&id, Session { to, dimension, far, .. })) =
                self.sessions.get_index_mut(index)
                && *dimension == here
                && far.has_news(&changed)
                && let Some(player) = world.player(id)
            {
                far.answer(to, player, land, &changed, &mut sends_left);
            }
        }
    }

    fn streaming(&mut self, here: DimensionId) -> Streaming<'_> {
        let ViewedDimension { watchers, recorder, .. } = &mut self.dimensions[here.index()];
        Streaming { here, sessions: &mut self.sessions, watchers, recorder }
    }
}

/// The recording.
impl Viewers {
    /// Call after the tick's patches.
    pub(super) fn record(
        &mut self,
        sim: &Sim,
        land: &mut Land,
        here: DimensionId,
        now: Duration,
        is_playing: bool,
    ) {
        let ViewedDimension { recorder, watchers, .. } = &mut self.dimensions[here.index()];
        recorder.follow_kept_land(sim.dimension(here), land);
        recorder.end_tick(now, is_playing);
        if self.turns.tick().is_multiple_of(recorder::SWEEP_TICKS) {
            recorder.forget_unseen(sim.dimension(here), watchers);
        }
    }

    /// For what belongs to no one dimension.
    pub(crate) fn record_event(&mut self, event: &Event) {
        self.dimensions.iter_mut().for_each(|it| it.recorder.note_event(event));
    }

    /// Makes this moment the beginning of any replay.
    pub(crate) fn restart_recording(&mut self) {
        self.dimensions.iter_mut().for_each(|it| it.recorder.restart());
    }

    /// What is recorded of the dimension that has the most players, and where its viewer begins.
    /// `None` if nothing is recorded, or nobody has seen any land.
    pub(crate) fn recording(&self, world: &World) -> Option<(Keyframe, Vec<Frame>, Pose)> {
        let crowd = |id: &_| self.sessions.values().filter(|it| it.dimension == *id).count();
        let fullest = world.dimension_ids().min_by_key(|id| Reverse(crowd(id)))?;
        let (recorder, spawn) = (&self.dimensions[fullest.index()].recorder, world.spawn);
        let (keyframe, frames) = recorder.contents()?;
        let is_spawn_recorded = fullest == DimensionId::OVERWORLD
            && recorder.follows(NodePos::containing(spawn.position).block());
        let at_spawn = Pose { position: spawn.position, look: spawn.look, ..Pose::default() };
        Some((
            keyframe,
            frames,
            recorder.first_pose().filter(|_| !is_spawn_recorded).unwrap_or(at_spawn),
        ))
    }
}

fn far_range_max(land: &mut Land, dimension: DimensionId, settings: &Settings) -> u16 {
    if land.far(dimension).exists() { settings.far.range_max } else { 0 }
}
