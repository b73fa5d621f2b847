//! Talking to a server.

mod connection;
mod disconnect;
mod outbox;
mod status;
mod traffic;

pub(crate) use connection::{Connection, Incoming};
pub use disconnect::Disconnect;
pub(crate) use outbox::Outbox;
pub use status::StatusQuery;
pub use traffic::{Count, Traffic};
