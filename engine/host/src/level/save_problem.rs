//! What can keep a world's changes from becoming durable, and what players are told of it.

use loam_protocol::Text;
use loam_store::ReplicaState;

use crate::land::Land;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SaveProblem {
    Failed,
    /// So much is unsaved that the world must stop changing.
    OverLimit,
    /// The world is saved on this machine, but not in the network's store.
    Behind,
    /// Another server may be about to take the world over.
    Frozen,
}

impl SaveProblem {
    pub(super) fn of(land: &Land) -> Option<Self> {
        let failure = land.saver.failure.is_some().then_some(Self::Failed);
        match land.saver.store().replica_state() {
            _ if land.is_overdrawn() => Some(Self::OverLimit),
            Some(ReplicaState::Frozen | ReplicaState::Lost) => Some(Self::Frozen),
            Some(ReplicaState::Behind) => failure.or(Some(Self::Behind)),
            Some(ReplicaState::Following) | None => failure,
        }
    }

    pub(super) fn halts_the_world(self) -> bool {
        matches!(self, Self::OverLimit | Self::Frozen)
    }

    pub(super) fn notice(self) -> Text {
        Text::key(match self {
            Self::Failed => "room-save-failed",
            Self::OverLimit => "room-overdrawn",
            Self::Behind => "room-behind",
            Self::Frozen => "room-frozen",
        })
    }
}
