//! Each caller's queue of commands. They finish one after another, and none holds up the tick.

use std::collections::{BTreeMap, VecDeque};

use loam_commands::{WORLD, command_name, without_own_prefix};
use loam_protocol::{ChatKind, EntityId, Event, Text};
use loam_sim::{Audience, Cause, commands::Scope};

use super::{
    continuation::{Continuation, WORK_PER_TICK_MAX},
    functions::{Library, Parser, Task},
    handler::Handler,
    scheduled_secrets::reveal_secret,
};
use crate::{
    land::Hold,
    level::Level,
    messages::{Answer, Line, Requester, ToLobby},
    secrets::log_refusal,
};

/// A player's further commands are refused while this many wait.
const QUEUED_COMMANDS_MAX: usize = 64;
/// Steps of one caller's commands in a tick. The rest wait for the next.
const STEPS_PER_TICK_MAX: usize = 512;
/// Steps of the functions that one caller has typed, in a tick. The rest wait for the next.
const TASK_STEPS_PER_TICK_MAX: u64 = 8192;

/// No game's command of the same name is asked first, so that staff can always keep order.
const MODERATION: [&str; 3] = ["history", "rollback", "player"];

/// Who has given a command. Sources take their turns in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CommandSource {
    /// `schedule`, whose commands have the console's rights and answer into the log.
    Timer,
    Console,
    Player(EntityId),
}

#[derive(Default)]
pub(super) struct Queues(BTreeMap<CommandSource, Queue>);

#[derive(Default)]
struct Queue {
    lines: VecDeque<String>,
    /// The line that is running.
    line: String,
    running: Option<Running>,
    /// The land that a single running command has asked for.
    hold: Option<Hold>,
    task_steps_left: u64,
}

enum Running {
    Command(Continuation),
    /// A line that is more than one call.
    Task(Box<Task>),
}

impl Queues {
    pub(super) fn submit(&mut self, level: &mut Level, source: CommandSource, line: &str) {
        // `cancel` must not wait behind the commands that it cancels.
        let words =
            Vec::from_iter(line.trim_start_matches('/').split_whitespace().map(str::to_lowercase));
        let rights = level.rights(source.player());
        let may_cancel_all = rights.privileges.contains(WORLD)
            || ["cancel", "cancel all"].iter().any(|&it| rights.commands.contains(it));
        let cancelled = match &Vec::from_iter(words.iter().map(String::as_str))[..] {
            ["cancel"] => vec![source],
            ["cancel", "all"] if may_cancel_all => self.0.keys().copied().collect(),
            _ => {
                // The console's lines are bounded by whoever feeds them.
                let waiting = self.0.get(&source).map_or(0, |queue| queue.lines.len());
                if source.player().is_some() && waiting >= QUEUED_COMMANDS_MAX {
                    return source.answer(level, Err(vec![Text::key("chat-too-fast")]));
                }
                return self.push(source, line);
            }
        };
        let count: usize = cancelled.into_iter().map(|other| self.cancel(level, other)).sum();
        source.answer(level, Ok(vec![Text::key("cancel-done").with_count("count", count)]));
    }

    pub(super) fn push(&mut self, source: CommandSource, line: &str) {
        self.0.entry(source).or_default().lines.push_back(line.to_owned());
    }

    /// Ends the commands of one source, under way or waiting, and returns how many there were.
    pub(super) fn cancel(&mut self, level: &mut Level, source: CommandSource) -> usize {
        let count = self.0.remove(&source).map_or(0, |queue| queue.len());
        for _ in 0..count {
            source.answer(level, Err(vec![Text::key("command-cancelled")]));
        }
        count
    }

    /// Scheduled commands that have not begun go back into the world, to be saved with it.
    pub(super) fn end_play(&mut self, level: &mut Level) {
        let mut queues = std::mem::take(&mut self.0);
        level.sim.put_back_commands(queues.remove(&CommandSource::Timer).unwrap_or_default().lines);
        for _ in 0..queues.get(&CommandSource::Console).map_or(0, Queue::len) {
            CommandSource::Console.answer(level, Err(vec![Text::key("command-called-off")]));
        }
    }

    pub(super) fn forget(&mut self, player: EntityId) {
        self.0.remove(&CommandSource::Player(player));
    }

    pub(super) fn is_busy(&self) -> bool {
        !self.0.is_empty()
    }

    pub(super) fn holds(&self) -> impl Iterator<Item = &Hold> {
        self.0.values().filter_map(|queue| match &queue.running {
            Some(Running::Task(task)) => task.hold(),
            _ => queue.hold.as_ref(),
        })
    }

    /// Gives each source its turn.
    pub(super) fn run(&mut self, level: &mut Level, parser: &Parser, library: &mut Library) {
        self.0.retain(|&source, queue| {
            queue.task_steps_left = TASK_STEPS_PER_TICK_MAX;
            for _ in 0..STEPS_PER_TICK_MAX {
                if !queue.step(level, source, parser, library) {
                    break;
                }
            }
            queue.len() > 0
                && source.player().is_none_or(|id| level.viewers.recipient(id).is_some())
        });
    }
}

impl Queue {
    /// Counts the running command too.
    fn len(&self) -> usize {
        self.lines.len() + usize::from(self.running.is_some())
    }

    /// Returns whether more can be done in this tick.
    fn step(
        &mut self,
        level: &mut Level,
        source: CommandSource,
        parser: &Parser,
        library: &mut Library,
    ) -> bool {
        match self.running.take() {
            None => {
                let Some(line) = self.lines.pop_front() else { return false };
                let begun = begin(level, source, &line, parser, library);
                self.running = Some(
                    begun.unwrap_or_else(|lines| Running::Command(Continuation::Done(Err(lines)))),
                );
                self.line = line;
            }
            Some(Running::Task(mut task)) => {
                let steps = task.run(level, library, self.task_steps_left);
                self.task_steps_left = self.task_steps_left.saturating_sub(steps);
                if !task.is_done() {
                    self.running = Some(Running::Task(task));
                    return false;
                }
                self.finish(level, source, task.into_answer());
            }
            Some(Running::Command(Continuation::Done(answer))) => {
                self.finish(level, source, answer)
            }
            Some(Running::Command(command)) => {
                let must_wait = command.awaited().is_some() && level.work() >= WORK_PER_TICK_MAX;
                let (command, has_advanced) = if must_wait {
                    (command, false)
                } else {
                    let cause = source.cause(level);
                    command.advance(level, &mut self.hold, &cause)
                };
                self.running = Some(Running::Command(command));
                return has_advanced;
            }
        }
        true
    }

    fn finish(&mut self, level: &mut Level, source: CommandSource, answer: Answer) {
        self.hold = None;
        if let Err(reasons) = &answer
            && let Some(player) = source.player().and_then(|id| level.sim.world.player(id))
        {
            log_refusal(player.name.as_str(), None, &self.line, reasons);
        }
        source.answer(level, answer);
    }
}

/// Parses a line and starts it.
fn begin(
    level: &mut Level,
    source: CommandSource,
    line: &str,
    parser: &Parser,
    library: &Library,
) -> Result<Running, Vec<Text>> {
    let typed = loam_commands::without_slash(line);
    if without_own_prefix(line).is_none()
        && !MODERATION.iter().any(|it| it.eq_ignore_ascii_case(command_name(line)))
        && source != CommandSource::Timer
        && let Some(answer) = level.sim.offer_command(source.player(), typed)
    {
        return Ok(Running::Command(Continuation::Done(answer)));
    }
    let revealed = if source == CommandSource::Timer { reveal_secret(level, line)? } else { None };
    let (caller, cause) = (level.caller(source.player()), source.cause(level));
    let mut statement = parser.parse(
        level,
        revealed.as_deref().unwrap_or(line),
        (&*level.rights(caller.player)).into(),
        None,
    )?;
    statement.link("", |name| library.contains(name)).map_err(|reason| vec![reason])?;
    let command = match statement.parts() {
        [(Handler::Lobby(id), draft)] => {
            level.lobby().send(match source.player().and_then(|id| level.viewers.recipient(id)) {
                Some(to) => ToLobby::Command(to.member, line.to_owned()),
                // This runs with the console's rights.
                None if source == CommandSource::Timer => {
                    ToLobby::ScheduledCommand(*id, draft.clone().into_arguments())
                }
                None => return Err(vec![Text::key("command-incomplete")]),
            });
            Continuation::Done(Ok(Vec::new()))
        }
        [(handler @ (Handler::World(_) | Handler::Level(_)), draft)] if !draft.fans_out() => {
            let world = &mut level.sim.world;
            let mut calls = draft
                .bind(caller, Scope::of(world, caller.player), world)
                .map_err(|reason| vec![reason])?;
            handler.run(level, &calls.next().expect("binding gives at least one call"), cause)
        }
        _ => {
            return Ok(Running::Task(Box::new(Task::of_statement(
                level, statement, caller, cause,
            ))));
        }
    };
    Ok(Running::Command(command))
}

impl CommandSource {
    fn player(self) -> Option<EntityId> {
        if let Self::Player(id) = self { Some(id) } else { None }
    }

    fn cause(self, level: &Level) -> Cause {
        let player = self.player().and_then(|id| level.sim.world.player(id));
        player.map_or(Cause::Console, |player| Cause::Player(player.name.clone()))
    }

    fn answer(self, level: &mut Level, answer: Answer) {
        let requester = match self {
            Self::Timer => Requester::Timer(level.lobby().room()),
            Self::Console => Requester::Console,
            Self::Player(id) => {
                let kind = if answer.is_ok() { ChatKind::Notice } else { ChatKind::Error };
                let (Ok(lines) | Err(lines)) = answer;
                for line in lines {
                    level.sim.world.send(Audience::Player(id), Event::Chat(kind, line));
                }
                return;
            }
        };
        let english = |lines: Vec<Text>| {
            // An error's `FILE:LINE:` stays on one line with its cause.
            let is_location =
                |line: &Text| matches!(line, Text::Plain(text) if text.ends_with(':'));
            let line = |parts: &[Text]| Line {
                english: Vec::from_iter(parts.iter().map(|part| level.translate(part))).join(" "),
                source: parts[parts.len() - 1].clone(),
            };
            Vec::from_iter(lines.chunk_by(|line, _| is_location(line)).map(line))
        };
        let answer = answer.map(english).map_err(english);
        level.lobby().send(match requester {
            Requester::Console => ToLobby::ConsoleAnswer(answer),
            _ => {
                let plain = |lines: Vec<Line>| {
                    lines.into_iter().map(|it| Text::Plain(it.english)).collect()
                };
                ToLobby::Answer(requester, answer.map(plain).map_err(plain))
            }
        });
    }
}
