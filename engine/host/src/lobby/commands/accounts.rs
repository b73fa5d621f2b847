//! Commands about accounts, privileges and the allow-list.

use loam_commands::{ANYONE, Arguments, Tree};
use loam_protocol::{ChatKind, LobbyEvent, Password, PlayerName, Privileges, Text};

use super::{Handler, MODERATE, Run, SERVER, done, later, listed, reply, word};
use crate::{lobby::Lobby, messages::Requester};

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add_handler(ANYONE, "password <old-and-new:text>", set_own_password);
    tree.add_handler(ANYONE, "logout", |lobby, requester, _| {
        let identity = lobby.player(requester)?.1.name.identity();
        lobby.log_out(&identity);
        Ok(done(()))
    });
    tree.add_handler(ANYONE, "privileges [player:word]", show_privileges);
    tree.add_handler(SERVER, "op <player:word>", |lobby, requester, call| {
        change(lobby, requester, call, |_| Privileges::all())
    });
    tree.add_handler(SERVER, "deop <player:word>", |lobby, requester, call| {
        let usual = lobby.settings().accounts.privileges();
        change(lobby, requester, call, |held| held & usual)
    });
    tree.add_handler(
        SERVER,
        "grant <player:word> <privilege:play|chat|rooms|moderate|world|server>",
        |lobby, requester, call| change(lobby, requester, call, |held| held | privilege(call)),
    );
    tree.add_handler(
        SERVER,
        "revoke <player:word> <privilege:play|chat|rooms|moderate|world|server>",
        |lobby, requester, call| change(lobby, requester, call, |held| held - privilege(call)),
    );
    tree.add_handler(SERVER, "account list", |lobby, _, _| {
        listed("account-list", lobby.records.accounts.values().map(|it| &it.name))
    });
    tree.add_handler(
        SERVER,
        "account password <player:word> <password:text>",
        |lobby, requester, call| {
            let name = anothers_name(lobby, requester, call)?;
            lobby.change_password(requester, name, Password(word(call, "password")?)).map(later)
        },
    );
    tree.add_handler(SERVER, "account reset <player:word>", |lobby, requester, call| {
        if matches!(requester, Requester::Timer(_)) {
            return Err(Text::key("password-not-timed"));
        }
        lobby.reset_password(requester, anothers_name(lobby, requester, call)?).map(later)
    });
    tree.add_handler(SERVER, "account logout <player:word>", |lobby, _, call| {
        registered(lobby, call).map(|identity| lobby.log_out(&identity)).map(done)
    });
    tree.add_handler(SERVER, "account delete <player:word>", |lobby, _, call| {
        registered(lobby, call).map(|identity| lobby.delete_account(&identity)).map(done)
    });
    tree.add_handler(MODERATE, "admit <player:word>", |lobby, _, call| {
        lobby.answer_knock(&call.player_name()?, true).map(done)
    });
    tree.add_handler(MODERATE, "refuse <player:word>", |lobby, _, call| {
        lobby.answer_knock(&call.player_name()?, false).map(done)
    });
    tree.add_handler(MODERATE, "allow list", show_allowed);
    tree.add_handler(MODERATE, "allow add <player:word>", |lobby, requester, call| {
        let name = call.player_name()?;
        lobby.records.allowed.insert(name.identity(), name);
        show_allowed(lobby, requester, call)
    });
    tree.add_handler(MODERATE, "allow remove <player:word>", disallow);
}

fn privilege(call: &Arguments) -> Privileges {
    call.optional::<String>("privilege")
        .and_then(|name| Privileges::named(&name))
        .unwrap_or_default()
}

fn registered(lobby: &Lobby, call: &Arguments) -> Result<String, Text> {
    let name = call.player_name()?;
    Some(name.identity())
        .filter(|it| lobby.records.accounts.contains_key(it))
        .ok_or_else(|| unknown(&name))
}

fn unknown(name: &PlayerName) -> Text {
    Text::key("account-unknown").with("player", name)
}

/// An operator's unattended client must not give their account away.
fn anothers_name(
    lobby: &Lobby,
    requester: Requester,
    call: &Arguments,
) -> Result<PlayerName, Text> {
    let name = call.player_name()?;
    if name.is_of_computer() {
        Err(Text::key("end-name-reserved").with("player", name))
    } else if lobby.player(requester).is_ok_and(|(_, member)| member.name == name) {
        Err(Text::key("password-own"))
    } else {
        Ok(name)
    }
}

fn set_own_password(lobby: &mut Lobby, requester: Requester, call: &Arguments) -> Run {
    let (_, member) = lobby.player(requester)?;
    let (name, address, typed) = (member.name.clone(), member.address, word(call, "old-and-new")?);
    lobby.afford_chore(requester)?;
    match lobby.records.accounts.get(&name.identity()) {
        Some(account) if !account.password_hash.is_empty() => {
            return lobby.passwords.change_own(requester, account, typed, lobby.now).map(later);
        }
        // A friend whom the host has let in has none yet.
        Some(_) => {}
        None => lobby.allow_registration(address)?,
    }
    lobby.change_password(requester, name, Password(typed)).map(later)
}

impl Lobby {
    /// `None` for a name that is neither here nor registered.
    pub(in crate::lobby) fn privileges_of(&self, name: &PlayerName) -> Option<Privileges> {
        let online = self.member_named(name.as_str()).ok().map(|(_, member)| member.privileges);
        online.or_else(|| Some(self.records.accounts.get(&name.identity())?.privileges))
    }
}

fn describe(name: &PlayerName, privileges: Privileges) -> Text {
    let names = privileges.names();
    Text::key("privileges-are")
        .with("player", name)
        .with_count("count", names.len())
        .with("names", names.join(", "))
}

fn show_privileges(lobby: &mut Lobby, requester: Requester, call: &Arguments) -> Run {
    let name = match call.optional::<String>("player") {
        Some(_) => call.player_name()?,
        None => {
            lobby.player(requester).map_err(|_| Text::key("command-needs-player"))?.1.name.clone()
        }
    };
    reply(describe(&name, lobby.privileges_of(&name).ok_or_else(|| unknown(&name))?))
}

/// For good if they are registered; a guest keeps them until they leave.
fn change(
    lobby: &mut Lobby,
    requester: Requester,
    call: &Arguments,
    to: impl FnOnce(Privileges) -> Privileges,
) -> Run {
    let name = call.player_name()?;
    let privileges = to(lobby.privileges_of(&name).ok_or_else(|| unknown(&name))?);
    let news = describe(&name, privileges);
    tracing::info!("{}", lobby.english.translate(&news));
    if let Some(it) = lobby.records.accounts.edit(&name.identity()) {
        it.privileges = privileges;
    }
    let online = lobby.identities.get(&name.identity()).copied();
    if let Some(member) = online.and_then(|id| lobby.members.get_mut(&id)) {
        member.privileges = privileges;
        member.send(LobbyEvent::Privileges(privileges));
        if online != requester.member() {
            member.tell(ChatKind::Notice, news.clone());
        }
        if let Some(hall) = member
            .place
            .room
            .filter(|_| !privileges.contains(Privileges::PLAY))
            .and_then(|it| lobby.halls.get_mut(&it))
        {
            member.place.observes = true;
            if let Some(game) = &mut hall.game {
                game.vacate(&name);
            }
        }
        lobby.listing.is_stale = true;
    }
    reply(news)
}

fn show_allowed(lobby: &mut Lobby, _: Requester, _: &Arguments) -> Run {
    let key = if lobby.settings().accounts.allow_list { "allow-list-on" } else { "allow-list-off" };
    listed(key, lobby.records.allowed.values())
}

fn disallow(lobby: &mut Lobby, requester: Requester, call: &Arguments) -> Run {
    let name = call.player_name()?;
    lobby.check_rank(requester, &name)?;
    lobby.records.allowed.remove(&name.identity());
    let is_enforced = lobby.settings().accounts.allow_list;
    let online = lobby
        .member_named(name.as_str())
        .ok()
        .filter(|(_, it)| is_enforced && !it.privileges.contains(SERVER));
    if let Some((id, _)) = online {
        lobby.disconnect(id, &Text::key("end-not-allowed").with("player", name));
    }
    show_allowed(lobby, requester, call)
}
