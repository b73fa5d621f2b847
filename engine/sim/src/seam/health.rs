//! Damage, healing and death.

use loam_protocol::{EntityId, Event, Sound, Text};

use super::{Ctx, Damage, DamageKind};
use crate::{
    players::Role,
    state::{Audience, Criterion},
};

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

    /// Healing does nothing for the dead, who must respawn.
    pub fn heal(&mut self, id: EntityId, amount: u16) {
        let max = self.world.registry.health.full_vitals().health;
        if let Some(player) = self.world.player_mut(id).filter(|player| player.is_alive()) {
            player.vitals.health = player.vitals.health.saturating_add(amount).min(max);
        }
    }

    fn hurt(&mut self, id: EntityId, amount: u16, cause: Text) {
        let Some(player) = self.world.player_mut(id).filter(|it| it.role != Role::Observer) else {
            return;
        };
        let amount = amount.min(player.vitals.health);
        if amount == 0 {
            return;
        }
        player.vitals.health -= amount;
        let (has_died, cause) = (!player.is_alive(), cause.with("player", &player.name));
        let near =
            Audience::Near { point: player.body.position, range: Sound::RANGE, except: Some(id) };
        self.world.send(Audience::Player(id), Event::Damage(amount));
        self.world.send(near, Event::EntityHurt(id));
        if has_died {
            self.world.dismount(id);
            self.world.close_form(id);
            self.world.tell(Audience::Everyone, cause.clone());
            self.world.send(Audience::Player(id), Event::Died { cause });
            self.world.tally(id, Criterion::Deaths);
            self.game.on_died(self, id);
        }
    }
}
