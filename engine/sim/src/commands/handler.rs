//! What a command's handler is, and what it returns.

use std::rc::Rc;

use loam_commands::{FromClosure, NOBODY_KEY};
use loam_protocol::{Arg, EntityId, Text};
use loam_voxel::{BLOCK_EDGE, Region};

use super::call::Call;
use crate::{Ctx, DimensionId, World};

/// Light reaches this far, so a command loads as many nodes around those that it touches.
pub const LIGHT_REACH: i32 = BLOCK_EDGE - 1;
/// The key of the error for a condition of `execute` that does not hold.
pub(super) const UNTRUE_KEY: &str = "execute-untrue";

/// Runs one command, for one of its targets. [`Tree::add`](super::Tree::add) makes one from a function or a closure.
#[derive(Clone)]
pub struct Handler(Rc<HandlerFn>);

type HandlerFn = dyn Fn(&mut Ctx, &Call) -> Outcome;

impl Handler {
    pub fn new(run: impl Fn(&mut Ctx, &Call) -> Outcome + 'static) -> Self {
        Self(Rc::new(run))
    }

    pub fn run(&self, ctx: &mut Ctx, call: &Call) -> Outcome {
        (self.0)(ctx, call)
    }
}

impl FromClosure for Handler {
    type Context<'a> = Ctx<'a>;
    type Call = Call;
    type Output = Outcome;

    fn from_closure(run: impl Fn(&mut Ctx, &Call) -> Outcome + 'static) -> Self {
        Self::new(run)
    }
}

/// An error is what the caller is told.
pub type Outcome = Result<Progress, Text>;

/// How far a command has got.
pub enum Progress {
    Done(Text),
    /// Go on once all of the region is loaded, perhaps in a later tick.
    Load(Region, Box<dyn FnOnce(&mut Ctx) -> Outcome>),
    /// As `Load`, in another dimension, which is then the command's.
    LoadIn(DimensionId, Region, Box<dyn FnOnce(&mut Ctx) -> Outcome>),
}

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
    Text::key(key).with("player", world.name_of(player))
}
