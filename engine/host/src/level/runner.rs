//! Running commands. Each caller's finish one after another, and none holds up the tick.

use std::collections::{BTreeMap, VecDeque};

use loam_protocol::{ChatKind, EntityId, Event, Text};
use loam_sim::{
    Audience, Cause, Ctx, DimensionId,
    commands::{self, Call, Clause, Outcome, Progress, Scope, Tree},
};
use loam_voxel::Region;

use super::{
    Level,
    functions::{Line, Task},
};
use crate::{
    land::Hold,
    lobby::log_refusal,
    room::{Asker, News},
};

/// A player's further commands are refused while this many wait.
const QUEUED_COMMANDS_MAX: usize = 64;
/// Steps of one caller's commands in a tick. The rest wait for the next.
const STEPS_PER_TICK_MAX: usize = 512;
/// Steps of the functions that one caller has typed, in a tick. The rest wait for the next.
const TASK_STEPS_PER_TICK_MAX: u64 = 8192;
/// Once a tick has made this many edits, commands wait for the next.
pub(super) const EDITS_PER_TICK_MAX: usize = 32_768;

/// Whose commands. They take their turns in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    /// From `schedule`. They have the console's rights, and answer into the log.
    Timer,
    Console,
    Player(EntityId),
}

impl Source {
    fn player(self) -> Option<EntityId> {
        if let Self::Player(id) = self { Some(id) } else { None }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Handler {
    World(commands::Handler),
    Level(fn(&mut Level, &Call) -> Run),
    /// One of the server's, which the lobby runs.
    Lobby,
    /// These three steer a [`Task`].
    Clause(Clause),
    Function,
    Return,
}

/// A command's answer, or the lines that say why it failed.
pub(crate) type Answer = Result<Vec<Text>, Vec<Text>>;

pub(crate) fn one_line(answer: Result<Text, Text>) -> Answer {
    answer.map(|text| vec![text]).map_err(|text| vec![text])
}

pub(super) type Run = Result<Flow, Text>;
type Poll<T> = Box<dyn FnMut(&mut Level) -> Option<T>>;

/// Runs once some land is loaded, with the cause of its edits.
type Step = Box<dyn FnOnce(&mut Level, Cause) -> Flow>;

/// How far a command has got.
pub(super) enum Flow {
    Done(Answer),
    Load(Region, Step),
    /// Polled every tick until it answers.
    Wait(Poll<Answer>),
    /// Polled every tick until it says how to go on.
    After(Poll<Run>),
    /// Any of the others, and the dimension in which it goes on.
    In(DimensionId, Box<Self>),
}

impl Flow {
    pub(super) fn reply(text: Text) -> Result<Self, Text> {
        Ok(Self::Done(Ok(vec![text])))
    }

    /// Goes on with `then` once `poll` has something.
    pub(super) fn after<T>(
        mut poll: impl FnMut(&mut Level) -> Option<T> + 'static,
        then: impl FnOnce(&mut Level, T) -> Run + 'static,
    ) -> Self {
        let mut then = Some(then);
        Self::After(Box::new(move |level| {
            let found = poll(level)?;
            Some(then.take()?(level, found))
        }))
    }

    /// The land that it waits for.
    pub(super) fn awaited(&self) -> Option<Region> {
        match self {
            Self::Load(region, _) => Some(*region),
            Self::In(_, flow) => flow.awaited(),
            _ => None,
        }
    }

    /// Keeps it in that dimension, unless it has ended or has named its own.
    pub(super) fn kept_in(self, dimension: DimensionId) -> Self {
        if matches!(self, Self::Done(_) | Self::In(..)) {
            self
        } else {
            Self::In(dimension, Box::new(self))
        }
    }

    fn from_answer(answer: Result<Text, Text>) -> Self {
        Self::Done(one_line(answer))
    }
}

impl From<Outcome> for Flow {
    fn from(outcome: Outcome) -> Self {
        let load = |region, then: Box<dyn FnOnce(&mut Ctx) -> Outcome>| {
            Self::Load(region, Box::new(|level, cause| then(&mut level.sim.ctx(cause)).into()))
        };
        match outcome {
            Ok(Progress::Load(region, then)) => load(region, then),
            Ok(Progress::LoadIn(dimension, region, then)) => load(region, then).kept_in(dimension),
            Ok(Progress::Done(text)) => Self::from_answer(Ok(text)),
            Err(text) => Self::from_answer(Err(text)),
        }
    }
}

pub(super) struct Runner {
    pub(super) tree: Tree<Handler>,
    queues: BTreeMap<Source, Queue>,
}

#[derive(Default)]
struct Queue {
    lines: VecDeque<String>,
    /// The one that is running.
    line: String,
    running: Option<Flow>,
    /// The land that the running command has asked for.
    hold: Option<Hold>,
    /// In place of `running`, for a line that is more than one call.
    task: Option<Task>,
    task_steps_left: u64,
}

impl Queue {
    fn is_running(&self) -> bool {
        self.running.is_some() || self.task.is_some()
    }
}

impl Runner {
    pub(super) fn new(tree: Tree<Handler>) -> Self {
        Self { tree, queues: BTreeMap::new() }
    }

    /// Returns whether there was room. The console's lines are bounded by whoever feeds them.
    pub(super) fn submit(&mut self, caller: Source, line: &str) -> bool {
        let lines = &mut self.queues.entry(caller).or_default().lines;
        (caller.player().is_none() || lines.len() < QUEUED_COMMANDS_MAX)
            .then(|| lines.push_back(line.to_owned()))
            .is_some()
    }

    pub(super) fn is_busy(&self) -> bool {
        !self.queues.is_empty()
    }

    pub(super) fn forget(&mut self, player: EntityId) {
        self.queues.remove(&Source::Player(player));
    }

    pub(super) fn holds(&self) -> impl Iterator<Item = &Hold> {
        self.queues.values().filter_map(|it| it.hold.as_ref().or_else(|| it.task.as_ref()?.hold()))
    }
}

impl Level {
    pub(crate) fn submit(&mut self, caller: Source, line: &str) {
        // It must not wait behind what it is to call off.
        let words =
            Vec::from_iter(line.trim_start_matches('/').split_whitespace().map(str::to_lowercase));
        let is_warden = self.caller(caller.player()).privileges.contains(commands::WORLD);
        let cancelled = match &Vec::from_iter(words.iter().map(String::as_str))[..] {
            ["cancel"] => Some(vec![caller]),
            ["cancel", "all"] if is_warden => Some(self.runner.queues.keys().copied().collect()),
            _ => None,
        };
        if let Some(sources) = cancelled {
            let count: usize = sources.into_iter().map(|source| self.call_off(source)).sum();
            self.answer(caller, Ok(vec![Text::key("cancel-done").with_count("count", count)]));
        } else if !self.runner.submit(caller, line) {
            self.answer(caller, Err(vec![Text::key("chat-too-fast")]));
        }
    }

    /// Ends the caller's commands, under way or waiting, and returns how many there were.
    pub(crate) fn call_off(&mut self, caller: Source) -> usize {
        let queue = self.runner.queues.remove(&caller).unwrap_or_default();
        let count = queue.lines.len() + usize::from(queue.is_running());
        for _ in 0..count {
            self.answer(caller, Err(vec![Text::key("command-cancelled")]));
        }
        count
    }

    /// Scheduled ones that have not begun go back into the world, to be saved with it.
    pub(super) fn call_off_commands(&mut self) {
        let mut queues = std::mem::take(&mut self.runner.queues);
        self.sim.put_back_commands(queues.remove(&Source::Timer).unwrap_or_default().lines);
        let console = queues.remove(&Source::Console).unwrap_or_default();
        for _ in 0..console.lines.len() + usize::from(console.is_running()) {
            self.answer(Source::Console, Err(vec![Text::key("command-called-off")]));
        }
    }

    pub(super) fn run_commands(&mut self) {
        if !self.is_playing {
            return;
        }
        let scheduled = self.sim.timed_commands_mut().len();
        for caller in Vec::from_iter(self.runner.queues.keys().copied()) {
            let Some(mut queue) = self.runner.queues.remove(&caller) else { continue };
            queue.task_steps_left = TASK_STEPS_PER_TICK_MAX;
            for _ in 0..STEPS_PER_TICK_MAX {
                if self.step_command(caller, &mut queue).is_none() {
                    break;
                }
            }
            let is_here = caller.player().is_none_or(|id| self.sessions.contains_key(&id));
            if is_here && (queue.is_running() || !queue.lines.is_empty()) {
                self.runner.queues.insert(caller, queue);
            }
        }
        self.sim.settle_abandoned_edits();
        if self.sim.timed_commands_mut().len() != scheduled {
            self.hide_secrets();
        }
    }

    /// `None` if nothing more can be done in this tick.
    fn step_command(&mut self, caller: Source, queue: &mut Queue) -> Option<()> {
        if let Some(task) = &mut queue.task {
            let steps = task.run(self, queue.task_steps_left);
            queue.task_steps_left = queue.task_steps_left.saturating_sub(steps);
            queue.running = Some(Flow::Done(queue.task.take_if(|it| it.is_done())?.into_answer()));
        }
        match queue.running.take() {
            None => {
                queue.line = queue.lines.pop_front()?;
                let line = self.reveal_secret(caller, queue.line.clone());
                if let Err(lines) = line.and_then(|line| self.begin_command(caller, &line, queue)) {
                    queue.running = Some(Flow::Done(Err(lines)));
                }
            }
            Some(Flow::Done(answer)) => {
                queue.hold = None;
                if let (Err(reasons), Some(player)) =
                    (&answer, caller.player().and_then(|id| self.sim.world.player(id)))
                {
                    log_refusal(player.name.as_str(), None, &queue.line, reasons);
                }
                self.answer(caller, answer);
            }
            Some(flow) if flow.awaited().is_some() && self.edit_count() >= EDITS_PER_TICK_MAX => {
                queue.running = Some(flow);
                return None;
            }
            Some(flow) => {
                let (flow, has_advanced) =
                    self.advance_flow(flow, &mut queue.hold, &self.cause(caller));
                queue.running = Some(flow);
                return has_advanced.then_some(());
            }
        }
        Some(())
    }

    /// In this tick so far, in all dimensions.
    pub(super) fn edit_count(&self) -> usize {
        self.sim.world.dimensions().map(|it| it.edit_count()).sum()
    }

    /// Also returns whether it has got any further.
    pub(super) fn advance_flow(
        &mut self,
        flow: Flow,
        hold: &mut Option<Hold>,
        cause: &Cause,
    ) -> (Flow, bool) {
        match flow {
            Flow::Done(_) => (flow, true),
            Flow::In(dimension, flow) => {
                let (flow, has_advanced) =
                    self.within(dimension, |level| level.advance_flow(*flow, hold, cause));
                (flow.kept_in(dimension), has_advanced)
            }
            Flow::Load(region, then) => {
                hold.take_if(|hold| hold.region_in(self.sim.world.dimension_id()) != Some(region));
                let is_loaded = hold.get_or_insert_with(|| Hold::new(region)).fetch(&mut self.land);
                if is_loaded && !self.land.is_overdrawn() {
                    (then(self, cause.clone()), true)
                } else {
                    (Flow::Load(region, then), false)
                }
            }
            Flow::Wait(mut poll) => match poll(self) {
                Some(answer) => (Flow::Done(answer), true),
                None => (Flow::Wait(poll), false),
            },
            Flow::After(mut poll) => match poll(self) {
                Some(next) => (next.unwrap_or_else(|text| Flow::from_answer(Err(text))), true),
                None => (Flow::After(poll), false),
            },
        }
    }

    fn begin_command(
        &mut self,
        source: Source,
        text: &str,
        queue: &mut Queue,
    ) -> Result<(), Vec<Text>> {
        let (caller, cause) = (self.caller(source.player()), self.cause(source));
        let mut line = Line::read(self, text, caller.privileges, None)?;
        line.link("", |name| self.functions.exists(name)).map_err(|cause| vec![cause])?;
        match line.parts[..] {
            // Only a scheduled one comes this way: the lobby sees all others first.
            [(Handler::Lobby, _)] => {
                self.post.send(News::Scheduled(text.to_owned()));
                queue.running = Some(Flow::Done(Ok(Vec::new())));
            }
            [(handler @ (Handler::World(_) | Handler::Level(_)), ref draft)]
                if !draft.fans_out() =>
            {
                let world = &mut self.sim.world;
                let calls = draft.bind(caller, Scope::of(world, caller.player), world);
                let call = calls.map_err(|cause| vec![cause])?.next();
                queue.running = call.map(|call| self.run_handler(handler, &call, cause));
            }
            _ => queue.task = Some(Task::of_line(self, line, caller, cause)),
        }
        Ok(())
    }

    /// For those that need no [`Task`].
    pub(super) fn run_handler(&mut self, handler: Handler, call: &Call, cause: Cause) -> Flow {
        let run = self.within(call.dimension, |level| match handler {
            Handler::World(run) | Handler::Clause(Clause::Test(run)) => {
                Ok(run(&mut level.sim.ctx(cause), call).into())
            }
            Handler::Level(run) => {
                level.sim.world.set_cause(cause);
                run(level, call)
            }
            _ => Err(Text::key("command-incomplete")),
        });
        run.unwrap_or_else(|text| Flow::from_answer(Err(text))).kept_in(call.dimension)
    }

    fn cause(&self, caller: Source) -> Cause {
        let player = caller.player().and_then(|id| self.sim.world.player(id));
        player.map_or(Cause::Console, |player| Cause::Player(player.name.clone()))
    }

    fn answer(&mut self, caller: Source, answer: Answer) {
        // Only the level has the game's words.
        let english = |lines: Vec<Text>| {
            // A fault's `FILE:LINE:` stays with its cause.
            let is_site = |line: &Text| matches!(line, Text::Plain(it) if it.ends_with(':'));
            let words =
                |parts: &[Text]| Vec::from_iter(parts.iter().map(|it| self.english.translate(it)));
            lines
                .chunk_by(|line, _| is_site(line))
                .map(|parts| Text::Plain(words(parts).join(" ")))
                .collect()
        };
        let asker = match caller {
            Source::Timer => Asker::Timer(self.post.room),
            Source::Console => Asker::Console,
            Source::Player(id) => {
                let (kind, lines) = answer.map_or_else(
                    |lines| (ChatKind::Error, lines),
                    |lines| (ChatKind::Notice, lines),
                );
                return lines.into_iter().for_each(|line| {
                    self.sim.world.send(Audience::Player(id), Event::Chat(kind, line))
                });
            }
        };
        self.post.send(News::Answer(asker, answer.map(english).map_err(english)));
    }
}
