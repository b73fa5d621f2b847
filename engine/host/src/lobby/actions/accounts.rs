//! Changes to an account or a role that reach players, worlds or rooms.

use loam_protocol::{PlayerName, Text};
use loam_store::{Deletion, WorldConfig};

use super::{
    rank::refresh_rights,
    sessions::{disconnect, log_out},
};
use crate::{
    lobby::{accounts::PasswordChange, parts::Parts},
    messages::ToRoom,
};

/// Stores a password that has been hashed, and makes the account if there is none.
pub(in crate::lobby) fn apply_password_change(lobby: &mut Parts, change: PasswordChange) {
    let PasswordChange { requester, name, hash, generated } = change;
    // Once a guest has left, their name may have become someone else's.
    if requester.member().is_some_and(|id| lobby.members.get(id).is_none()) {
        return;
    }
    let online = lobby.members.id_of(&name);
    let is_own = online.is_some() && online == requester.member();
    if lobby.accounts.contains(&name) {
        lobby.accounts.set_password(&name, hash);
    } else {
        // What a guest was granted for the visit does not outlast it.
        let mut privileges = lobby.env.settings().accounts.privileges();
        if let Some(member) = lobby.members.named_mut(&name).filter(|_| is_own) {
            member.mark_registered();
            privileges &= member.privileges();
        }
        lobby.accounts.register(name.clone(), hash, privileges);
    }
    // Whoever is online under that name may be the very reason for the change.
    if let Some(id) = online.filter(|_| !is_own) {
        disconnect(lobby, id, &Text::key("end-logged-out"));
    }
    let done = match generated {
        Some(password) => Text::key("password-made-up").with("password", password.0),
        None => Text::key("password-done"),
    };
    lobby.answer_once_stored(requester, vec![done.with("player", name)]);
}

/// Takes those names that are free, with accounts that no password fits.
pub(in crate::lobby) fn reserve_names(lobby: &mut Parts, names: Vec<PlayerName>) {
    for name in names {
        if !lobby.accounts.contains(&name) && lobby.members.id_of(&name).is_none() {
            lobby.accounts.add(name, String::new(), lobby.env.settings().accounts.privileges());
        }
    }
}

/// Whoever registers the name next starts afresh, in every world.
pub(in crate::lobby) fn delete_account(lobby: &mut Parts, name: &PlayerName) {
    log_out(lobby, name);
    let Some(name) = lobby.accounts.remove(name) else { return };
    lobby.moderation.disallow(&name);
    lobby.mail.discard(&name, |_| true);
    // Nobody can log in under this name, so the account's worlds and rooms pass to the operators.
    let nobody = PlayerName::of_computer(0);
    lobby.worlds.transfer(&name, &nobody);
    let deletion = lobby.accounts.record_deletion(deletion_of(lobby, name));
    forget_in_rooms(lobby, &deletion);
}

/// A later role of the name gets nothing of this one's, in any world.
pub(in crate::lobby) fn delete_role(lobby: &mut Parts, role: &str) {
    lobby.roles.remove(role);
    lobby.accounts.revoke_from_all(role);
    lobby.accounts.record_role_deletion(role, deletion_of(lobby, PlayerName::of_computer(0)));
    refresh_rights(lobby);
}

fn deletion_of(lobby: &Parts, name: PlayerName) -> Deletion {
    let stored = std::fs::read_dir(lobby.env.worlds_dir()).into_iter().flatten().flatten();
    let open =
        lobby.rooms.iter().map(|room| &room.destination().world).chain([lobby.env.first_world()]);
    let dirs = stored.map(|entry| entry.path()).chain(open.map(|world| world.dir.clone()));
    let seeds = dirs.filter_map(|dir| Some(WorldConfig::read(&dir).ok()??.seed.0));
    let seeds =
        seeds.chain(lobby.network.view().worlds().values().flatten().map(|it| it.seed)).collect();
    Deletion { name, at_ms: lobby.env.since_1970().as_millis() as u64, seeds }
}

pub(in crate::lobby) fn forget_in_rooms(lobby: &mut Parts, deletion: &Deletion) {
    for room in lobby.rooms.iter_mut() {
        room.access_mut().transfer(&deletion.name, &PlayerName::of_computer(0));
        room.send(ToRoom::ForgetAccounts(vec![deletion.clone()]));
    }
}
