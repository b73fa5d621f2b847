//! The console's queue, and giving answers to whoever asked.

use std::collections::VecDeque;

use loam_protocol::{CHAT_CHARS_MAX, ChatKind, LobbyEvent, RoomId, Text, clean_line};

use super::{Lobby, MAIN_ROOM};
use crate::{
    level::Answer,
    room::{Asker, RoomHandle},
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
    /// That command's answer, until what it changed is safely stored.
    held: Option<Answer>,
    replies: Vec<String>,
}

impl Default for Console {
    fn default() -> Self {
        let (lines, with_room, is_waiting, is_on_errand, held, replies) = Default::default();
        Self { room: MAIN_ROOM, lines, with_room, is_waiting, is_on_errand, held, replies }
    }
}

impl Console {
    /// `Some` if it would wait for ever, were that room gone.
    pub(super) fn awaited_room(&self, room: RoomId) -> Option<Asker> {
        (self.is_on_errand && self.room == room).then_some(Asker::Console)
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

    pub(crate) fn pending_commands(&self) -> usize {
        self.console.lines.len() + self.console.with_room + usize::from(self.console.is_waiting)
    }

    pub(crate) fn take_replies(&mut self) -> Vec<String> {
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
            && let Some(line) = self.console.lines.front()
        {
            // A script must not fail just because it caught its room on the move.
            let is_travelling =
                self.halls.get(&self.console.room).is_some_and(|it| it.traveller.is_some());
            if self.room_for(Asker::Console, line).is_some() {
                self.console.with_room += 1;
            } else if self.console.with_room == 0 && !is_travelling {
                self.console.is_waiting = true;
            } else {
                break;
            }
            self.console
                .lines
                .pop_front()
                .into_iter()
                .for_each(|line| self.run_command(Asker::Console, line));
            self.save_records();
        }
    }

    pub(super) fn save_records(&mut self) {
        if self.records.save(self.now)
            && let Some(answer) = self.console.held.take()
        {
            self.console.is_waiting = false;
            self.reply(answer);
            if let Some(cause) = &self.records.failure {
                tracing::warn!("changes to accounts are not saved yet: {cause}");
            }
        }
    }

    /// For the lines that a room took with it when it closed.
    pub(super) fn call_off_console(&mut self, room: RoomId) {
        for _ in 0..if room == self.console.room { self.console.with_room } else { 0 } {
            self.answer(Asker::Console, Err(vec![Text::key("command-called-off")]));
        }
    }

    pub(super) fn answer(&mut self, asker: Asker, answer: Answer) {
        match (asker, asker.member().and_then(|id| self.members.get(&id)), answer) {
            (Asker::Console, _, answer) if self.console.is_waiting => {
                (self.console.held, self.console.is_on_errand) = (Some(answer), false)
            }
            (Asker::Console, _, answer) => {
                self.console.with_room = self.console.with_room.saturating_sub(1);
                self.reply(answer);
            }
            (Asker::Timer(room), _, Ok(lines) | Err(lines)) => {
                let name = self.halls.get(&room).map_or("", |hall| &hall.name);
                lines
                    .iter()
                    .for_each(|line| tracing::info!("{name}: {}", self.english.translate(line)));
            }
            (Asker::Typed(_), Some(member), Ok(lines)) => {
                lines.into_iter().for_each(|it| member.tell(ChatKind::Notice, it))
            }
            (Asker::Typed(_), Some(member), Err(lines)) => {
                lines.into_iter().for_each(|it| member.tell(ChatKind::Error, it))
            }
            (Asker::Screen(_), Some(member), Err(lines)) => {
                lines.into_iter().for_each(|it| member.send(LobbyEvent::Refused(it)))
            }
            (Asker::Typed(_) | Asker::Screen(_), ..) => {}
        }
    }

    fn reply(&mut self, answer: Answer) {
        let english =
            |lines: Vec<Text>| Vec::from_iter(lines.iter().map(|it| self.english.translate(it)));
        match answer {
            Ok(lines) => self.console.replies.extend(english(lines)),
            // A failure is one line, so that a script reads one answer for each command.
            Err(lines) => self
                .console
                .replies
                .push(format!("error: {}", english(lines).join(" ").replace('\n', " "))),
        }
    }
}
