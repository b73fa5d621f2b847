//! Commands about accounts and the allow-list.

use loam_commands::{ANYONE, MODERATE, SERVER, Tree};
use loam_protocol::{Password, PlayerName, Text};

use super::{
    handler::{CommandResult, Handler, LobbyCall, Response, done, reply_list},
    roles::unknown,
};
use crate::{
    lobby::{actions, parts::Parts},
    messages::Requester,
};

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(ANYONE, "password <old-and-new:text>", set_own_password);
    tree.add(ANYONE, "logout", |lobby, call| {
        actions::log_out(lobby, call.actor.player()?.1);
        done()
    });
    tree.add(SERVER, "account list", |lobby, _| reply_list("account-list", lobby.accounts.names()));
    tree.add(SERVER, "account password <player:word> <password:text>", |lobby, call| {
        let (name, password) = (other_player(call)?, Password(call.text("password")?));
        lobby.passwords.change(call.actor.requester(), name, password)?;
        Ok(Response::Later)
    });
    tree.add(SERVER, "account reset <player:word>", |lobby, call| {
        if matches!(call.actor.requester(), Requester::Timer(_)) {
            return Err(Text::key("password-not-timed"));
        }
        lobby.passwords.reset(call.actor.requester(), other_player(call)?)?;
        Ok(Response::Later)
    });
    tree.add(SERVER, "account logout <player:word>", |lobby, call| {
        actions::log_out(lobby, &registered_player(lobby, call)?);
        done()
    });
    tree.add(SERVER, "account delete <player:word>", |lobby, call| {
        actions::delete_account(lobby, &registered_player(lobby, call)?);
        done()
    });
    tree.add(MODERATE, "admit <player:word>", |lobby, call| answer_join_request(lobby, call, true));
    tree.add(MODERATE, "refuse <player:word>", |lobby, call| {
        answer_join_request(lobby, call, false)
    });
    tree.add(MODERATE, "allow list", show_allowed);
    tree.add(MODERATE, "allow add <player:word>", |lobby, call| {
        lobby.moderation.allow(call.arguments.player_name()?);
        show_allowed(lobby, call)
    });
    tree.add(MODERATE, "allow remove <player:word>", disallow);
}

fn registered_player(lobby: &Parts, call: &LobbyCall) -> Result<PlayerName, Text> {
    let name = call.arguments.player_name()?;
    if lobby.accounts.contains(&name) { Ok(name) } else { Err(unknown(&name)) }
}

/// The player that is named, who may not be the caller: an operator's unattended client must not give
/// their account away.
fn other_player(call: &LobbyCall) -> Result<PlayerName, Text> {
    let name = call.arguments.player_name()?;
    if name.is_of_computer() {
        Err(Text::key("end-name-reserved").with("player", name))
    } else if call.actor.is(Some(&name)) {
        Err(Text::key("password-own"))
    } else {
        Ok(name)
    }
}

fn set_own_password(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let Parts { env, members, accounts, passwords, .. } = lobby;
    let (requester, (_, name)) = (call.actor.requester(), call.actor.player()?);
    let typed = call.text("old-and-new")?;
    members.limit_costly_request(&call.actor, env.now())?;
    match accounts.get(name) {
        Some(account) if !account.password_hash.is_empty() => {
            passwords.change_own(requester, account, typed, env.now())?
        }
        // A friend whom a game's owner has let in has no password yet.
        Some(_) => passwords.change(requester, name.clone(), Password(typed))?,
        None => {
            passwords.pay_for_registration(env, accounts, members.of(&call.actor)?.address())?;
            passwords.change(requester, name.clone(), Password(typed))?;
        }
    }
    Ok(Response::Later)
}

fn answer_join_request(lobby: &mut Parts, call: &LobbyCall, is_admitted: bool) -> CommandResult {
    let name = call.arguments.player_name()?;
    if let Some(result) =
        lobby.with_logins(|logins, gate| logins.answer_join_request(&name, is_admitted, gate))?
    {
        actions::conclude_login(lobby, result);
    }
    done()
}

fn show_allowed(lobby: &mut Parts, _: &LobbyCall) -> CommandResult {
    let key =
        if lobby.env.settings().accounts.allow_list { "allow-list-on" } else { "allow-list-off" };
    reply_list(key, lobby.moderation.allowed_names())
}

fn disallow(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let name = call.arguments.player_name()?;
    actions::check_rank(lobby, &call.actor, &name)?;
    lobby.moderation.disallow(&name);
    if lobby.env.settings().accounts.allow_list
        && let Some(member) = lobby.members.named(&name)
        && !member.privileges().contains(SERVER)
    {
        actions::disconnect(lobby, member.id(), &Text::key("end-not-allowed").with("player", name));
    }
    show_allowed(lobby, call)
}
