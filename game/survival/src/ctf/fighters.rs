//! A seated player's life: joining, the bounds, the keeps, healing, dying and coming back.

use glam::{DVec3, Vec3};
use loam_physics::Look;
use loam_protocol::{Abilities, Action, EntityId, Text, Vitals};
use loam_sim::{Ctx, Seating, World};
use loam_voxel::{Face, NodePos};

use super::{
    CaptureTheFlag,
    kits::{self, Faction},
    rounds::{Fighter, Score, Stage},
    teams::Team,
};
use crate::util::{FieldsExt, SECOND, WorldExt, feet_of, floor_of};

/// Nothing hurts a player for this long after they come back, unless they attack.
const SHIELD_TICKS: u64 = 3 * SECOND;
const DEATH_SCREEN_TICKS: u64 = 30;
/// After a hit, for this long wounds do not heal, and a death counts for whoever dealt it.
const COMBAT_TICKS: u64 = 6 * SECOND;
/// Each second, in health: what a keep gives its own and takes from others.
const KEEP_HEALING: u16 = 4;
const WARD_DAMAGE: u16 = 5;
const CARRIER_SPEED_PERCENT: u16 = 92;
/// In nodes a second, for whoever is turned back at a boundary.
const REBOUND_SPEED: f32 = 5.0;
/// The player's field that tells for which seat and round their record holds.
const ROUND_FIELD: &str = "ctf_stint";

fn seating_of(world: &World, id: EntityId) -> Option<Seating> {
    world.player(id)?.role().seating()
}

impl CaptureTheFlag {
    /// Whoever comes back within the round goes on where they were, if there is still room there.
    pub(super) fn enlist(&self, world: &mut World, id: EntityId, seating: Seating) {
        kits::dress(world, id, seating);
        let Some(player) = world.player(id) else { return };
        let round_key = self.round_key(seating);
        let (name, position) = (player.name.clone(), player.body.position);
        let is_back = player.fields.text(ROUND_FIELD) == Some(&round_key);
        let goes_on = player.is_present() && world.terrain().has_room(feet_of(position), 2);
        let wait = if is_back { respawn_ticks(world) } else { 0 };
        let returns_at = (!is_back || !goes_on).then_some(world.game_time() + wait);

        let mut state = self.state.borrow_mut();
        state.fighters.insert(id, Fighter { returns_at, last_inside: position });
        if state.scores.get(&seating.seat).is_none_or(|score| score.name != name) {
            let team = Team::at(seating);
            let score = Score { name, team, captures: 0, returns: 0, kills: 0, deaths: 0 };
            state.scores.insert(seating.seat, score);
        }
        drop(state);
        if returns_at.is_some() {
            self.send_to_keep(world, id);
        }
    }

    fn round_key(&self, seating: Seating) -> String {
        format!("{} {}", seating.seat, self.state.borrow().round)
    }

    pub(super) fn tick_fighter(&self, ctx: &mut Ctx, id: EntityId) {
        let Some(seating) = seating_of(ctx.world, id) else { return };
        let now = ctx.world.game_time();
        let Some(returns_at) =
            self.state.borrow().fighters.get(&id).map(|fighter| fighter.returns_at)
        else {
            return;
        };
        match returns_at {
            Some(due) if due <= now => self.deploy(ctx, id, seating),
            // The death screen hides the score and the countdown, so it does not stay.
            Some(due) if due + DEATH_SCREEN_TICKS <= now + respawn_ticks(ctx.world) => {
                ctx.act(id, Action::Respawn);
            }
            Some(_) => {}
            None => self.hold_in_bounds(ctx, id, Team::at(seating)),
        }
        if ctx.world.is_turn_of(id) {
            self.heal_or_repel(ctx, id, seating);
        }
        self.set_condition(ctx.world, id, seating);
    }

    fn deploy(&self, ctx: &mut Ctx, id: EntityId, seating: Seating) {
        ctx.act(id, Action::Respawn);
        ctx.heal(id, Vitals::FULL.health);
        self.send_to_keep(ctx.world, id);
        let combat = self.survival.combat(ctx.world);
        combat.shield_until(id, ctx.world.game_time() + SHIELD_TICKS);
        combat.take_attacker(id);
        let Some(player) = ctx.world.player_mut(id) else { return };
        kits::equip(player, seating);
        player.fields.set(ROUND_FIELD, self.round_key(seating));
        let fighter = Fighter { returns_at: None, last_inside: player.body.position };
        self.state.borrow_mut().fighters.insert(id, fighter);
    }

    pub(super) fn send_to_keep(&self, world: &mut World, id: EntityId) {
        const SPOTS: [(i32, i32); 8] =
            [(0, 0), (-1, 1), (1, -1), (-1, -1), (1, 1), (0, 2), (0, -2), (2, 0)];
        let Some(seating) = seating_of(world, id) else { return };
        let field = self.field(world);
        let (team, terrain) = (Team::at(seating), world.terrain());
        let mates = team.members(world).filter_map(|(_, mate)| mate.role().seating());
        let (x, z) = SPOTS[mates.filter(|mate| mate.seat < seating.seat).count() % SPOTS.len()];
        let keep = field.bases[team].keep;
        let fits = |&feet: &NodePos| {
            terrain.has_room(feet, 2) && terrain.def_at(feet.neighbour(Face::Down)).solid
        };
        let feet = Some(keep.offset(x, 0, z)).filter(fits).unwrap_or(keep);
        world.teleport(id, floor_of(feet), Some(Look::towards(field.forward(team).as_vec3())));
        self.set_condition(world, id, seating);
    }

    fn hold_in_bounds(&self, ctx: &mut Ctx, id: EntityId, team: Team) {
        let Some(position) = ctx.world.position_of(id) else { return };
        let field = self.field(ctx.world);
        if position.y < field.bounds.min().centre().y - 1.0 {
            ctx.force_damage(id, Vitals::FULL.health, Text::key("death-out-of-bounds"));
            return;
        }
        let mut state = self.state.borrow_mut();
        let is_building = state.stage == Stage::Building;
        let refusal = |position| match feet_of(position) {
            feet if !field.spans(feet) => Some("ctf-edge"),
            feet if is_building && !field.is_own_half(team, feet) => Some("ctf-truce"),
            _ => None,
        };
        let Some(Fighter { last_inside, .. }) = state.fighters.get_mut(&id) else { return };
        let Some(key) = refusal(position) else {
            *last_inside = position;
            return;
        };
        let back = Some(*last_inside).filter(|&it| refusal(it).is_none());
        let back = back.unwrap_or(floor_of(field.bases[team].keep));
        let inwards = (field.bases[team].stand() - back).with_y(0.0).normalize_or_zero();
        ctx.world.teleport(id, back, None);
        ctx.world.push(id, inwards.as_vec3() * REBOUND_SPEED + Vec3::Y);
        ctx.world.hint(id, Text::key(key));
    }

    /// A carrier does not heal, and a keep does not shelter one: either would stall a round.
    fn heal_or_repel(&self, ctx: &mut Ctx, id: EntityId, seating: Seating) {
        let (team, field) = (Team::at(seating), self.field(ctx.world));
        let Some(player) = ctx.world.player(id).filter(|player| player.is_present()) else {
            return;
        };
        let feet = feet_of(player.body.position);
        let flags = self.state.borrow().flags;
        let stage = self.state.borrow().stage;
        let hostile = field.bases[team.other()].room();
        if stage.is_open()
            && hostile.contains(feet)
            && !hostile.contains(feet_of(flags[team].position))
        {
            ctx.world.hint(id, Text::key("ctf-ward"));
            ctx.damage(id, WARD_DAMAGE, Text::key("death-ward"));
            return;
        }
        if flags[team.other()].is_carried_by(id) {
            return;
        }
        if field.bases[team].room().contains(feet) {
            ctx.heal(id, KEEP_HEALING);
            kits::restock(ctx.world, id, seating);
        } else if !self.is_in_combat(ctx.world, id) {
            ctx.heal(id, 1);
        }
    }

    fn is_in_combat(&self, world: &World, id: EntityId) -> bool {
        world.game_time() < self.survival.combat(world).recovered_at(id) + COMBAT_TICKS
    }

    /// Whoever is out of play waits in the keep, unseen and still.
    fn set_condition(&self, world: &mut World, id: EntityId, seating: Seating) {
        let (state, now) = (self.state.borrow(), world.game_time());
        let Some(fighter) = state.fighters.get(&id) else { return };
        let is_out = fighter.returns_at.is_some();
        let carries = state.flags[Team::at(seating).other()].is_carried_by(id);
        if !state.stage.is_open() {
            self.survival.combat(world).shield_until(id, now + 2);
        }
        let Some(player) = world.player_mut(id) else { return };
        player.abilities =
            Abilities { invulnerable: is_out, only_watches: is_out, ..Abilities::default() };
        let mobility = &mut player.body.mobility;
        (mobility.may_fly, mobility.is_ghost) = (false, false);
        mobility.speed_percent = match Faction::at(seating).speed_percent {
            _ if is_out => 0,
            own if carries => own * CARRIER_SPEED_PERCENT / 100,
            own => own,
        };
    }

    pub(super) fn count_death(&self, world: &mut World, id: EntityId) {
        let Some(player) = world.player(id) else { return };
        let Some(team) = Team::of(player) else { return };
        let (name, position) = (player.name.clone(), player.body.position);
        let killer = self.survival.combat(world).take_attacker(id);
        let killer = killer.filter(|&killer| killer != id && self.is_in_combat(world, id));
        world.burst_particles("smoke", position + DVec3::Y, 0.4, 12);
        let mut state = self.state.borrow_mut();
        state.drop_flag(world, id);
        state.credit(world, id, |score| score.deaths += 1);
        if let Some(killer) = killer {
            state.kills[team.other()] += 1;
            state.credit(world, killer, |score| score.kills += 1);
            world.hint(killer, Text::key("ctf-felled").with("player", name));
        }
        if let Some(fighter) = state.fighters.get_mut(&id) {
            fighter.returns_at = Some(world.game_time() + respawn_ticks(world));
        }
    }
}

fn respawn_ticks(world: &World) -> u64 {
    u64::from(world.rule("ctf_respawn_seconds")) * SECOND
}
