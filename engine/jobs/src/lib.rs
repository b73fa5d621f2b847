//! Worker pools for a thread that must never wait.
//!
//! The owner submits a job, keeps its [`Ticket`], and collects the result from a [`Mailbox`] at a
//! moment of its own choosing. A full queue refuses rather than blocks.
//!
//! Internal to Loam: any release may change it.

mod mailbox;
mod pool;
mod system;

pub use mailbox::{Mailbox, Ticket};
pub use pool::{Pool, Priority};
pub use system::{lower_thread_priority, prefer_small_pages};
