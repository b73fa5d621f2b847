//! The desktop program: menus, single player and the client, in a window. [`main`] runs it for any
//! game. This crate is the sole home of winit, kira and gilrs.
//!
//! `event_loop` drives `app`, which runs a frame. The `launcher` carries out the menu's commands and
//! starts a `session`. `audio`, `display`, `friends`, `input`, `log` and `storage` each wrap one thing outside.
//!
//! This crate is offered to other programs.

mod alert;
mod app;
mod audio;
mod display;
mod event_loop;
mod flags;
mod friends;
mod input;
mod launcher;
mod log;
mod session;
mod storage;

use std::{
    io::{self, IsTerminal},
    panic::{AssertUnwindSafe, catch_unwind},
    process::ExitCode,
    sync::Arc,
};

use anyhow::anyhow;
use loam_sim::GameFactory;

use crate::{flags::Flags, log::Log};

/// The whole of a desktop program. It reads the process's flags, and must run on the main thread.
///
/// `games` runs the player's own worlds. Joining a server and watching a replay work whatever their
/// game is, since both bring their content with them.
pub fn main(games: impl GameFactory + 'static) -> ExitCode {
    loam_jobs::allow_huge_pages(false);
    log::attach_to_console();
    loam_cli::run_command(Flags::for_game(&games), |flags: Flags| {
        let log = Log::start();
        // A launcher passes no flags. A script does, and must not be kept waiting by a dialog.
        let has_flags = std::env::args_os().len() > 1 + usize::from(flags.invitation.is_some());
        let run = AssertUnwindSafe(|| event_loop::run(flags, Arc::new(games)));
        let outcome = catch_unwind(run).unwrap_or_else(|_| Err(anyhow!(log::CRASHED)));
        outcome.inspect_err(|error| log.fail(error, !has_flags && !io::stderr().is_terminal()))
    })
}
