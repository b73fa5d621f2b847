//! The server's commands, which need no world. All others go to the caller's room.

mod accounts;
mod moderation;
mod rooms;
mod seats;

use loam_protocol::{ChatKind, LobbyEvent, RoomId, Text};
use loam_sim::commands::{ANYONE, Call, Caller, MODERATE, SERVER, Tree};

pub(super) use self::moderation::describe_sanction;
use super::{Lobby, log_refusal};
use crate::room::{Asker, Order};

/// Further players cannot be ignored.
const IGNORED_MAX: usize = 256;

pub(crate) type Handler = fn(&mut Lobby, Asker, &Call) -> Run;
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

fn word(call: &Call, name: &str) -> Result<String, Text> {
    call.get(name)
}

fn listed(key: &str, names: impl Iterator<Item = impl ToString>) -> Run {
    let names: Vec<_> = names.map(|name| name.to_string()).collect();
    reply(Text::key(key).with_count("count", names.len()).with("names", names.join(", ")))
}

/// Rooms know them too, for help and completion.
pub(crate) fn commands() -> Tree<Handler> {
    let mut tree = Tree::<Handler>::default();
    tree.add(ANYONE, "who", who);
    tree.add(ANYONE, "motd", |lobby, _, _| {
        Ok(Reply::Now(lobby.motd().split('\n').map(Text::plain).collect()))
    });
    tree.add(ANYONE, "tell <player:word> <text:text>", tell);
    tree.add(ANYONE, "team <text:text>", |lobby, asker, call| {
        lobby.tell_team(asker, &word(call, "text")?).map(|()| Reply::Now(Vec::new()))
    });
    tree.add(ANYONE, "ignore [player:word]", |lobby, asker, call| ignore(lobby, asker, call, true));
    tree.add(ANYONE, "unignore <player:word>", |lobby, asker, call| {
        ignore(lobby, asker, call, false)
    });
    tree.add(MODERATE, "say <text:text>", |lobby, asker, call| {
        word(call, "text").map(|text| lobby.tell_everyone(asker, &text)).map(done)
    });
    tree.add(SERVER, "stop", |lobby, _, _| {
        lobby.is_stopping = true;
        reply(Text::key("stop-done"))
    });
    tree.add(SERVER, "backup [dest:text]", |lobby, asker, call| {
        lobby.ask_backup(asker, call.optional("dest")).map(later)
    });
    tree.add(SERVER, "reload", |lobby, asker, _| lobby.reload(asker));
    accounts::add_to(&mut tree);
    moderation::add_to(&mut tree);
    rooms::add_to(&mut tree);
    seats::add_to(&mut tree);
    tree
}

pub(super) fn with_help() -> Tree<Handler> {
    let mut tree = commands();
    tree.add(ANYONE, "help [command:word]", |lobby, _, call| {
        crate::level::help(&lobby.tree, call).map(Reply::Now)
    });
    tree
}

impl Lobby {
    /// The room that is to run the line, unless the lobby is.
    pub(super) fn room_for(&self, asker: Asker, line: &str) -> Option<RoomId> {
        let first = line.trim_start_matches('/').split_whitespace().next().unwrap_or_default();
        // A room's help covers the world's commands as well.
        let is_for_room = !self.tree.knows(line) || first.eq_ignore_ascii_case("help");
        self.room_of(asker).ok().filter(|_| is_for_room && !matches!(asker, Asker::Timer(_)))
    }

    pub(super) fn run_command(&mut self, asker: Asker, line: String) {
        if let Some(hall) = self.room_for(asker, &line).and_then(|room| self.halls.get(&room)) {
            return hall.handle.order(Order::Command(asker.member(), line));
        }
        let caller = Caller { player: None, privileges: self.privileges(asker) };
        let edits = self.records.edits();
        let outcome = match self.tree.parse(&line, caller) {
            Ok((&run, call)) => run(self, asker, &call).map_err(|reason| vec![reason]),
            Err(lines) if self.tree.knows(&line) => Err(lines),
            Err(lines) => Err(lines.into_iter().chain(self.room_of(asker).err()).collect()),
        };
        match outcome {
            Ok(Reply::Later) => {}
            Ok(Reply::Now(lines)) if self.records.edits() != edits => {
                self.answer_once_stored(asker, lines)
            }
            Ok(Reply::Now(lines)) => self.answer(asker, Ok(lines)),
            Err(lines) => {
                if let Ok((_, member)) = self.player(asker) {
                    let room = self
                        .room_of(asker)
                        .and_then(|room| self.hall(room))
                        .ok()
                        .map(|it| &*it.name);
                    log_refusal(member.name.as_str(), room, &line, &lines);
                }
                self.answer(asker, Err(lines))
            }
        }
    }
}

fn who(lobby: &mut Lobby, _: Asker, _: &Call) -> Run {
    let describe = |member: &super::Member| {
        let room = member.place.room.and_then(|room| lobby.halls.get(&room));
        let place = room.map(|hall| format!("{}, ", hall.name)).unwrap_or_default();
        let has_no_seat = room
            .and_then(|hall| hall.game.as_ref())
            .map(|game| game.seat_of(&member.name).is_none());
        let role = if has_no_seat.unwrap_or(member.place.observes) { "observing, " } else { "" };
        format!("{} ({place}{role}{} ms)", member.name, member.line.latency_ms())
    };
    listed("players-list", lobby.members.values().map(describe))
}

fn tell(lobby: &mut Lobby, asker: Asker, call: &Call) -> Run {
    let echo = lobby.whisper(asker, &word(call, "player")?, &word(call, "text")?)?;
    let Ok((_, speaker)) = lobby.player(asker) else { return reply(echo) };
    speaker.tell(ChatKind::Whisper, echo);
    Ok(Reply::Now(Vec::new()))
}

fn ignore(lobby: &mut Lobby, asker: Asker, call: &Call, is_ignored: bool) -> Run {
    let (id, member) = lobby.player(asker)?;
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
