//! Commands that run in a world: how a game adds its own, and the engine's.
//!
//! A command is registered by its pattern, which is also its usage line:
//! `setnode <pos:position> <node:node> [param2:0..255]`. See [`Tree::add`].

mod builtin;
mod execute;
mod holders;
mod replies;
mod resolve;
mod selector;

pub use loam_commands::{
    ANYONE, Arguments, Caller, Draft, FromClosure, FromValue, MODERATE, PatternError, Permit,
    Resolver, SERVER, THEN, Tree, Value, Vocabulary, WORLD, with_suggestion,
};

pub(crate) use self::builtin::built_in;
pub use self::{
    execute::{Clause, clauses},
    replies::{is_miss, result_of},
};
pub use crate::seam::{Call, Calls, Handler, LIGHT_REACH, Outcome, Progress, Scope};
