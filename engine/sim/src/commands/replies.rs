//! Making and reading commands' replies.

use loam_commands::NOBODY_KEY;
use loam_protocol::{Arg, EntityId, Text};

use super::holders::name_of;
use crate::{
    seam::{Outcome, Progress},
    world::World,
};

/// The key of the error for a condition of `execute` that does not hold.
pub(super) const UNTRUE_KEY: &str = "execute-untrue";

/// Whether a failure is only that a selector found nobody or a condition did not hold, which in a
/// function is no error.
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

pub(super) fn done(reply: Text) -> Outcome {
    Ok(Progress::Done(reply))
}

/// For a command that has nothing more to say.
pub(super) fn acknowledge() -> Outcome {
    done(Text::key("command-done"))
}

/// A reply that names the player or entity.
pub(super) fn about(world: &World, player: EntityId, key: &str) -> Text {
    Text::key(key).with("player", name_of(world, player))
}
