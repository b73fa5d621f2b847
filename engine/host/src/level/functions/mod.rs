//! Command functions: which are in force, and sharing a tick's budget among those that the world
//! starts by itself.

mod commands;
mod library;
mod task;

use std::{
    collections::{BTreeSet, VecDeque},
    rc::Rc,
};

use loam_protocol::{ChatKind, Event, Privileges, Text};
use loam_sim::{Audience, commands::Tree};

use self::library::{Compiler, Function, Library, pack_of};
pub(super) use self::{commands::tree, library::Line, task::Task};
use super::{
    Level,
    runner::{Answer, Handler},
};
use crate::{
    function_files::{Fault, FunctionFiles},
    land::Hold,
};

/// What tagged and scheduled functions share in a tick. Those that have not ended go on in the next.
const STEPS_PER_TICK: u64 = 16_384;
/// Each gets this much, however much the others have taken, until the tick has had twice its due.
const SHARE_MIN: u64 = 512;
/// Further faults are not logged until the next load.
const REPORTS_MAX: usize = 100;
/// A failed reload names the first so many.
const LISTED_FAULTS_MAX: usize = 8;

pub(super) struct Functions {
    library: Library,
    own_commands: Tree<Handler>,
    reloading: Option<Compiler>,
    is_load_due: bool,
    /// A function has one at a time, so a slow one misses its next starts.
    runs: VecDeque<Run>,
    reports: usize,
}

struct Run {
    name: Rc<str>,
    reason: Reason,
    task: Task,
}

#[derive(Clone, Copy, PartialEq)]
enum Reason {
    Load,
    Tick,
    Schedule,
}

impl Functions {
    pub(super) fn new() -> Self {
        let (library, reloading, is_load_due, runs, reports) = Default::default();
        Self { library, own_commands: commands::own_tree(), reloading, is_load_due, runs, reports }
    }

    pub(super) fn exists(&self, name: &str) -> bool {
        self.library.by_name.contains_key(name)
    }

    /// `tick` functions alone keep no empty room awake.
    pub(super) fn is_busy(&self) -> bool {
        self.runs.iter().any(|run| run.reason != Reason::Tick)
    }

    pub(super) fn holds(&self) -> impl Iterator<Item = &Hold> {
        self.runs.iter().filter_map(|run| run.task.hold())
    }

    pub(super) fn call_off(&mut self) {
        self.runs.clear();
    }
}

impl Level {
    /// For a world that is opening. A function with a fault is left out, and the others run.
    pub(crate) fn open_functions(&mut self, files: FunctionFiles) {
        let mut compiler = Compiler::new(files);
        while !compiler.advance(self) {}
        self.install(compiler.library);
        compiler.faults.into_iter().for_each(|fault| self.report_fault(fault));
    }

    pub(crate) fn begin_reloading_functions(&mut self, files: FunctionFiles) {
        self.functions.reloading = Some(Compiler::new(files));
    }

    /// `None` while there is more to read. After a fault, nothing has changed.
    pub(crate) fn advance_reloading(&mut self) -> Option<Answer> {
        let Some(mut compiler) = self.functions.reloading.take() else {
            return Some(Ok(Vec::new()));
        };
        if !compiler.advance(self) {
            self.functions.reloading = Some(compiler);
            return None;
        }
        let Compiler { library, faults, .. } = compiler;
        if !faults.is_empty() {
            let heading = Text::key("reload-functions-failed").with_count("count", faults.len());
            let line =
                |fault: Fault| Text::Plain(fault.map(|it| self.english.translate(&it)).join(" "));
            let listed = faults.into_iter().take(LISTED_FAULTS_MAX).map(line);
            return Some(Err([heading].into_iter().chain(listed).collect()));
        }
        let count = library.by_name.len();
        let is_news = count > 0 || !self.functions.library.by_name.is_empty();
        self.install(library);
        Some(Ok(Vec::from_iter(
            is_news.then(|| Text::key("reload-functions").with_count("count", count)),
        )))
    }

    fn install(&mut self, library: Library) {
        let (functions, scripts) = (&mut self.functions, &mut self.sim.world.scripts);
        scripts.function_names = library.by_name.keys().cloned().collect();
        (functions.library, functions.is_load_due, functions.reports) = (library, true, 0);
        // The reload may be the cure for one of these.
        functions.runs.retain(|run| run.reason == Reason::Schedule);
    }

    /// To the log, and to operators, who in a window have no other way to see it.
    fn report_fault(&mut self, fault: Fault) {
        self.functions.reports += 1;
        let lines = match self.functions.reports {
            ..=REPORTS_MAX => fault.to_vec(),
            count if count == REPORTS_MAX + 1 => vec![Text::key("function-faults-many")],
            _ => return,
        };
        tracing::warn!(
            "{}",
            Vec::from_iter(lines.iter().map(|it| self.english.translate(it))).join(" ")
        );
        for id in Vec::from_iter(self.sessions.keys().copied()) {
            if self.caller(Some(id)).privileges.contains(Privileges::SERVER) {
                for line in &lines {
                    self.sim
                        .world
                        .send(Audience::Player(id), Event::Chat(ChatKind::Error, line.clone()));
                }
            }
        }
    }

    pub(super) fn run_functions(&mut self) {
        let mut busy =
            BTreeSet::from_iter(self.functions.runs.iter().map(|run| Rc::clone(&run.name)));
        let mut steps = 0;
        if std::mem::take(&mut self.functions.is_load_due) {
            self.start(self.functions.library.on_load.clone(), Reason::Load, &mut busy);
        }
        // A pack's functions can count on its `load` functions having ended, and wait for no other's.
        let loading = self.functions.runs.iter().filter(|run| run.reason == Reason::Load);
        let loading = BTreeSet::from_iter(loading.map(|run| pack_of(&run.name).to_owned()));
        let is_ready = |name: &str| !loading.contains(pack_of(name));
        let on_tick = self.functions.library.on_tick.iter().filter(|it| is_ready(&it.name));
        self.start(on_tick.cloned().collect(), Reason::Tick, &mut busy);
        let due = self.take_due_functions(|name| is_ready(name) && !busy.contains(name));
        self.start(due, Reason::Schedule, &mut busy);
        // The second round shares out what the first has left.
        for _ in 0..2 {
            if steps < STEPS_PER_TICK {
                steps = self.give_turns(steps);
            }
        }
    }

    fn start(
        &mut self,
        functions: Vec<Rc<Function>>,
        reason: Reason,
        busy: &mut BTreeSet<Rc<str>>,
    ) {
        for function in functions.into_iter().filter(|it| busy.insert(Rc::clone(&it.name))) {
            let (name, task) = (Rc::clone(&function.name), Task::of_function(self, function));
            self.functions.runs.push_back(Run { name, reason, task });
        }
    }

    fn take_due_functions(&mut self, may_start: impl Fn(&str) -> bool) -> Vec<Rc<Function>> {
        let now = self.sim.world.game_time();
        let scheduled = &mut self.sim.world.scripts.record.scheduled;
        let due =
            Vec::from_iter(scheduled.extract_if(.., |name, due| *due <= now && may_start(name)));
        let find = |(name, _): (String, _)| {
            let function = self.functions.library.by_name.get(&name).cloned().and_then(Result::ok);
            if function.is_none() {
                self.report_fault([
                    Text::plain("schedule:"),
                    Text::key("function-unknown").with("word", name),
                ]);
            }
            function
        };
        due.into_iter().filter_map(find).collect()
    }

    /// Takes and returns the tick's steps so far. Those that get no turn are first in the next tick.
    fn give_turns(&mut self, mut steps: u64) -> u64 {
        for waiting in (1..=self.functions.runs.len() as u64).rev() {
            let Some(mut run) = self.functions.runs.pop_front_if(|_| steps < 2 * STEPS_PER_TICK)
            else {
                break;
            };
            let share = STEPS_PER_TICK.saturating_sub(steps) / waiting;
            steps += run.task.run(self, share.max(SHARE_MIN));
            if !run.task.is_done() {
                self.functions.runs.push_back(run);
            }
        }
        steps
    }
}
