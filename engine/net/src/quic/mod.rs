//! QUIC through quinn. One thread runs all of an endpoint's connections.

mod address;
mod connection;
mod dialer;
mod endpoint;
mod error;
mod handshakes;
mod identity;
mod listener;
mod relay;
mod trust;

pub use address::{Address, AddressError};
pub use dialer::Dialer;
pub use error::NetError;
pub use identity::{Fingerprint, ServerKey};
pub use listener::QuicListener;
pub use relay::Relay;
pub use trust::{KnownServers, Trust};
