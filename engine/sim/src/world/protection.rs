//! Asking whether claims, locks, the spawn's protection or the border stand in the way.

use loam_protocol::{EntityId, PlayerName, Text};
use loam_voxel::NodePos;

use super::World;
use crate::{
    map::Cause,
    protection::{self, Access},
};

impl World {
    /// Whether the player may change or use what is at `pos`. If not, they are told why.
    pub fn admits(&mut self, id: EntityId, pos: NodePos) -> bool {
        let refusal = match self.access().protection(pos) {
            _ if !self.is_within_border(pos) => Text::key("border-bars"),
            Some(protection) if !self.is_open_for(id, pos) => protection.refusal(),
            _ => return true,
        };
        self.hint(id, refusal);
        false
    }

    /// Whether a claim, a lock or the spawn's protection bars that name from `pos`, or with no name anybody.
    pub fn is_protected_from(&self, name: Option<&PlayerName>, pos: NodePos) -> bool {
        let Some(protection) = self.access().protection(pos) else { return false };
        !name.is_some_and(|name| {
            self.access().lets_in(protection, pos, name)
                || self.players.named(name).is_some_and(|(_, player)| player.is_warden)
        })
    }

    /// Whether the present cause may do harm at `pos`: a player where they are admitted, and fire,
    /// creatures and the like only on land that is not protected.
    pub fn may_harm(&self, pos: NodePos) -> bool {
        match self.cause() {
            Cause::Console | Cause::Rollback(_) => true,
            Cause::Player(name) => !self.is_protected_from(Some(name), pos),
            Cause::Entity(_) | Cause::Rule => !self.is_protected_from(None, pos),
        }
    }

    /// No liquid or machine reaches onto protected land from outside it, or over the world border.
    #[inline]
    pub fn bars_flow(&self, from: NodePos, to: NodePos) -> bool {
        let protection = |pos| self.access().protection(pos);
        let enters_protected_land = self.claims.protects_any()
            && protection(to).is_some_and(|there| protection(from) != Some(there));
        enters_protected_land || !self.is_within_border(to) && self.is_within_border(from)
    }

    /// Whether the node came locked from another world. No machine may work it.
    pub fn is_locked(&self, pos: NodePos) -> bool {
        self.access().lock(pos).is_some()
    }

    /// Whether the name has passed to another person since the world was made. What the map says
    /// is theirs, such as a locked chest, then belongs to nobody who plays.
    pub fn has_changed_hands(&self, name: &PlayerName) -> bool {
        protection::has_changed_hands(&self.storage, name)
    }

    /// No rule can carry a player's edit past a claim, whether or not it has thought to ask.
    #[inline]
    pub(super) fn bars_edit(&self, pos: NodePos) -> bool {
        matches!(self.cause(), Cause::Player(_)) && !self.may_harm(pos)
    }

    /// As [`admits`](Self::admits), but the border does not count, and the player is told nothing.
    pub(super) fn is_open_for(&self, id: EntityId, pos: NodePos) -> bool {
        let Some(protection) = self.access().protection(pos) else { return true };
        self.player(id).is_some_and(|player| {
            player.is_warden || self.access().lets_in(protection, pos, &player.name)
        })
    }

    pub(crate) fn access(&self) -> Access<'_> {
        Access {
            claims: &self.claims,
            dimension: self.view.dimension,
            nodes: &self.dimension().nodes,
            spawn: self.spawn.position,
            storage: &self.storage,
        }
    }
}
