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

type LevelFn = dyn Fn(&mut Level, &Call) -> CommandResult;

impl FromClosure for Handler {
    type Context<'a> = Level;
    type Call = Call;
    type Output = CommandResult;

    fn from_closure(run: impl Fn(&mut Level, &Call) -> CommandResult + 'static) -> Self {
        Self::Level(Rc::new(run))
    }
}

impl Handler {
    /// Starts a command that steers no task.
    pub(super) fn run(&self, level: &mut Level, call: &Call, cause: Cause) -> Continuation {
        let result = level.within(call.dimension, |level| match self {
            Self::World(handler) => Ok(handler.run(&mut level.sim.ctx(cause), call).into()),
            Self::Clause(Clause::Test(test)) => Ok(test(&mut level.sim.ctx(cause), call).into()),
            Self::Level(run) => {
                level.sim.world.set_cause(cause);
                run(level, call)
            }
            _ => Err(Text::key("command-incomplete")),
        });
        result.unwrap_or_else(Continuation::failure).kept_in(call.dimension)
    }
}
