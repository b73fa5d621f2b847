//! The beginning and the end of a member's time on the server.

use std::sync::Arc;

use loam_protocol::{ChatKind, Entrance, PlayerName, Privileges, Text, Wire};

use super::rooms::join_room;
use crate::{
    connection::{Connection, describe_address},
    lobby::{
        accounts::Grants,
        logins::{AcceptedLogin, LoginResult, RefusedLogin},
        members::Member,
        parts::Parts,
    },
    messages::{MemberId, Requester},
};

/// Makes a member of a login that was accepted, or closes one that was refused.
pub(in crate::lobby) fn conclude_login(lobby: &mut Parts, result: LoginResult) {
    match result {
        Ok(login) => welcome(lobby, login),
        Err(login) => turn_away(lobby, login),
    }
}

/// A seat that the member had is kept for them.
pub(in crate::lobby) fn disconnect(lobby: &mut Parts, id: MemberId, reason: &Text) {
    let room = lobby
        .members
        .get(id)
        .and_then(|it| lobby.rooms.get(it.room()?))
        .map(|it| it.name().to_owned());
    lobby.rooms.leave_keeping_seat(&mut lobby.members, id, lobby.env.now());
    let Some(member) = lobby.members.remove(id) else { return };
    lobby.accounts.note_seen(member.name(), member.address(), lobby.env.wall_s());
    let (player, key) = (member.name().as_str(), lobby.counters.count_disconnection(reason));
    tracing::info!(
        event = "logout",
        player,
        room,
        reason = key,
        "{player} left: {}",
        lobby.env.translate(reason)
    );
    lobby.counters.count_traffic(member.connection().take_traffic());
    member.connection().close(reason);
}

/// Revokes an account's tokens, and ends its connection.
pub(in crate::lobby) fn log_out(lobby: &mut Parts, name: &PlayerName) {
    lobby.accounts.revoke_tokens(name);
    if let Some(id) = lobby.members.id_of(name) {
        disconnect(lobby, id, &Text::key("end-logged-out"));
    }
}

fn welcome(lobby: &mut Parts, login: AcceptedLogin) {
    let AcceptedLogin { id, link, address, name, entrance, wants_token } = login;
    // Only the name's owner gets this far while it is in use, most likely after a lost link.
    if let Some(previous) = lobby.members.id_of(&name) {
        disconnect(lobby, previous, &Text::key("end-replaced"));
    }
    let token = if wants_token { lobby.accounts.issue_token(&name) } else { None };
    lobby.accounts.note_seen(&name, address, lobby.env.wall_s());
    let (env, account) = (&lobby.env, lobby.accounts.get(&name));
    let mut grants = lobby
        .accounts
        .grants(&name)
        .unwrap_or_else(|| Grants::of(env.settings().accounts.privileges()));
    let owner = env.settings().owner.as_ref().filter(|owner| owner.name == name);
    if owner.is_some() {
        grants.privileges = Privileges::all();
    }
    let mut rights = lobby.roles.rights(&grants);
    rights.title.alias =
        owner.and_then(|it| it.alias.clone()).filter(|it| !lobby.accounts.contains(it));
    let rights = Arc::new(rights);
    let member = Member::new(
        id,
        Connection::new(link),
        address,
        name.clone(),
        account,
        (grants, rights),
        env.now(),
    );
    let (player, address) =
        (member.name().as_str(), describe_address(member.connection().address()));
    tracing::info!(event = "login", player, address, "{player} logged in");
    lobby.counters.count_login();
    member.send_welcome(token, &env.motd());
    if let count @ 1.. = lobby.mail.unread(&name) {
        member.tell(ChatKind::Notice, Text::key("mail-waiting").with_count("count", count));
    }
    lobby.members.add(member);
    if let Err(reason) = enter_first_room(lobby, id, &name, &entrance) {
        lobby.answer(Requester::Menu(id), Err(vec![reason]));
    }
}

fn enter_first_room(
    lobby: &mut Parts,
    id: MemberId,
    name: &PlayerName,
    entrance: &Entrance,
) -> Result<(), Text> {
    match lobby.rooms.room_on_login(name, entrance)? {
        Some(room) => join_room(lobby, &lobby.actor(Requester::Menu(id)), room, entrance),
        None => Ok(()),
    }
}

fn turn_away(lobby: &mut Parts, RefusedLogin { mut link, name, reason }: RefusedLogin) {
    let (address, key) =
        (describe_address(link.remote()), lobby.counters.count_disconnection(&reason));
    match name.as_ref().map(PlayerName::as_str) {
        Some(player) => {
            let words = lobby.env.translate(&reason);
            tracing::info!(
                event = "login_refused",
                player,
                address,
                reason = key,
                "{player} was refused: {words}"
            );
        }
        None => tracing::debug!(address, reason = key, "a connection ended before its login"),
    }
    link.close(reason.encode());
}
