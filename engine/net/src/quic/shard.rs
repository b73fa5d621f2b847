//! One network thread's share of an endpoint's connections.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    task::{Wake, Waker},
    time::{Duration, Instant},
};

use quinn_proto::{ConnectionEvent, ConnectionHandle, EndpointEvent};

use super::{
    inbox::{Inbox, Waiter},
    session::{Scratch, Session},
    socket::Socket,
};

/// With this many connections, a shard works only once in each period. Being woken for a packet
/// costs more than handling it.
const BUSY_SESSIONS: usize = 64;
const BUSY_PERIOD: Duration = Duration::from_millis(2);
/// How long stopping waits for the other sides to be told.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(500);

#[expect(clippy::large_enum_variant, reason = "nearly all are packets, which a box would slow")]
pub(super) enum Order {
    Adopt(ConnectionHandle, Box<Session>),
    /// A packet, with its size.
    Packet(ConnectionHandle, ConnectionEvent, usize),
    Drive(ConnectionHandle),
    Stop,
}

pub(super) struct Shard {
    waiter: Waiter<Order>,
    orders: Vec<Order>,
    /// By handle, and `None` for those of other shards.
    sessions: Vec<Option<Box<Session>>>,
    /// When each session is to be driven. It is kept apart, so that looking through it fetches none.
    due_at: Vec<Option<Instant>>,
    count: usize,
    next_due_at: Option<Instant>,
    began_at: Instant,
    stops_at: Option<Instant>,
    scratch: Scratch,
}

/// Tells the endpoint of a connection's event, and returns its answer.
pub(super) trait Report:
    FnMut(ConnectionHandle, EndpointEvent) -> Option<ConnectionEvent>
{
}

impl<F: FnMut(ConnectionHandle, EndpointEvent) -> Option<ConnectionEvent>> Report for F {}

struct SessionWaker(Arc<Inbox<Order>>, ConnectionHandle);

impl Wake for SessionWaker {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.0.push(Order::Drive(self.1));
    }
}

pub(super) fn waker(inbox: &Arc<Inbox<Order>>, handle: ConnectionHandle) -> Waker {
    Arc::new(SessionWaker(Arc::clone(inbox), handle)).into()
}

impl Shard {
    pub(super) fn new(waiter: Waiter<Order>) -> Self {
        Self {
            waiter,
            orders: Vec::new(),
            sessions: Vec::new(),
            due_at: Vec::new(),
            count: 0,
            next_due_at: None,
            began_at: Instant::now(),
            stops_at: None,
            scratch: Scratch::default(),
        }
    }

    /// Sleeps until there is something to do.
    pub(super) fn wait(&mut self) {
        if self.count >= BUSY_SESSIONS {
            std::thread::sleep(BUSY_PERIOD.saturating_sub(self.began_at.elapsed()));
        }
        let stops_at = self.stops_at.filter(|&at| at > self.began_at);
        drop(self.waiter.wait(self.next_due_at.into_iter().chain(stops_at).min()));
    }

    pub(super) fn has_stopped(&self) -> bool {
        let is_telling = || self.sessions.iter().flatten().any(|it| it.is_sending_close_reason());
        self.stops_at.is_some_and(|at| self.count == 0 || self.began_at >= at && !is_telling())
    }

    /// Takes its orders, and drives each session that is due.
    pub(super) fn work(&mut self, socket: &Socket, mut report: impl Report) {
        self.began_at = Instant::now();
        let mut orders = std::mem::take(&mut self.orders);
        self.waiter.take(&mut orders);
        for order in orders.drain(..) {
            self.obey(order, &mut report);
        }
        (self.orders, self.next_due_at) = (orders, None);
        for index in 0..self.due_at.len() {
            if self.due_at[index].is_some_and(|at| at <= self.began_at) {
                self.drive(ConnectionHandle(index), socket, &mut report);
            }
            if let Some(at) = self.due_at[index]
                && self.next_due_at.is_none_or(|next| at < next)
            {
                self.next_due_at = Some(at);
            }
        }
    }

    fn obey(&mut self, order: Order, report: &mut impl Report) {
        let handle = match order {
            Order::Adopt(handle, session) => {
                let length = self.sessions.len().max(handle.0 + 1);
                self.sessions.resize_with(length, || None);
                self.due_at.resize(length, None);
                self.sessions[handle.0] = Some(session);
                self.count += 1;
                handle
            }
            Order::Packet(handle, event, bytes) => {
                if let Some(session) = &mut self.sessions[handle.0]
                    && catch_unwind(AssertUnwindSafe(|| session.handle_event(event, bytes)))
                        .is_err()
                {
                    return self.abandon(handle, report);
                }
                handle
            }
            Order::Drive(handle) => handle,
            Order::Stop => {
                self.stops_at = Some(self.began_at + CLOSE_TIMEOUT);
                for session in self.sessions.iter_mut().flatten() {
                    session.stop(self.began_at);
                }
                return self.due_at.fill(Some(self.began_at));
            }
        };
        self.due_at[handle.0] = Some(self.began_at);
    }

    fn drive(&mut self, handle: ConnectionHandle, socket: &Socket, report: &mut impl Report) {
        let (slot, due_at) = (&mut self.sessions[handle.0], &mut self.due_at[handle.0]);
        let Some(session) = slot else { return *due_at = None };
        let now = Instant::now();
        match catch_unwind(AssertUnwindSafe(|| session.drive(now, socket, &mut self.scratch))) {
            Ok(next) => *due_at = next,
            Err(_) => return self.abandon(handle, report),
        }
        while let Some(event) = session.take_endpoint_event() {
            if let Some(answer) = report(handle, event) {
                session.handle_event(answer, 0);
                *due_at = Some(now);
            }
        }
        if session.is_drained() {
            (*slot, *due_at) = (None, None);
            self.count -= 1;
        }
    }

    /// A panic costs one connection, and not all that share the thread.
    fn abandon(&mut self, handle: ConnectionHandle, report: &mut impl Report) {
        (self.sessions[handle.0], self.due_at[handle.0]) = (None, None);
        // What it left there must not reach another connection.
        self.scratch = Scratch::default();
        self.count -= 1;
        report(handle, EndpointEvent::drained());
    }
}
