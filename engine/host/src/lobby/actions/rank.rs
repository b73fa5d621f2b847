//! What a player has been given, and who may act against whom.

use std::sync::Arc;

use loam_protocol::{PlayerName, Privileges, Text};

use crate::{
    lobby::{accounts::Grants, actor::Actor, parts::Parts},
    messages::{MemberId, ToRoom},
};

/// `None` for a name that is neither online nor registered.
pub(in crate::lobby) fn grants_of(lobby: &Parts, name: &PlayerName) -> Option<Grants> {
    let online = lobby.members.named(name).map(|member| member.grants().clone());
    online.or_else(|| lobby.accounts.grants(name))
}

/// The change is stored for a registered player. A guest keeps it until they leave.
pub(in crate::lobby) fn set_grants(lobby: &mut Parts, name: &PlayerName, grants: Grants) {
    lobby.accounts.set_grants(name, &grants);
    if let Some(id) = lobby.members.id_of(name) {
        apply_grants(lobby, id, grants);
    }
}

/// Call when a role has changed.
pub(in crate::lobby) fn refresh_rights(lobby: &mut Parts) {
    let roles = lobby.roles.list_for_rooms(&lobby.accounts);
    lobby.rooms.iter().for_each(|room| room.send(ToRoom::Roles(Arc::clone(&roles))));
    for (id, mut grants) in
        Vec::from_iter(lobby.members.iter().map(|it| (it.id(), it.grants().clone())))
    {
        grants.roles.retain(|it| lobby.roles.exists(it));
        apply_grants(lobby, id, grants);
    }
}

/// Changes what a member may do, and stores nothing.
pub(in crate::lobby) fn apply_grants(lobby: &mut Parts, id: MemberId, grants: Grants) {
    let Some(member) = lobby.members.get_mut(id) else { return };
    let mut rights = lobby.roles.rights(&grants);
    rights.title.alias.clone_from(&member.rights().title.alias);
    rights.is_guest = member.rights().is_guest;
    let rights = Arc::new(rights);
    member.set_rights(grants, rights);
    if !member.privileges().contains(Privileges::PLAY)
        && let Some(room) = member.room().and_then(|id| lobby.rooms.get_mut(id))
    {
        member.set_observes(true);
        room.vacate_seat(member.name());
    }
}

/// A room's owner cannot act against a moderator, nor a moderator against an operator.
pub(in crate::lobby) fn check_rank(
    lobby: &Parts,
    actor: &Actor,
    target: &PlayerName,
) -> Result<(), Text> {
    let rank = |privileges: Privileges| {
        (privileges.contains(Privileges::SERVER), privileges.contains(Privileges::MODERATE))
    };
    let theirs = lobby.roles.rights(&grants_of(lobby, target).unwrap_or_default());
    if rank(theirs.privileges) > rank(actor.privileges()) {
        return Err(Text::key("privilege-outranked").with("player", target));
    }
    Ok(())
}
