//! Who may act against whom.

use loam_protocol::{PlayerName, Privileges, Text};

use crate::lobby::{actor::Actor, parts::Parts};

/// `None` for a name that is neither online nor registered.
pub(in crate::lobby) fn privileges_of(lobby: &Parts, name: &PlayerName) -> Option<Privileges> {
    let online = lobby.members.named(name).map(|member| member.privileges());
    online.or_else(|| Some(lobby.accounts.get(name)?.privileges))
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
    if rank(privileges_of(lobby, target).unwrap_or_default()) > rank(actor.privileges()) {
        return Err(Text::key("privilege-outranked").with("player", target));
    }
    Ok(())
}
