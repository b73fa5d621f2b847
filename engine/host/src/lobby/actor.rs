//! Whoever asks something of the lobby: a player, the console, or the server itself.

use std::sync::Arc;

use loam_protocol::{PlayerName, Privileges, Rights, RoomId, Text};

use crate::messages::{MemberId, Requester};

/// A requester with the name, rights and room that they had when they asked, so that a part can
/// check a request without knowing the members.
pub(crate) struct Actor {
    requester: Requester,
    /// `None` unless the requester is a player who is online.
    name: Option<PlayerName>,
    rights: Arc<Rights>,
    room: Option<RoomId>,
}

impl Actor {
    pub(crate) fn console(room: RoomId) -> Self {
        Self {
            requester: Requester::Console,
            name: None,
            rights: Arc::new(Rights::of(Privileges::all())),
            room: Some(room),
        }
    }

    pub(crate) fn timer(room: RoomId) -> Self {
        Self { requester: Requester::Timer(room), ..Self::console(room) }
    }

    pub(crate) fn online(
        requester: Requester,
        name: PlayerName,
        rights: Arc<Rights>,
        room: Option<RoomId>,
    ) -> Self {
        Self { requester, name: Some(name), rights, room }
    }

    /// A player who has left since they asked.
    pub(crate) fn offline(requester: Requester) -> Self {
        Self { requester, name: None, rights: Arc::default(), room: None }
    }

    pub(crate) fn requester(&self) -> Requester {
        self.requester
    }

    pub(crate) fn is_console(&self) -> bool {
        self.requester == Requester::Console
    }

    pub(crate) fn name(&self) -> Option<&PlayerName> {
        self.name.as_ref()
    }

    /// Whether the actor is the player of that name.
    pub(crate) fn is(&self, name: Option<&PlayerName>) -> bool {
        self.name.is_some() && self.name() == name
    }

    /// Fails unless the actor is a player.
    pub(crate) fn player(&self) -> Result<(MemberId, &PlayerName), Text> {
        self.requester.member().zip(self.name()).ok_or_else(|| Text::key("command-needs-client"))
    }

    /// The actor's room, which may have closed.
    pub(crate) fn room(&self) -> Option<RoomId> {
        self.room
    }

    pub(crate) fn privileges(&self) -> Privileges {
        self.rights.privileges
    }

    pub(crate) fn rights(&self) -> &Rights {
        &self.rights
    }

    pub(crate) fn has(&self, privileges: Privileges) -> bool {
        self.privileges().contains(privileges)
    }

    pub(crate) fn is_operator(&self) -> bool {
        self.has(Privileges::SERVER)
    }

    /// Whether the actor is a moderator or an operator.
    pub(crate) fn is_staff(&self) -> bool {
        self.privileges().intersects(Privileges::MODERATE | Privileges::SERVER)
    }

    pub(crate) fn require(&self, needed: Privileges) -> Result<(), Text> {
        if !self.has(needed) {
            return Err(Text::key("privilege-lacking").with("privilege", needed.names().join(", ")));
        }
        Ok(())
    }
}
