//! Listening in on a link, for tests and tools.

use std::{net::IpAddr, time::Duration};

use bytes::Bytes;

use crate::{Channel, Link, Received};

/// Which way a message goes, as the link's owner sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Sent,
    Received,
}

/// A link that shows each of its messages to a listener.
pub struct Tap<F> {
    link: Box<dyn Link>,
    listener: F,
}

impl<F: FnMut(Direction, Channel, &Bytes) + Send> Tap<F> {
    pub fn new(link: Box<dyn Link>, listener: F) -> Self {
        Self { link, listener }
    }
}

impl<F: FnMut(Direction, Channel, &Bytes) + Send> Link for Tap<F> {
    fn send(&mut self, channel: Channel, message: Bytes) {
        (self.listener)(Direction::Sent, channel, &message);
        self.link.send(channel, message);
    }

    fn receive(&mut self) -> Option<Received> {
        self.link.receive().inspect(|received| {
            if let Received::Message(channel, message) = received {
                (self.listener)(Direction::Received, *channel, message);
            }
        })
    }

    fn backlog_bytes(&self) -> usize {
        self.link.backlog_bytes()
    }

    fn close(&mut self, reason: Bytes) {
        self.link.close(reason);
    }

    fn remote(&self) -> Option<IpAddr> {
        self.link.remote()
    }

    fn round_trip(&self) -> Duration {
        self.link.round_trip()
    }
}
