//! One QUIC connection, from its handshake to its end.
//!
//! Packets cost more than bytes. So while the owner has promised another batch and little is being
//! moved, the session sends nothing in between, and acknowledgements leave with that batch.
//!
//! QUIC sends its closing frame once, and not at all while the link is full. So the reason for closing
//! is first repeated in datagrams, until the other side hangs up.

use std::{
    net::IpAddr,
    task::Waker,
    time::{Duration, Instant},
};

use bytes::Bytes;
use quinn_proto::{
    Connection, ConnectionError, ConnectionEvent, Dir, EndpointEvent, Event, StreamEvent, VarInt,
};

use super::{
    queues::{CLOSE_REASON_PREFIX, Driver, Status},
    socket::Socket,
    streams::{Reader, StreamError, Writer},
};
use crate::{Channel, CloseReason};

/// The close code whose reason is the owner's bytes.
const CODE_CLOSED: VarInt = VarInt::from_u32(0);
/// The close code whose reason is English text about a broken frame.
const CODE_ERROR: VarInt = VarInt::from_u32(1);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
const CLOSE_REASON_PERIOD: Duration = Duration::from_millis(100);
const CLOSE_REASON_TIME_MAX: Duration = Duration::from_secs(10);
/// The same, once the endpoint is stopping.
const CLOSE_REASON_TIME_AT_STOP: Duration = Duration::from_secs(2);
/// How late the owner's next batch may be, before what has waited for it is sent alone.
const BATCH_SLACK: Duration = Duration::from_millis(40);
/// So many bytes at once, either way, are a download. Its acknowledgements must not wait.
const BURST_BYTES: usize = 6 << 10;
const BURST_TIME: Duration = Duration::from_millis(50);

/// Is told how the handshake went. Returns the link's half, attached, if the connection is wanted.
pub(super) type OnHandshake =
    Box<dyn FnOnce(Result<(IpAddr, Waker), CloseReason>) -> Option<Driver> + Send>;

pub(super) struct Session {
    connection: Connection,
    state: State,
    /// Until then, nothing is sent unless the owner sends.
    quiet_until: Instant,
    burst_ends_at: Instant,
    /// Since the last packet was sent.
    received_bytes: usize,
}

enum State {
    Handshaking { deadline: Instant, on_end: OnHandshake, waker: Waker, message_bytes_max: usize },
    Open(Open),
    Closing { reason: Bytes, repeat_at: Instant, deadline: Instant },
    Closed,
}

struct Open {
    driver: Driver,
    reader: Reader,
    writer: Writer,
    /// Whether quinn may hold stream data that has not been read.
    is_readable: bool,
}

/// Memory that a shard's sessions use in turn.
#[derive(Default)]
pub(super) struct Scratch {
    packets: Vec<u8>,
    received: Vec<(Channel, Bytes)>,
}

impl Session {
    /// `waker` must have the session driven.
    pub(super) fn new(
        connection: Connection,
        on_end: OnHandshake,
        waker: Waker,
        message_bytes_max: usize,
    ) -> Self {
        let now = Instant::now();
        let deadline = now + HANDSHAKE_TIMEOUT;
        let state = State::Handshaking { deadline, on_end, waker, message_bytes_max };
        Self { connection, state, quiet_until: now, burst_ends_at: now, received_bytes: 0 }
    }

    /// `bytes` is the size of the packet, if the event is one.
    pub(super) fn handle_event(&mut self, event: ConnectionEvent, bytes: usize) {
        self.received_bytes += bytes;
        self.connection.handle_event(event);
    }

    pub(super) fn take_endpoint_event(&mut self) -> Option<EndpointEvent> {
        self.connection.poll_endpoint_events()
    }

    pub(super) fn is_sending_close_reason(&self) -> bool {
        matches!(self.state, State::Closing { .. })
    }

    pub(super) fn is_drained(&self) -> bool {
        self.connection.is_drained()
    }

    /// For an endpoint that is stopping.
    pub(super) fn stop(&mut self, now: Instant) {
        if let State::Open(open) = &self.state {
            let reason = open.driver.take_outgoing().0.close_reason;
            self.begin_closing(now, reason.unwrap_or_default());
        }
        match &mut self.state {
            State::Closing { deadline, .. } => {
                *deadline = (now + CLOSE_REASON_TIME_AT_STOP).min(*deadline)
            }
            _ => self.close(now, CODE_CLOSED, Bytes::new()),
        }
    }

    /// Does all that is due, and returns when to call again if nothing happens before.
    pub(super) fn drive(
        &mut self,
        now: Instant,
        socket: &Socket,
        scratch: &mut Scratch,
    ) -> Option<Instant> {
        let has_batch = self.advance(now, &mut scratch.received);
        if self.received_bytes > BURST_BYTES {
            self.burst_ends_at = now + BURST_TIME;
        }
        if has_batch || !self.is_quiet(now) {
            self.connection.handle_timeout(now);
            // The timeout may have ended the connection.
            if self.connection.is_closed() {
                self.advance(now, &mut scratch.received);
            }
            self.transmit(now, socket, &mut scratch.packets);
        }
        let own = match self.state {
            State::Open(_) if self.is_quiet(now) => return Some(self.quiet_until),
            State::Handshaking { deadline, .. } => Some(deadline),
            State::Closing { repeat_at, .. } => Some(repeat_at),
            State::Open(_) | State::Closed => None,
        };
        own.into_iter().chain(self.connection.poll_timeout()).min()
    }

    fn is_quiet(&self, now: Instant) -> bool {
        // With a backlog, each acknowledgement makes room for more.
        matches!(&self.state, State::Open(open) if open.writer.backlog_bytes() == 0)
            && (self.burst_ends_at..self.quiet_until).contains(&now)
    }

    /// Returns whether the owner has sent anything.
    fn advance(&mut self, now: Instant, received: &mut Vec<(Channel, Bytes)>) -> bool {
        let (mut lost, mut is_readable) = (None, false);
        while let Some(event) = self.connection.poll() {
            match event {
                Event::ConnectionLost { reason } => lost = Some(close_reason_of(reason)),
                Event::Stream(StreamEvent::Opened { .. } | StreamEvent::Readable { .. }) => {
                    is_readable = true
                }
                _ => {}
            }
        }
        if let Some(closure) = lost {
            self.end(closure);
        }
        self.advance_handshake(now);
        let has_batch = self.exchange(now, is_readable, received);
        self.repeat_close_reason(now);
        has_batch
    }

    fn advance_handshake(&mut self, now: Instant) {
        let State::Handshaking { deadline, .. } = self.state else { return };
        let control = match self.connection.side().is_client() {
            _ if self.connection.is_handshaking() => None,
            true => self.connection.streams().open(Dir::Bi),
            false => self.connection.streams().accept(Dir::Bi),
        };
        if let Some(control) = control
            && let State::Handshaking { on_end, waker, message_bytes_max, .. } =
                std::mem::replace(&mut self.state, State::Closed)
        {
            let Some(driver) = on_end(Ok((self.remote(), waker))) else {
                return self.close(now, CODE_CLOSED, Bytes::new());
            };
            let (reader, writer) = (Reader::new(control, message_bytes_max), Writer::new(control));
            self.state = State::Open(Open { driver, reader, writer, is_readable: true });
        } else if now >= deadline {
            self.end(CloseReason::NoAnswer);
            self.close(now, CODE_CLOSED, Bytes::new());
        }
    }

    /// Moves messages between the link's queues and quinn. Returns whether the owner has sent any.
    fn exchange(
        &mut self,
        now: Instant,
        is_readable: bool,
        received: &mut Vec<(Channel, Bytes)>,
    ) -> bool {
        let remote = Some(self.remote());
        let (State::Open(open), connection) = (&mut self.state, &mut self.connection) else {
            return false;
        };
        let (outgoing, room) = open.driver.take_outgoing();
        if let Some(reason) = outgoing.close_reason {
            self.begin_closing(now, reason);
            return false;
        }
        if let Some(period) = outgoing.period {
            self.quiet_until = if period.is_zero() { now } else { now + period + BATCH_SLACK };
        }
        for datagram in outgoing.datagrams {
            // One that is too large is lost, as any may be.
            _ = connection.datagrams().send(datagram, true);
        }
        while let Some(datagram) = connection.datagrams().recv() {
            received.push((Channel::Datagram, datagram));
        }
        open.writer.queue(outgoing.control, outgoing.bulk);
        open.is_readable |= is_readable;
        let outcome = open.move_streams(connection, room, received);
        let round_trip = connection.rtt();
        let window = connection.congestion_state().window() as f64;
        let status = Status {
            remote,
            round_trip,
            bytes_per_second: Some((window / round_trip.as_secs_f64()) as usize),
            backlog_bytes: open.writer.backlog_bytes(),
        };
        open.driver.deliver(received, status, open.is_readable);
        if let Err(error) = outcome {
            self.end(CloseReason::Failed(error.to_string()));
            self.close(now, CODE_ERROR, error.to_string().into());
        }
        outgoing.period.is_some()
    }

    fn transmit(&mut self, now: Instant, socket: &Socket, packets: &mut Vec<u8>) {
        let mut sent_bytes = 0;
        while let Some(transmit) =
            self.connection.poll_transmit(now, socket.segments_max(), packets)
        {
            sent_bytes += transmit.size;
            socket.send(&transmit, packets);
        }
        self.received_bytes = 0;
        if sent_bytes > BURST_BYTES {
            self.burst_ends_at = now + BURST_TIME + self.connection.rtt();
        }
    }

    fn begin_closing(&mut self, now: Instant, reason: Bytes) {
        if reason.is_empty() {
            return self.close(now, CODE_CLOSED, reason);
        }
        let deadline = now + CLOSE_REASON_TIME_MAX;
        self.state = State::Closing { reason, repeat_at: now, deadline };
    }

    fn repeat_close_reason(&mut self, now: Instant) {
        let State::Closing { reason, repeat_at, deadline } = &mut self.state else { return };
        if now < *repeat_at {
            return;
        }
        *repeat_at = now + CLOSE_REASON_PERIOD;
        let datagram = [&CLOSE_REASON_PREFIX[..], reason].concat().into();
        if now >= *deadline || self.connection.datagrams().send(datagram, true).is_err() {
            let reason = std::mem::take(reason);
            self.close(now, CODE_CLOSED, reason);
        }
    }

    fn close(&mut self, now: Instant, code: VarInt, reason: Bytes) {
        self.connection.close(now, code, reason);
        self.state = State::Closed;
    }

    /// Tells whoever waits for the connection that it is over.
    fn end(&mut self, closure: CloseReason) {
        match std::mem::replace(&mut self.state, State::Closed) {
            State::Handshaking { on_end, .. } => drop(on_end(Err(closure))),
            State::Open(open) => open.driver.end(closure),
            State::Closing { .. } | State::Closed => {}
        }
    }

    fn remote(&self) -> IpAddr {
        self.connection.remote_address().ip().to_canonical()
    }
}

impl Open {
    fn move_streams(
        &mut self,
        connection: &mut Connection,
        room: usize,
        received: &mut Vec<(Channel, Bytes)>,
    ) -> Result<(), StreamError> {
        if self.is_readable {
            self.is_readable = self.reader.read(connection, room, received)?;
        }
        self.writer.write(connection)
    }
}

fn close_reason_of(error: ConnectionError) -> CloseReason {
    match error {
        ConnectionError::ApplicationClosed(close) if close.error_code == CODE_CLOSED => {
            CloseReason::ByPeer(close.reason)
        }
        ConnectionError::ApplicationClosed(close) => {
            CloseReason::Failed(String::from_utf8_lossy(&close.reason).into_owned())
        }
        ConnectionError::TimedOut => CloseReason::TimedOut,
        other => CloseReason::Failed(other.to_string()),
    }
}
