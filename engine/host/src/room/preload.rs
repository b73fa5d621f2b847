//! Opening a room's next world on its worker, ahead of travel or as its first step.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use loam_jobs::{Mailbox, Pool, Priority, Ticket};
use loam_protocol::Text;

use super::{
    current::Current,
    opening::{Prepared, SharedServices},
};
use crate::{
    HostError,
    destination::Destination,
    messages::{LobbySender, Requester, ToLobby},
};

/// A destination that nobody goes to is let go after five minutes, so that others can open it.
const PRELOAD_TICKS: u32 = 6000;
/// Preloaded worlds that are being closed. The worker opens none meanwhile, so there are no more.
const CLOSINGS_MAX: usize = 2;

type Opening = Result<Prepared, HostError>;

/// One destination is kept at a time.
pub(super) struct Preloader {
    preload: Option<Preload>,
    last_serial: u64,
    openings: Mailbox<(u64, Opening)>,
    closings: Mailbox<()>,
    services: Arc<SharedServices>,
    lobby: LobbySender,
}

/// A destination that is being opened, or is open and waits.
struct Preload {
    destination: Destination,
    /// `None` once travel has taken it over, or the requester has been answered.
    requester: Option<Requester>,
    serial: u64,
    ticks_left: u32,
    result: Option<Opening>,
    /// `None` until the job of an earlier preload has ended. That may hold the lock of the same world.
    ticket: Option<Ticket>,
}

impl Preloader {
    pub(super) fn new(services: Arc<SharedServices>, lobby: LobbySender) -> Self {
        let (openings, closings) = (Mailbox::new(1), Mailbox::new(CLOSINGS_MAX));
        Self { preload: None, last_serial: 0, openings, closings, services, lobby }
    }

    pub(super) fn is_busy(&self) -> bool {
        self.preload.as_ref().is_some_and(|it| it.result.is_none())
    }

    pub(super) fn wait(&mut self) {
        self.openings.wait_for_all();
        self.closings.wait_for_all();
    }

    pub(super) fn clear(&mut self) {
        self.preload = None;
    }

    /// `None` until the destination has opened, or has failed to.
    pub(super) fn take(&mut self) -> Option<Opening> {
        self.preload.take_if(|it| it.result.is_some())?.result
    }

    /// Call in each tick in which the room is not travelling.
    pub(super) fn count_down(&mut self, worker: &Pool) {
        let expired = self.preload.take_if(|it| {
            it.ticks_left = it.ticks_left.saturating_sub(1);
            it.ticks_left == 0 && it.result.is_some()
        });
        self.discard(worker, expired.and_then(|it| it.result));
    }

    pub(super) fn begin(
        &mut self,
        current: Option<&Current>,
        worker: &Pool,
        requester: Option<Requester>,
        destination: Destination,
    ) {
        let mut last = self.preload.take();
        if let Some(requester) = last.as_mut().and_then(|last| last.requester.take()) {
            self.lobby.answer(requester, Err(Text::key("command-called-off")));
        }
        if let Some(last) = last.take_if(|last| last.destination == destination) {
            self.preload = Some(Preload { requester, ..last });
            return;
        }
        self.discard(worker, last.and_then(|last| last.result));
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
        self.start_opening(current, worker);
    }

    fn start_opening(&mut self, current: Option<&Current>, worker: &Pool) {
        let Some(preload) =
            self.preload.as_mut().filter(|it| it.ticket.is_none() && self.openings.is_idle())
        else {
            return;
        };
        let (serial, services, wanted) =
            (preload.serial, Arc::clone(&self.services), preload.destination.clone());
        let held = current.map(Current::held);
        preload.ticket = self.openings.submit(worker, Priority::Normal, move || {
            // A game that cannot be made must not take the running one with it.
            let opened = catch_unwind(AssertUnwindSafe(|| wanted.open(&services, held)));
            let crashed =
                |_| Err(HostError::Game("the game crashed while it was being made".to_owned()));
            (serial, opened.unwrap_or_else(crashed))
        });
    }

    /// Closing a world waits for the disk, so the worker does it, before it opens another.
    fn discard(&mut self, worker: &Pool, opened: Option<Opening>) {
        while self.closings.take().is_some() {}
        if let Some(Ok(prepared)) = opened
            && let Some(ticket) =
                self.closings.submit(worker, Priority::Normal, move || drop(prepared))
        {
            ticket.detach();
        }
    }

    pub(super) fn advance(&mut self, current: Option<&Current>, worker: &Pool) {
        match (self.openings.take(), &mut self.preload) {
            (Some((serial, result)), Some(preload)) if serial == preload.serial => {
                preload.result = Some(result)
            }
            (stale, _) => self.discard(worker, stale.map(|(_, result)| result)),
        }
        self.start_opening(current, worker);
        let Some(preload) = self.preload.as_mut().filter(|it| it.result.is_some()) else { return };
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
}
