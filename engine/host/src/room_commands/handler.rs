//! What stands behind each command in a room's tree.

use std::rc::Rc;

use loam_commands::{CommandId, FromClosure};
use loam_protocol::Text;
use loam_sim::{
    Cause,
    commands::{self, Call, Clause},
};

use super::continuation::{CommandResult, Continuation};
use crate::level::Level;

/// The argument that names a function.
pub(super) const CALLEE: &str = "function";

#[derive(Clone)]
pub(super) enum Handler {
    /// A command of the engine or the game that needs only the world.
    World(commands::Handler),
    /// A command that also needs the tick, the store or files.
    Level(Rc<LevelFn>),
    /// A command that the lobby runs.
    Lobby(CommandId),
    /// A clause of `execute`. This and the next two steer the task that runs them.
    Clause(Clause),
    Function,
    Return,
}

type LevelFn = dyn Fn(&mut Level, &Call, Cause) -> CommandResult;

impl FromClosure for Handler {
    type Context<'a> = Level;
    type Call = Call;
    type Output = CommandResult;

    fn from_closure(run: impl Fn(&mut Level, &Call) -> CommandResult + 'static) -> Self {
        Self::Level(Rc::new(move |level, call, _| run(level, call)))
    }
}

impl Handler {
    /// For a command that needs the level, and the cause to which its edits are put down.
    pub(super) fn with_cause(run: fn(&mut Level, &Call, Cause) -> CommandResult) -> Self {
        Self::Level(Rc::new(run))
    }

    /// Starts a command that steers no task.
    pub(super) fn run(&self, level: &mut Level, call: &Call, cause: Cause) -> Continuation {
        match self {
            Self::World(handler) => {
                Continuation::of_step(level, call.dimension, cause, |ctx| handler.run(ctx, call))
            }
            Self::Clause(Clause::Test(test)) => {
                Continuation::of_step(level, call.dimension, cause, |ctx| test(ctx, call))
            }
            Self::Level(run) => run(level, call, cause).unwrap_or_else(Continuation::failure),
            _ => Continuation::failure(Text::key("command-incomplete")),
        }
    }
}
