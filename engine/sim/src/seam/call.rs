//! One run of a command: its caller, its place and its arguments.

use glam::DVec3;
use loam_commands::{Arguments, Caller, FromValue};
use loam_physics::Look;
use loam_protocol::{EntityId, PlayerName, Text};

use super::scope::Scope;
use crate::{map::DimensionId, state::Audience, world::World};

/// A command as it is run.
#[derive(Clone, Debug)]
pub struct Call {
    pub caller: Caller,
    /// Where the caller stands, or the spawn point, unless `execute` has named another place.
    pub origin: DVec3,
    /// The dimension of `origin`, in which the command runs.
    pub dimension: DimensionId,
    look: Look,
    executor: Option<EntityId>,
    arguments: Arguments,
}

/// One call for each target, as they were found when the command began. There is at least one.
pub type Calls = loam_commands::Calls<Call>;

impl Call {
    pub(crate) fn new(caller: Caller, scope: Scope, arguments: Arguments) -> Self {
        let Scope { executor, dimension, origin, look } = scope;
        Self { caller, origin, dimension, look, executor, arguments }
    }

    /// An argument that the pattern demands.
    pub fn get<T: FromValue>(&self, name: &str) -> Result<T, Text> {
        self.arguments.get(name)
    }

    /// `None` if the argument was left out, or is of another kind.
    pub fn optional<T: FromValue>(&self, name: &str) -> Option<T> {
        self.arguments.optional(name)
    }

    /// As whom and where the command runs.
    pub fn scope(&self) -> Scope {
        Scope {
            executor: self.executor,
            dimension: self.dimension,
            origin: self.origin,
            look: self.look,
        }
    }

    /// The argument `player`, or else whom the command runs as, who need not be a player.
    pub fn target(&self) -> Result<EntityId, Text> {
        self.optional("player").or(self.executor).ok_or_else(|| Text::key("command-needs-player"))
    }

    /// As [`target`](Self::target), for what only a player can undergo.
    pub fn target_player(&self, world: &World) -> Result<EntityId, Text> {
        let id = self.target()?;
        world.player(id).map(|_| id).ok_or_else(|| Text::key("command-needs-player"))
    }

    /// The word given as `player`, who need not be here.
    pub fn player_name(&self) -> Result<PlayerName, Text> {
        self.arguments.player_name()
    }

    /// As [`player_name`](Self::player_name), for looking up or storing what is that player's: see
    /// [`World::stored_name`].
    pub fn stored_name(&self, world: &World) -> Result<PlayerName, Text> {
        self.player_name().map(|name| world.stored_name(name))
    }

    /// The player named by the argument `player`, or else everyone.
    pub fn audience(&self) -> Audience {
        self.optional("player").map_or(Audience::Everyone, Audience::Player)
    }
}

impl AsMut<Arguments> for Call {
    fn as_mut(&mut self) -> &mut Arguments {
        &mut self.arguments
    }
}
