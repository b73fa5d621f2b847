//! Going to another map, or to the first, in steps whose order is fixed.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use loam_jobs::{Priority, Ticket};
use loam_protocol::Text;
use loam_sim::EndReason;
use loam_store::Store;

use super::{Current, Room, members::RoomMember, opening::Prepared};
use crate::{
    HostError,
    destination::{Destination, is_same_folder},
    level::Level,
    messages::{Requester, RunningWorld, ToLobby},
    room_commands::{RoomCommands, learn_roles, scrub_secrets},
};

/// Travel is over after this long, even if some players are still fetching content.
const ARRIVAL_WAIT_MAX: Duration = Duration::from_secs(3);

/// A destination that nobody goes to is let go after five minutes, so that others can open it.
const PRELOAD_TICKS: u32 = 6000;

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

/// A destination that is being opened, or is open and waits.
pub(super) struct Preload {
    destination: Destination,
    /// `None` once travel has taken it over, or the requester has been answered.
    requester: Option<Requester>,
    serial: u64,
    ticks_left: u32,
    result: Option<Result<Prepared, HostError>>,
    /// `None` until the job of an earlier preload has ended. That may hold the lock of the same world.
    ticket: Option<Ticket>,
}

impl Travel {
    fn step(&mut self, name: &'static str, clock: Clock) {
        let now = clock();
        self.steps.push((name, now.saturating_sub(std::mem::replace(&mut self.stepped_at, now))));
    }
}

impl Preload {
    pub(super) fn is_under_way(&self) -> bool {
        self.result.is_none()
    }
}

impl Current {
    fn held(&self) -> (PathBuf, Arc<Store>) {
        (self.dir.clone(), Arc::clone(self.level.saver().store()))
    }

    fn is_kept_in(&self, dir: &Path) -> bool {
        !self.level.saver().store().is_throwaway() && is_same_folder(&self.dir, dir)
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
        self.preload(None, travel.destination.clone());
        self.travel = Some(travel);
    }

    /// One destination is kept at a time.
    pub(super) fn preload(&mut self, requester: Option<Requester>, destination: Destination) {
        let mut last = self.preload.take();
        if let Some(requester) = last.as_mut().and_then(|last| last.requester.take()) {
            self.lobby.answer(requester, Err(Text::key("command-called-off")));
        }
        if let Some(last) = last.take_if(|last| last.destination == destination) {
            self.preload = Some(Preload { requester, ..last });
            return;
        }
        self.discard(last.and_then(|last| last.result));
        self.last_serial += 1;
        let (serial, ticks_left) = (self.last_serial, PRELOAD_TICKS);
        self.preload = Some(Preload {
            destination,
            requester,
            serial,
            ticks_left,
            result: None,
            ticket: None,
        });
        self.start_opening();
    }

    fn start_opening(&mut self) {
        let Some(preload) =
            self.preload.as_mut().filter(|it| it.ticket.is_none() && self.openings.is_idle())
        else {
            return;
        };
        let (serial, services, wanted) =
            (preload.serial, Arc::clone(&self.services), preload.destination.clone());
        let held = self.current.as_ref().map(Current::held);
        preload.ticket = self.openings.submit(&self.worker, Priority::Normal, move || {
            // A game that cannot be made must not take the running one with it.
            let opened = catch_unwind(AssertUnwindSafe(|| wanted.open(&services, held)));
            let crashed =
                |_| Err(HostError::Game("the game crashed while it was being made".to_owned()));
            (serial, opened.unwrap_or_else(crashed))
        });
    }

    /// Closing a world waits for the disk, so the worker does it, before it opens another.
    fn discard(&mut self, opened: Option<Result<Prepared, HostError>>) {
        while self.closings.take().is_some() {}
        if let Some(Ok(prepared)) = opened
            && let Some(ticket) =
                self.closings.submit(&self.worker, Priority::Normal, move || drop(prepared))
        {
            ticket.detach();
        }
    }

    pub(super) fn advance_travel(&mut self, clock: Clock) {
        self.take_opened();
        let count_down = |it: &mut Preload| {
            it.ticks_left = it.ticks_left.saturating_sub(1);
            it.ticks_left == 0 && !it.is_under_way()
        };
        let expired = self.preload.take_if(|it| self.travel.is_none() && count_down(it));
        self.discard(expired.and_then(|it| it.result));
        let Some(mut travel) = self.travel.take() else { return };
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

    fn take_opened(&mut self) {
        match (self.openings.take(), &mut self.preload) {
            (Some((serial, result)), Some(preload)) if serial == preload.serial => {
                preload.result = Some(result)
            }
            (stale, _) => self.discard(stale.map(|(_, result)| result)),
        }
        self.start_opening();
        let Some(preload) = self.preload.as_mut().filter(|it| !it.is_under_way()) else { return };
        let Some(requester) = preload.requester.take() else { return };
        let result = match preload.result.take_if(|result| result.is_err()) {
            Some(failed) => {
                self.preload = None;
                failed.map(drop)
            }
            None => Ok(()),
        };
        self.lobby.send(ToLobby::Preloaded(requester, result));
    }

    /// Returns whether the travel is over.
    fn advance(&mut self, travel: &mut Travel, clock: Clock) -> Result<bool, HostError> {
        match (travel.stage, &mut self.current) {
            (TravelStage::Opening, _) => {
                let opened = self.preload.take_if(|it| !it.is_under_way()).and_then(|it| it.result);
                if let Some(prepared) = opened {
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
                if is_late || self.members.values().all(|member| member.entity().is_some()) {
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
            self.last_recording = old.recording().or(self.last_recording.take());
        }
        self.world_serial.0 += 1;
        self.members.values_mut().for_each(RoomMember::clear_role);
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
        self.current = Some(Current {
            commands,
            level,
            dir,
            data,
            mode,
            offer,
            live_map: super::live_map::LiveMap::new(),
        });
        travel.step("game mode", clock);
        travel.stage = TravelStage::Loading { is_arena };
        Ok(())
    }
}
