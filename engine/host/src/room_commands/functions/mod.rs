//! Command functions, and the statements that they share with typed commands.
//!
//! Their `files` are read on a worker, and the `compiler` has the `parser` turn them into a `library`. A `task` is one run, and the `scheduler` starts
//! those that nobody has typed.

mod compiler;
mod files;
mod library;
mod parser;
mod scheduler;
mod task;

pub(crate) use self::files::FunctionFiles;
pub(super) use self::{
    compiler::Compiler, library::Library, parser::Parser, scheduler::Scheduler, task::Task,
};
