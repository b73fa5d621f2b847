//! One run of a function, or of a typed command with a selector or `execute`.
//!
//! A task keeps its own stack, so it can stop after any step, for want of budget or of land, and go on in
//! a later tick.

use std::{rc::Rc, time::Instant};

use loam_protocol::Text;
use loam_sim::{
    Cause,
    commands::{self, Call, Caller, Calls, Clause, Scope, WORLD},
};
use loam_voxel::Region;

use super::{
    files::{FunctionError, error_at},
    library::{Function, Library},
    parser::Statement,
};
use crate::{
    land::Hold,
    level::Level,
    messages::Answer,
    room_commands::{
        continuation::Continuation,
        handler::{CALLEE, Handler},
    },
};

/// A run whose functions call each other deeper than this is stopped.
const DEPTH_MAX: usize = 256;
/// A run that has cost this many steps is stopped.
const STEPS_PER_RUN_MAX: u64 = 2_000_000;
/// An answer has the first so many replies or errors, and counts the rest.
const ANSWER_LINES_MAX: usize = 8;

// What costs more than a plain command costs further steps, so that a count of steps bounds time.
const LOOKS_PER_STEP: u64 = 16;
const EDITS_PER_STEP: u64 = 2;
const STEPS_PER_EVENT: u64 = 32;
const BLOCKS_PER_STEP: u64 = 4;
/// A long edit asks for the same land at each of its steps, and has it already.
const STEPS_PER_LOAD_MAX: u64 = 64;

pub(in crate::room_commands) struct Task {
    caller: Caller,
    cause: Cause,
    stack: Vec<Frame>,
    /// How many of the frames are functions.
    depth: usize,
    running: Option<Continuation>,
    hold: Option<Hold>,
    steps: u64,
    /// What the typed statement has answered, and how often.
    replies: Vec<Text>,
    reply_count: usize,
    refusal: Vec<Text>,
    /// The errors of lines in functions, for whoever has typed the command.
    errors: Vec<FunctionError>,
    /// Nobody waits for the answer, so each error is reported as soon as its step ends.
    is_unattended: bool,
}

enum Frame {
    Body(Body),
    Part(Part),
}

struct Body {
    function: Rc<Function>,
    next: usize,
    scope: Scope,
}

/// A clause or a command, going through its targets.
struct Part {
    statement: Rc<Statement>,
    index: usize,
    calls: Calls,
    /// The call that waits for a result.
    call: Option<Call>,
    /// The sum of the results so far, or `None` while none has succeeded.
    total: Option<i32>,
}

impl Task {
    fn new(caller: Caller, cause: Cause, is_unattended: bool) -> Self {
        let (stack, depth, running, hold, steps, replies, reply_count, refusal, errors) =
            Default::default();
        Self {
            caller,
            cause,
            stack,
            depth,
            running,
            hold,
            steps,
            replies,
            reply_count,
            refusal,
            errors,
            is_unattended,
        }
    }

    pub(in crate::room_commands) fn of_statement(
        level: &mut Level,
        statement: Statement,
        caller: Caller,
        cause: Cause,
    ) -> Self {
        let mut task = Self::new(caller, cause, false);
        let scope = Scope::of(&level.sim.world, caller.player);
        task.enter(level, Rc::new(statement), 0, scope);
        task
    }

    /// For a function that the world starts by itself.
    pub(super) fn of_function(level: &Level, function: Rc<Function>) -> Self {
        let cause = Cause::Entity(format!("function {}", function.name).into());
        let body = Body { function, next: 0, scope: Scope::of(&level.sim.world, None) };
        let caller = Caller { player: None, privileges: WORLD };
        Self { stack: vec![Frame::Body(body)], depth: 1, ..Self::new(caller, cause, true) }
    }

    pub(in crate::room_commands) fn is_done(&self) -> bool {
        self.stack.is_empty()
    }

    pub(in crate::room_commands) fn hold(&self) -> Option<&Hold> {
        self.hold.as_ref()
    }

    /// Returns the steps taken, which the last command may have carried past `allowed`.
    pub(in crate::room_commands) fn run(
        &mut self,
        level: &mut Level,
        library: &mut Library,
        allowed: u64,
    ) -> u64 {
        let work = |level: &Level| {
            let (world, edits) = (&level.sim.world, level.edit_count() as u64);
            world.scripts.looks / LOOKS_PER_STEP
                + edits / EDITS_PER_STEP
                + level.sim.event_count() as u64 * STEPS_PER_EVENT
        };
        let began_at = self.steps;
        while self.steps - began_at < allowed && !self.is_done() {
            let before = work(level);
            let is_too_long = self.steps >= STEPS_PER_RUN_MAX;
            if is_too_long {
                self.abort(Text::key("function-too-long").with("max", STEPS_PER_RUN_MAX));
            }
            let has_advanced = !is_too_long && self.timed_step(level, library);
            if self.is_unattended {
                for error in self.errors.drain(..) {
                    library.report_error(level, error);
                }
            }
            if !has_advanced {
                break;
            }
            self.steps += 1 + work(level).saturating_sub(before);
        }
        self.steps - began_at
    }

    pub(in crate::room_commands) fn into_answer(self) -> Answer {
        if !self.errors.is_empty() {
            return Err(self.errors.concat());
        }
        if self.reply_count == 0 {
            return Err(self.refusal);
        }
        let untold = self.reply_count.saturating_sub(ANSWER_LINES_MAX);
        let more = (untold > 0).then(|| Text::key("command-more").with_count("count", untold));
        let mut replies = Vec::from_iter(self.replies.into_iter().chain(more));
        replies.dedup();
        Ok(replies)
    }

    /// While a profile is being taken, the step is charged to the innermost function.
    fn timed_step(&mut self, level: &mut Level, library: &Library) -> bool {
        if !level.tracer.is_on() {
            return self.step(level, library);
        }
        let name = self.stack.iter().rev().find_map(|frame| match frame {
            Frame::Body(body) => Some(Rc::clone(&body.function.name)),
            Frame::Part(_) => None,
        });
        let (began_at, has_advanced) = (Instant::now(), self.step(level, library));
        if let Some(name) = name {
            level.sim.world.charge_function(&name, began_at.elapsed());
        }
        has_advanced
    }

    /// Returns whether the task has got any further.
    fn step(&mut self, level: &mut Level, library: &Library) -> bool {
        if let Some(continuation) = self.running.take() {
            let blocks = continuation.awaited().map_or(0, Region::block_count);
            let (continuation, has_advanced) =
                continuation.advance(level, &mut self.hold, &self.cause);
            self.steps +=
                if has_advanced { (blocks / BLOCKS_PER_STEP).min(STEPS_PER_LOAD_MAX) } else { 0 };
            self.continue_with(level, continuation);
            return has_advanced;
        }
        let Some(frame) = self.stack.last_mut() else { return false };
        match frame {
            Frame::Body(body) => match body.function.statements.get(body.next).cloned() {
                Some(statement) => {
                    let scope = body.scope;
                    body.next += 1;
                    self.enter(level, statement, 0, scope);
                }
                None => self.leave_function(level, 1),
            },
            Frame::Part(part) => match part.calls.next() {
                Some(call) => {
                    let (statement, index) = (Rc::clone(&part.statement), part.index);
                    self.begin(level, library, statement, index, call);
                }
                None => {
                    let total = part.total;
                    self.stack.pop();
                    self.deliver(level, total);
                }
            },
        }
        true
    }

    fn enter(&mut self, level: &mut Level, statement: Rc<Statement>, index: usize, scope: Scope) {
        let privileges =
            if statement.location().is_some() { WORLD } else { self.caller.privileges };
        let caller = Caller { privileges, ..self.caller };
        match statement.parts()[index].1.bind(caller, scope, &mut level.sim.world) {
            Ok(calls) => self.stack.push(Frame::Part(Part {
                statement,
                index,
                calls,
                call: None,
                total: None,
            })),
            Err(cause) => {
                self.note_failure(&statement, vec![cause]);
                self.deliver(level, None);
            }
        }
    }

    fn begin(
        &mut self,
        level: &mut Level,
        library: &Library,
        statement: Rc<Statement>,
        index: usize,
        call: Call,
    ) {
        let continuation = match &statement.parts()[index].0 {
            handler @ Handler::Clause(Clause::Test(_)) => {
                let continuation = handler.run(level, &call, self.cause.clone());
                self.remember_call(call);
                continuation
            }
            Handler::Clause(Clause::Shift(shift)) => match shift(&level.sim.world, &call) {
                Ok(scope) => return self.enter(level, statement, index + 1, scope),
                Err(cause) => Continuation::failure(cause),
            },
            Handler::Clause(Clause::Store(_)) => {
                let scope = call.scope();
                self.remember_call(call);
                return self.enter(level, statement, index + 1, scope);
            }
            Handler::Function => return self.call_function(library, &statement, &call),
            Handler::Return if self.depth > 0 => {
                return self.leave_function(level, call.optional("result").unwrap_or(1));
            }
            Handler::Return => Continuation::failure(Text::key("return-outside")),
            handler => handler.run(level, &call, self.cause.clone()),
        };
        self.continue_with(level, continuation);
    }

    fn remember_call(&mut self, call: Call) {
        if let Some(Frame::Part(part)) = self.stack.last_mut() {
            part.call = Some(call);
        }
    }

    fn continue_with(&mut self, level: &mut Level, continuation: Continuation) {
        let Continuation::Done(answer) = continuation else {
            return self.running = Some(continuation);
        };
        self.hold = None;
        let Some(Frame::Part(part)) = self.stack.last_mut() else { return };
        let (statement, next) = (Rc::clone(&part.statement), part.index + 1);
        match (answer, part.call.take()) {
            (Ok(_), Some(test)) if next < statement.parts().len() => {
                self.enter(level, statement, next, test.scope())
            }
            (Ok(replies), _) => {
                let result = replies.first().map_or(1, commands::result_of);
                self.note_reply(|| replies);
                self.deliver(level, Some(result));
            }
            (Err(causes), _) => self.note_failure(&statement, causes),
        }
    }

    fn call_function(&mut self, library: &Library, statement: &Statement, call: &Call) {
        let name = call.optional::<String>(CALLEE).unwrap_or_default();
        match library.get(&name).cloned() {
            Some(Ok(_)) if self.depth >= DEPTH_MAX => {
                self.abort(Text::key("function-too-deep").with("max", DEPTH_MAX))
            }
            Some(Ok(function)) => {
                self.depth += 1;
                self.stack.push(Frame::Body(Body { function, next: 0, scope: call.scope() }));
            }
            Some(Err(error)) if statement.location().is_none() => self.refusal = error.into(),
            Some(Err(_)) => {
                self.note_failure(statement, vec![Text::key("function-faulty").with("word", name)])
            }
            None => {
                self.note_failure(statement, vec![Text::key("function-unknown").with("word", name)])
            }
        }
    }

    fn leave_function(&mut self, level: &mut Level, result: i32) {
        let left = std::iter::from_fn(|| self.stack.pop()).find_map(|frame| match frame {
            Frame::Body(body) => Some(body.function),
            Frame::Part(_) => None,
        });
        self.depth -= 1;
        let reply = |it: Rc<Function>| {
            Text::key("function-done").with("name", &it.name).with_count("result", result)
        };
        self.note_reply(|| left.map(reply).into_iter().collect());
        self.deliver(level, Some(result));
    }

    /// Hands the result of what has just ended to what began it.
    fn deliver(&mut self, level: &mut Level, result: Option<i32>) {
        let Some(Frame::Part(part)) = self.stack.last_mut() else { return };
        part.total = result.map(|it| it.saturating_add(part.total.unwrap_or(0))).or(part.total);
        if let (&Handler::Clause(Clause::Store(store)), Some(call)) =
            (&part.statement.parts()[part.index].0, part.call.take())
        {
            let statement = Rc::clone(&part.statement);
            let stored =
                level.sim.world.within(call.dimension, |world| store(world, &call, result));
            if let Some(Err(cause)) = stored {
                self.note_failure(&statement, vec![cause]);
                // What was to be stored has been lost, so its success is not the answer.
                self.reply_count *= usize::from(statement.location().is_some());
            }
        }
    }

    fn note_reply(&mut self, lines: impl FnOnce() -> Vec<Text>) {
        if self.depth == 0 {
            self.reply_count += 1;
            if self.reply_count <= ANSWER_LINES_MAX {
                self.replies.extend(lines());
            }
        }
    }

    fn note_failure(&mut self, statement: &Statement, causes: Vec<Text>) {
        let is_miss = causes.first().is_none_or(commands::is_miss);
        match statement.location() {
            // A miss must not hide a real error.
            None if !is_miss || self.refusal.is_empty() => self.refusal = causes,
            Some(_) if is_miss || self.is_unattended && !statement.is_first_error() => {}
            Some((path, number)) => {
                self.note_error(error_at(path, Some(*number), causes[0].clone()))
            }
            None => {}
        }
    }

    fn note_error(&mut self, error: FunctionError) {
        let is_new = self.errors.iter().all(|[location, _]| *location != error[0]);
        if self.is_unattended || is_new && self.errors.len() < ANSWER_LINES_MAX {
            self.errors.push(error);
        }
    }

    /// Ends all of the run: going on with the caller would only run away again.
    fn abort(&mut self, cause: Text) {
        let statement = self.stack.iter().rev().find_map(|frame| match frame {
            Frame::Part(part) => Some(Rc::clone(&part.statement)),
            Frame::Body(_) => None,
        });
        let statement = statement.or_else(|| match self.stack.first()? {
            Frame::Body(body) => body.function.statements.get(body.next.saturating_sub(1)).cloned(),
            Frame::Part(_) => None,
        });
        (self.stack, self.running, self.hold, self.reply_count, self.errors) = Default::default();
        if let Some(statement) = statement {
            self.note_failure(&statement, vec![cause]);
        }
    }
}
