//! What listening and dialling share: QUIC's limits, and its cryptography.

use std::{ops::RangeInclusive, sync::Arc, time::Duration};

use quinn_proto::{AckFrequencyConfig, TransportConfig, VarInt};
use rustls::crypto::CryptoProvider;

pub(super) const ALPN: &[u8] = b"loam";
/// What quinn may hold of a connection's streams: twice what can be in flight, within these bounds.
/// The rest waits outside, where it is counted, and where control can overtake bulk.
pub(super) const SEND_WINDOW_BYTES: RangeInclusive<u64> = 16 << 10..=1 << 20;
pub(super) const DATAGRAM_QUEUE_BYTES: usize = 64 << 10;
/// A connection that has been silent this long is dropped.
const IDLE_TIMEOUT_MS: u32 = 20_000;
const KEEP_ALIVE: Duration = Duration::from_secs(5);
/// How long the peer may keep an acknowledgement, in the hope of data to send it with. quinn asks for
/// no more than the round trip or 25 ms, whichever is longer.
const ACK_DELAY_MAX: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Peer {
    Remote,
    /// Both ends are in one process. Silence then means that the machine has slept, and ends nothing.
    Own,
}

/// QUIC's limits. quinn's defaults let a peer make us buffer hundreds of megabytes, so every queue
/// is capped.
pub(super) fn transport(
    peer: Peer,
    control_streams: u8,
    bulk_streams: u8,
    receive_window_bytes: u32,
) -> Arc<TransportConfig> {
    let mut acks = AckFrequencyConfig::default();
    acks.max_ack_delay(Some(ACK_DELAY_MAX));
    let mut config = TransportConfig::default();
    config
        .ack_frequency_config(Some(acks))
        .max_concurrent_bidi_streams(control_streams.into())
        .max_concurrent_uni_streams(bulk_streams.into())
        .receive_window(receive_window_bytes.into())
        .stream_receive_window((receive_window_bytes / 4).into())
        .send_window(*SEND_WINDOW_BYTES.start())
        .send_fairness(false)
        .datagram_receive_buffer_size(Some(DATAGRAM_QUEUE_BYTES))
        .datagram_send_buffer_size(DATAGRAM_QUEUE_BYTES)
        .max_idle_timeout((peer == Peer::Remote).then(|| VarInt::from_u32(IDLE_TIMEOUT_MS).into()))
        .keep_alive_interval(Some(KEEP_ALIVE));
    Arc::new(config)
}

pub(super) fn crypto() -> Arc<CryptoProvider> {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds without CMake")]
    Arc::new(rustls::crypto::ring::default_provider())
}
