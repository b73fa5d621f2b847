//! The queues between a link's owner and the network thread that runs its connection.

use std::{
    collections::VecDeque,
    net::IpAddr,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::Waker,
    time::Duration,
};

use bytes::Bytes;

use super::config::DATAGRAM_QUEUE_BYTES;
use crate::{Channel, CloseReason, Link, Received};

/// The prefix of a datagram that holds the reason for closing. No message begins with it.
pub(super) const CLOSE_REASON_PREFIX: [u8; 8] = [0xff; 8];
/// While this much waits for the owner, streams stall.
const INBOX_BYTES_MAX: usize = 512 << 10;
/// What a message counts beyond its length, since it keeps its whole packet in memory.
const MESSAGE_OVERHEAD_BYTES: usize = 256;
/// Further datagrams are dropped until the network thread has taken these.
const OUTGOING_DATAGRAMS_MAX: usize = 256;

/// The owner's half.
pub(super) struct QuicLink {
    shared: Arc<Mutex<Shared>>,
    /// Whether the owner has closed the link, or has been told that it is closed.
    is_over: bool,
}

/// The network thread's half. Dropping it ends the link.
pub(super) struct Driver(Arc<Mutex<Shared>>);

#[derive(Default)]
struct Shared {
    outgoing: Outgoing,
    datagrams: Queue,
    messages: Queue,
    status: Status,
    /// `None` until the link is connected.
    waker: Option<Waker>,
    is_woken: bool,
    closure: Option<CloseReason>,
}

/// What the owner has handed over.
#[derive(Default)]
pub(super) struct Outgoing {
    /// Control messages, each after its length as a big-endian `u32`.
    pub(super) control: Vec<u8>,
    pub(super) bulk: Vec<Bytes>,
    pub(super) datagrams: Vec<Bytes>,
    /// Set by each batch: how soon the owner will send the next.
    pub(super) period: Option<Duration>,
    pub(super) close_reason: Option<Bytes>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Status {
    pub(super) remote: Option<IpAddr>,
    pub(super) round_trip: Duration,
    pub(super) bytes_per_second: Option<usize>,
    pub(super) backlog_bytes: usize,
}

#[derive(Default)]
struct Queue {
    messages: VecDeque<(Channel, Bytes)>,
    bytes: usize,
}

/// What a message counts against an inbox.
pub(super) fn cost_of(message: &Bytes) -> usize {
    message.len() + MESSAGE_OVERHEAD_BYTES
}

pub(super) fn pair() -> (QuicLink, Driver) {
    let shared = Arc::default();
    (QuicLink { shared: Arc::clone(&shared), is_over: false }, Driver(shared))
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Queue {
    fn push(&mut self, channel: Channel, message: Bytes) {
        self.bytes += cost_of(&message);
        self.messages.push_back((channel, message));
    }

    fn pop(&mut self) -> Option<(Channel, Bytes)> {
        self.messages.pop_front().inspect(|(_, message)| self.bytes -= cost_of(message))
    }
}

impl Shared {
    fn queue(&mut self, channel: Channel, message: Bytes) {
        let Self { outgoing, status, .. } = self;
        match channel {
            Channel::Control => {
                status.backlog_bytes += size_of::<u32>() + message.len();
                outgoing.control.extend_from_slice(&(message.len() as u32).to_be_bytes());
                outgoing.control.extend_from_slice(&message);
            }
            Channel::Bulk => {
                status.backlog_bytes += message.len();
                outgoing.bulk.push(message);
            }
            Channel::Datagram if outgoing.datagrams.len() < OUTGOING_DATAGRAMS_MAX => {
                outgoing.datagrams.push(message)
            }
            Channel::Datagram => {}
        }
    }

    fn wake(&mut self) {
        if let Some(waker) = &self.waker
            && !std::mem::replace(&mut self.is_woken, true)
        {
            waker.wake_by_ref();
        }
    }
}

impl QuicLink {
    fn hand_over(&self, messages: impl Iterator<Item = (Channel, Bytes)>, period: Duration) {
        let mut shared = lock(&self.shared);
        // `receive` reports that the connection has ended.
        if !self.is_over && shared.closure.is_none() {
            for (channel, message) in messages {
                shared.queue(channel, message);
            }
            shared.outgoing.period = Some(period);
            shared.wake();
        }
    }
}

impl Link for QuicLink {
    fn send(&mut self, channel: Channel, message: Bytes) {
        self.hand_over([(channel, message)].into_iter(), Duration::ZERO);
    }

    fn send_batch(&mut self, messages: &mut Vec<(Channel, Bytes)>, period: Duration) {
        if !messages.is_empty() {
            self.hand_over(messages.drain(..), period);
        }
    }

    fn receive(&mut self) -> Option<Received> {
        if self.is_over {
            return None;
        }
        let mut shared = lock(&self.shared);
        // An owner who is too busy to empty the inbox must still get datagrams.
        if let Some((channel, datagram)) = shared.datagrams.pop() {
            if !datagram.starts_with(&CLOSE_REASON_PREFIX) {
                return Some(Received::Message(channel, datagram));
            }
            drop(shared);
            self.close(Bytes::new());
            let reason = datagram.slice(CLOSE_REASON_PREFIX.len()..);
            return Some(Received::Closed(CloseReason::ByPeer(reason)));
        }
        let was_half_full = shared.messages.bytes >= INBOX_BYTES_MAX / 2;
        if let Some((channel, message)) = shared.messages.pop() {
            // The streams may have stalled.
            if was_half_full && shared.messages.bytes < INBOX_BYTES_MAX / 2 {
                shared.wake();
            }
            return Some(Received::Message(channel, message));
        }
        self.is_over = shared.closure.is_some();
        shared.closure.clone().map(Received::Closed)
    }

    fn backlog_bytes(&self) -> usize {
        lock(&self.shared).status.backlog_bytes
    }

    fn close(&mut self, reason: Bytes) {
        if !std::mem::replace(&mut self.is_over, true) {
            let mut shared = lock(&self.shared);
            shared.outgoing.close_reason = Some(reason);
            shared.wake();
        }
    }

    fn remote(&self) -> Option<IpAddr> {
        lock(&self.shared).status.remote
    }

    fn bytes_per_second(&self) -> Option<usize> {
        lock(&self.shared).status.bytes_per_second
    }

    fn round_trip(&self) -> Duration {
        lock(&self.shared).status.round_trip
    }
}

impl Drop for QuicLink {
    fn drop(&mut self) {
        self.close(Bytes::new());
    }
}

impl Driver {
    /// Makes the link a connected one. `waker` is woken whenever the owner has left something to do.
    pub(super) fn attach(&self, remote: IpAddr, waker: Waker) {
        let mut shared = lock(&self.0);
        (shared.status.remote, shared.waker) = (Some(remote), Some(waker));
    }

    /// Also returns how many more bytes the inbox can take.
    pub(super) fn take_outgoing(&self) -> (Outgoing, usize) {
        let mut shared = lock(&self.0);
        shared.is_woken = false;
        let room = INBOX_BYTES_MAX.saturating_sub(shared.messages.bytes);
        (std::mem::take(&mut shared.outgoing), room)
    }

    /// Empties `received`. `status` counts only the backlog that has been taken.
    pub(super) fn deliver(
        &self,
        received: &mut Vec<(Channel, Bytes)>,
        status: Status,
        is_stalled: bool,
    ) {
        let mut shared = lock(&self.0);
        for (channel, message) in received.drain(..) {
            match channel {
                Channel::Datagram => shared.datagrams.push(channel, message),
                Channel::Control | Channel::Bulk => shared.messages.push(channel, message),
            }
        }
        while shared.datagrams.bytes > DATAGRAM_QUEUE_BYTES {
            shared.datagrams.pop();
        }
        let Outgoing { control, bulk, .. } = &shared.outgoing;
        let untaken = control.len() + bulk.iter().map(Bytes::len).sum::<usize>();
        shared.status = Status { backlog_bytes: status.backlog_bytes + untaken, ..status };
        // The owner has made room since the streams were read.
        if is_stalled && shared.messages.bytes < INBOX_BYTES_MAX / 2 {
            shared.wake();
        }
    }

    pub(super) fn end(self, closure: CloseReason) {
        lock(&self.0).closure = Some(closure);
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let mut shared = lock(&self.0);
        let stopped = || CloseReason::Failed("the network has been shut down".to_owned());
        shared.closure.get_or_insert_with(stopped);
        (shared.outgoing, shared.waker) = Default::default();
    }
}
