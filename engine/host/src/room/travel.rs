//! Going to another map, or to the first, in steps whose order is fixed.

use std::time::Duration;

use loam_protocol::Text;
use loam_sim::EndReason;

use super::{Room, current::Current, live_map::LiveMap, opening::Prepared};
use crate::{
    HostError,
    destination::Destination,
    level::Level,
    messages::{Requester, RunningWorld, ToLobby},
    room_commands::{RoomCommands, learn_roles, scrub_secrets},
};

/// Travel is over after this long, even if some players are still fetching content.
const ARRIVAL_WAIT_MAX: Duration = Duration::from_secs(3);

type Clock<'a> = &'a dyn Fn() -> Duration;

pub(super) struct Travel {
    requester: Requester,
    destination: Destination,
    stage: TravelStage,
    steps: Vec<(&'static str, Duration)>,
    stepped_at: Duration,
}

#[derive(Clone, Copy)]
enum TravelStage {
    Opening,
    Loading { is_arena: bool },
    AwaitingPlayers,
}

impl Travel {
    fn step(&mut self, name: &'static str, clock: Clock) {
        let now = clock();
        self.steps.push((name, now.saturating_sub(std::mem::replace(&mut self.stepped_at, now))));
    }
}

impl Room {
    /// The lobby has parsed the options, and asks for no travel while another is under way.
    pub(super) fn begin_travel(
        &mut self,
        requester: Requester,
        destination: Destination,
        clock: Clock,
    ) {
        let steps = vec![("parse", Duration::ZERO)];
        let mut travel = Travel {
            requester,
            destination,
            stage: TravelStage::Opening,
            steps,
            stepped_at: clock(),
        };
        if self.current.is_some() {
            self.lobby.send(ToLobby::Notice(
                Text::key("travel-begun").with("world", &travel.destination.name),
            ));
        }
        travel.step("pre-load", clock);
        self.preloader.begin(self.current.as_ref(), &self.worker, None, travel.destination.clone());
        self.travel = Some(travel);
    }

    pub(super) fn advance_travel(&mut self, clock: Clock) {
        self.preloader.advance(self.current.as_ref(), &self.worker);
        let Some(mut travel) = self.travel.take() else {
            return self.preloader.count_down(&self.worker);
        };
        match self.advance(&mut travel, clock) {
            Ok(false) => self.travel = Some(travel),
            Err(cause) if self.current.is_none() => self.outcome = Some(Err(cause)),
            result => {
                let key = if result.is_ok() { "travel-arrived" } else { "travel-failed" };
                if self.world_serial.0 > 1 || result.is_err() {
                    self.lobby.send(ToLobby::Notice(
                        Text::key(key).with("world", &travel.destination.name),
                    ));
                }
                travel.step("post-load", clock);
                self.lobby.send(ToLobby::Travelled {
                    requester: travel.requester,
                    steps: travel.steps,
                    result: result.map(drop),
                });
            }
        }
    }

    /// Returns whether the travel is over.
    fn advance(&mut self, travel: &mut Travel, clock: Clock) -> Result<bool, HostError> {
        match (travel.stage, &mut self.current) {
            (TravelStage::Opening, _) => {
                if let Some(prepared) = self.preloader.take() {
                    travel.step("open", clock);
                    self.switch(prepared?, travel, clock)?;
                }
            }
            (TravelStage::Loading { is_arena }, Some(Current { level, mode, commands, .. }))
                if level.is_loaded() =>
            {
                travel.step("load areas", clock);
                level.sim.prepare_navigation();
                travel.step("navigation", clock);
                level.begin_play();
                travel.step("begin play", clock);
                let store = level.saver().store();
                let world = RunningWorld {
                    serial: self.world_serial,
                    mode: mode.clone(),
                    is_arena,
                    is_throwaway: store.is_throwaway(),
                    filters_chat: level.sim.filters_chat(),
                    has_own_privileges: level.sim.has_own_privileges(),
                    server_mods: crate::server_mods::noted(&level.sim.world.storage),
                    commands: commands.grammar(),
                };
                let mut reserved = store.config().reserved_players.clone();
                if self.settings.owner.is_some() {
                    // Damage is reported when that player joins.
                    reserved.extend(store.read_players().into_iter().flatten().map(|it| it.name));
                }
                self.lobby.send(ToLobby::Arrived {
                    destination: travel.destination.clone(),
                    world,
                    reserved,
                });
                travel.stage = TravelStage::AwaitingPlayers;
            }
            (TravelStage::Loading { .. }, _) => {}
            (TravelStage::AwaitingPlayers, _) => {
                let is_late = clock() > travel.stepped_at + ARRIVAL_WAIT_MAX;
                if is_late || self.members.are_all_inside() {
                    travel.step("bring players", clock);
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Nobody plays meanwhile, so the room can wait for the disk.
    fn switch(
        &mut self,
        mut prepared: Prepared,
        travel: &mut Travel,
        clock: Clock,
    ) -> Result<(), HostError> {
        self.end_play(EndReason::Travel, &travel.destination.name);
        travel.step("end play", clock);
        self.save_or_play_on()?;
        travel.step("save", clock);
        // The destination may be the world that was just saved, or a copy of it, and has then changed
        // since it was opened.
        if let Some(old) = self.current.as_mut().filter(|it| it.is_kept_in(&prepared.opened.dir)) {
            let again = travel.destination.open(&self.services, Some(old.held()));
            prepared = again.inspect_err(|_| old.level.begin_play())?;
        }
        if let Some(old) = self.current.take() {
            self.replays.keep(&old);
        }
        self.world_serial.0 += 1;
        self.members.clear_roles();
        travel.step("release", clock);
        let Prepared { opened, offer, functions, is_arena } = prepared;
        let (dir, mode, settings) = (opened.dir.clone(), opened.mode.clone(), &*self.settings);
        let data = opened.data.clone();
        let (mut sim, land) =
            opened.start(&*self.services.games, &self.services.workers, settings)?;
        // A profile ends with its world.
        self.fork.set_recorded(false);
        sim.set_fork(self.fork.clone());
        let mut level =
            Level::new(travel.destination.name.clone(), sim, land, settings, self.lobby.clone());
        let commands = RoomCommands::new(&mut level, functions, &self.services.lobby_commands);
        level.forget_accounts(&self.deletions);
        learn_roles(&mut level, &self.roles);
        scrub_secrets(&mut level);
        self.current =
            Some(Current { commands, level, dir, data, mode, offer, live_map: LiveMap::new() });
        travel.step("game mode", clock);
        travel.stage = TravelStage::Loading { is_arena };
        Ok(())
    }
}
