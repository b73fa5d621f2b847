//! The server's commands, which need no world. All others go to the caller's room.

mod accounts;
mod moderation;
mod rooms;
mod seats;

use loam_commands::{ANYONE, Arguments, Caller, CommandId, MODERATE, SERVER, Tree};
use loam_protocol::{ChatKind, LobbyEvent, RoomId, Text};

pub(super) use self::moderation::describe_sanction;
use super::Lobby;
use crate::messages::{Requester, ToRoom};
use crate::secrets::log_refusal;

/// Further players cannot be ignored.
const IGNORED_MAX: usize = 256;

pub(crate) type Handler = fn(&mut Lobby, Requester, &Arguments) -> Run;
type Run = Result<Reply, Text>;

pub(crate) enum Reply {
    Now(Vec<Text>),
    /// Whatever has been set going will answer.
    Later,
}

fn reply(text: Text) -> Run {
    Ok(Reply::Now(vec![text]))
}

fn done((): ()) -> Reply {
    Reply::Now(vec![Text::key("command-done")])
}

fn later((): ()) -> Reply {
    Reply::Later
}

fn word(call: &Arguments, name: &str) -> Result<String, Text> {
    call.get(name)
}

fn listed(key: &str, names: impl Iterator<Item = impl ToString>) -> Run {
    let names: Vec<_> = names.map(|name| name.to_string()).collect();
    reply(Text::key(key).with_count("count", names.len()).with("names", names.join(", ")))
}

/// Rooms know them too, for help and completion.
pub(crate) fn commands() -> Tree<Handler> {
    let mut tree = Tree::<Handler>::default();
    tree.add_handler(ANYONE, "who", who);
    tree.add_handler(ANYONE, "motd", |lobby, _, _| {
        Ok(Reply::Now(lobby.motd().split('\n').map(Text::plain).collect()))
    });
    tree.add_handler(ANYONE, "tell <player:word> <text:text>", tell);
    tree.add_handler(ANYONE, "team <text:text>", |lobby, requester, call| {
        lobby.tell_team(requester, &word(call, "text")?).map(|()| Reply::Now(Vec::new()))
    });
    tree.add_handler(ANYONE, "ignore [player:word]", |lobby, requester, call| {
        ignore(lobby, requester, call, true)
    });
    tree.add_handler(ANYONE, "unignore <player:word>", |lobby, requester, call| {
        ignore(lobby, requester, call, false)
    });
    tree.add_handler(MODERATE, "say <text:text>", |lobby, requester, call| {
        word(call, "text").map(|text| lobby.tell_everyone(requester, &text)).map(done)
    });
    tree.add_handler(SERVER, "stop", |lobby, _, _| {
        lobby.is_stopping = true;
        reply(Text::key("stop-done"))
    });
    tree.add_handler(SERVER, "backup [dest:text]", |lobby, requester, call| {
        lobby.ask_backup(requester, call.optional("dest")).map(later)
    });
    tree.add_handler(SERVER, "reload", |lobby, requester, _| lobby.reload(requester));
    accounts::add_to(&mut tree);
    moderation::add_to(&mut tree);
    rooms::add_to(&mut tree);
    seats::add_to(&mut tree);
    tree
}

pub(super) fn with_help() -> Tree<Handler> {
    let mut tree = commands();
    tree.add_handler(ANYONE, "help [command:word]", |lobby, requester, call| {
        lobby
            .tree
            .help(call.optional::<String>("command").as_deref(), lobby.privileges(requester))
            .map(Reply::Now)
    });
    tree
}

impl Lobby {
    /// The room that is to run the line, unless the lobby is.
    pub(super) fn room_for(&self, requester: Requester, line: &str) -> Option<RoomId> {
        let first = line.trim_start_matches('/').split_whitespace().next().unwrap_or_default();
        // A room's help covers the world's commands as well.
        let is_for_room = !self.tree.knows(line) || first.eq_ignore_ascii_case("help");
        self.room_of(requester).ok().filter(|_| is_for_room)
    }

    pub(super) fn run_scheduled(&mut self, room: RoomId, id: CommandId, arguments: &Arguments) {
        let (requester, edits) = (Requester::Timer(room), self.records.edits());
        match self.tree.handler(id)(self, requester, arguments) {
            Ok(Reply::Later) => {}
            Ok(Reply::Now(lines)) if self.records.edits() != edits => {
                self.answer_once_stored(requester, lines)
            }
            Ok(Reply::Now(lines)) => self.answer(requester, Ok(lines)),
            Err(reason) => self.answer(requester, Err(vec![reason])),
        }
    }

    pub(super) fn run_command(&mut self, requester: Requester, line: String) {
        if let Some(hall) = self.room_for(requester, &line).and_then(|room| self.halls.get(&room)) {
            return hall.handle.send(ToRoom::Command(requester.member(), line));
        }
        let caller = Caller { player: None, privileges: self.privileges(requester) };
        let edits = self.records.edits();
        let outcome = match self.tree.parse(&line, caller) {
            Ok((&run, call)) => run(self, requester, &call).map_err(|reason| vec![reason]),
            Err(lines) if self.tree.knows(&line) => Err(lines),
            Err(lines) => Err(lines.into_iter().chain(self.room_of(requester).err()).collect()),
        };
        match outcome {
            Ok(Reply::Later) => {}
            Ok(Reply::Now(lines)) if self.records.edits() != edits => {
                self.answer_once_stored(requester, lines)
            }
            Ok(Reply::Now(lines)) => self.answer(requester, Ok(lines)),
            Err(lines) => {
                if let Ok((_, member)) = self.player(requester) {
                    let room = self
                        .room_of(requester)
                        .and_then(|room| self.hall(room))
                        .ok()
                        .map(|it| &*it.name);
                    log_refusal(member.name.as_str(), room, &line, &lines);
                }
                self.answer(requester, Err(lines))
            }
        }
    }
}

fn who(lobby: &mut Lobby, _: Requester, _: &Arguments) -> Run {
    let describe = |member: &super::Member| {
        let room = member.place.room.and_then(|room| lobby.halls.get(&room));
        let place = room.map(|hall| format!("{}, ", hall.name)).unwrap_or_default();
        let has_no_seat = room
            .and_then(|hall| hall.game.as_ref())
            .map(|game| game.seat_of(&member.name).is_none());
        let role = if has_no_seat.unwrap_or(member.place.observes) { "observing, " } else { "" };
        format!("{} ({place}{role}{} ms)", member.name, member.connection.latency_ms())
    };
    listed("players-list", lobby.members.values().map(describe))
}

fn tell(lobby: &mut Lobby, requester: Requester, call: &Arguments) -> Run {
    let echo = lobby.whisper(requester, &word(call, "player")?, &word(call, "text")?)?;
    let Ok((_, speaker)) = lobby.player(requester) else { return reply(echo) };
    speaker.tell(ChatKind::Whisper, echo);
    Ok(Reply::Now(Vec::new()))
}

fn ignore(lobby: &mut Lobby, requester: Requester, call: &Arguments, is_ignored: bool) -> Run {
    let (id, member) = lobby.player(requester)?;
    let (identity, mut ignored) = (member.name.identity(), member.ignored.clone());
    if call.optional::<String>("player").is_some() {
        let name = call.player_name()?;
        ignored.retain(|other| *other != name);
        ignored.extend(is_ignored.then_some(name));
        if ignored.len() > IGNORED_MAX {
            return Err(Text::key("ignore-full").with("max", IGNORED_MAX));
        }
        if let Some(it) = lobby.records.accounts.edit(&identity) {
            it.ignored.clone_from(&ignored);
        }
        lobby.members.entry(id).and_modify(|member| {
            member.ignored.clone_from(&ignored);
            member.send(LobbyEvent::Ignored(ignored.clone()));
        });
    }
    listed("ignore-list", ignored.iter())
}
