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

use super::{Asker, Current, Destination, News, Room, destination::Prepared, is_same_folder};
use crate::{HostError, level::Level};

/// Travel is over after this long, even if some players are still fetching content.
const ARRIVAL_WAIT_MAX: Duration = Duration::from_secs(3);

/// A destination that nobody goes to is let go after five minutes, so that others can open it.
const PRELOAD_TICKS: u32 = 6000;

type Clock<'a> = &'a dyn Fn() -> Duration;

pub(super) struct Travel {
    asker: Asker,
    destination: Destination,
    stage: Stage,
    steps: Vec<(&'static str, Duration)>,
    stepped_at: Duration,
}

#[derive(Clone, Copy)]
enum Stage {
    Opening,
    Loading { is_arena: bool },
    Bringing,
}

/// A destination that is being opened, or is open and waits.
pub(super) struct Preload {
    destination: Destination,
    /// `None` once travel has taken it over, or the asker has been answered.
    asker: Option<Asker>,
    serial: u64,
    ticks_left: u32,
    result: Option<Result<Prepared, HostError>>,
    _ticket: Option<Ticket>,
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
    /// The lobby has parsed the options, and orders no travel while another is under way.
    pub(super) fn set_out(&mut self, asker: Asker, destination: Destination, clock: Clock) {
        let steps = vec![("parse", Duration::ZERO)];
        let mut travel =
            Travel { asker, destination, stage: Stage::Opening, steps, stepped_at: clock() };
        if self.current.is_some() {
            self.post.send(News::Notice(
                Text::key("travel-begun").with("world", &travel.destination.name),
            ));
        }
        travel.step("pre-load", clock);
        self.preload(None, travel.destination.clone());
        self.travel = Some(travel);
    }

    /// One destination is kept at a time.
    pub(super) fn preload(&mut self, asker: Option<Asker>, destination: Destination) {
        let mut last = self.preload.take();
        if let Some(asker) = last.as_mut().and_then(|last| last.asker.take()) {
            self.post.answer(asker, Err(Text::key("command-called-off")));
        }
        if let Some(last) = last.take_if(|last| last.destination == destination) {
            self.preload = Some(Preload { asker, ..last });
            return;
        }
        // It may hold the lock of the same world, and so may a job that has begun.
        self.openings.wait_for_all();
        while self.openings.take().is_some() {}
        self.last_serial += 1;
        let (serial, commons, wanted) =
            (self.last_serial, Arc::clone(&self.commons), destination.clone());
        let held = self.current.as_ref().map(Current::held);
        let _ticket = self.openings.submit(&self.worker, Priority::Normal, move || {
            drop(last);
            // A game that cannot be made must not take the running one with it.
            let opened = catch_unwind(AssertUnwindSafe(|| wanted.open(&commons, held)));
            (
                serial,
                opened.unwrap_or_else(|_| {
                    Err(HostError::Game("the game crashed while it was being made".to_owned()))
                }),
            )
        });
        self.preload = Some(Preload {
            destination,
            asker,
            serial,
            ticks_left: PRELOAD_TICKS,
            result: None,
            _ticket,
        });
    }

    pub(super) fn advance_travel(&mut self, clock: Clock) {
        self.take_opened();
        let count_down = |it: &mut Preload| {
            it.ticks_left = it.ticks_left.saturating_sub(1);
            it.ticks_left == 0 && !it.is_under_way()
        };
        self.preload.take_if(|it| self.travel.is_none() && count_down(it));
        let Some(mut travel) = self.travel.take() else { return };
        match self.advance(&mut travel, clock) {
            Ok(false) => self.travel = Some(travel),
            Err(cause) if self.current.is_none() => self.outcome = Some(Err(cause)),
            result => {
                let key = if result.is_ok() { "travel-arrived" } else { "travel-failed" };
                if self.stay.0 > 1 || result.is_err() {
                    self.post
                        .send(News::Notice(Text::key(key).with("world", &travel.destination.name)));
                }
                travel.step("post-load", clock);
                self.post.send(News::Travelled {
                    asker: travel.asker,
                    steps: travel.steps,
                    result: result.map(drop),
                });
            }
        }
    }

    fn take_opened(&mut self) -> Option<()> {
        let preload = self.preload.as_mut()?;
        if let Some((_, result)) =
            self.openings.take().filter(|(serial, _)| *serial == preload.serial)
        {
            preload.result = Some(result);
        }
        let is_open = preload.result.as_ref()?.is_ok();
        let asker = preload.asker.take()?;
        let result = if is_open { Ok(()) } else { self.preload.take()?.result?.map(drop) };
        self.post.send(News::Preloaded(asker, result));
        Some(())
    }

    /// Returns whether it is over.
    fn advance(&mut self, travel: &mut Travel, clock: Clock) -> Result<bool, HostError> {
        match (travel.stage, &mut self.current) {
            (Stage::Opening, _) => {
                let opened = self.preload.take_if(|it| !it.is_under_way()).and_then(|it| it.result);
                if let Some(prepared) = opened {
                    travel.step("open", clock);
                    self.switch(prepared?, travel, clock)?;
                }
            }
            (Stage::Loading { is_arena }, Some(Current { level, mode, .. }))
                if level.is_loaded() =>
            {
                travel.step("load areas", clock);
                level.sim.prepare_navigation();
                travel.step("navigation", clock);
                level.begin_play();
                travel.step("begin play", clock);
                let (stay, destination, mode) =
                    (self.stay, travel.destination.clone(), mode.clone());
                let store = level.saver().store();
                let (is_throwaway, reserved) =
                    (store.is_throwaway(), store.config().reserved_players.clone());
                self.post.send(News::Arrived {
                    stay,
                    destination,
                    mode,
                    is_arena,
                    is_throwaway,
                    reserved,
                });
                travel.stage = Stage::Bringing;
            }
            (Stage::Loading { .. }, _) => {}
            (Stage::Bringing, _) => {
                let is_late = clock() > travel.stepped_at + ARRIVAL_WAIT_MAX;
                if is_late || self.visitors.values().all(|visitor| visitor.entity().is_some()) {
                    travel.step("bring players", clock);
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Nobody plays meanwhile, so it can wait for the disk.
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
        // If it is the world that was just saved, or a copy of it, that has moved on since it was opened.
        if let Some(old) = self.current.as_mut().filter(|it| it.is_kept_in(&prepared.opened.dir)) {
            let again = travel.destination.open(&self.commons, Some(old.held()));
            prepared = again.inspect_err(|_| old.level.begin_play())?;
        }
        if let Some(old) = self.current.take() {
            self.last_recording = old.recording().or(self.last_recording.take());
        }
        self.stay.0 += 1;
        self.visitors.values_mut().for_each(|visitor| visitor.role = None);
        travel.step("release", clock);
        let Prepared { opened, offer, functions, is_arena } = prepared;
        let (dir, mode, settings) = (opened.dir.clone(), opened.mode.clone(), &*self.settings);
        let (sim, land) = opened.start(&*self.commons.games, settings)?;
        let mut level =
            Level::new(travel.destination.name.clone(), sim, land, settings, self.post.clone());
        level.open_functions(functions);
        level.forget_accounts(&self.deletions);
        level.scrub_secrets();
        self.current = Some(Current { level, dir, mode, offer });
        travel.step("game mode", clock);
        travel.stage = Stage::Loading { is_arena };
        Ok(())
    }
}
