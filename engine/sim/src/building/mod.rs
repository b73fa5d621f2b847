//! Builders' tools: selections, copies of the map, large edits, and undoing them.
//!
//! A builder is whoever edits are being put down to: a player, the console, or all functions together.

mod fill;
mod job;
mod limits;
mod paste;
mod recorder;
mod rollback;
pub(crate) mod selection;
pub(crate) mod settling;
mod spills;
mod structure;
mod turn;
pub(crate) mod undo;

pub(crate) use self::fill::Fill;
pub use self::{
    paste::Placing,
    rollback::{NodeRollback, NodeState, RollbackWriter},
    structure::Structure,
};
