//! The commands that the lobby runs: those about accounts, rooms and the server, which need no world.
//!
//! To add one, register it in the `add_to` of its subject's file, and give its first word a `help-` message.
//! Rooms learn of it from the grammar.

mod accounts;
mod chat;
mod handler;
mod moderation;
mod rooms;
mod seats;
mod server;
mod travel;

use loam_commands::{ANYONE, Arguments, Caller, CommandId, Grammar, Tree};
use loam_protocol::{Completions, Privileges, RoomId, Text};

use self::handler::{Handler, LobbyCall, Response};
use super::{actor::Actor, env::Env, parts::Parts, rooms::RoomEntry};
use crate::{
    messages::{Requester, ToRoom},
    secrets::log_refusal,
};

const HELP: &str = "help [command:word]";

pub(super) struct LobbyCommands {
    tree: Tree<Handler>,
}

impl LobbyCommands {
    /// Also returns the grammar for the rooms. That lacks `help`, since a room's own covers its world's
    /// commands as well.
    pub(super) fn new() -> (Self, Grammar) {
        let mut tree = Tree::default();
        chat::add_to(&mut tree);
        server::add_to(&mut tree);
        accounts::add_to(&mut tree);
        moderation::add_to(&mut tree);
        rooms::add_to(&mut tree);
        travel::add_to(&mut tree);
        seats::add_to(&mut tree);

        let grammar = tree.grammar();
        let mut listed = grammar.clone().map(drop);
        listed.add_handler(ANYONE, HELP, ());
        tree.add(ANYONE, HELP, move |_, call| {
            let command = call.optional_text("command");
            listed.help(command.as_deref(), call.actor.privileges()).map(Response::Lines)
        });
        (Self { tree }, grammar)
    }

    /// Runs a typed line, or passes it to the requester's room if it is not the lobby's.
    pub(super) fn run(&self, lobby: &mut Parts, requester: Requester, line: String) {
        let actor = lobby.actor(requester);
        let room = lobby.rooms.of(&actor);
        if let Ok(room) = room
            && is_for_room(&lobby.env, &line)
        {
            return room.send(ToRoom::Command(requester.member(), line));
        }
        let result =
            match self.tree.parse(&line, Caller { player: None, privileges: actor.privileges() }) {
                Ok((handler, arguments)) => {
                    run_handler(lobby, handler, &LobbyCall { actor, arguments })
                        .map_err(|reason| vec![reason])
                }
                // A privilege that the server does not have may be one of the game's.
                Err(_)
                    if is_about_privileges(&line)
                        && room
                            .as_ref()
                            .is_ok_and(|room| room.world().is_some_and(|it| it.has_named_game)) =>
                {
                    return room.into_iter().for_each(|room| {
                        room.send(ToRoom::Command(requester.member(), line.clone()))
                    });
                }
                Err(lines) if self.tree.knows(&line) => Err(lines),
                // The command may be one of a world's, so the requester is also told that they are in none.
                Err(lines) => Err(lines.into_iter().chain(room.err()).collect()),
            };
        if let Err(lines) = result {
            let actor = lobby.actor(requester);
            if let Some(player) = actor.name() {
                log_refusal(
                    player.as_str(),
                    lobby.rooms.of(&actor).ok().map(RoomEntry::name),
                    &line,
                    &lines,
                );
            }
            lobby.answer(requester, Err(lines));
        }
    }

    /// Runs a command from `schedule`, which that room has parsed.
    pub(super) fn run_scheduled(
        &self,
        lobby: &mut Parts,
        room: RoomId,
        id: CommandId,
        arguments: Arguments,
    ) {
        let call = LobbyCall { actor: Actor::timer(room), arguments };
        if let Err(reason) = run_handler(lobby, self.tree.handler(id), &call) {
            lobby.answer(call.actor.requester(), Err(vec![reason]));
        }
    }

    /// Completes a command's first word, for a console that is in no room.
    pub(super) fn complete_name(&self, line: String) -> Completions {
        let names = self.tree.names(Privileges::all()).into_iter();
        let options = names.filter(|name| name.starts_with(&line)).map(str::to_owned).collect();
        Completions { line, options, ..Completions::default() }
    }
}

fn is_about_privileges(line: &str) -> bool {
    let name = line.trim().trim_start_matches('/').split_whitespace().next().unwrap_or_default();
    ["grant", "revoke"].iter().any(|it| it.eq_ignore_ascii_case(name))
}

/// Whether a line is for the requester's room, if they are in one.
pub(super) fn is_for_room(env: &Env, line: &str) -> bool {
    !env.services().lobby_commands.knows(line)
}

/// Answers the requester, unless the command fails.
fn run_handler(lobby: &mut Parts, handler: &Handler, call: &LobbyCall) -> Result<(), Text> {
    let (requester, edits) = (call.actor.requester(), lobby.edit_count());
    match handler.run(lobby, call)? {
        Response::Later => {}
        Response::Lines(lines) if lobby.edit_count() != edits => {
            lobby.answer_once_stored(requester, lines)
        }
        Response::Lines(lines) => lobby.answer(requester, Ok(lines)),
    }
    Ok(())
}
