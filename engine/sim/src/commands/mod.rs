//! Commands that run in a world: how a game adds its own, and the engine's.
//!
//! A command is registered by its pattern, which is also its usage line:
//! `setnode <pos:position> <node:node> [param2:0..255]`. See [`Tree::add`].

mod builtin;
mod call;
mod execute;
mod handler;
mod resolve;
mod scope;
mod selector;

pub(crate) use builtin::built_in;
pub use call::{Call, Calls};
pub use execute::{Clause, clauses};
pub use handler::{Handler, LIGHT_REACH, Outcome, Progress, is_miss, result_of};
pub use loam_commands::{
    ANYONE, Caller, Draft, FromValue, MODERATE, SERVER, THEN, Tree, Value, WORLD, with_suggestion,
};
pub use scope::Scope;
