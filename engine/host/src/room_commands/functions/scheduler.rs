//! Sharing a tick's budget among the functions that the world starts by itself: those tagged `@load` or `@tick`, and scheduled ones.

use std::{
    collections::{BTreeSet, VecDeque},
    rc::Rc,
};

use loam_protocol::Text;

use super::{
    library::{Function, Library, pack_of},
    task::Task,
};
use crate::{land::Hold, level::Level};

/// What tagged and scheduled functions share in a tick. Runs that have not ended go on in the next.
const STEPS_PER_TICK: u64 = 16_384;
/// Each run gets this much, however much the others have taken, until the tick has had twice its budget.
const SHARE_MIN: u64 = 512;

#[derive(Default)]
pub(in crate::room_commands) struct Scheduler {
    is_load_due: bool,
    /// A function has one run at a time, so a slow one misses its next starts.
    runs: VecDeque<Run>,
}

struct Run {
    name: Rc<str>,
    trigger: Trigger,
    task: Task,
}

#[derive(Clone, Copy, PartialEq)]
enum Trigger {
    Load,
    Tick,
    Schedule,
}

impl Scheduler {
    /// `@tick` functions alone keep no empty room awake.
    pub(in crate::room_commands) fn is_busy(&self) -> bool {
        self.runs.iter().any(|run| run.trigger != Trigger::Tick)
    }

    pub(in crate::room_commands) fn holds(&self) -> impl Iterator<Item = &Hold> {
        self.runs.iter().filter_map(|run| run.task.hold())
    }

    pub(in crate::room_commands) fn cancel_all(&mut self) {
        self.runs.clear();
    }

    /// For a new library. Runs of tagged functions end, since the reload may be what mends one.
    pub(in crate::room_commands) fn restart(&mut self) {
        self.is_load_due = true;
        self.runs.retain(|run| run.trigger == Trigger::Schedule);
    }

    pub(in crate::room_commands) fn run(&mut self, level: &mut Level, library: &mut Library) {
        let mut busy = BTreeSet::from_iter(self.runs.iter().map(|run| Rc::clone(&run.name)));
        if std::mem::take(&mut self.is_load_due) {
            self.start(level, library.on_load(), Trigger::Load, &mut busy);
        }
        // A pack's functions can count on its `load` functions having ended, and wait for no other's.
        let loading = self.runs.iter().filter(|run| run.trigger == Trigger::Load);
        let loading = BTreeSet::from_iter(loading.map(|run| pack_of(&run.name).to_owned()));
        let is_ready = |name: &str| !loading.contains(pack_of(name));
        let on_tick = library.on_tick().filter(|function| is_ready(&function.name));
        self.start(level, on_tick, Trigger::Tick, &mut busy);
        let due = take_due(level, library, |name| is_ready(name) && !busy.contains(name));
        self.start(level, due.iter(), Trigger::Schedule, &mut busy);

        // The second round shares out what the first has left.
        let mut steps = 0;
        for _ in 0..2 {
            if steps < STEPS_PER_TICK {
                steps = self.give_turns(level, library, steps);
            }
        }
    }

    fn start<'a>(
        &mut self,
        level: &Level,
        functions: impl Iterator<Item = &'a Rc<Function>>,
        trigger: Trigger,
        busy: &mut BTreeSet<Rc<str>>,
    ) {
        for function in functions {
            if busy.insert(Rc::clone(&function.name)) {
                let task = Task::of_function(level, Rc::clone(function));
                self.runs.push_back(Run { name: Rc::clone(&function.name), trigger, task });
            }
        }
    }

    /// Takes and returns the tick's steps so far. Runs that get no turn are first in the next tick.
    fn give_turns(&mut self, level: &mut Level, library: &mut Library, mut steps: u64) -> u64 {
        for waiting in (1..=self.runs.len() as u64).rev() {
            let Some(mut run) = self.runs.pop_front_if(|_| steps < 2 * STEPS_PER_TICK) else {
                break;
            };
            let share = STEPS_PER_TICK.saturating_sub(steps) / waiting;
            steps += run.task.run(level, library, share.max(SHARE_MIN));
            if !run.task.is_done() {
                self.runs.push_back(run);
            }
        }
        steps
    }
}

/// Takes the scheduled functions whose time has come out of the world.
fn take_due(
    level: &mut Level,
    library: &mut Library,
    may_start: impl Fn(&str) -> bool,
) -> Vec<Rc<Function>> {
    let now = level.sim.world.game_time();
    let scheduled = &mut level.sim.world.scripts.record.scheduled;
    let mut functions = Vec::new();
    for (name, _) in
        Vec::from_iter(scheduled.extract_if(.., |name, due| *due <= now && may_start(name)))
    {
        match library.get(&name) {
            Some(Ok(function)) => functions.push(Rc::clone(function)),
            _ => library.report_error(
                level,
                [Text::plain("schedule:"), Text::key("function-unknown").with("word", name)],
            ),
        }
    }
    functions
}
