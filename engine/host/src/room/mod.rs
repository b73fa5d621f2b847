//! A running world with its players. One thread owns it, and never waits.

mod commands;
mod pacer;
mod runner;
mod session;
mod sight;
mod stats;
mod streaming;

use std::{collections::BTreeMap, time::Duration};

use loam_net::Channel;
use loam_protocol::{
    ChatKind, EntityId, Epoch, Event, PlayerName, Text, ToClient, Translator, Wire,
};
use loam_sim::{Audience, Sim};
use loam_voxel::{BLOCK_EDGE, Face, NodePos, Region};

pub use self::stats::{Stats, TickTimes};
use self::{
    pacer::Pacer,
    runner::{Runner, Source},
    session::Session,
    sight::Tracker,
    stats::Laps,
    streaming::Watchers,
};
use crate::{
    Settings,
    land::{Hold, Land, Saver},
};

/// So many nodes around the spawn point are always loaded.
const SPAWN_HELD_NODES: i32 = 2 * BLOCK_EDGE;
/// So many nodes around each player are kept loaded and stamped, once a second.
const PLAYER_HELD_NODES: i32 = 2 * BLOCK_EDGE;
const PLAYER_HOLD_TICKS: u64 = 20;
/// Blocks that wait to become active are asked for, so many a tick, as if they were three blocks off.
const WAITING_BLOCKS_MAX: usize = 2048;
const ACTIVE_URGENCY: u32 = 9;

#[derive(Clone, Copy, PartialEq)]
enum Trouble {
    SaveFailed,
    /// So much is unsaved that the world must stop changing.
    Overdrawn,
}

pub(crate) struct Room {
    name: String,
    pub(crate) sim: Sim,
    land: Land,
    sessions: BTreeMap<EntityId, Session>,
    watchers: Watchers,
    tracker: Tracker,
    runner: Runner,
    /// The spawn, then the force-loaded areas.
    holds: Vec<Hold>,
    pub(crate) pacer: Pacer,
    laps: Laps,
    pub(crate) settings: Settings,
    /// For the console and the log.
    english: Translator,
    pub(crate) replies: Vec<String>,
    last_epoch: Epoch,
    now: Duration,
    is_ready: bool,
    trouble: Option<Trouble>,
    pub(crate) is_paused: bool,
    pub(crate) is_stopping: bool,
}

impl Room {
    pub(crate) fn new(name: String, sim: Sim, land: Land, settings: Settings) -> Self {
        let mut english = Translator::new("en");
        sim.world.registry.media.iter().for_each(|(name, file)| english.add_media(name, file));
        Self {
            name,
            runner: Runner::new(commands::tree(&sim)),
            holds: vec![Hold::around(
                NodePos::containing(sim.world.spawn.position),
                SPAWN_HELD_NODES,
            )],
            sim,
            land,
            sessions: BTreeMap::new(),
            watchers: Watchers::default(),
            tracker: Tracker::default(),
            pacer: Pacer::new(&settings.tick),
            laps: Laps::default(),
            settings,
            english,
            replies: Vec::new(),
            last_epoch: Epoch::default(),
            now: Duration::ZERO,
            is_ready: false,
            trouble: None,
            is_paused: false,
            is_stopping: false,
        }
    }

    pub(crate) fn tick(&mut self, now: Duration, clock: &dyn Fn() -> Duration) {
        self.now = now;
        self.laps.begin(now);
        let run = |room: &mut Self, name, work: fn(&mut Self)| {
            work(room);
            room.laps.end(name, clock());
        };
        run(self, "admit", |room| room.land.admit(&mut room.sim, room.now));
        run(self, "hold", Self::hold_land);
        run(self, "receive", Self::receive);
        run(self, "commands", Self::run_commands);
        self.step_world(clock);
        // Before events, whose acknowledgements promise that they have gone.
        run(self, "patches", Self::send_patches);
        run(self, "movement", Self::send_movement);
        run(self, "events", Self::send_events);
        run(self, "stream", Self::stream_blocks);
        run(self, "dispatch", |room| room.land.dispatch());
        run(self, "save", |room| room.land.save(&room.sim));
        run(self, "unload", Self::unload_land);
    }

    pub(crate) fn is_ready(&self) -> bool {
        self.is_ready
    }

    pub(crate) fn player_count(&self) -> usize {
        self.sessions.len()
    }

    pub(crate) fn has_player(&self, name: &PlayerName) -> bool {
        self.sim.world.players().any(|(_, player)| player.name == *name)
    }

    pub(crate) fn saver(&self) -> &Saver {
        &self.land.saver
    }

    pub(crate) fn wait_for_workers(&mut self) {
        self.land.wait_for_workers();
    }

    pub(crate) fn close(&mut self, reason: &Text) -> Result<(), String> {
        while let Some((&id, _)) = self.sessions.first_key_value() {
            self.remove(id, reason);
        }
        self.land.save_and_wait(&mut self.sim)
    }

    /// Players hear when saving fails, when that freezes the world, and when it works again.
    fn report_trouble(&mut self) {
        let failure = self.land.saver.failure.is_some().then_some(Trouble::SaveFailed);
        let trouble = self.land.is_overdrawn().then_some(Trouble::Overdrawn).or(failure);
        if std::mem::replace(&mut self.trouble, trouble) != trouble {
            let news = Text::key(match trouble {
                Some(Trouble::SaveFailed) => "room-save-failed",
                Some(Trouble::Overdrawn) => "room-overdrawn",
                None => "room-resumed",
            });
            tracing::warn!("{}", self.english.translate(&news));
            self.sim.world.send(Audience::Everyone, Event::Chat(ChatKind::Error, news));
        }
    }

    /// Asks for the spawn, the force-loaded areas, and the land around players and entities.
    fn hold_land(&mut self) {
        // A block is active only once its neighbours are there.
        let areas = self.sim.world.force_loaded().iter().map(|area| area.grown(BLOCK_EDGE));
        if !self.holds[1..].iter().map(|hold| hold.region).eq(areas.clone()) {
            self.holds.splice(1.., areas.map(Hold::new));
        }
        let missing = self
            .holds
            .iter_mut()
            .map(|hold| hold.fetch(&mut self.land))
            .filter(|&is_there| !is_there)
            .count();
        self.is_ready |= missing == 0;

        let game_time = self.sim.world.game_time();
        for id in self.sim.world.player_ids() {
            let Some(feet) = self.sim.world.position_of(id).map(NodePos::containing) else {
                continue;
            };
            let is_due = (self.pacer.ticks + u64::from(id.0)).is_multiple_of(PLAYER_HOLD_TICKS);
            for pos in Region::at(feet).grown(if is_due { PLAYER_HELD_NODES } else { 4 }).blocks() {
                if self.land.want(pos, 0) && is_due {
                    self.sim.dimension_mut().stamp(pos, game_time);
                }
            }
        }
        let map = self.sim.dimension().map();
        for pos in self.sim.dimension().waiting_blocks().take(WAITING_BLOCKS_MAX) {
            let around = Face::ALL.map(|face| pos.neighbour(face));
            around.into_iter().chain([pos]).for_each(|pos| _ = self.land.want(pos, ACTIVE_URGENCY));
        }
        // An entity must neither wait in missing land, nor vanish from under someone's eyes.
        let is_needed = |&pos: &_| !map.contains(pos) || self.watchers.is_watched(pos);
        let is_due = self.pacer.ticks.is_multiple_of(2);
        for pos in self.sim.world.entities().blocks().filter(|pos| is_due && is_needed(pos)) {
            self.land.want(pos, 0);
        }
    }

    fn step_world(&mut self, clock: &dyn Fn() -> Duration) {
        self.report_trouble();
        let is_overdrawn = self.trouble == Some(Trouble::Overdrawn);
        let is_running = self.is_ready && !self.is_paused && !is_overdrawn;
        let pace = self.pacer.begin_tick(self.now, is_running);
        if is_running {
            self.sim.tick_timed(pace, &mut |phase| self.laps.end(phase.name(), clock()));
            self.sim
                .take_due_commands()
                .iter()
                .for_each(|line| _ = self.runner.submit(Source::Timer, line));
        } else if is_overdrawn {
            self.sim.refuse_actions();
        }
    }

    fn send_events(&mut self) {
        for (audience, event) in self.sim.take_events() {
            let message = ToClient::Event(event).encode();
            let send = |session: &mut Session| session.link.send(Channel::Control, message.clone());
            match audience {
                Audience::Everyone => self.sessions.values_mut().for_each(send),
                Audience::Player(id) => self.sessions.get_mut(&id).into_iter().for_each(send),
                Audience::Near { point, range, except } => {
                    let players = self.sim.world.players().zip(self.sessions.values_mut());
                    let near = players.filter(|((id, it), _)| {
                        Some(*id) != except && it.body.position.distance(point) <= range
                    });
                    near.map(|(_, session)| session).for_each(send);
                }
            }
        }
    }

    fn unload_land(&mut self) {
        let held = self.holds.iter().map(|hold| hold.region).chain(self.runner.held_regions());
        self.land.sweep(&mut self.sim, held);
    }
}
