//! The commands that a room runs: each caller's queue, functions, and the built-in commands that need more than the world.
//!
//! Where a new command goes depends on what it needs:
//!
//! | It needs | Add it to |
//! |---|---|
//! | only the world | the game's `add_commands`, or `commands/builtin` in `loam-sim` |
//! | the tick, the store or files | `builtin` here |
//! | accounts or other rooms | `lobby/commands` |

mod builtin;
mod continuation;
mod functions;
mod handler;
mod queue;
mod scheduled_secrets;

use loam_commands::Grammar;
use loam_protocol::{CHAT_CHARS_MAX, Completions, EntityId, Text};

pub(crate) use self::{
    builtin::community::learn_roles, functions::FunctionFiles, queue::CommandSource,
    scheduled_secrets::scrub_secrets,
};
use self::{
    functions::{Compiler, Library, Parser, Scheduler},
    queue::Queues,
};
use crate::{
    land::Hold,
    level::{CommandRunner, Level},
    messages::Answer,
};

/// A failed reload lists this many errors.
const LISTED_ERRORS_MAX: usize = 8;

/// The commands and functions of one level.
pub(crate) struct RoomCommands {
    parser: Parser,
    queues: Queues,
    library: Library,
    scheduler: Scheduler,
    reloading: Option<Compiler>,
}

impl RoomCommands {
    /// For a world that is opening. A function with an error is left out, and the others run.
    pub(crate) fn new(level: &mut Level, files: FunctionFiles, lobby_commands: &Grammar) -> Self {
        let mut commands = Self {
            parser: Parser::new(
                builtin::tree(&level.sim, lobby_commands),
                builtin::script_tree(),
                builtin::community::tree(),
            ),
            queues: Queues::default(),
            library: Library::default(),
            scheduler: Scheduler::default(),
            reloading: None,
        };
        let mut compiler = Compiler::new(files);
        while !compiler.advance(&commands.parser, level) {}
        let (library, errors) = compiler.finish();
        commands.install(level, library);
        for error in errors {
            commands.library.report_error(level, error);
        }
        commands
    }

    pub(crate) fn submit(&mut self, level: &mut Level, source: CommandSource, line: &str) {
        self.queues.submit(level, source, line);
    }

    /// Ends the commands of one source, under way or waiting.
    pub(crate) fn cancel(&mut self, level: &mut Level, source: CommandSource) {
        self.queues.cancel(level, source);
    }

    /// Drops the commands of a player who has left.
    pub(crate) fn forget(&mut self, player: EntityId) {
        self.queues.forget(player);
    }

    /// Cancels every command and function that has not finished.
    pub(crate) fn end_play(&mut self, level: &mut Level) {
        self.queues.end_play(level);
        self.scheduler.cancel_all();
        level.sim.settle_abandoned_edits();
    }

    /// Whether anything is running that needs ticks even in an empty room.
    pub(crate) fn is_busy(&self) -> bool {
        self.queues.is_busy() || self.scheduler.is_busy()
    }

    pub(crate) fn grammar(&self) -> Grammar {
        self.parser.tree().grammar()
    }

    /// For a player, or else the console.
    pub(crate) fn complete(
        &self,
        level: &Level,
        player: Option<EntityId>,
        line: &str,
    ) -> Completions {
        let line: String = line.chars().take(CHAT_CHARS_MAX).collect();
        self.parser.tree().complete(&line, &*level.rights(player), &level.sim.world)
    }

    pub(crate) fn begin_reload(&mut self, files: FunctionFiles) {
        self.reloading = Some(Compiler::new(files));
    }

    /// `None` while there is more to compile. After an error, nothing has changed.
    pub(crate) fn advance_reload(&mut self, level: &mut Level) -> Option<Answer> {
        let Some(mut compiler) = self.reloading.take() else {
            return Some(Ok(Vec::new()));
        };
        if !compiler.advance(&self.parser, level) {
            self.reloading = Some(compiler);
            return None;
        }
        let (library, errors) = compiler.finish();
        if !errors.is_empty() {
            let heading = Text::key("reload-functions-failed").with_count("count", errors.len());
            let listed = errors.into_iter().take(LISTED_ERRORS_MAX);
            let listed =
                listed.map(|error| Text::Plain(error.map(|part| level.translate(&part)).join(" ")));
            return Some(Err([heading].into_iter().chain(listed).collect()));
        }
        let count = library.names().len();
        let has_functions = count > 0 || self.library.names().len() > 0;
        self.install(level, library);
        Some(Ok(Vec::from_iter(
            has_functions.then(|| Text::key("reload-functions").with_count("count", count)),
        )))
    }

    fn install(&mut self, level: &mut Level, library: Library) {
        level.sim.world.scripts.function_names = library.names().cloned().collect();
        self.library = library;
        self.scheduler.restart();
    }
}

impl CommandRunner for RoomCommands {
    fn run_commands(&mut self, level: &mut Level) {
        if !level.is_playing() {
            return;
        }
        let scheduled = level.sim.timed_commands_mut().len();
        self.queues.run(level, &self.parser, &mut self.library);
        level.sim.settle_abandoned_edits();
        if level.sim.timed_commands_mut().len() != scheduled {
            scheduled_secrets::hide_secrets(level);
        }
    }

    fn run_functions(&mut self, level: &mut Level) {
        self.scheduler.run(level, &mut self.library);
    }

    fn submit_scheduled(&mut self, line: &str) {
        self.queues.push(CommandSource::Timer, line);
    }

    fn holds(&self) -> impl Iterator<Item = &Hold> {
        self.queues.holds().chain(self.scheduler.holds())
    }
}
