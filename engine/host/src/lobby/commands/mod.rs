//! The commands that the lobby runs: those about accounts, rooms and the server, which need no world.
//!
//! To add one, register it in the `add_to` of its subject's file, and give its first word a `help-` message.
//! Rooms learn of it from the grammar.

mod accounts;
mod chat;
mod cluster;
mod handler;
mod mail;
mod moderation;
mod roles;
mod rooms;
mod seats;
mod server;
mod travel;

use loam_commands::{ANYONE, Arguments, CommandId, Grammar, Tree, without_own_prefix};
use loam_protocol::{Completions, Privileges, RoomId, Text};

use self::handler::{Handler, LobbyCall, Response};
use super::{actor::Actor, env::Env, parts::Parts, rooms::RoomEntry};
use crate::{
    messages::{Requester, ToRoom, is_for_lobby, is_for_room_first},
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
        cluster::add_to(&mut tree);
        accounts::add_to(&mut tree);
        roles::add_to(&mut tree);
        mail::add_to(&mut tree);
        moderation::add_to(&mut tree);
        rooms::add_to(&mut tree);
        travel::add_to(&mut tree);
        seats::add_to(&mut tree);

        let grammar = tree.grammar();
        let mut listed = grammar.clone().map(drop);
        listed.add_handler(ANYONE, HELP, ());
        tree.add(ANYONE, HELP, move |_, call| {
            let command = call.optional_text("command");
            listed.help(command.as_deref(), call.actor.rights()).map(Response::Lines)
        });
        (Self { tree }, grammar)
    }

    /// Runs a typed line, or passes it to the requester's room if it is not the lobby's.
    pub(super) fn run(&self, lobby: &mut Parts, requester: Requester, line: String) {
        let (actor, grammar) = (lobby.actor(requester), &lobby.env.services().lobby_commands);
        let Ok(room) = lobby.rooms.of(&actor) else { return self.run_own(lobby, requester, &line) };
        // A privilege that the server does not have, or that the requester cannot grant there, may be one of the game's.
        let is_games = room.world().is_some_and(|it| it.has_own_privileges)
            && roles::role_named_in(&line).is_some_and(|role| {
                !lobby.roles.exists(&role)
                    || roles::revokes_unheld(lobby, &line, &role)
                    || self.tree.parse(&line, actor.rights()).is_err()
            });
        let is_rooms = match requester.member() {
            Some(_) => is_for_room_first(grammar, &line),
            None => is_for_room(&lobby.env, &line),
        };
        if is_games || is_rooms {
            room.send(ToRoom::Command(requester.member(), line));
        } else {
            self.run_own(lobby, requester, &line);
        }
    }

    /// Runs a typed line that no room is to have.
    pub(super) fn run_own(&self, lobby: &mut Parts, requester: Requester, line: &str) {
        let (actor, line) = (lobby.actor(requester), without_own_prefix(line).unwrap_or(line));
        let result = match self.tree.parse(line, actor.rights()) {
            Ok((handler, arguments)) => {
                run_handler(lobby, handler, &LobbyCall { actor, arguments })
                    .map_err(|reason| vec![reason])
            }
            Err(lines) if self.tree.knows(line) => Err(lines),
            // The command may be one of a world's, so the requester is also told that they are in none.
            Err(lines) => Err(match cluster::console_elsewhere(lobby, &actor) {
                Some(hint) => vec![hint],
                None => lines.into_iter().chain(lobby.rooms.of(&actor).err()).collect(),
            }),
        };
        if let Err(lines) = result {
            let actor = lobby.actor(requester);
            if let Some(player) = actor.name() {
                log_refusal(
                    player.as_str(),
                    lobby.rooms.of(&actor).ok().map(RoomEntry::name),
                    line,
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

/// Whether a line of the console is for its room, if it is in one.
pub(super) fn is_for_room(env: &Env, line: &str) -> bool {
    !is_for_lobby(&env.services().lobby_commands, line)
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
