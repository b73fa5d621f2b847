//! The console's queue of commands, and their answers.

use std::collections::VecDeque;

use crossbeam::channel::Sender;
use loam_protocol::{CHAT_CHARS_MAX, RoomId, Text, clean_line};

use super::{
    env::Env,
    rooms::{MAIN_ROOM, RoomEntry, Rooms},
};
use crate::{
    messages::{Answer, Line, Requester, ToRoom},
    secrets::without_secrets,
};

pub(crate) struct ConsoleQueue {
    /// The room that the console is in.
    room: RoomId,
    lines: VecDeque<String>,
    /// How many lines have gone to the room, which runs them in order and so can be sent many at once.
    lines_in_room: usize,
    /// Whether a command of the lobby's is under way, so that nothing else may begin.
    is_waiting: bool,
    /// Whether that command waits for the console's room, as for a replay, a preload or a reload.
    is_waiting_for_room: bool,
    replies: Vec<Reply>,
    /// Each script takes its turn when the console has no command under way.
    scripts: VecDeque<Script>,
    /// The script whose turn it is, and the room that the console then goes back to.
    script: Option<(Script, RoomId)>,
}

/// What a command of the console has answered, in English: its lines, or those that say why it failed.
pub type Reply = Result<Vec<String>, Vec<String>>;

/// Commands from elsewhere, which borrow the console. They begin in the main room, and end with the
/// first that fails.
pub(crate) struct Script {
    pub(crate) source: ScriptSource,
    pub(crate) lines: VecDeque<String>,
    pub(crate) answers: Sender<Result<Vec<Line>, Vec<Line>>>,
}

#[derive(Clone, Copy)]
pub(crate) enum ScriptSource {
    Shell,
    /// Its last line is the command, and any before that only leads to the room.
    Api,
}

impl Script {
    /// Call once the line has been taken from the script.
    fn log(&self, room: Option<&RoomEntry>, line: &str) {
        let (room, command) = (room.map(RoomEntry::name), without_secrets(line));
        let lead = match self.source {
            ScriptSource::Shell => "--command",
            ScriptSource::Api if self.lines.is_empty() => "the API ran",
            ScriptSource::Api => return,
        };
        tracing::info!(event = "command", room, command, "{lead} {command}");
    }
}

impl ConsoleQueue {
    pub(crate) fn new() -> Self {
        Self {
            room: MAIN_ROOM,
            lines: VecDeque::new(),
            lines_in_room: 0,
            is_waiting: false,
            is_waiting_for_room: false,
            replies: Vec::new(),
            scripts: VecDeque::new(),
            script: None,
        }
    }

    pub(crate) fn room(&self) -> RoomId {
        self.room
    }

    pub(crate) fn move_to(&mut self, room: RoomId) {
        self.room = room;
    }

    /// Blank lines and those that start with `#` are ignored.
    pub(crate) fn submit(&mut self, line: &str) {
        let line = clean_line(line, CHAT_CHARS_MAX);
        if !line.is_empty() && !line.starts_with('#') {
            self.lines.push_back(line);
        }
    }

    /// A script that stops the server, or cancels, does not wait for what the console is running.
    pub(crate) fn submit_script(&mut self, env: &Env, rooms: &Rooms, mut script: Script) {
        for line in &mut script.lines {
            *line = clean_line(line, CHAT_CHARS_MAX);
        }
        let is =
            |line: &String, name: &str| line.trim_start_matches('/').eq_ignore_ascii_case(name);
        // `cancel all` stays in the script, to go to the room once the console is free.
        let cancels_all = script.lines.front().is_some_and(|line| is(line, "cancel all"));
        let cancels = script.lines.pop_front_if(|line| is(line, "cancel")).is_some();
        if !cancels && !cancels_all && !script.lines.iter().any(|line| is(line, "stop")) {
            return self.scripts.push_back(script);
        }
        if cancels {
            script.log(rooms.get(self.room), "cancel");
            let done = Text::key("cancel-done").with_count("count", self.lines_in_room);
            _ = script.answers.send(Ok(vec![Line { english: env.translate(&done), source: done }]));
        }
        if let Some(room) = rooms.get(self.room).filter(|_| self.lines_in_room > 0) {
            room.send(ToRoom::CancelConsoleCommands);
        }
        self.scripts.push_front(script);
    }

    /// The next line that may begin now. It counts as under way until it has been [answered](Self::answer).
    pub(crate) fn take_next(
        &mut self,
        rooms: &Rooms,
        is_room_command: impl Fn(&str) -> bool,
    ) -> Option<String> {
        if self.is_waiting {
            return None;
        }
        let is_room_command = is_room_command(self.next_lines()?.front()?);
        let room = rooms.get(self.room);
        if is_room_command && room.is_some() {
            self.lines_in_room += 1;
        } else if self.lines_in_room > 0 || room.is_some_and(|room| room.is_travelling()) {
            // A script must not fail just because it caught its room on the move.
            return None;
        } else {
            self.is_waiting = true;
        }
        match &mut self.script {
            Some((script, _)) => script.lines.pop_front().inspect(|line| script.log(room, line)),
            None => self.lines.pop_front().inspect(|line| {
                let (room, command) = (room.map(RoomEntry::name), without_secrets(line));
                tracing::debug!(event = "command", room, command, "the console ran {command}");
            }),
        }
    }

    /// Notes that a request has been passed to the requester's room, in case that closes before it answers.
    pub(crate) fn note_passed_to_room(&mut self, requester: Requester) {
        self.is_waiting_for_room |= requester == Requester::Console;
    }

    /// Ends the oldest command that is under way.
    pub(crate) fn answer(&mut self, env: &Env, answer: Answer) {
        let line = |source| Line { english: env.translate(&source), source };
        let english = |lines: Vec<Text>| Vec::from_iter(lines.into_iter().map(line));
        self.answer_in_english(answer.map(english).map_err(english));
    }

    pub(crate) fn answer_in_english(&mut self, reply: Result<Vec<Line>, Vec<Line>>) {
        if self.is_waiting {
            (self.is_waiting, self.is_waiting_for_room) = (false, false);
        } else {
            self.lines_in_room = self.lines_in_room.saturating_sub(1);
        }
        let Some((script, _)) = &mut self.script else { return self.replies.push(words_of(reply)) };
        let has_failed = reply.is_err();
        if script.answers.send(reply).is_err() || has_failed {
            script.lines.clear();
        }
    }

    /// Fails the commands that a room has taken with it when it closed.
    pub(crate) fn note_room_closed(&mut self, env: &Env, room: RoomId) {
        if room == self.room {
            for _ in 0..self.lines_in_room + usize::from(self.is_waiting_for_room) {
                self.answer(env, Err(vec![Text::key("command-called-off")]));
            }
        }
    }

    pub(crate) fn pending(&self) -> usize {
        self.lines.len() + self.lines_in_room + usize::from(self.is_waiting)
    }

    pub(crate) fn take_replies(&mut self) -> Vec<Reply> {
        std::mem::take(&mut self.replies)
    }

    /// A script's lines are given out one at a time, so that none follows a failure.
    fn next_lines(&mut self) -> Option<&mut VecDeque<String>> {
        if self.lines_in_room == 0 {
            if let Some((_, home)) = self.script.take_if(|(script, _)| script.lines.is_empty()) {
                self.room = home;
            }
            if self.script.is_none()
                && let Some(script) = self.scripts.pop_front()
            {
                self.script = Some((script, std::mem::replace(&mut self.room, MAIN_ROOM)));
            }
        }
        match &mut self.script {
            Some((script, _)) => (self.lines_in_room == 0).then_some(&mut script.lines),
            None => self.scripts.is_empty().then_some(&mut self.lines),
        }
    }
}

pub(crate) fn words_of(answer: Result<Vec<Line>, Vec<Line>>) -> Reply {
    let words = |lines: Vec<Line>| Vec::from_iter(lines.into_iter().map(|it| it.english));
    answer.map(words).map_err(words)
}

/// For a program that reads one answer for each command, a failure is one line.
pub fn reply_lines(reply: Reply) -> Vec<String> {
    reply.unwrap_or_else(|causes| vec![format!("error: {}", causes.join(" | ").replace('\n', " "))])
}
