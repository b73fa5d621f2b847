//! Talking to a server.

mod connection;
mod disconnect;
mod outbox;
mod roaming;
mod status;
mod traffic;

pub(crate) use connection::{Connection, Incoming};
pub use disconnect::Disconnect;
pub(crate) use outbox::Outbox;
pub(crate) use roaming::{Progress, Roaming};
pub use status::StatusQuery;
pub use traffic::{Count, Traffic};
