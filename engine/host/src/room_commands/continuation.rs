//! A command that cannot finish at once, because it waits for land, the disk or later ticks.

use loam_protocol::Text;
use loam_sim::{
    Cause, Ctx, DimensionId,
    commands::{Outcome, Progress},
};
use loam_voxel::Region;

use crate::{land::Hold, level::Level, messages::Answer};

/// Once a tick has done this much [work](Level::work), commands wait for the next.
pub(super) const WORK_PER_TICK_MAX: usize = 12_288;

/// What a handler returns. An error is what the caller is told.
pub(super) type CommandResult = Result<Continuation, Text>;

/// How far a command has got. A game's [`Progress`] is the part of this that needs only the world, and converts into it.
pub(super) enum Continuation {
    Done(Answer),
    /// Goes on once the region is loaded.
    Load(DimensionId, Region, AfterLoad),
    /// Polled every tick until it says how to go on.
    Wait(Poll),
}

/// Is handed the cause of its edits.
type AfterLoad = Box<dyn FnOnce(&mut Level, Cause) -> Continuation>;
type Poll = Box<dyn FnMut(&mut Level) -> Option<CommandResult>>;

impl Continuation {
    pub(super) fn reply(text: Text) -> CommandResult {
        Self::reply_lines(vec![text])
    }

    pub(super) fn reply_lines(lines: Vec<Text>) -> CommandResult {
        Ok(Self::Done(Ok(lines)))
    }

    pub(super) fn failure(reason: Text) -> Self {
        Self::Done(Err(vec![reason]))
    }

    /// Goes on with `then` once `poll` has something.
    pub(super) fn after<T>(
        mut poll: impl FnMut(&mut Level) -> Option<T> + 'static,
        then: impl FnOnce(&mut Level, T) -> CommandResult + 'static,
    ) -> Self {
        let mut then = Some(then);
        Self::Wait(Box::new(move |level| {
            let found = poll(level)?;
            Some(then.take()?(level, found))
        }))
    }

    /// Goes on with `then` once `is_ready`.
    pub(super) fn when(
        is_ready: impl Fn(&Level) -> bool + 'static,
        then: impl Fn(&mut Level) -> CommandResult + 'static,
    ) -> Self {
        Self::Wait(Box::new(move |level| is_ready(level).then(|| then(level))))
    }

    /// Requests a save point, and goes on with `then` once it is durable.
    pub(super) fn after_save(
        level: &mut Level,
        then: impl FnOnce(&mut Level) -> CommandResult + 'static,
    ) -> Self {
        let number = level.land.saver.request();
        Self::after(
            move |level| level.saver().outcome(number),
            |level, saved| {
                saved.map_err(|cause| Text::key("save-failed").with("cause", cause))?;
                then(level)
            },
        )
    }

    /// The land that the command waits for.
    pub(super) fn awaited(&self) -> Option<Region> {
        match self {
            Self::Load(_, region, _) => Some(*region),
            _ => None,
        }
    }

    /// Runs a step of a command that needs only the world, in that dimension.
    pub(super) fn of_step(
        level: &mut Level,
        dimension: DimensionId,
        cause: Cause,
        step: impl FnOnce(&mut Ctx) -> Outcome,
    ) -> Self {
        let outcome = level.sim.ctx(cause).within(dimension, step);
        let load = |dimension, region, then: Box<dyn FnOnce(&mut Ctx) -> Outcome>| {
            let after_load =
                move |level: &mut Level, cause| Self::of_step(level, dimension, cause, then);
            Self::Load(dimension, region, Box::new(after_load))
        };
        match outcome.unwrap_or_else(|| Err(Text::key("command-incomplete"))) {
            Ok(Progress::Load(region, then)) => load(dimension, region, then),
            Ok(Progress::LoadIn(other, ..))
                if !level.sim.world.dimension_ids().any(|id| id == other) =>
            {
                Self::failure(Text::key("command-incomplete"))
            }
            Ok(Progress::LoadIn(other, region, then)) => load(other, region, then),
            Ok(Progress::Done(text)) => Self::Done(Ok(vec![text])),
            Err(text) => Self::failure(text),
        }
    }

    /// Takes one step, and also returns whether the command has got any further. `hold` keeps its land loaded between calls.
    pub(super) fn advance(
        self,
        level: &mut Level,
        hold: &mut Option<Hold>,
        cause: &Cause,
    ) -> (Self, bool) {
        match self {
            Self::Done(_) => (self, true),
            Self::Load(dimension, region, then) => {
                hold.take_if(|hold| hold.region_in(dimension) != Some(region));
                let is_loaded =
                    hold.get_or_insert_with(|| Hold::new(dimension, region)).fetch(&mut level.land);
                if is_loaded && !level.land.is_overdrawn() {
                    (then(level, cause.clone()), true)
                } else {
                    (Self::Load(dimension, region, then), false)
                }
            }
            Self::Wait(mut poll) => match poll(level) {
                Some(next) => (next.unwrap_or_else(Self::failure), true),
                None => (Self::Wait(poll), false),
            },
        }
    }
}
