//! Carries one [`Link`]'s queues over one QUIC connection.
//!
//! Control is one two-way stream of messages, each after its length as a big-endian `u32`. A bulk
//! message is a whole one-way stream. Datagrams go straight between the owner and quinn, whose
//! buffers bound them: waking a task for each cost more than the rest of its handling.
//!
//! QUIC sends its closing frame once, and not at all while the link is full. So the reason for closing
//! is first repeated in datagrams, until the other side hangs up.

use std::{
    future::poll_fn,
    net::IpAddr,
    ops::RangeInclusive,
    pin::pin,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    task::{Context, Poll, Waker},
    time::Duration,
};

use bytes::Bytes;
use quinn::{Connection, ConnectionError, ReadExactError, RecvStream, SendStream, VarInt};
use tokio::sync::mpsc::{self, error::TryRecvError};

use crate::{Channel, CloseReason, Link, Received};

/// The close code whose reason is the owner's bytes.
const CODE_CLOSED: VarInt = VarInt::from_u32(0);
/// The close code whose reason is English text about a broken frame.
const CODE_ERROR: VarInt = VarInt::from_u32(1);
/// The most messages that wait for the owner. Past this, streams stall.
const INBOX_MESSAGES_MAX: usize = 128;

const BULK_PRIORITY: i32 = -1;
/// The prefix of a datagram that holds the reason for closing. No message begins with it.
const CLOSE_REASON_PREFIX: [u8; 8] = [0xff; 8];
const CLOSE_REASON_PERIOD: Duration = Duration::from_millis(100);
const CLOSE_REASON_TIME_MAX: Duration = Duration::from_secs(10);
/// What quinn may hold of a connection's streams: twice what can be in flight, within these bounds.
/// The rest waits here, where it is counted, and where control can overtake bulk.
pub(super) const SEND_WINDOW_BYTES: RangeInclusive<u64> = 16 << 10..=1 << 20;
/// A smaller write does not wait for the window to be measured, unless it is held up.
const SMALL_WRITE_BYTES: usize = 4 << 10;

/// How many connections of this process are still sending their reason for closing.
pub(super) static CLOSING: AtomicUsize = AtomicUsize::new(0);

/// The owner's half of a connection.
pub(super) struct QuicLink {
    control: mpsc::UnboundedSender<Bytes>,
    bulk: mpsc::UnboundedSender<Bytes>,
    /// Datagrams come first, and are looked for again once the inbox has been emptied.
    has_no_datagram: bool,
    inbox: Option<mpsc::Receiver<(Channel, Bytes)>>,
    shared: Arc<Shared>,
}

/// The network thread's half of a connection.
pub(super) struct Driver {
    control: mpsc::UnboundedReceiver<Bytes>,
    bulk: mpsc::UnboundedReceiver<Bytes>,

    inbox: mpsc::Sender<(Channel, Bytes)>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    connection: OnceLock<Connection>,
    closure: OnceLock<CloseReason>,
    /// The bytes that have not been handed to quinn yet.
    backlog_bytes: AtomicUsize,
    /// The bytes that quinn holds while its send window is full; otherwise 0.
    buffered_bytes: AtomicUsize,
    /// Set if the owner has closed the link, and the network thread is to send this reason.
    close_reason: OnceLock<Bytes>,
}

/// Why one of a connection's loops ended.
enum Stop {
    /// The connection is closed or closing, and knows why.
    Closed,
    Error(String),
}

pub(super) fn pair() -> (QuicLink, Driver) {
    let (control, bulk) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
    let inbox = mpsc::channel(INBOX_MESSAGES_MAX);
    let shared = Arc::<Shared>::default();
    (
        QuicLink {
            control: control.0,
            bulk: bulk.0,
            has_no_datagram: false,
            inbox: Some(inbox.1),
            shared: shared.clone(),
        },
        Driver { control: control.1, bulk: bulk.1, inbox: inbox.0, shared },
    )
}

impl Link for QuicLink {
    fn send(&mut self, channel: Channel, message: Bytes) {
        // A failure means that the connection has ended, which `receive` reports.
        match channel {
            Channel::Control | Channel::Bulk => {
                self.shared.backlog_bytes.fetch_add(message.len(), Relaxed);
                _ = if channel == Channel::Control { &self.control } else { &self.bulk }
                    .send(message);
            }
            Channel::Datagram => {
                _ = self.shared.connection.get().map(|it| it.send_datagram(message))
            }
        }
    }

    fn receive(&mut self) -> Option<Received> {
        let inbox = self.inbox.as_mut()?;
        if let Some(connection) = self.shared.connection.get().filter(|_| !self.has_no_datagram) {
            let polled =
                pin!(connection.read_datagram()).poll(&mut Context::from_waker(Waker::noop()));
            match polled {
                Poll::Ready(Ok(datagram)) if datagram.starts_with(&CLOSE_REASON_PREFIX) => {
                    self.close(Bytes::new());
                    return Some(Received::Closed(CloseReason::ByPeer(
                        datagram.slice(CLOSE_REASON_PREFIX.len()..),
                    )));
                }
                Poll::Ready(Ok(datagram)) => {
                    return Some(Received::Message(Channel::Datagram, datagram));
                }
                // An owner who is too busy to empty the inbox must still get datagrams.
                _ => self.has_no_datagram = inbox.len() < INBOX_MESSAGES_MAX / 8,
            }
        }
        match inbox.try_recv() {
            Ok((channel, message)) => Some(Received::Message(channel, message)),
            Err(TryRecvError::Empty) => {
                self.has_no_datagram = false;
                None
            }
            Err(TryRecvError::Disconnected) => {
                self.inbox = None;
                let stopped = || CloseReason::Failed("the network has been shut down".to_owned());
                Some(Received::Closed(self.shared.closure.get().cloned().unwrap_or_else(stopped)))
            }
        }
    }

    fn backlog_bytes(&self) -> usize {
        match self.shared.backlog_bytes.load(Relaxed) {
            0 => 0,
            waiting => waiting + self.shared.buffered_bytes.load(Relaxed),
        }
    }

    fn close(&mut self, reason: Bytes) {
        if let Some(connection) = self
            .shared
            .connection
            .get()
            .filter(|it| self.inbox.is_some() && it.close_reason().is_none())
        {
            match reason.is_empty() {
                true => connection.close(CODE_CLOSED, &reason),
                false => _ = self.shared.close_reason.set(reason),
            }
        }
        // Drop the inbox last, or the network thread could notice first and close with no reason.
        self.inbox = None;
    }

    fn remote(&self) -> Option<IpAddr> {
        Some(self.shared.connection.get()?.remote_address().ip().to_canonical())
    }

    fn bytes_per_second(&self) -> Option<usize> {
        let path = self.shared.connection.get()?.stats().path;
        Some((path.cwnd as f64 / path.rtt.as_secs_f64()) as usize)
    }

    fn round_trip(&self) -> Duration {
        self.shared.connection.get().map(Connection::rtt).unwrap_or_default()
    }
}

impl Drop for QuicLink {
    fn drop(&mut self) {
        self.close(Bytes::new());
    }
}

impl Driver {
    /// Ends a link that never got a connection.
    pub(super) fn fail(self, closure: CloseReason) {
        _ = self.shared.closure.set(closure);
    }

    /// Lets the owner see the connection. Call before handing over a link that is connected.
    pub(super) fn attach(&self, connection: &Connection) {
        _ = self.shared.connection.set(connection.clone());
    }

    pub(super) async fn run(
        mut self,
        connection: Connection,
        mut control: (SendStream, RecvStream),
        message_bytes_max: usize,
    ) {
        self.attach(&connection);
        let (inbox, shared) = (&self.inbox, &*self.shared);
        let stop = tokio::select! {
            biased;
            _ = connection.closed() => Stop::Closed,
            () = inbox.closed() => Stop::Closed,
            Err(stop) = write_control(&connection, &mut control.0, &mut self.control, shared) => stop,
            Err(stop) = read_control(&mut control.1, inbox, message_bytes_max) => stop,
            Err(stop) = write_bulk(&connection, &mut self.bulk, shared) => stop,
            Err(stop) = read_bulk(&connection, inbox, message_bytes_max) => stop,

        };
        if let Some(reason) = self.shared.close_reason.get() {
            send_close_reason(&connection, reason).await;
        }
        let closure = match (connection.close_reason(), stop) {
            (Some(error), _) => close_reason_of(error),
            (None, stop) => {
                let error = if let Stop::Error(error) = stop {
                    error
                } else {
                    "a stream was ended".to_owned()
                };
                connection.close(CODE_ERROR, error.as_bytes());
                CloseReason::Failed(error)
            }
        };
        self.fail(closure);
    }
}

pub(super) fn close_reason_of(error: ConnectionError) -> CloseReason {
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

async fn send_close_reason(connection: &Connection, reason: &Bytes) {
    CLOSING.fetch_add(1, Relaxed);
    let datagram = Bytes::from([&CLOSE_REASON_PREFIX[..], reason].concat());
    let repeat = async {
        while connection.send_datagram(datagram.clone()).is_ok() {
            _ = tokio::time::timeout(CLOSE_REASON_PERIOD, connection.closed()).await;
        }
    };
    _ = tokio::time::timeout(CLOSE_REASON_TIME_MAX, repeat).await;
    connection.close(CODE_CLOSED, reason);
    CLOSING.fetch_sub(1, Relaxed);
}

/// Writes to a stream, and takes the bytes off the backlog as quinn accepts them.
async fn write(
    connection: &Connection,
    stream: &mut SendStream,
    mut bytes: &[u8],
    shared: &Shared,
) -> Result<(), Stop> {
    while !bytes.is_empty() {
        let at_once = match bytes.len() <= SMALL_WRITE_BYTES {
            true => pin!(stream.write(bytes)).poll(&mut Context::from_waker(Waker::noop())),
            false => Poll::Pending,
        };
        let written = match at_once {
            Poll::Ready(written) => written,
            Poll::Pending => {
                let window = (2 * connection.stats().path.cwnd)
                    .clamp(*SEND_WINDOW_BYTES.start(), *SEND_WINDOW_BYTES.end());
                connection.set_send_window(window);
                let mut writing = pin!(stream.write(bytes));
                let written = poll_fn(|context| {
                    let polled = writing.as_mut().poll(context);
                    shared
                        .buffered_bytes
                        .store(if polled.is_pending() { window as usize } else { 0 }, Relaxed);
                    polled
                });
                written.await
            }
        };
        let written = written.map_err(|_| Stop::Closed)?;
        shared.backlog_bytes.fetch_sub(written, Relaxed);
        bytes = &bytes[written..];
    }
    Ok(())
}

async fn write_control(
    connection: &Connection,
    stream: &mut SendStream,
    queue: &mut mpsc::UnboundedReceiver<Bytes>,
    shared: &Shared,
) -> Result<(), Stop> {
    let mut messages = Vec::new();
    while queue.recv_many(&mut messages, 64).await > 0 {
        shared.backlog_bytes.fetch_add(messages.len() * size_of::<u32>(), Relaxed);
        let mut frames = Vec::new();
        for message in messages.drain(..) {
            frames.extend_from_slice(&(message.len() as u32).to_be_bytes());
            frames.extend_from_slice(&message);
        }
        write(connection, stream, &frames, shared).await?;
    }
    Err(Stop::Closed)
}

async fn read_control(
    stream: &mut RecvStream,
    inbox: &mpsc::Sender<(Channel, Bytes)>,
    bytes_max: usize,
) -> Result<(), Stop> {
    let stop = |error| match error {
        ReadExactError::FinishedEarly(_) => Stop::Error("a message was cut short".to_owned()),
        ReadExactError::ReadError(_) => Stop::Closed,
    };
    loop {
        let mut length = [0; 4];
        stream.read_exact(&mut length).await.map_err(stop)?;
        let length = u32::from_be_bytes(length) as usize;
        if length > bytes_max {
            return Err(Stop::Error(format!("a message is longer than {bytes_max} bytes")));
        }
        let mut message = vec![0; length];
        stream.read_exact(&mut message).await.map_err(stop)?;
        inbox.send((Channel::Control, message.into())).await.map_err(|_| Stop::Closed)?;
    }
}

async fn write_bulk(
    connection: &Connection,
    queue: &mut mpsc::UnboundedReceiver<Bytes>,
    shared: &Shared,
) -> Result<(), Stop> {
    while let Some(message) = queue.recv().await {
        let mut stream = connection.open_uni().await.map_err(|_| Stop::Closed)?;
        stream.set_priority(BULK_PRIORITY).map_err(|_| Stop::Closed)?;
        write(connection, &mut stream, &message, shared).await?;
        stream.finish().map_err(|_| Stop::Closed)?;
    }
    Err(Stop::Closed)
}

async fn read_bulk(
    connection: &Connection,
    inbox: &mpsc::Sender<(Channel, Bytes)>,
    bytes_max: usize,
) -> Result<(), Stop> {
    loop {
        let mut stream = connection.accept_uni().await.map_err(|_| Stop::Closed)?;
        let message =
            stream.read_to_end(bytes_max).await.map_err(|error| Stop::Error(error.to_string()))?;
        inbox.send((Channel::Bulk, message.into())).await.map_err(|_| Stop::Closed)?;
    }
}
