//! A player's connection, shared between the lobby and the room that they are in.

use std::{
    net::IpAddr,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use bytes::Bytes;
use loam_net::{Channel, CloseReason, Link, Rate, RateLimit, Received};
use loam_protocol::{
    Epoch, InputBatch, Loading, LobbyRequest, Privileges, Request, Text, ToClient, ToServer, Wire,
    clean_line,
};

use crate::{
    Traffic,
    quota::{Grant, Quota},
};

/// A client for which this much is waiting cannot keep up, and is disconnected.
const BACKLOG_BYTES_MAX: usize = 16 << 20;
/// With fewer bytes waiting a link is never choked, and with more it always is.
const CHOKED_BYTES: std::ops::RangeInclusive<usize> = 8 << 10..=128 << 10;
/// A download is allowed the time that it takes at this speed.
const BYTES_PER_SECOND_MIN: u32 = 2048;

/// Lines of chat and commands, from anyone but an operator. More are refused.
const TALK: Rate = Rate { each: Duration::from_millis(500), burst: 10 };

/// The lobby's handle always works. A room's is a lease, which goes dead the moment that the lobby
/// takes the player back, so a player changes rooms without waiting for either.
#[derive(Clone)]
pub(crate) struct Connection {
    shared: Arc<Mutex<Shared>>,
    lease: Option<u64>,
}

struct Shared {
    link: Box<dyn Link>,
    lease: u64,
    epoch: Epoch,
    /// The first epoch of the world that the client is in. Each change of dimension begins another.
    entered: Epoch,
    /// What a room has sent in this tick. It leaves together, and so in fewer packets.
    held: Vec<(Channel, Bytes)>,
    held_bytes: usize,
    quota: Quota,
    /// Spent by whichever of the lobby and the room takes a line.
    talk: RateLimit,
    /// `Some` once the client has been heard: for how long it may now be silent beyond the usual.
    extra_timeout: Option<Duration>,
}

/// A message that belongs to the present epoch, or to none.
pub(crate) enum Incoming {
    Lobby(LobbyRequest),
    Loading(Loading),
    Request(Request),
    Inputs(InputBatch),
    /// A pong, or something that was meant for a world since left.
    Ignored,
}

impl Connection {
    /// `epoch` is the last that the client has had from another server.
    pub(crate) fn new(link: Box<dyn Link>, epoch: Epoch) -> Self {
        // The client names it, so it must leave room to count on.
        let epoch = Epoch(epoch.0.min(u32::MAX / 2));
        let shared = Shared {
            link,
            lease: 0,
            epoch,
            entered: epoch,
            held: Vec::new(),
            held_bytes: 0,
            quota: Quota::new(),
            talk: RateLimit::default(),
            extra_timeout: None,
        };
        Self { shared: Arc::new(Mutex::new(shared)), lease: None }
    }

    /// Ends the last lease, and its epoch with it.
    pub(crate) fn lease(&self) -> Self {
        let lease = self.lock().map(|mut shared| {
            shared.flush(Duration::ZERO);
            shared.leave_world();
            shared.lease += 1;
            shared.lease
        });
        Self { shared: Arc::clone(&self.shared), lease }
    }

    /// Whatever the client says about the last epoch is ignored from now on.
    pub(crate) fn next_epoch(&self) -> Epoch {
        self.lock().map_or_else(Epoch::default, |mut shared| shared.leave_world())
    }

    /// As [`next_epoch`](Self::next_epoch), for a change of dimension. Chat, commands and receipts for files
    /// belong to no dimension, so those that are on their way still count.
    pub(crate) fn cross(&self) -> Epoch {
        self.lock().map_or_else(Epoch::default, |mut shared| {
            shared.epoch.0 += 1;
            shared.epoch
        })
    }

    /// A room's messages wait for its [`flush`](Self::flush).
    pub(crate) fn send(&self, channel: Channel, message: Bytes) {
        if let Some(mut shared) = self.lock() {
            shared.held_bytes += message.len();
            shared.quota.count_sent(message.len());
            shared.held.push((channel, message));
            if self.lease.is_none() {
                shared.flush(Duration::ZERO);
            }
        }
    }

    /// `period` is how soon the next flush is promised, or 0.
    pub(crate) fn flush(&self, period: Duration) {
        if let Some(mut shared) = self.lock() {
            shared.flush(period);
        }
    }

    pub(crate) fn send_message(&self, message: &ToClient) {
        self.send(Channel::Control, message.encode());
    }

    /// An error is the reason for which the connection is over, or must end.
    pub(crate) fn receive(&self) -> Result<Option<Incoming>, Text> {
        let Some(mut shared) = self.lock().filter(|it| it.quota.may_receive()) else {
            return Ok(None);
        };
        let (channel, bytes) = match shared.link.receive() {
            _ if shared.link.backlog_bytes() > BACKLOG_BYTES_MAX => {
                return Err(Text::key("end-too-slow"));
            }
            None => return Ok(None),
            Some(Received::Message(channel, bytes)) => (channel, bytes),
            Some(Received::Closed(CloseReason::TimedOut)) => {
                return Err(Text::key("end-timed-out"));
            }
            Some(Received::Closed(CloseReason::Failed(cause))) => {
                return Err(bad_message(clean_line(&cause, 200)));
            }
            Some(Received::Closed(_)) => return Err(Text::key("end-closed")),
        };
        shared.extra_timeout.get_or_insert_default();
        shared.quota.count_received(bytes.len());
        let (epoch, incoming) = if channel == Channel::Datagram {
            let batch = InputBatch::decode(&bytes).map_err(bad_message)?;
            (batch.epoch, Incoming::Inputs(batch))
        } else {
            match ToServer::decode(&bytes).map_err(bad_message)? {
                ToServer::Lobby(request) => (shared.epoch, Incoming::Lobby(request)),
                ToServer::Load(epoch, step) => (epoch, Incoming::Loading(step)),
                ToServer::Play(epoch, request) => (epoch, Incoming::Request(request)),
                ToServer::Pong => (shared.epoch, Incoming::Ignored),
                other => return Err(out_of_turn(other.kind())),
            }
        };
        let outlasts_crossing =
            matches!(&incoming, Incoming::Request(it) if it.outlasts_crossing());
        match epoch.cmp(&shared.epoch) {
            std::cmp::Ordering::Less if outlasts_crossing && epoch >= shared.entered => {
                Ok(Some(incoming))
            }
            std::cmp::Ordering::Less => Ok(Some(Incoming::Ignored)),
            std::cmp::Ordering::Equal => Ok(Some(incoming)),
            std::cmp::Ordering::Greater => Err(incoming.out_of_turn()),
        }
    }

    /// Counts a line of chat or a command against the rate limit, from which operators are exempt.
    pub(crate) fn limit_talk(&self, privileges: Privileges, now: Duration) -> Result<(), Text> {
        let is_allowed = privileges.contains(Privileges::SERVER)
            || self.lock().is_some_and(|mut shared| shared.talk.spend(now, TALK));
        if is_allowed { Ok(()) } else { Err(Text::key("chat-too-fast")) }
    }

    /// A client cannot answer a ping that waits behind one long message.
    pub(crate) fn extend_timeout(&self, time: Duration) {
        if let Some(mut shared) = self.lock() {
            shared.extra_timeout = Some(time);
        }
    }

    /// `Some` if the client has been heard since the last call, with any extension of its timeout.
    pub(crate) fn take_sign_of_life(&self) -> Option<Duration> {
        self.lock()?.extra_timeout.take()
    }

    pub(crate) fn close(&self, reason: &Text) {
        if let Some(mut shared) = self.lock() {
            shared.link.close(reason.encode());
        }
    }

    pub(crate) fn backlog_bytes(&self) -> usize {
        self.lock().map_or(0, |shared| shared.link.backlog_bytes() + shared.held_bytes)
    }

    /// Whether more waits to go out than the link carries in half a second.
    pub(crate) fn is_choked(&self) -> bool {
        let backlog = self.backlog_bytes();
        backlog > *CHOKED_BYTES.end()
            || backlog > *CHOKED_BYTES.start() && backlog > self.bytes_per_second() / 2
    }

    pub(crate) fn bytes_per_second(&self) -> usize {
        self.lock().and_then(|shared| shared.link.bytes_per_second()).unwrap_or(usize::MAX)
    }

    /// How much of land, media or a replay may be sent now, to leave at most `backlog_max` waiting.
    pub(crate) fn download_room(&self, backlog_max: usize) -> usize {
        let shared = self.lock().filter(|shared| shared.quota.may_download());
        shared.map_or(0, |it| backlog_max.saturating_sub(it.link.backlog_bytes() + it.held_bytes))
    }

    /// An error is the reason for which the connection must end.
    pub(crate) fn top_up(&self, grant: Grant) -> Result<(), Text> {
        self.lock().map_or(Ok(()), |mut shared| shared.quota.top_up(grant))
    }

    pub(crate) fn take_traffic(&self) -> Traffic {
        self.lock().map(|mut shared| shared.quota.take_traffic()).unwrap_or_default()
    }

    pub(crate) fn address(&self) -> Option<IpAddr> {
        self.lock()?.link.remote()
    }

    pub(crate) fn latency_ms(&self) -> u16 {
        self.lock().map_or(0, |it| it.link.round_trip().as_millis().try_into().unwrap_or(u16::MAX))
    }

    fn lock(&self) -> Option<MutexGuard<'_, Shared>> {
        let shared = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        self.lease.is_none_or(|lease| lease == shared.lease).then_some(shared)
    }
}

impl Shared {
    fn leave_world(&mut self) -> Epoch {
        self.epoch.0 += 1;
        self.entered = self.epoch;
        self.epoch
    }

    fn flush(&mut self, period: Duration) {
        self.held_bytes = 0;
        self.link.send_batch(&mut self.held, period);
    }
}

impl Incoming {
    pub(crate) fn out_of_turn(&self) -> Text {
        out_of_turn(match self {
            Self::Lobby(request) => request.into(),
            Self::Loading(step) => step.into(),
            Self::Request(request) => request.into(),
            Self::Inputs(_) => "Inputs",
            Self::Ignored => "Pong",
        })
    }
}

pub(crate) fn sending_time(bytes: usize) -> Duration {
    Duration::from_secs(bytes as u64) / BYTES_PER_SECOND_MIN
}

/// The reason given to a client that has sent what no honest one would.
pub(crate) fn bad_message(cause: impl ToString) -> Text {
    Text::key("end-bad-message").with("cause", cause)
}

pub(crate) fn out_of_turn(kind: &str) -> Text {
    bad_message(format!("{kind} came out of turn"))
}

/// An address as the log and a game's owner are shown it.
pub(crate) fn describe_address(address: Option<IpAddr>) -> String {
    address.map(|address| address.to_canonical().to_string()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use loam_net::{Conditions, Listener, PretendNetwork};

    use super::*;

    #[test]
    fn a_line_on_its_way_outlasts_a_change_of_dimension_but_not_of_world() {
        let mut network = PretendNetwork::new(0);
        let mut client = network.connect(Conditions::default());
        let connection = Connection::new(network.accept().unwrap(), Epoch::default());
        let mut arrives = |epoch, request| {
            client.send(Channel::Control, ToServer::Play(epoch, request).encode());
            matches!(connection.receive().unwrap().unwrap(), Incoming::Request(_))
        };
        let (first, say) = (connection.next_epoch(), || Request::Say("hello".to_owned()));
        connection.cross();
        assert!(arrives(first, say()) && arrives(first, Request::GotMedia));
        assert!(!arrives(first, Request::ViewRange(64)));
        connection.next_epoch();
        assert!(!arrives(first, say()));
    }
}
