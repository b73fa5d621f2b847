//! One client's share of the server: how much it may send, and how fast it is sent land and files.
//!
//! A message only counts a quota down. The lobby tops it up, a few times a second.

use std::time::Duration;

use loam_protocol::Text;

use crate::Traffic;

/// What a client may send. Past either, the rest waits in the transport, or is dropped there.
const MESSAGES_PER_SECOND: f64 = 500.0;
const BYTES_PER_SECOND: f64 = (128 << 10) as f64;
/// So many seconds' worth can be saved up.
const BURST_SECONDS: f64 = 4.0;
/// A client that has been held back for this long on end is disconnected.
const FLOOD_TIME_MAX: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub(crate) struct Grant {
    pub(crate) elapsed: Duration,
    /// Less than 1 for a client that has its address in common with many.
    pub(crate) share: f64,
    pub(crate) download_bytes_per_second: f64,
}

/// Each amount may be overdrawn by the message that uses it up.
pub(crate) struct Quota {
    messages: f64,
    bytes: f64,
    download_bytes: f64,
    held_back_for: Duration,
    /// The traffic since the lobby last took it.
    traffic: Traffic,
}

impl Quota {
    pub(crate) fn new() -> Self {
        Self {
            messages: MESSAGES_PER_SECOND * BURST_SECONDS,
            bytes: BYTES_PER_SECOND * BURST_SECONDS,
            download_bytes: BYTES_PER_SECOND * BURST_SECONDS,
            held_back_for: Duration::ZERO,
            traffic: Traffic::default(),
        }
    }

    pub(crate) fn take_traffic(&mut self) -> Traffic {
        std::mem::take(&mut self.traffic)
    }

    pub(crate) fn may_receive(&self) -> bool {
        self.messages >= 1.0 && self.bytes > 0.0
    }

    pub(crate) fn may_download(&self) -> bool {
        self.download_bytes > 0.0
    }

    pub(crate) fn count_received(&mut self, bytes: usize) {
        (self.messages, self.bytes) = (self.messages - 1.0, self.bytes - bytes as f64);
        self.traffic.received_messages += 1;
        self.traffic.received_bytes += bytes as u64;
    }

    pub(crate) fn count_sent(&mut self, bytes: usize) {
        self.download_bytes -= bytes as f64;
        self.traffic.sent_messages += 1;
        self.traffic.sent_bytes += bytes as u64;
    }

    /// An error is the reason for which the connection must end.
    pub(crate) fn top_up(&mut self, grant: Grant) -> Result<(), Text> {
        self.held_back_for =
            if self.may_receive() { Duration::ZERO } else { self.held_back_for + grant.elapsed };
        let top_up = |amount: &mut f64, per_second: f64| {
            let rate = per_second * grant.share;
            *amount = (*amount + rate * grant.elapsed.as_secs_f64()).min(rate * BURST_SECONDS);
        };
        top_up(&mut self.messages, MESSAGES_PER_SECOND);
        top_up(&mut self.bytes, BYTES_PER_SECOND);
        top_up(&mut self.download_bytes, grant.download_bytes_per_second);
        if self.held_back_for < FLOOD_TIME_MAX { Ok(()) } else { Err(Text::key("end-flood")) }
    }
}
