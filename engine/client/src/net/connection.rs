//! The link, with messages decoded and counted.

use std::time::Duration;

use bytes::Bytes;
use loam_net::{Channel, Link, Received};
use loam_protocol::{
    BlockBatch, InputBatch, SPARSE_PERIOD, Snapshot, Text, ToClient, ToServer, Wire,
};

use super::{
    disconnect::Disconnect,
    traffic::{Meter, Traffic},
};

/// The client disconnects from a server that leaves this much unread.
const BACKLOG_BYTES_MAX: usize = 4 << 20;

pub(crate) enum Incoming {
    Control(ToClient),
    Blocks(BlockBatch),
    Snapshot(Snapshot),
}

pub(crate) struct Connection {
    link: Box<dyn Link>,
    meter: Meter,
    /// What waits for the next flush. It leaves together, and so in fewer packets.
    held: Vec<(Channel, Bytes)>,
    flushed_at: Duration,
}

impl Connection {
    pub(crate) fn new(link: Box<dyn Link>) -> Self {
        let mut connection =
            Self { link, meter: Meter::default(), held: Vec::new(), flushed_at: Duration::ZERO };
        connection.send(&ToServer::Version(loam_protocol::PROTOCOL_VERSION));
        connection
    }

    pub(crate) fn send(&mut self, message: &ToServer) {
        let bytes = message.encode();
        self.meter.count_sent(message.kind(), bytes.len());
        self.held.push((Channel::Control, bytes));
    }

    pub(crate) fn send_inputs(&mut self, batch: &InputBatch) {
        let bytes = batch.encode();
        self.meter.count_sent("Inputs", bytes.len());
        self.held.push((Channel::Datagram, bytes));
    }

    pub(crate) fn flush(&mut self) {
        self.link.send_batch(&mut self.held, Duration::ZERO);
    }

    /// For a full room: messages wait for the next inputs, or for as long as those would take.
    pub(crate) fn flush_sparsely(&mut self, now: Duration) {
        let has_inputs = self.held.iter().any(|&(channel, _)| channel == Channel::Datagram);
        if has_inputs || now.saturating_sub(self.flushed_at) > SPARSE_PERIOD {
            self.flushed_at = now;
            self.link.send_batch(&mut self.held, SPARSE_PERIOD);
        }
    }

    pub(crate) fn close(&mut self, reason: &Text) {
        self.link.close(reason.encode());
    }

    /// Takes over from another connection, which is closed, and counts on from its traffic.
    pub(crate) fn replace(&mut self, next: Self) {
        let old = std::mem::replace(self, next);
        self.meter = old.meter;
    }

    pub(crate) fn is_established(&self) -> bool {
        self.link.remote().is_some()
    }

    pub(crate) fn round_trip(&self) -> Duration {
        self.link.round_trip()
    }

    pub(crate) fn traffic(&self) -> Traffic {
        self.meter.total()
    }

    pub(crate) fn log_traffic(&mut self, now: Duration) {
        if let Some(summary) = self.meter.summary(now) {
            tracing::info!("{summary}");
        }
    }

    pub(crate) fn receive(&mut self) -> Result<Option<Incoming>, Disconnect> {
        let (channel, bytes) = match self.link.receive() {
            Some(Received::Closed(closure)) => return Err(closure.into()),
            _ if self.link.backlog_bytes() > BACKLOG_BYTES_MAX => {
                return Err(Disconnect::protocol_error("it reads nothing that it is sent"));
            }
            None => return Ok(None),
            Some(Received::Message(channel, bytes)) => (channel, bytes),
        };
        let (kind, incoming) = match channel {
            Channel::Control => ToClient::decode(&bytes)
                .map(|message| (message.kind(), Incoming::Control(message)))?,
            Channel::Bulk => (Traffic::BLOCKS, Incoming::Blocks(BlockBatch::decode(&bytes)?)),
            Channel::Datagram => ("Snapshot", Incoming::Snapshot(Snapshot::decode(&bytes)?)),
        };
        self.meter.count_received(kind, bytes.len());
        if let Incoming::Blocks(batch) = &incoming {
            self.meter.count_blocks(batch.blocks.len());
        }
        Ok(Some(incoming))
    }
}
