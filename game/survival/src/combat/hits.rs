//! Hitting and being hit: damage, knockback and armour.

use std::rc::Rc;

use glam::{DVec3, Vec3};
use loam_physics::{Flight, Stance};
use loam_protocol::{EntityId, Text};
use loam_sim::{Criterion, Ctx, Entity, World};
use loam_voxel::NodePos;

use crate::{
    gear::{bonuses, effects::Effects, second_hand},
    items::{armour, drops},
    util::{PerPlayer, WorldExt},
};

/// For so many ticks after a hit, a player takes no weaker one.
const SAFE_TICKS: u64 = 10;
/// The ticks from one of a player's attacks to the next.
const COOLDOWN_TICKS: u64 = 6;
/// Each point of armour takes this share off a hit.
const ARMOUR_SHARE: f32 = 0.04;

pub(crate) struct Combat {
    targets: Rc<dyn Targets>,
    pub(crate) effects: Effects,
    players: PerPlayer<Combatant>,
}

/// What combat needs to know of entities, whose own rules in turn deal hits.
pub(crate) trait Targets {
    /// Whether a claim shields the entity from players.
    fn is_peaceful(&self, entity: &Entity) -> bool;
    /// Whether one's projectiles fly through the other.
    fn are_allies(&self, one: &Entity, other: &Entity) -> bool;
    /// `damage` is above 0. It does nothing to an entity that cannot be hurt.
    fn wound(
        &self,
        combat: &Combat,
        ctx: &mut Ctx,
        id: EntityId,
        damage: i32,
        by: Option<EntityId>,
    );
}

pub(crate) struct Hit {
    pub(crate) damage: f32,
    pub(crate) from: DVec3,
    /// The speed of the knockback, in nodes a second.
    pub(crate) force: f32,
    /// Shown if a player dies of the hit.
    pub(crate) cause: Text,
    /// The player who dealt it.
    pub(crate) by: Option<EntityId>,
}

/// Times are game times.
#[derive(Default)]
struct Combatant {
    cooldown_until: u64,
    /// Until then, a hit counts only by what it has over `hardest_hit`.
    safe_until: u64,
    hardest_hit: f32,
    /// Until then, no hit counts at all.
    shielded_until: u64,
    /// The player who last hit them.
    attacker: Option<EntityId>,
}

impl Combat {
    pub(crate) fn new(targets: Rc<dyn Targets>, effects: Effects) -> Self {
        Self { targets, effects, players: PerPlayer::default() }
    }

    /// A player strikes with what they hold.
    pub(crate) fn attack(&self, ctx: &mut Ctx, id: EntityId, target: EntityId) {
        let (world, now) = (&*ctx.world, ctx.world.game_time());
        let Some(player) = world.player(id) else { return };
        let is_forbidden = is_spared(world, id, target);
        if is_forbidden || self.players.with(id, |state| now < state.cooldown_until) {
            return;
        }
        self.players.with(id, |state| state.cooldown_until = now + COOLDOWN_TICKS);
        // A hit dealt while falling is half as hard again, and one dealt at a sprint throws further.
        let weight = if player.body.fallen > 0.0 { 1.5 } else { 1.0 };
        let hit = Hit {
            damage: world
                .held_rating(id, "damage")
                .max(1)
                .saturating_add(bonuses::of_effects(player, "damage"))
                .max(1) as f32
                * weight,
            from: player.body.position,
            force: if player.body.stance.contains(Stance::SPRINTING) { 10.0 } else { 6.0 }
                + world.held_rating(id, "force").clamp(0, 20) as f32,
            cause: Text::key("death-player").with("killer", &player.name),
            by: Some(id),
        };
        self.hit(ctx, target, hit);
        if ctx.world.position_of(target).is_none() {
            ctx.heal(id, ctx.world.held_rating(id, "thirst").clamp(0, 20) as u16);
        }
        if ctx.world.held_rating(id, "tier") > 0 {
            drops::wear_held(ctx.world, id);
        }
    }

    pub(crate) fn hit(&self, ctx: &mut Ctx, target: EntityId, hit: Hit) {
        let Some(place) = ctx.world.position_of(target) else { return };
        let push = (place - hit.from).with_y(0.0).normalize_or_zero().as_vec3() * hit.force
            + Vec3::Y * hit.force.min(6.0);
        if ctx.world.player(target).is_some() {
            self.hit_player(ctx, target, hit, push);
        } else {
            self.hit_entity(ctx, target, &hit, push);
        }
    }

    /// A creature strikes a player. It gives its effects if the blow lands, and takes what thorns deal.
    pub(crate) fn bite(
        &self,
        ctx: &mut Ctx,
        (id, kind): (EntityId, &str),
        target: EntityId,
        hit: Hit,
    ) {
        let health = |ctx: &Ctx| ctx.world.player(target).map(|it| it.vitals().health);
        let thorns = ctx.world.player(target).map_or(0, |it| bonuses::of(ctx.world, it, "thorns"));
        let before = health(ctx);
        self.hit(ctx, target, hit);
        if health(ctx) < before {
            self.effects.give(ctx.world, target, kind);
        }
        if thorns > 0 {
            self.targets.wound(self, ctx, id, thorns, Some(target));
        }
    }

    /// Damages an entity, with no knockback.
    pub(crate) fn wound(&self, ctx: &mut Ctx, id: EntityId, damage: i32) {
        if damage > 0 {
            self.targets.wound(self, ctx, id, damage, None);
        }
    }

    /// Whether the two cannot hurt each other, as players of one team cannot.
    pub(crate) fn are_allies(&self, world: &World, one: EntityId, other: EntityId) -> bool {
        if let [Some(one), Some(other)] = [one, other].map(|id| world.entities().get(id)) {
            return self.targets.are_allies(one, other);
        }
        let team = |id| Some(world.player(id)?.role().seating()?.team);
        one != other && team(one).is_some() && team(one) == team(other)
    }

    /// No hit counts for the player before that game time.
    pub(crate) fn shield_until(&self, player: EntityId, time: u64) {
        self.players.with(player, |state| state.shielded_until = time);
    }

    /// The game time at which the player had got over their last hit.
    pub(crate) fn recovered_at(&self, player: EntityId) -> u64 {
        self.players.with(player, |state| state.safe_until)
    }

    /// Returns the player who last hit them, and forgets that.
    pub(crate) fn take_attacker(&self, player: EntityId) -> Option<EntityId> {
        self.players.with(player, |state| state.attacker.take())
    }

    pub(crate) fn forget(&self, player: EntityId) {
        self.players.forget(player);
    }

    fn hit_entity(&self, ctx: &mut Ctx, target: EntityId, hit: &Hit, push: Vec3) {
        let world = &mut *ctx.world;
        let Some(entity) = world.entities().get(target) else { return };
        let (place, is_fixed) = (entity.body.position, entity.body.flight == Flight::ThroughNodes);
        if let Some(by) = hit.by.filter(|_| self.targets.is_peaceful(entity))
            && !world.admits(by, NodePos::containing(place))
        {
            return;
        }
        world.sound_at("hit", place);
        if !is_fixed {
            world.entities_mut().update(target, |entity| entity.body.velocity = push);
        }
        if hit.damage >= 0.5 {
            self.targets.wound(self, ctx, target, hit.damage.round() as i32, hit.by);
        }
        if let Some(killer) = hit.by.filter(|_| ctx.world.entities().get(target).is_none()) {
            ctx.world.tally(killer, Criterion::CreatureKills);
        }
    }

    fn hit_player(&self, ctx: &mut Ctx, target: EntityId, hit: Hit, push: Vec3) {
        let (now, world) = (ctx.world.game_time(), &mut *ctx.world);
        if hit.by.is_some_and(|by| !world.admits_fight(by, target)) {
            return;
        }
        let Some(player) = world.player(target) else { return };
        let is_spared = player.abilities.invulnerable
            || hit.by.is_some_and(|by| self.are_allies(world, by, target))
            || self.players.with(target, |state| now < state.shielded_until);
        if is_spared {
            return;
        }
        if hit.damage <= 0.0 {
            return world.push(target, push);
        }
        let excess = self.players.with(target, |state| state.take_hit(now, &hit));
        if excess <= 0.0 {
            return;
        }
        let past_armour = 1.0 - armour::points(world, player) as f32 * ARMOUR_SHARE;
        let damage = excess * past_armour * bonuses::past_wards(world, player);
        let past_shield = second_hand::block(world, target, hit.from);
        if past_shield == 1.0 {
            armour::wear_all(world, target);
        }
        let damage = damage * past_shield;
        world.push(target, push * past_shield);
        // Rounded by chance, so that a little armour helps a little.
        let damage = (damage + world.rng.f32()) as u16;
        ctx.damage(target, damage, hit.cause);
        let has_died = ctx.world.player(target).is_some_and(|player| !player.is_alive());
        if let Some(killer) = hit.by.filter(|&by| has_died && by != target) {
            ctx.world.tally(killer, Criterion::PlayerKills);
        }
    }
}

impl Combatant {
    /// Returns the part of the damage that counts, if that is above 0.
    fn take_hit(&mut self, now: u64, hit: &Hit) -> f32 {
        if self.safe_until <= now {
            (self.safe_until, self.hardest_hit) = (now + SAFE_TICKS, 0.0);
        }
        let excess = hit.damage - self.hardest_hit;
        if excess > 0.0 {
            (self.hardest_hit, self.attacker) = (hit.damage, hit.by);
        }
        excess
    }
}

/// Whether `target` is a player whom another may not fight: by the flags where they stand, or else by the game rule.
pub(crate) fn is_spared(world: &World, by: EntityId, target: EntityId) -> bool {
    world.player(target).is_some()
        && !world.fight_flag(by, target).unwrap_or_else(|| world.is_rule_on("pvp"))
}

/// What the damage of monsters is multiplied by.
pub(crate) fn damage_factor(world: &World) -> f32 {
    [0.0, 0.6, 1.0, 1.5][world.difficulty() as usize]
}
