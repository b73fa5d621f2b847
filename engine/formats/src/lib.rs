//! What is stored has types of its own, apart from those that run a world or cross the wire.
//!
//! Postcard writes fields by position, so a new field in a stored type would make every saved value
//! unreadable. A *frozen* type therefore never changes once it has been released. A *live* type may
//! change freely: its [`Frozen`] conversions then stop compiling, until the new field is given a
//! default or the record gets a new version.
//!
//! This crate has the values that several records share, and the replay. A world's records are in
//! `loam_sim::stored`, and the server's in `loam-store`.
//!
//! Internal to Loam: any release may change it.

mod frozen;
mod replay;
pub mod v1;
pub mod v2;

pub use frozen::Frozen;
pub use replay::{
    Delta, Deltas, Frame, Keyframe, REPLAY_BYTES_MAX, REPLAY_EXTENSION, Recording, ReplayError,
};
