//! Damage, healing and death.

use loam_protocol::{EntityId, Text, Vitals};

use super::{Blow, Ctx, Damage, DamageKind};
use crate::{players::Role, state::Audience};

impl Ctx<'_> {
    /// Takes health unless the player is invulnerable, as much as
    /// [`Game::modify_damage`](crate::Game::modify_damage) leaves. `cause` is shown if they die of
    /// it, with their name as the argument `player`.
    pub fn damage(&mut self, id: EntityId, amount: u16, cause: Text) {
        self.inflict(id, Damage { amount, kind: DamageKind::Game, message: cause });
    }

    pub(crate) fn inflict(&mut self, id: EntityId, damage: Damage) {
        let Some(player) = self.world.player(id) else { return };
        if damage.amount == 0 || player.abilities.invulnerable || !player.is_alive() {
            return;
        }
        self.within(player.dimension, |ctx| {
            let amount = ctx.game.modify_damage(ctx.world, id, &damage);
            ctx.hurt(id, amount, damage.message);
        });
    }

    /// As [`damage`](Self::damage), but nothing protects against it.
    pub fn force_damage(&mut self, id: EntityId, amount: u16, cause: Text) {
        if let Some(player) = self.world.player(id) {
            self.within(player.dimension, |ctx| ctx.hurt(id, amount, cause));
        }
    }

    /// Hands a hit on an entity that is not the game's own to whichever rules own it.
    pub fn strike(&mut self, target: EntityId, blow: &Blow) {
        self.game.on_struck(self, target, blow);
    }

    /// Healing does nothing for the dead, who must respawn.
    pub fn heal(&mut self, id: EntityId, amount: u16) {
        let max = self.world.registry.health.full_vitals().health;
        if let Some(player) = self.world.player_mut(id).filter(|player| player.is_alive()) {
            player.vitals.health = player.vitals.health.saturating_add(amount).min(max);
        }
    }

    fn hurt(&mut self, id: EntityId, amount: u16, cause: Text) {
        let player = self.world.player(id).filter(|it| it.role != Role::Observer && it.is_alive());
        let Some(player) = player.filter(|_| amount > 0) else { return };
        let vitals =
            Vitals { health: player.vitals.health.saturating_sub(amount), ..player.vitals };
        let cause = cause.with("player", player.shown_name());
        self.world.set_vitals(id, vitals, cause.clone());
        if vitals.health == 0 {
            self.world.tell(Audience::Everyone, cause);
            self.game.on_died(self, id);
        }
    }
}
