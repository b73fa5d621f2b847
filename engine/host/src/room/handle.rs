//! Running a room, on its own thread or on the caller's, so that its crash reaches nobody else.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crossbeam::channel::{Select, Sender, unbounded};

use super::{Room, opening::SharedServices};
use crate::{
    HostError, Settings,
    messages::{LobbySender, ToLobby, ToRoom},
    monitor,
};

/// Dropping it makes a room on its own thread save and close, and waits for that. One on the
/// caller's thread just ends, as in a kill.
pub(crate) struct RoomHandle {
    /// The lobby bounds what players and the console can ask for, and so what waits here.
    inbox: Option<Sender<ToRoom>>,
    thread: Option<JoinHandle<()>>,
    room: Option<Room>,
}

impl RoomHandle {
    /// With the `start` of a real clock, the room runs by itself; else it must be ticked.
    pub(crate) fn new(
        name: &str,
        services: Arc<SharedServices>,
        settings: Arc<Settings>,
        lobby: LobbySender,
        start: Option<Instant>,
    ) -> Self {
        let (inbox, taken) = unbounded();
        let builder = thread::Builder::new().name(format!("room-{}", lobby.room().0));
        let name = name.to_owned();
        let make = move || Room::new(name, services, settings, taken, lobby);
        let Some(start) = start else {
            return Self { inbox: Some(inbox), thread: None, room: Some(make()) };
        };
        let thread = builder.spawn(move || run(make(), start));
        Self {
            inbox: Some(inbox),
            thread: Some(thread.expect("the system can start a thread")),
            room: None,
        }
    }

    pub(crate) fn send(&self, message: ToRoom) {
        // If the room has closed, the message that says so is on its way.
        if let Some(inbox) = &self.inbox {
            _ = inbox.send(message);
        }
    }

    pub(crate) fn tick(&mut self, clock: &dyn Fn() -> Duration) {
        guard(&mut self.room, |room| room.tick(clock));
    }

    pub(crate) fn wait_for_workers(&mut self) {
        guard(&mut self.room, Room::wait_for_workers);
    }

    /// `None` if the room is on another thread, or has closed.
    pub(crate) fn room(&self) -> Option<&Room> {
        self.room.as_ref()
    }

    pub(crate) fn room_mut(&mut self) -> Option<&mut Room> {
        self.room.as_mut()
    }
}

impl Drop for RoomHandle {
    fn drop(&mut self) {
        self.inbox = None;
        // A panic there has been caught and reported.
        _ = self.thread.take().map(JoinHandle::join);
    }
}

fn run(room: Room, start: Instant) {
    let name = room.name.as_str();
    // An error span is never filtered out, so the room is named in whatever is logged.
    let _span = tracing::error_span!("room", room = name).entered();
    room.services.monitor.watch_this_thread(format!("the room {name}"));
    let mut slot = Some(room);
    while let Some(room) = &slot {
        match room.due_at(start.elapsed()) {
            Some(due_at) => thread::sleep(due_at.saturating_sub(start.elapsed())),
            None => {
                let mut select = Select::new();
                select.recv(&room.inbox);
                select.ready();
            }
        }
        guard(&mut slot, |room| room.tick(&|| start.elapsed()));
        monitor::rest();
    }
}

/// After a panic the world may be half changed, so it is not saved: it stays as of its last save.
fn guard(slot: &mut Option<Room>, work: impl FnOnce(&mut Room)) {
    let Some(room) = slot else { return };
    let outcome = catch_unwind(AssertUnwindSafe(|| work(room)));
    let Some(outcome) = outcome.map_or(Some(Err(HostError::Crashed)), |()| room.outcome.take())
    else {
        return;
    };
    let lobby = room.lobby.clone();
    _ = catch_unwind(AssertUnwindSafe(|| *slot = None));
    lobby.send(ToLobby::Closed(outcome));
}
