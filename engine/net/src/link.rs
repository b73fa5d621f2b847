//! One connection, as its owner sees it.

use std::{net::IpAddr, time::Duration};

use bytes::Bytes;

use crate::Fingerprint;

/// The channels of a connection. They are not ordered against each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// Reliable and in order.
    Control,
    /// From the server only. Reliable, in any order, and at the lowest priority.
    Bulk,
    /// May be lost or reordered.
    Datagram,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Received {
    Message(Channel, Bytes),
    /// The connection has ended. This comes once, after the last message.
    Closed(CloseReason),
}

/// Why a connection ended, or never began.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CloseReason {
    /// The other side closed it, with the reason given to [`Link::close`]. The reason is empty if
    /// the peer just left.
    ByPeer(Bytes),
    /// The other side fell silent.
    TimedOut,
    /// Nothing answered at that address.
    NoAnswer,
    /// The server does not have the key that it had before.
    KeyChanged {
        pinned: Fingerprint,
        found: Fingerprint,
    },
    Failed(String),
}

/// One connection. Dropping it closes the connection.
pub trait Link: Send {
    /// Queues a whole message. The owner bounds the queue, by [`backlog_bytes`](Self::backlog_bytes).
    fn send(&mut self, channel: Channel, message: Bytes);

    /// Queues messages that are to leave together, and empties the list. The owner promises another
    /// batch after `period`, so that acknowledgements can wait for it and need no packets of their own.
    fn send_batch(&mut self, messages: &mut Vec<(Channel, Bytes)>, _period: Duration) {
        for (channel, message) in messages.drain(..) {
            self.send(channel, message);
        }
    }

    fn receive(&mut self) -> Option<Received>;

    /// Bytes of control and bulk messages that are still waiting to go out.
    fn backlog_bytes(&self) -> usize;

    /// Closes the connection. Messages that are still queued are lost, but the reason arrives if
    /// the link still works.
    fn close(&mut self, reason: Bytes);

    /// The other side's address, or `None` until connected.
    fn remote(&self) -> Option<IpAddr>;

    fn round_trip(&self) -> Duration;

    /// About how much the link can send now, if there is any known limit.
    fn bytes_per_second(&self) -> Option<usize> {
        None
    }
}

/// Where a server's new connections come from.
pub trait Listener: Send {
    fn accept(&mut self) -> Option<Box<dyn Link>>;

    /// Says how many connections the owner accepts from one address, for a listener that limits
    /// handshakes.
    fn expect_per_address(&mut self, _connections_max: u32) {}
}
