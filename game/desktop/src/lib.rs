//! The desktop program: menus, single player and the client, in a window. [`main`] runs it for any
//! game. This crate is the sole home of winit, kira and gilrs.
//!
//! `event_loop` drives `app`, which runs a frame. The `launcher` carries out the menu's commands and
//! starts a `session`. `audio`, `display`, `input`, `lan` and `storage` each wrap one thing outside.
//!
//! This crate is offered to other programs.

mod alert;
mod app;
mod audio;
mod display;
mod event_loop;
mod flags;
mod input;
mod lan;
mod launcher;
mod session;
mod storage;

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
    sync::Arc,
};

use loam_sim::GameFactory;
use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

use crate::flags::Flags;

/// The whole of a desktop program. It reads the process's flags, and must run on the main thread.
///
/// `games` runs the player's own worlds. Joining a server and watching a replay work whatever their
/// game is, since both bring their content with them.
pub fn main(games: impl GameFactory + 'static) -> ExitCode {
    loam_jobs::allow_huge_pages(false);
    let log = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal());
    let wanted = Targets::new().with_target("loam", Level::INFO).with_default(Level::ERROR);
    tracing_subscriber::registry().with(log.with_target(false)).with(wanted).init();
    loam_cli::run_command(Flags::for_game(&games), |flags| event_loop::run(flags, Arc::new(games)))
}
