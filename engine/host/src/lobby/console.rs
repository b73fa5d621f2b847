//! The console's queue, and giving answers to whoever asked.

use std::collections::VecDeque;

use crossbeam::channel::Sender;
use loam_protocol::{
    CHAT_CHARS_MAX, ChatKind, Completions, LobbyEvent, Privileges, RoomId, Text, clean_line,
};

use super::{Lobby, MAIN_ROOM};
use crate::secrets::without_secrets;
use crate::{
    messages::Answer,
    messages::{Requester, ToRoom},
    room::RoomHandle,
};

pub(super) struct Console {
    pub(super) room: RoomId,
    lines: VecDeque<String>,
    /// Lines that have gone to the room, which runs them in order and so can be sent many at once.
    with_room: usize,
    /// A command of the server's is under way, and nothing else may begin.
    is_waiting: bool,
    /// It waits for a replay or a preloading, in its room.
    pub(super) is_on_errand: bool,
    /// Answers to anybody, until what their commands changed is stored.
    held: Vec<(Requester, Vec<Text>)>,
    replies: Vec<Reply>,
    /// Each takes its turn when the console has no command under way.
    scripts: VecDeque<Script>,
    /// The one whose turn it is, and the room that the console then goes back to.
    script: Option<(Script, RoomId)>,
}

/// What a command of the console has answered, in English: its lines, or those that say why it failed.
pub type Reply = Result<Vec<String>, Vec<String>>;

/// Commands from elsewhere, which borrow the console. They begin in the main room, and end with the
/// first that fails.
pub(crate) struct Script {
    pub(crate) lines: VecDeque<String>,
    pub(crate) answers: Sender<Reply>,
}

impl Default for Console {
    fn default() -> Self {
        let (lines, with_room, is_waiting, is_on_errand, held, replies, scripts, script) =
            Default::default();
        Self {
            room: MAIN_ROOM,
            lines,
            with_room,
            is_waiting,
            is_on_errand,
            held,
            replies,
            scripts,
            script,
        }
    }
}

impl Console {
    /// A script's lines are given out one at a time, so that none follows a failure.
    fn next_lines(&mut self) -> Option<&mut VecDeque<String>> {
        if self.with_room == 0 {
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
            Some((script, _)) => (self.with_room == 0).then_some(&mut script.lines),
            None => self.scripts.is_empty().then_some(&mut self.lines),
        }
    }

    /// `Some` if it would wait for ever, were that room gone.
    pub(super) fn awaited_room(&self, room: RoomId) -> Option<Requester> {
        (self.is_on_errand && self.room == room).then_some(Requester::Console)
    }
}

impl Lobby {
    /// Blank lines and those that start with `#` are passed over.
    pub(crate) fn submit(&mut self, line: &str) {
        let line = clean_line(line, CHAT_CHARS_MAX);
        if !line.is_empty() && !line.starts_with('#') {
            self.console.lines.push_back(line);
        }
    }

    /// One that stops the server, or cancels, does not wait for what the console is running.
    pub(crate) fn submit_script(&mut self, mut script: Script) {
        script.lines.iter_mut().for_each(|line| *line = clean_line(line, CHAT_CHARS_MAX));
        let is =
            |line: &String, name: &str| line.trim_start_matches('/').eq_ignore_ascii_case(name);
        let is_for_all = script.lines.front().is_some_and(|line| is(line, "cancel all"));
        // That one stays, to go to the room once the console is free.
        let cancels = script.lines.pop_front_if(|line| is(line, "cancel")).is_some();
        if !cancels && !is_for_all && !script.lines.iter().any(|line| is(line, "stop")) {
            return self.console.scripts.push_back(script);
        }
        if cancels {
            let done = Text::key("cancel-done").with_count("count", self.console.with_room);
            _ = script.answers.send(Ok(vec![self.english.translate(&done)]));
        }
        if let Some(room) = self.console_handle().filter(|_| self.console.with_room > 0) {
            room.send(ToRoom::CancelConsoleCommands);
        }
        self.console.scripts.push_front(script);
    }

    /// The console's room knows its world's commands, and the names of what is in it.
    pub(crate) fn complete(&self, line: String, answer: Sender<Completions>) {
        if let Some(room) = self.console_handle() {
            return room.send(ToRoom::Complete(line, answer));
        }
        let names = self.tree.names(Privileges::all()).into_iter();
        let options = names.filter(|name| name.starts_with(&line)).map(str::to_owned).collect();
        _ = answer.send(Completions { line, options, ..Completions::default() });
    }

    pub(crate) fn pending_commands(&self) -> usize {
        self.console.lines.len() + self.console.with_room + usize::from(self.console.is_waiting)
    }

    pub(crate) fn take_replies(&mut self) -> Vec<Reply> {
        std::mem::take(&mut self.console.replies)
    }

    pub(crate) fn console_handle(&self) -> Option<&RoomHandle> {
        self.halls.get(&self.console.room).map(|hall| &hall.handle)
    }

    pub(crate) fn console_handle_mut(&mut self) -> Option<&mut RoomHandle> {
        self.halls.get_mut(&self.console.room).map(|hall| &mut hall.handle)
    }

    pub(super) fn run_console(&mut self) {
        while !self.console.is_waiting
            && !self.is_stopping
            && let Some(line) = self.console.next_lines().and_then(|lines| lines.front().cloned())
        {
            // A script must not fail just because it caught its room on the move.
            let is_travelling =
                self.halls.get(&self.console.room).is_some_and(|it| it.traveller.is_some());
            if self.room_for(Requester::Console, &line).is_some() {
                self.console.with_room += 1;
            } else if self.console.with_room == 0 && !is_travelling {
                self.console.is_waiting = true;
            } else {
                break;
            }
            match &mut self.console.script {
                Some((script, _)) => script.lines.pop_front(),
                None => self.console.lines.pop_front(),
            };
            let command = without_secrets(&line);
            tracing::debug!(event = "command", command, "the console ran {command}");
            self.run_command(Requester::Console, line);
            self.save_records();
        }
    }

    pub(super) fn save_records(&mut self) {
        if !self.records.save(self.now) {
            return;
        }
        self.release_held_answers();
        let is_stored = !self.records.accounts.is_empty() && self.records.failure.is_none();
        if is_stored
            && self.settings.owner.is_none()
            && !std::mem::replace(&mut self.has_noted_accounts, true)
            && let Err(cause) = self.data.note_accounts()
        {
            tracing::warn!("{cause}");
        }
    }

    /// If storing fails, the answer becomes an error that says so.
    pub(super) fn answer_once_stored(&mut self, requester: Requester, lines: Vec<Text>) {
        self.console.held.push((requester, lines));
    }

    pub(super) fn release_held_answers(&mut self) {
        for (requester, lines) in std::mem::take(&mut self.console.held) {
            // The cause may name the server's files.
            let answer = match (&self.records.failure, self.demand(requester, Privileges::SERVER)) {
                (None, _) => Ok(lines),
                (Some(cause), Ok(())) => {
                    Err([lines, vec![Text::key("records-unstored"), Text::plain(cause)]].concat())
                }
                (Some(_), Err(_)) => Err([lines, vec![Text::key("records-unstored")]].concat()),
            };
            self.answer(requester, answer);
        }
    }

    /// For the lines that a room took with it when it closed.
    pub(super) fn call_off_console(&mut self, room: RoomId) {
        if room != self.console.room {
            return;
        }
        for _ in 0..self.console.with_room {
            self.answer(Requester::Console, Err(vec![Text::key("command-called-off")]));
        }
    }

    pub(super) fn answer(&mut self, requester: Requester, answer: Answer) {
        match (requester, requester.member().and_then(|id| self.members.get(&id)), answer) {
            (Requester::Console, _, answer) if self.console.is_waiting => {
                (self.console.is_waiting, self.console.is_on_errand) = (false, false);
                self.reply(answer);
            }
            (Requester::Console, _, answer) => {
                self.console.with_room = self.console.with_room.saturating_sub(1);
                self.reply(answer);
            }
            (Requester::Timer(room), _, Ok(lines) | Err(lines)) => {
                let name = self.halls.get(&room).map_or("", |hall| &hall.name);
                lines
                    .iter()
                    .for_each(|line| tracing::info!("{name}: {}", self.english.translate(line)));
            }
            (Requester::Chat(_), Some(member), Ok(lines)) => {
                lines.into_iter().for_each(|it| member.tell(ChatKind::Notice, it))
            }
            (Requester::Chat(_), Some(member), Err(lines)) => {
                lines.into_iter().for_each(|it| member.tell(ChatKind::Error, it))
            }
            (Requester::Menu(_), Some(member), Err(lines)) => {
                lines.into_iter().for_each(|it| member.send(LobbyEvent::Refused(it)))
            }
            (Requester::Chat(_) | Requester::Menu(_), ..) => {}
        }
    }

    fn reply(&mut self, answer: Answer) {
        let english =
            |lines: Vec<Text>| Vec::from_iter(lines.iter().map(|it| self.english.translate(it)));
        let reply = answer.map(english).map_err(english);
        let Some((script, _)) = &mut self.console.script else {
            return self.console.replies.push(reply);
        };
        let has_failed = reply.is_err();
        if script.answers.send(reply).is_err() || has_failed {
            script.lines.clear();
        }
    }
}

/// For a program that reads one answer for each command, a failure is one line.
pub fn reply_lines(reply: Reply) -> Vec<String> {
    reply.unwrap_or_else(|causes| vec![format!("error: {}", causes.join(" | ").replace('\n', " "))])
}
