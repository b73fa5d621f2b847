//! Everything around a world's tick: logins, the room, and the land's way from disk and generator to
//! clients and back to disk.
//!
//! A [`Host`] is handed its clock and its listener, and does one tick at a time. A [`Server`] runs
//! one on a thread of its own, in real time.

mod error;
mod host;
mod land;
mod login;
mod offline;
mod open;
mod room;
mod server;
mod settings;

pub use error::HostError;
pub use host::Host;
pub use offline::OfflineWorld;
pub use open::WorldSpec;
pub use room::{Stats, TickTimes};
pub use server::{Console, Report, Server};
pub use settings::{MapSettings, SaveSettings, Settings, TickSettings};
