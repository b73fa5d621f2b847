//! QUIC, on quinn's state machines and threads of our own.
//!
//! An `endpoint` owns the `socket`, and routes each packet to a `shard`: a thread with a share of
//! the connections. A `session` carries one connection's `streams` to and from its link's `queues`.

mod address;
mod config;
mod dialer;
mod endpoint;
mod error;
mod handshakes;
mod identity;
mod inbox;
mod listener;
mod queues;
mod relay;
mod session;
mod shard;
mod socket;
mod streams;
mod trust;

pub use address::{Address, AddressError};
pub use dialer::Dialer;
pub use error::NetError;
pub use identity::{Fingerprint, ServerKey};
pub use listener::QuicListener;
pub use relay::Relay;
pub use trust::{KnownServers, Trust};
