//! In a game of one's own: the strangers who wait for the owner to let them in.

use std::collections::BTreeMap;

use loam_protocol::{ChatKind, JoinRequest, LobbyEvent, PlayerName, Text};

use crate::{lobby::members::Member, messages::MemberId};

/// Further strangers are turned away, so that the owner's screen does not fill up.
const JOIN_REQUESTS_MAX: usize = 8;

/// The owner, if online, is sent the whole queue after each change.
#[derive(Default)]
pub(super) struct JoinQueue(BTreeMap<MemberId, JoinRequest>);

impl JoinQueue {
    pub(super) fn add(
        &mut self,
        owner: Option<&Member>,
        id: MemberId,
        request: JoinRequest,
    ) -> Result<(), Text> {
        if self.0.len() >= JOIN_REQUESTS_MAX {
            return Err(Text::key("end-too-many-attempts"));
        }
        if self.id_of(&request.name).is_some() {
            return Err(Text::key("end-name-taken").with("player", &request.name));
        }
        if let Some(owner) = owner {
            let notice = Text::key(if request.is_known { "knock-known" } else { "knock-new" });
            owner.tell(
                ChatKind::Notice,
                notice.with("player", &request.name).with("address", &request.address),
            );
        }
        self.0.insert(id, request);
        self.send_to(owner);
        Ok(())
    }

    pub(super) fn id_of(&self, name: &PlayerName) -> Option<MemberId> {
        self.0.iter().find(|(_, request)| request.name == *name).map(|(&id, _)| id)
    }

    pub(super) fn retain(&mut self, owner: Option<&Member>, keep: impl Fn(MemberId) -> bool) {
        let count = self.0.len();
        self.0.retain(|&id, _| keep(id));
        if self.0.len() != count {
            self.send_to(owner);
        }
    }

    fn send_to(&self, owner: Option<&Member>) {
        if let Some(owner) = owner {
            owner.send(LobbyEvent::JoinRequests(self.0.values().cloned().collect()));
        }
    }
}
