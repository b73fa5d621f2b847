//! What a command's handler is, and what it returns.

use std::rc::Rc;

use loam_commands::FromClosure;
use loam_protocol::Text;
use loam_voxel::{BLOCK_EDGE, Region};

use super::{Call, Ctx};
use crate::map::DimensionId;

/// Light reaches this far, so a command loads as many nodes around those that it touches.
pub const LIGHT_REACH: i32 = BLOCK_EDGE - 1;

/// Runs one command, for one of its targets. [`Tree::add`](crate::commands::Tree::add) makes one from a function or a closure.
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
