//! Hurting and being hurt: blows, knockback, armour and explosions.

use glam::{DVec3, Vec3};
use loam_physics::Stance;
use loam_protocol::{EntityId, Text};
use loam_sim::{Cause, Criterion, Ctx, World};
use loam_voxel::{Node, NodeDef, NodePos};

use crate::{
    creatures,
    game::Rules,
    items::drops,
    nodes::falling,
    players::life::{self, ARMOUR_LIST},
    util::{FieldsExt, WorldExt, is_in_group, short_name},
};

pub(crate) const KEG_KIND: &str = "lit_keg";
pub(crate) const FUSE_TICKS: i32 = 80;
const KEG_POWER: f32 = 4.0;
/// In one tick. Other kegs wait for the next.
const KEG_BLASTS_MAX: u32 = 4;
/// For so many ticks after a blow, a player takes no weaker one, and cannot deal another.
const SAFE_TICKS: u64 = 10;
const WINDED_TICKS: u64 = 6;
/// Each point of armour takes this share off a blow.
const ARMOUR_SHARE: f32 = 0.04;
/// Where in an entity's memory a keg's fuse is kept.
const FUSE: usize = 1;
/// The field of a keg that names the player who lit it. Its blast is put down to them.
const LIGHTER: &str = "lit_by";

pub(crate) struct Hit {
    pub(crate) damage: f32,
    pub(crate) from: DVec3,
    /// The speed that it gives, in nodes a second.
    pub(crate) force: f32,
    /// Shown if a player dies of it.
    pub(crate) cause: Text,
    /// The player who dealt it.
    pub(crate) by: Option<EntityId>,
}

/// Two players of one team, who cannot hurt each other.
pub(crate) fn are_allies(world: &World, one: EntityId, other: EntityId) -> bool {
    let team = |id| Some(world.player(id)?.role().seating()?.team);
    one != other && team(one).is_some() && team(one) == team(other)
}

impl Rules {
    pub(crate) fn strike(&self, ctx: &mut Ctx, id: EntityId, target: EntityId) -> Option<()> {
        let (world, now) = (&*ctx.world, ctx.world.game_time());
        let player = world
            .player(id)
            .filter(|_| world.player(target).is_none() || world.is_rule_on("pvp"))?;
        self.visit(id, |visit| {
            (visit.winded_until <= now).then(|| visit.winded_until = now + WINDED_TICKS)
        })?;
        // A blow dealt while falling is half as hard again, and one dealt at a sprint throws further.
        let weight = if player.body.fallen > 0.0 { 1.5 } else { 1.0 };
        let blow = Hit {
            damage: world.held_rating(id, "damage").max(1) as f32 * weight,
            from: player.body.position,
            force: if player.body.stance.contains(Stance::SPRINTING) { 10.0 } else { 6.0 },
            cause: Text::key("death-player").with("killer", &player.name),
            by: Some(id),
        };
        self.hit(ctx, target, blow);
        (ctx.world.held_rating(id, "tier") > 0).then(|| drops::wear_held(ctx.world, id))?
    }

    pub(crate) fn hit(&self, ctx: &mut Ctx, target: EntityId, blow: Hit) -> Option<()> {
        let (now, world) = (ctx.world.game_time(), &mut *ctx.world);
        let place = world.position_of(target)?;
        let push = (place - blow.from).with_y(0.0).normalize_or_zero().as_vec3() * blow.force
            + Vec3::Y * blow.force.min(6.0);
        let Some(player) = world.player(target) else {
            let entity = world.entities().get(target)?;
            let is_fixed = entity.body.flight == loam_physics::Flight::ThroughNodes;
            if let Some(by) = blow.by.filter(|_| creatures::is_peaceful(entity))
                && !world.admits(by, NodePos::containing(place))
            {
                return None;
            }
            world.sound_at("hit", place);
            if !is_fixed {
                world.entities_mut().update(target, |entity| entity.body.velocity = push);
            }
            self.wound(ctx, target, blow.damage.round() as i32);
            let killer = blow.by.filter(|_| ctx.world.entities().get(target).is_none());
            return killer.map(|by| ctx.world.tally(by, Criterion::CreatureKills));
        };
        let is_spared = player.abilities.invulnerable
            || blow.by.is_some_and(|by| are_allies(world, by, target))
            || self.visit(target, |visit| now < visit.shielded_until);
        if is_spared {
            return None;
        }
        if blow.damage <= 0.0 {
            world.push(target, push);
            return Some(());
        }
        let excess = self.visit(target, |visit| {
            if visit.safe_until <= now {
                (visit.safe_until, visit.hardest_blow) = (now + SAFE_TICKS, 0.0);
            }
            let excess = blow.damage - visit.hardest_blow;
            (excess > 0.0).then(|| {
                (visit.hardest_blow, visit.assailant) = (blow.damage, blow.by);
                excess
            })
        })?;
        let damage = excess * (1.0 - life::armour(world, player) as f32 * ARMOUR_SHARE);
        let worn = player.inventory().list(ARMOUR_LIST).iter();
        let worn: Vec<_> =
            worn.map(|slot| drops::worn(slot.as_ref()?, &world.registry.items)).collect();
        world.player_mut(target)?.inventory_mut().list_mut(ARMOUR_LIST).clone_from_slice(&worn);
        world.push(target, push);
        // Rounded by chance, so that a little armour helps a little.
        let damage = (damage + world.rng.f32()) as u16;
        ctx.damage(target, damage, blow.cause);
        let has_died = ctx.world.player(target).is_some_and(|it| !it.is_alive());
        if let Some(killer) = blow.by.filter(|&by| has_died && by != target) {
            ctx.world.tally(killer, Criterion::PlayerKills);
        }
        Some(())
    }

    /// All of a blast but what it does to nodes.
    pub(crate) fn shock(
        &self,
        ctx: &mut Ctx,
        centre: DVec3,
        power: f32,
        by: Option<EntityId>,
        cause: &Text,
    ) {
        let reach = f64::from(power) * 2.0;
        for (id, space) in ctx.world.targets_near(centre, reach) {
            let middle = (space.min + space.max) / 2.0;
            let exposed =
                [middle, middle.with_y(space.max.y - 0.1), middle.with_y(space.min.y + 0.1)];
            let exposure =
                exposed.into_iter().filter(|&point| ctx.world.has_line(centre, point)).count()
                    as f32
                    / 3.0;
            let impact = (1.0 - space.distance_to(centre) / reach) as f32 * exposure;
            if impact > 0.0 {
                let damage = (impact * impact + impact) * power * 3.5;
                let cause = cause.clone();
                self.hit(ctx, id, Hit { damage, from: centre, force: impact * 16.0, cause, by });
            }
        }
        ctx.world.sound_at("explosion", centre);
        ctx.world.burst_particles("blast", centre, power / 2.0, 30);
        ctx.world.burst_particles("smoke", centre, power / 2.0, 20);
    }

    pub(crate) fn explode(&self, ctx: &mut Ctx, centre: DVec3, power: f32, breaks_nodes: bool) {
        self.shock(ctx, centre, power, None, &Text::key("death-blast"));
        if !breaks_nodes {
            return;
        }
        for pos in ctx.world.blasted_nodes(centre, power, resistance) {
            let fuse = ctx.world.rng.i32(5..25);
            if ctx.world.may_harm(pos)
                && light_keg(ctx, pos, fuse).is_none()
                && let Some(node) = ctx.set_node(pos, Node::AIR).filter(|&node| node != Node::AIR)
                && ctx.world.one_in(2)
            {
                self.drop_for_node(ctx.world, None, pos, node);
            }
        }
    }

    fn may_blast(&self, now: u64) -> bool {
        let (time, count) = self.blasts.get();
        let count = if time == now { count + 1 } else { 1 };
        self.blasts.set((now, count));
        count <= KEG_BLASTS_MAX
    }

    pub(crate) fn burn_fuse(&self, ctx: &mut Ctx, id: EntityId) -> Option<()> {
        let keg = ctx.world.entities().get(id)?;
        let (centre, age) = (keg.body.position + DVec3::Y * 0.5, keg.age);
        if i64::from(age) >= keg.memory[FUSE].into() && self.may_blast(ctx.world.game_time()) {
            let keg = ctx.world.entities_mut().remove(id)?;
            let lighter = keg.fields.text(LIGHTER).and_then(|name| name.parse().ok());
            let cause = lighter.map_or_else(|| ctx.world.cause().clone(), Cause::Player);
            ctx.because_of(cause, |ctx| self.explode(ctx, centre, KEG_POWER, true));
        } else if age.is_multiple_of(6) {
            ctx.world.burst_particles("spark", centre + DVec3::Y * 0.6, 0.05, 2);
        }
        Some(())
    }
}

/// What a ray of a blast loses in each node of this kind.
pub(crate) fn resistance(def: &NodeDef) -> f32 {
    let is_in = |group| is_in_group(def, group);
    match def.solid {
        _ if is_in("blast_proof") || def.liquid.is_some() || def.name == "ignore" => f32::INFINITY,
        true if is_in("cracky") => 3.0,
        true if is_in("choppy") => 1.5,
        true => 0.5,
        false => 0.0,
    }
}

/// `None` if there is no keg, or a claim shields it.
pub(crate) fn light_keg(ctx: &mut Ctx, pos: NodePos, fuse_ticks: i32) -> Option<()> {
    if ctx.world.name_at(pos) != "powder_keg" || !ctx.world.may_harm(pos) {
        return None;
    }
    let mut keg = falling::loose_node(KEG_KIND, pos, ctx.world.node(pos));
    (keg.memory[FUSE], keg.body.velocity) = (fuse_ticks, Vec3::Y * 4.0);
    if let Cause::Player(name) = ctx.world.cause() {
        keg.fields.set(LIGHTER, name);
    }
    ctx.world.entities_mut().spawn(keg).ok()?;
    ctx.world.sound_at("fuse", pos.centre());
    ctx.set_node(pos, Node::AIR).map(drop)
}

pub(crate) fn light_keg_by_hand(ctx: &mut Ctx, player: EntityId, pos: NodePos) {
    if matches!(short_name(ctx.world.held_name(player)), "fire_striker" | "torch") {
        light_keg(ctx, pos, FUSE_TICKS);
    } else {
        ctx.world.hint(player, Text::key("keg-needs-fire"));
    }
}
