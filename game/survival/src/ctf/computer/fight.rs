//! Noticing enemies and fighting them, no faster and no more exactly than a person would.

use fastrand::Rng;
use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use loam_physics::{GRAVITY, Look};
use loam_protocol::{ENTITY_REACH, EntityId};
use loam_sim::{Difficulty, Player, World};

use super::{
    Me,
    controls::{Intent, Task},
    nav_grid::{Cell, NavGrid},
};
use crate::{
    combat::projectiles::BOW_SPEED,
    ctf::{bombs, kits},
    util::{SECOND, feet_of, full_name},
};

/// In nodes. Beyond hearing, only what is in front is noticed.
const SIGHT: f64 = 34.0;
const HEARING: f64 = 7.0;
const BOW_RANGE: std::ops::Range<f64> = 6.0..32.0;
const BOMB_RANGE: std::ops::Range<f64> = 7.0..13.0;
/// A duellist keeps about so far from its foe, and goes straight for one that is nearer than that.
const DUEL_NODES: f32 = 2.3;
const LUNGE_NODES: f64 = 4.5;
const GLANCE_TICKS: u64 = 4;
/// Aim and footwork change this often.
const WAVER_TICKS: u64 = 9;
const BOMB_PAUSE_TICKS: u64 = 5 * SECOND;

struct Skill {
    reaction_ticks: u64,
    /// The least between two hits, or two shots.
    pause_ticks: u64,
    /// In radians: the most that a shot is off. A hit is off by more.
    error: f32,
}

impl Skill {
    fn at(difficulty: Difficulty) -> Self {
        let (reaction_ticks, pause_ticks, error) = match difficulty {
            Difficulty::Peaceful => (24, 30, 0.14),
            Difficulty::Easy => (14, 20, 0.10),
            Difficulty::Normal => (8, 13, 0.06),
            Difficulty::Hard => (4, 10, 0.025),
        };
        Self { reaction_ticks, pause_ticks, error }
    }
}

#[derive(Default)]
pub(super) struct Fight {
    /// Who is in sight, and the game time from which that has sunk in.
    foe: Option<(EntityId, u64)>,
    ready_at: u64,
    bomb_ready_at: u64,
    /// Both from -1 to 1: how far off the aim is, and which way the feet circle.
    waver: Vec2,
    circling: f32,
}

impl Fight {
    /// Prefers `quarry` to anyone not much nearer. Returns the foe, once it has been reacted to.
    pub(super) fn watch<'a>(
        &mut self,
        world: &'a World,
        me: &Me,
        quarry: Option<EntityId>,
        rng: &mut Rng,
    ) -> Option<(EntityId, &'a Player)> {
        let beat = me.now + u64::from(me.id.0);
        if beat.is_multiple_of(WAVER_TICKS) {
            self.waver = Vec2::new(rng.f32(), rng.f32()) * 2.0 - 1.0;
            self.circling = if rng.u8(..3) == 0 { rng.f32() * 2.0 - 1.0 } else { self.circling };
        }
        if beat.is_multiple_of(GLANCE_TICKS) {
            let known = self.foe.map(|(id, _)| id);
            let seen = me.team.other().members(world).filter_map(|(id, enemy)| {
                let way = enemy.body.eye() - me.body.eye();
                let is_heeded = way.length() < HEARING
                    || known == Some(id)
                    || way.as_vec3().dot(me.look.direction()) > 0.0;
                let is_seen = enemy.is_present() && way.length() < SIGHT && is_heeded;
                let bias = if quarry == Some(id) {
                    0.4
                } else if known == Some(id) {
                    0.8
                } else {
                    1.0
                };
                (is_seen && world.has_line(me.body.eye(), enemy.body.eye()))
                    .then_some((way.length() * bias, id))
            });
            let reacts_at = me.now + Skill::at(world.difficulty()).reaction_ticks;
            let since = self.foe.map_or(reacts_at, |(_, since)| since);
            self.foe = seen.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| (id, since));
        }
        let (id, _) = self.foe.filter(|&(_, since)| since <= me.now)?;
        world.player(id).filter(|foe| foe.is_present()).map(|foe| (id, foe))
    }

    /// The way to step in a duel. `None` if the foe must first be reached by a route.
    pub(super) fn footwork(&self, me: &Me, grid: &NavGrid, foe: &Player) -> Option<Intent> {
        let apart = foe.body.position - me.body.position;
        let way = me.way_to(foe.body.position);
        if apart.length() >= LUNGE_NODES || apart.y.abs() >= 1.6 {
            return None;
        }
        let towards = way.normalize_or(Vec2::X);
        let closing = towards * (way.length() - DUEL_NODES).clamp(-0.6, 1.0);
        let is_safe = |heading: &Vec2| {
            let ahead = feet_of(
                me.body.position + heading.normalize_or_zero().extend(0.0).xzy().as_dvec3(),
            );
            let landing = grid.landing(ahead.offset(0, 1, 0), 3);
            landing.is_some_and(|it| me.is_swimming() || grid.at(it) != Cell::Water)
        };
        let choices = [closing + towards.perp() * self.circling * 0.7, closing];
        let heading = choices
            .into_iter()
            .find(is_safe)
            .or((apart.length() < ENTITY_REACH).then_some(Vec2::ZERO))?;
        let jumps = me.body.stance.contains(loam_physics::Stance::AGAINST_WALL);
        Some(Intent { heading: heading.clamp_length_max(1.0), jumps, ..Intent::default() })
    }

    /// Takes over the eyes and hands, if there is a weapon for the distance.
    pub(super) fn attack(
        &self,
        world: &World,
        me: &Me,
        (id, foe): (EntityId, &Player),
        may_shoot: bool,
        intent: &mut Intent,
    ) {
        let error = Skill::at(world.difficulty()).error;
        let is_ready = me.now >= self.ready_at;
        let way = (foe.body.position + DVec3::Y * 1.1 - me.body.eye()).as_vec3();
        let distance = f64::from(way.length());
        let pace = foe.body.velocity.with_y(0.0);
        let has =
            |item| world.player(me.id).is_some_and(|it| kits::count(it, &full_name(item)) > 0);
        let (look, error, task) = if distance < LUNGE_NODES {
            let target = (is_ready && distance < ENTITY_REACH + 0.4).then_some(id);
            // The eyes trail a moving target, so that dodging works.
            (Some(Look::towards(way - pace * error * 1.5)), error * 4.0, Task::Strike(target))
        } else if !may_shoot || !is_ready || intent.task.is_some() {
            return;
        } else if BOW_RANGE.contains(&distance) && me.faction.has("bow") && has("arrow") {
            (lob(way + pace * way.length() / BOW_SPEED, BOW_SPEED), error, Task::Shoot)
        } else if BOMB_RANGE.contains(&distance) && me.now >= self.bomb_ready_at && has(bombs::KIND)
        {
            // Short, since it slides on and its target comes nearer.
            (lob(way * 0.8 - Vec3::Y, bombs::THROW_SPEED), error, Task::Throw)
        } else {
            return;
        };
        let Some(look) = look else { return };
        let off = self.waver * error;
        intent.gaze = Some(Look::new(look.yaw() + off.x, look.pitch() + off.y * 0.6));
        intent.task = Some(task);
    }

    pub(super) fn recover_from(&mut self, world: &World, task: Task, rng: &mut Rng) {
        let now = world.game_time();
        let pause = Skill::at(world.difficulty()).pause_ticks;
        match task {
            Task::Strike(_) | Task::Shoot => self.ready_at = now + pause + rng.u64(..=pause / 2),
            Task::Throw => self.bomb_ready_at = now + BOMB_PAUSE_TICKS,
            Task::Dig(_) | Task::Place(_) => {}
        }
    }
}

/// The flatter of the two ways to throw something so that it comes down at the end of `way`.
fn lob(way: Vec3, speed: f32) -> Option<Look> {
    let (across, squared) = (way.xz().length(), speed * speed);
    let spare = squared * squared - GRAVITY * (GRAVITY * across * across + 2.0 * way.y * squared);
    (spare >= 0.0).then(|| Look::towards(way.with_y((squared - spare.sqrt()) / GRAVITY)))
}
