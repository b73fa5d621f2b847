//! The command language: patterns, parsing, completion and help. It knows no world and runs nothing.
//!
//! A command is registered in a [`Tree`] by its pattern, which is also its usage line:
//! `setnode <pos:position> <node:node> [param2:0..255]`. A typed line then takes two steps:
//!
//! 1. It is parsed once into a [`Draft`], against a [`Vocabulary`] of the names that exist.
//! 2. Each time that it runs, a [`Resolver`] binds the draft's selectors and relative coordinates,
//!    which gives one set of [`Arguments`] for each target.
//!
//! A command that needs no world does both at once, with [`Tree::parse`].
//!
//! What `loam_sim::commands` re-exports is offered to other programs. The rest is internal.

mod arguments;
mod coordinates;
mod draft;
mod kind;
mod message;
mod pattern;
mod permit;
mod resolver;
mod selector;
mod tree;
mod vocabulary;
mod words;

pub use arguments::{ANYONE, Arguments, Caller, FromValue, MODERATE, SERVER, Value, WORLD};
pub use coordinates::Coordinate;
pub use draft::{Calls, Draft};
pub use pattern::{PatternError, THEN};
pub use permit::Permit;
pub use resolver::{Resolver, ScoreHolder};
pub use selector::{Among, Filter, NOBODY_KEY, Selector, Sort, Target};
pub use tree::{CommandId, FromClosure, Grammar, Tree};
pub use vocabulary::{NameKind, Vocabulary};
pub use words::{
    command_name, with_suggestion, without_namespace, without_own_prefix, without_slash,
};
