//! Running a room, on its own thread or on the caller's, so that its crash reaches nobody else.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crossbeam::channel::{Select, Sender, unbounded};

use super::{Commons, News, Order, Post, Room};
use crate::HostError;

/// Dropping it makes a room on its own thread save and close, and waits for that. One on the
/// caller's thread just ends, as in a kill.
pub(crate) struct RoomHandle {
    /// The lobby bounds what players and the console can ask for, and so what waits here.
    orders: Option<Sender<Order>>,
    thread: Option<JoinHandle<()>>,
    room: Option<Room>,
}

impl RoomHandle {
    /// With the `start` of a real clock, it runs by itself; else it must be ticked.
    pub(crate) fn new(commons: Arc<Commons>, post: Post, start: Option<Instant>) -> Self {
        let (orders, taken) = unbounded();
        let (name, make) =
            (format!("room-{}", post.room.0), move || Room::new(commons, taken, post));
        let Some(start) = start else {
            return Self { orders: Some(orders), thread: None, room: Some(make()) };
        };
        let thread = thread::Builder::new().name(name).spawn(move || run(make(), start));
        Self {
            orders: Some(orders),
            thread: Some(thread.expect("the system can start a thread")),
            room: None,
        }
    }

    pub(crate) fn order(&self, order: Order) {
        // If it has closed, the news of that is on its way.
        if let Some(orders) = &self.orders {
            _ = orders.send(order);
        }
    }

    pub(crate) fn tick(&mut self, clock: &dyn Fn() -> Duration) {
        guard(&mut self.room, |room| room.tick(clock));
    }

    pub(crate) fn wait_for_workers(&mut self) {
        guard(&mut self.room, Room::wait_for_workers);
    }

    /// `None` if it is on another thread, or has closed.
    pub(crate) fn room(&self) -> Option<&Room> {
        self.room.as_ref()
    }

    pub(crate) fn room_mut(&mut self) -> Option<&mut Room> {
        self.room.as_mut()
    }
}

impl Drop for RoomHandle {
    fn drop(&mut self) {
        self.orders = None;
        // A panic there has been caught and reported.
        _ = self.thread.take().map(JoinHandle::join);
    }
}

fn run(room: Room, start: Instant) {
    let mut slot = Some(room);
    while let Some(room) = &slot {
        match room.due_at(start.elapsed()) {
            Some(due_at) => thread::sleep(due_at.saturating_sub(start.elapsed())),
            None => {
                let mut select = Select::new();
                select.recv(&room.orders);
                select.ready();
            }
        }
        guard(&mut slot, |room| room.tick(&|| start.elapsed()));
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
    let post = room.post.clone();
    _ = catch_unwind(AssertUnwindSafe(|| *slot = None));
    post.send(News::Closed(outcome));
}
