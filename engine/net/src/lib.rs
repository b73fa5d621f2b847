//! Transport. Host and client see only [`Link`] and [`Listener`], whose calls never wait.
//!
//! Behind them is QUIC on threads of its own or, in tests, a [`PretendNetwork`] on a pretend clock.
//!
//! Internal to Loam: any release may change it.

mod link;
mod pretend;
mod quic;
mod rate_limit;
mod route;
mod tap;
#[cfg(test)]
#[path = "../tests/net/waiting.rs"]
mod waiting;

pub use link::{Channel, CloseReason, Link, Listener, Received};
pub use pretend::{Conditions, PretendNetwork};
pub use quic::{
    Address, AddressError, Dialer, Fingerprint, KnownServers, NetError, QuicListener, Relay,
    ServerKey, Trust,
};
pub use rate_limit::{Rate, RateLimit, RateLimits, address_group};
pub use route::source_for;
pub use tap::{Direction, Tap};
