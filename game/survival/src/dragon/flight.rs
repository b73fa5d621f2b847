//! What the dragon does. It circles and heals, attacks from the air, and after every third attack
//! lands in the middle, where a sword can reach it. With half its health gone it is faster and fiercer.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use loam_physics::{Flight, Look};
use loam_protocol::{EntityId, Event, Text};
use loam_sim::{Audience, Ctx, Entity, TypedState, World};
use serde::{Deserialize, Serialize};

use super::arena::{self, FIGHT_NODES, HEALTH, HEALTH_MAX, KIND, MIDDLE, hovering};
use crate::{
    combat::{
        fireballs,
        hits::{Combat, Hit, damage_factor},
    },
    items::drops::DropTables,
    players::mode::Mode,
    util::{FieldsExt, WorldExt, floor_of},
};

const SIZE: [f32; 2] = [5.0, 3.0];
const SCALE: f32 = 3.8;
/// Calm and enraged, in nodes a second.
const SPEEDS: [f32; 2] = [10.0, 13.0];
/// In radians a tick.
const TURN: f32 = 0.09;
const ORBIT_NODES: f32 = 37.0;
const ORBIT_HEIGHT: f64 = 20.0;
/// A crystal within so many nodes gives the dragon one health in so many ticks. Losing that crystal hurts.
const HEAL_NODES: f64 = 22.0;
const HEAL_TICKS: u32 = 10;
const BACKLASH: i32 = 10;
/// The dragon takes off again after so many ticks, or so much harm.
const PERCH_TICKS: u32 = 220;
const PERCH_HARM_MAX: i32 = 40;
const BREATH_NODES: f64 = 10.0;
const DYING_TICKS: u32 = 110;

/// This is saved: add new fields, and new stages, at the end.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct DragonState {
    stage: Stage,
    /// The age at which the stage began.
    since: u32,
    attacks: u32,
    /// The damage taken in this stage.
    harm: i32,
}

impl TypedState for DragonState {
    fn from_memory([stage, since, attacks, harm, ..]: [i32; 8]) -> Self {
        let stages = [
            Stage::Circling,
            Stage::Spitting,
            Stage::Swooping,
            Stage::Landing,
            Stage::Perched,
            Stage::Dying,
        ];
        let stage = stages.get(stage as usize).copied().unwrap_or_default();
        Self { stage, since: since.cast_unsigned(), attacks: attacks.cast_unsigned(), harm }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Stage {
    #[default]
    Circling,
    Spitting,
    Swooping,
    Landing,
    Perched,
    Dying,
}

/// The dragon, as it was when it began to think.
struct Dragon {
    id: EntityId,
    place: DVec3,
    heading: Vec3,
    stage: Stage,
    /// Spent in this stage.
    ticks: u32,
    attacks: u32,
    harm: i32,
    is_enraged: bool,
}

pub(super) fn make(position: DVec3) -> Entity {
    let mut dragon = Entity { think_period: 1, ..hovering(KIND, position, SIZE) };
    dragon.restyle().scale = SCALE;
    dragon
}

impl Dragon {
    fn of(world: &World, id: EntityId) -> Option<Self> {
        let Entity { body, look, state, age, .. } = world.entities().get(id)?;
        let DragonState { stage, since, attacks, harm } = *state.get::<DragonState>();
        Some(Self {
            id,
            place: body.position,
            heading: look.direction(),
            stage,
            ticks: age.saturating_sub(since),
            attacks,
            harm,
            is_enraged: arena::health(world) <= HEALTH_MAX / 2,
        })
    }

    fn begin(&self, world: &mut World, stage: Stage) {
        world.entities_mut().update(self.id, |it| {
            let state = it.state.get_mut::<DragonState>();
            (state.stage, state.since, state.harm) = (stage, it.age, 0);
            state.attacks += u32::from(self.stage == Stage::Circling);
            it.body.flight =
                if stage == Stage::Perched { Flight::None } else { Flight::ThroughNodes };
        });
    }

    fn mouth(&self) -> DVec3 {
        self.place + DVec3::Y * 2.2 + self.heading.as_dvec3() * 6.0
    }

    /// Turns as far as it can towards `goal`, and flies on at a share of its speed.
    fn steer(&self, world: &mut World, goal: DVec3, pace: f32) {
        let wanted = Look::towards((goal - self.place).as_vec3());
        let was = Look::towards(self.heading);
        let turn = Vec2::from_angle(was.yaw()).angle_to(Vec2::from_angle(wanted.yaw()));
        let pitch = if pace > 0.0 { wanted.pitch().clamp(-0.9, 0.7) } else { 0.0 };
        let look = Look::new(
            was.yaw() + turn.clamp(-TURN, TURN),
            was.pitch() + (pitch - was.pitch()).clamp(-TURN, TURN),
        );
        let low = arena::bounds().min().centre().with_y(floor_of(MIDDLE).y);
        let high = arena::bounds().max().centre();
        world.entities_mut().update(self.id, |it| {
            (it.look, it.body.position) = (look, it.body.position.clamp(low, high));
            it.body.velocity = look.direction() * SPEEDS[usize::from(self.is_enraged)] * pace;
        });
    }

    fn circle(&self, world: &mut World) {
        let outwards = (self.place - MIDDLE.centre()).xz().as_vec2().normalize_or(Vec2::X);
        let ahead = Vec2::from_angle(0.35).rotate(outwards) * ORBIT_NODES;
        let height = ORBIT_HEIGHT + 5.0 * f64::from(ahead.x / ORBIT_NODES);
        self.steer(
            world,
            MIDDLE.centre() + DVec3::new(ahead.x.into(), height, ahead.y.into()),
            1.0,
        );
    }

    fn nearest_crystal(&self, world: &World) -> Option<DVec3> {
        arena::nearest_crystal(world, self.place).filter(|it| it.distance(self.place) <= HEAL_NODES)
    }

    fn heal(&self, world: &mut World) {
        let Some(crystal) = self.nearest_crystal(world) else { return };
        if self.ticks.is_multiple_of(2) {
            world.send_particle("mote", crystal, self.place + DVec3::Y, 0.9, 0.35);
        }
        if self.ticks % HEAL_TICKS == HEAL_TICKS - 1 && arena::health(world) < HEALTH_MAX {
            world.storage.set(HEALTH, arena::health(world) + 1);
        }
    }

    /// Where the nearest player is who can be hurt, as far as it can follow.
    fn prey(&self, world: &World) -> Option<DVec3> {
        let fair = arena::players_in_fight(world)
            .filter(|(_, it)| it.is_present() && Mode::of(it) == Mode::Survival);
        let places = fair.map(|(_, it)| it.body.position);
        places.min_by(|a, b| a.distance(self.place).total_cmp(&b.distance(self.place)))
    }
}

pub(crate) fn think(combat: &Combat, tables: &DropTables, ctx: &mut Ctx, id: EntityId) {
    let world = &mut *ctx.world;
    let Some(dragon) = Dragon::of(world, id) else { return };
    if dragon.ticks.is_multiple_of(24) && dragon.stage != Stage::Perched {
        world.sound_at("dragon_wings", dragon.place);
    }
    if dragon.ticks.is_multiple_of(3) && dragon.stage != Stage::Perched {
        // Its wing tips leave trails.
        for side in [-7.0, 7.0] {
            let tip =
                dragon.place + DVec3::Y * 2.0 + dragon.heading.cross(Vec3::Y).as_dvec3() * side;
            world.send_particle("mote", tip, tip - DVec3::Y, 0.8, 1.6);
        }
    }
    let next = match (dragon.stage, dragon.prey(world)) {
        (Stage::Dying, _) => return die(tables, world, &dragon),
        (Stage::Circling, prey) => {
            dragon.circle(world);
            dragon.heal(world);
            let attack =
                [Stage::Spitting, Stage::Swooping, Stage::Landing][dragon.attacks as usize % 3];
            prey.filter(|_| dragon.ticks > if dragon.is_enraged { 90 } else { 160 }).map(|_| attack)
        }
        (Stage::Spitting, Some(prey)) => spit(world, &dragon, prey),
        (Stage::Swooping, Some(prey)) => swoop(combat, ctx, &dragon, prey),
        (Stage::Landing, _) => land(world, &dragon),
        (Stage::Perched, Some(prey)) => breathe(combat, ctx, &dragon, prey),
        (_, None) => Some(Stage::Circling),
    };
    let Some(next) = next else { return };
    if next != Stage::Circling {
        arena::roar(ctx.world, "dragon_roar", dragon.place);
    }
    dragon.begin(ctx.world, next);
}

fn swoop(combat: &Combat, ctx: &mut Ctx, dragon: &Dragon, prey: DVec3) -> Option<Stage> {
    dragon.steer(ctx.world, prey, 1.35);
    let struck = hit_players(combat, ctx, dragon, (dragon.place + DVec3::Y, 2.2), 7.0, 13.0);
    let has_missed = dragon.place.distance(prey) < 7.0
        && dragon.heading.as_dvec3().dot(prey - dragon.place) < 0.0;
    (struck || has_missed || dragon.ticks > 160).then_some(Stage::Circling)
}

/// Every three seconds the dragon rears for one, and then burns all that is ahead for half of one.
fn breathe(combat: &Combat, ctx: &mut Ctx, dragon: &Dragon, prey: DVec3) -> Option<Stage> {
    match dragon.ticks % 60 {
        ..30 => dragon.steer(ctx.world, prey, 0.0),
        30 => {
            ctx.world.swing(dragon.id);
            ctx.world.sound_at("dragon_breath", dragon.mouth());
        }
        31..50 => ctx.world.burst_particles("mote", dragon.mouth(), 0.2, 2),
        beat => {
            let far =
                dragon.mouth().with_y(dragon.place.y) + dragon.heading.as_dvec3() * BREATH_NODES;
            ctx.world.send_particle("blast", dragon.mouth(), far, 1.3, 0.5);
            let reached = dragon.mouth().lerp(far, f64::from(beat - 50) / 9.0);
            hit_players(combat, ctx, dragon, (reached, 1.8), 6.0, 5.0);
        }
    }
    let leaves = dragon.ticks > PERCH_TICKS || dragon.harm >= PERCH_HARM_MAX;
    leaves.then(|| {
        hit_players(combat, ctx, dragon, (dragon.place, 6.0), 0.0, 12.0);
        Stage::Circling
    })
}

/// Hits the players in a ball, and says whether there were any.
fn hit_players(
    combat: &Combat,
    ctx: &mut Ctx,
    dragon: &Dragon,
    (centre, radius): (DVec3, f64),
    damage: f32,
    force: f32,
) -> bool {
    let near = ctx.world.targets_near(centre, radius).into_iter().map(|(id, _)| id);
    let players = Vec::from_iter(near.filter(|&id| ctx.world.player(id).is_some()));
    for &id in &players {
        let damage = damage * damage_factor(ctx.world);
        let cause = Text::key("death-dragon");
        combat.hit(ctx, id, Hit { damage, from: dragon.place, force, cause, by: None });
    }
    !players.is_empty()
}

fn die(tables: &DropTables, world: &mut World, dragon: &Dragon) {
    let rising = dragon.place
        + dragon.heading.with_y(0.0).any_orthogonal_vector().as_dvec3()
        + DVec3::Y * 9.0;
    dragon.steer(world, rising, 0.15);
    if dragon.ticks.is_multiple_of(4) {
        world.burst_particles(
            if dragon.ticks.is_multiple_of(8) { "blast" } else { "mote" },
            dragon.place + DVec3::Y,
            2.5,
            14,
        );
    }
    if dragon.ticks < DYING_TICKS || !world.is_all_active(arena::bounds()) {
        return;
    }
    world.entities_mut().remove(dragon.id);
    world.burst_particles("mote", dragon.place, 5.0, 150);
    arena::end_fight(tables, world);
}

fn spit(world: &mut World, dragon: &Dragon, prey: DVec3) -> Option<Stage> {
    dragon.steer(world, prey + DVec3::Y * 14.0, 0.7);
    let way = (prey + DVec3::Y * 0.5 - dragon.mouth()).as_vec3();
    let is_aimed = way.xz().normalize_or_zero().dot(dragon.heading.xz().normalize_or_zero()) > 0.9;
    if is_aimed && dragon.ticks > 20 && way.length() < 45.0 {
        world.swing(dragon.id);
        for turn in if dragon.is_enraged { &[-0.14, 0.0, 0.14][..] } else { &[0.0] } {
            fireballs::spit(world, dragon.id, dragon.mouth(), way.rotate_y(*turn), 7.0);
        }
        return Some(Stage::Circling);
    }
    (dragon.ticks > 140).then_some(Stage::Circling)
}

fn land(world: &mut World, dragon: &Dragon) -> Option<Stage> {
    let way = floor_of(MIDDLE) - dragon.place;
    if way.xz().length() > 9.0 {
        dragon.steer(world, floor_of(MIDDLE) + DVec3::Y * 5.0, 1.0);
    } else {
        // The dragon cannot turn tightly enough to fly there, so it hovers down.
        dragon.steer(world, floor_of(MIDDLE), 0.0);
        world.entities_mut().update(dragon.id, |it| {
            it.body.velocity = (way * 20.0).clamp_length_max(6.0).as_vec3()
        });
    }
    (way.length() < 0.2).then_some(Stage::Perched)
}

pub(crate) fn wound(world: &mut World, id: EntityId, damage: i32) {
    let Some(dragon) = Dragon::of(world, id).filter(|dragon| dragon.stage != Stage::Dying) else {
        return;
    };
    let left = arena::health(world).saturating_sub(damage.unsigned_abs());
    world.storage.set(HEALTH, left);
    world.entities_mut().update(id, |entity| {
        entity.state.get_mut::<DragonState>().harm += damage;
        entity.body.velocity = Vec3::ZERO;
    });
    world.send(
        Audience::Near { point: dragon.place, range: FIGHT_NODES, except: None },
        Event::EntityHurt(id),
    );
    arena::roar(world, if left == 0 { "dragon_death" } else { "dragon_hurt" }, dragon.place);
    if left == 0 {
        dragon.begin(world, Stage::Dying);
    }
}

/// A crystal at `place` has burst.
pub(super) fn lose_crystal(world: &mut World, place: DVec3) {
    let first = arena::all_of(world, KIND).next();
    let Some(dragon) = first.and_then(|(id, _)| Dragon::of(world, id)) else { return };
    let distance = place.distance(dragon.place);
    let was_nearest =
        dragon.nearest_crystal(world).is_none_or(|it| it.distance(dragon.place) > distance);
    if dragon.stage == Stage::Circling && distance <= HEAL_NODES && was_nearest {
        wound(world, dragon.id, BACKLASH);
    }
}
