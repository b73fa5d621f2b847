//! The command tree, and the commands that need nothing but the world.
//!
//! A command is registered by its pattern, which is also its usage line:
//! `setnode <pos:position> <node:node> [param2:0..255]`. See [`Tree::add`].

mod argument;
mod border;
mod building;
mod call;
mod claims;
mod climate;
mod display;
mod effects;
mod execute;
mod map;
mod message;
mod players;
mod scope;
mod scores;
mod selecting;
mod selector;
mod tree;

pub use argument::{FromValue, Value, with_suggestion};
pub use call::{Call, Caller, Calls, Draft};
pub use execute::{Clause, clauses};
use loam_protocol::{Arg, EntityId, PlayerName, Privileges, Text};
use loam_voxel::{BLOCK_EDGE, Region};
pub use scope::Scope;
pub use tree::{THEN, Tree};

use crate::{Audience, Ctx, DimensionId, World};

/// What a command needs that anyone may give.
pub const ANYONE: Privileges = Privileges::empty();

/// What a command needs that changes a world.
pub const WORLD: Privileges = Privileges::WORLD;
/// What a command needs that looks into or restrains what other players do.
pub const MODERATE: Privileges = Privileges::MODERATE;
/// What a command needs that concerns the whole server.
pub const SERVER: Privileges = Privileges::SERVER;

/// Light reaches this far, so a command loads as many nodes around those that it touches.
pub const LIGHT_REACH: i32 = BLOCK_EDGE - 1;

const NOBODY_KEY: &str = "selector-none";
const UNTRUE_KEY: &str = "execute-untrue";

/// Runs one command, for one of its targets.
pub type Handler = fn(&mut Ctx, &Call) -> Outcome;
/// An error is what the caller is told.
pub type Outcome = Result<Progress, Text>;

/// How far a command has got.
pub enum Progress {
    Done(Text),
    /// Go on once all of the region is loaded, perhaps in a later tick.
    Load(Region, Box<dyn FnOnce(&mut Ctx) -> Outcome>),
    /// The same, in another dimension, which is then the command's.
    LoadIn(DimensionId, Region, Box<dyn FnOnce(&mut Ctx) -> Outcome>),
}

pub(crate) fn built_in() -> Tree<Handler> {
    let mut tree = Tree::default();
    map::add_to(&mut tree);
    border::add_to(&mut tree);
    building::add_to(&mut tree);
    selecting::add_to(&mut tree);
    claims::add_to(&mut tree);
    climate::add_to(&mut tree);
    players::add_to(&mut tree);
    effects::add_to(&mut tree);
    display::add_to(&mut tree);
    scores::add_to(&mut tree);
    tree
}

/// Whether a failure is only that a selector found nobody or a condition did not hold, which in a
/// function is no fault.
pub fn is_miss(failure: &Text) -> bool {
    matches!(failure, Text::Key(key, _) if key == NOBODY_KEY || key == UNTRUE_KEY)
}

/// What `execute store` takes from a reply: the first number that it counts, or else 1.
pub fn result_of(reply: &Text) -> i32 {
    let Text::Key(_, args) = reply else { return 1 };
    let first =
        args.iter().find_map(|(_, arg)| if let Arg::Number(it) = *arg { Some(it) } else { None });
    first.map_or(1, |it| it.clamp(i32::MIN.into(), i32::MAX.into()) as i32)
}

fn done(reply: Text) -> Outcome {
    Ok(Progress::Done(reply))
}

/// For a command that has nothing more to say.
fn acknowledge() -> Outcome {
    done(Text::key("command-done"))
}

impl Call {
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
        let typed: String = self.get("player")?;
        typed.parse().map_err(|_| Text::key("command-bad-name").with("word", typed))
    }

    /// The player named by the argument `player`, or else everyone.
    pub fn audience(&self) -> Audience {
        self.optional("player").map_or(Audience::Everyone, Audience::Player)
    }
}

/// A reply that names the player or entity.
fn about(world: &World, player: EntityId, key: &str) -> Text {
    Text::key(key).with("player", world.name_of(player))
}
