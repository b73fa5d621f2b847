//! Worker pools for a thread that must never wait.
//!
//! The owner submits a job, keeps its [`Ticket`], and collects the result from a [`Mailbox`] at a
//! moment of its own choosing. A full queue refuses rather than blocks.
//!
//! A [`Fork`] is the exception: it shares one loop among threads, and returns when that is done.
//!
//! Internal to Loam: any release may change it.

mod fork;
mod mailbox;
mod pool;
mod system;

pub use fork::{Fork, Helpers, Span};
pub use mailbox::{Mailbox, Ticket};
pub use pool::{Pool, Priority};
pub use system::{
    allow_huge_pages, lower_thread_priority, release_free_memory, set_idle, shrink_when_idle,
    thread_cpu_time,
};
