//! The beginning and the end of a member's time on the server.

use std::sync::Arc;

use loam_protocol::{ChatKind, PlayerName, Privileges, Text, Wire};

use super::rooms::{enter_room, room_on_login};
use crate::{
    connection::{Connection, describe_address},
    lobby::{
        accounts::Grants,
        logins::{AcceptedLogin, LoginResult, Proof, RefusedLogin},
        members::Member,
        network::Note,
        parts::Parts,
    },
    messages::{MemberId, Requester},
};

/// Makes a member of a login that was accepted, or closes one that was refused.
pub(in crate::lobby) fn conclude_login(lobby: &mut Parts, result: LoginResult) {
    match result {
        Ok(login) if lobby.network.is_joined() => {
            let password = lobby.accounts.password_digest(&login.name);
            lobby.logins.hold_for_network(login, password)
        }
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

/// Disconnects a member, and keeps no seat for them.
pub(in crate::lobby) fn expel(lobby: &mut Parts, id: MemberId, reason: &Text) {
    lobby.rooms.leave(&mut lobby.members, id, lobby.env.now());
    disconnect(lobby, id, reason);
}

/// As [`expel`], for a player who is on another server.
pub(in crate::lobby) fn expel_remote(lobby: &mut Parts, player: &PlayerName, reason: Text) {
    lobby.network.tell(Note::Expel { player: player.clone(), reason });
}

/// Revokes an account's tokens, and ends its connection.
pub(in crate::lobby) fn log_out(lobby: &mut Parts, name: &PlayerName) {
    lobby.accounts.revoke_tokens(name);
    match lobby.members.id_of(name) {
        Some(id) => disconnect(lobby, id, &Text::key("end-logged-out")),
        None => expel_remote(lobby, name, Text::key("end-logged-out")),
    }
}

pub(in crate::lobby) fn welcome(lobby: &mut Parts, login: AcceptedLogin) {
    let AcceptedLogin { id, link, address, name, mut entrance, proof, resume } = login;
    let wants_token = matches!(proof, Proof::Password | Proof::Registration(_));
    if let Proof::Registration(hash) = proof {
        lobby.with_logins(|_, gate| gate.register(&name, hash));
    }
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
    rights.is_guest = account.is_none() && owner.is_none();
    let rights = Arc::new(rights);
    let member = Member::new(
        id,
        Connection::new(link, resume.as_ref().map(|it| it.epoch).unwrap_or_default()),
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
    // One who comes from another server of the network has been greeted there.
    let is_new = resume.is_none();
    member.send_welcome(token, &if is_new { env.motd() } else { String::new() });
    if let count @ 1.. = lobby.mail.unread(&name)
        && is_new
    {
        member.tell(ChatKind::Notice, Text::key("mail-waiting").with_count("count", count));
    }
    lobby.members.add(member);
    if entrance.room.is_none() && is_new {
        entrance.room = room_on_login(lobby, &name).map(str::to_owned);
    }
    if entrance.room.is_some()
        && let Err(reason) = enter_room(lobby, &lobby.actor(Requester::Menu(id)), entrance)
    {
        lobby.answer(Requester::Menu(id), Err(vec![reason]));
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
