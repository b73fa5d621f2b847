//! What the dragon does. It circles and heals, attacks from the air, and after every third attack
//! lands in the middle, where a sword can reach it. With half its health gone it is faster and fiercer.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use loam_physics::{Flight, Look};
use loam_protocol::{EntityId, Event, Text};
use loam_sim::{Audience, Ctx, Entity, World};

use super::{
    FIGHT_NODES, HEALTH, HEALTH_MAX, KIND, MIDDLE, all_of, arena, health, hovering,
    players_in_fight, roar,
};
use crate::{
    combat::{fireballs, hits::Hit},
    creatures::damage_factor,
    game::Rules,
    players::mode::Mode,
    util::{FieldsExt, WorldExt, floor_of},
};

const SIZE: [f32; 2] = [3.8, 2.2];
const SCALE: f32 = 2.6;
/// Calm and enraged, in nodes a second.
const SPEEDS: [f32; 2] = [10.0, 13.0];
/// In radians a tick.
const TURN: f32 = 0.09;
const ORBIT_NODES: f32 = 37.0;
const ORBIT_HEIGHT: f64 = 20.0;
/// A crystal within so many nodes gives it one health in so many ticks. Losing that crystal hurts.
const HEAL_NODES: f64 = 22.0;
const HEAL_TICKS: u32 = 10;
const BACKLASH: i32 = 10;
/// It takes off again after so many ticks, or so much harm.
const PERCH_TICKS: u32 = 220;
const PERCH_HARM_MAX: i32 = 40;
const BREATH_NODES: f64 = 10.0;
const DYING_TICKS: u32 = 110;
// Places in its memory.
const STAGE: usize = 0;
const SINCE: usize = 1;
const ATTACKS: usize = 2;
const HARM: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Circling,
    Spitting,
    Swooping,
    Landing,
    Perched,
    Dying,
}

impl Stage {
    const ALL: [Self; 6] =
        [Self::Circling, Self::Spitting, Self::Swooping, Self::Landing, Self::Perched, Self::Dying];
}

/// As it was when the tick's thought began.
struct Dragon {
    id: EntityId,
    place: DVec3,
    heading: Vec3,
    stage: Stage,
    /// In this stage.
    ticks: u32,
    memory: [i32; 8],
    is_enraged: bool,
}

pub(super) fn make(position: DVec3) -> Entity {
    let mut dragon = Entity { think_period: 1, ..hovering(KIND, position, SIZE) };
    dragon.restyle().scale = SCALE;
    dragon
}

impl Dragon {
    fn of(world: &World, id: EntityId) -> Option<Self> {
        let Entity { body, look, memory, age, .. } = world.entities().get(id)?;
        Some(Self {
            id,
            place: body.position,
            heading: look.direction(),
            stage: Stage::ALL.get(memory[STAGE] as usize).copied().unwrap_or(Stage::Circling),
            ticks: age.saturating_sub(memory[SINCE] as u32),
            memory: *memory,
            is_enraged: health(world) <= HEALTH_MAX / 2,
        })
    }

    fn begin(&self, world: &mut World, stage: Stage) {
        world.entities_mut().update(self.id, |it| {
            (it.memory[STAGE], it.memory[SINCE], it.memory[HARM]) =
                (stage as i32, it.age as i32, 0);
            it.memory[ATTACKS] += i32::from(self.stage == Stage::Circling);
            it.body.flight =
                if stage == Stage::Perched { Flight::None } else { Flight::ThroughNodes };
        });
    }

    fn mouth(&self) -> DVec3 {
        self.place + DVec3::Y * 1.6 + self.heading.as_dvec3() * 4.5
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
        let low = arena().min().centre().with_y(floor_of(MIDDLE).y);
        let high = arena().max().centre();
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
        super::nearest_crystal(world, self.place).filter(|it| it.distance(self.place) <= HEAL_NODES)
    }

    fn heal(&self, world: &mut World) -> Option<()> {
        let crystal = self.nearest_crystal(world)?;
        if self.ticks.is_multiple_of(2) {
            world.send_particle("mote", crystal, self.place + DVec3::Y, 0.9, 0.35);
        }
        if self.ticks % HEAL_TICKS == HEAL_TICKS - 1 && health(world) < HEALTH_MAX {
            world.storage.set(HEALTH, health(world) + 1);
        }
        Some(())
    }

    /// Where the nearest player is who can be hurt, as far as it can follow.
    fn prey(&self, world: &World) -> Option<DVec3> {
        let fair = players_in_fight(world)
            .filter(|(_, it)| it.is_present() && Mode::of(it) == Mode::Survival);
        let places = fair.map(|(_, it)| it.body.position);
        places.min_by(|a, b| a.distance(self.place).total_cmp(&b.distance(self.place)))
    }
}

impl Rules {
    pub(crate) fn think_as_dragon(&self, ctx: &mut Ctx, id: EntityId) -> Option<()> {
        let (dragon, world) = (Dragon::of(ctx.world, id)?, &mut *ctx.world);
        if dragon.ticks.is_multiple_of(24) && dragon.stage != Stage::Perched {
            world.sound_at("dragon_wings", dragon.place);
        }
        let next = match (dragon.stage, dragon.prey(world)) {
            (Stage::Dying, _) => return self.die(world, &dragon),
            (Stage::Circling, prey) => {
                dragon.circle(world);
                dragon.heal(world);
                let attack = [Stage::Spitting, Stage::Swooping, Stage::Landing]
                    [dragon.memory[ATTACKS] as usize % 3];
                prey.filter(|_| dragon.ticks > if dragon.is_enraged { 90 } else { 160 })
                    .map(|_| attack)
            }
            (Stage::Spitting, Some(prey)) => spit(world, &dragon, prey),
            (Stage::Swooping, Some(prey)) => self.swoop(ctx, &dragon, prey),
            (Stage::Landing, _) => land(world, &dragon),
            (Stage::Perched, Some(prey)) => self.breathe(ctx, &dragon, prey),
            (_, None) => Some(Stage::Circling),
        }?;
        if next != Stage::Circling {
            roar(ctx.world, "dragon_roar", dragon.place);
        }
        dragon.begin(ctx.world, next);
        Some(())
    }

    fn swoop(&self, ctx: &mut Ctx, dragon: &Dragon, prey: DVec3) -> Option<Stage> {
        dragon.steer(ctx.world, prey, 1.35);
        let struck = self.hit_players(ctx, dragon, (dragon.place + DVec3::Y, 2.2), 7.0, 13.0);
        let has_missed = dragon.place.distance(prey) < 7.0
            && dragon.heading.as_dvec3().dot(prey - dragon.place) < 0.0;
        (struck || has_missed || dragon.ticks > 160).then_some(Stage::Circling)
    }

    /// Every three seconds it rears for one, and then burns all that is ahead for half of one.
    fn breathe(&self, ctx: &mut Ctx, dragon: &Dragon, prey: DVec3) -> Option<Stage> {
        match dragon.ticks % 60 {
            ..30 => dragon.steer(ctx.world, prey, 0.0),
            30 => {
                ctx.world.swing(dragon.id);
                ctx.world.sound_at("dragon_breath", dragon.mouth());
            }
            31..50 => ctx.world.burst_particles("mote", dragon.mouth(), 0.2, 2),
            beat => {
                let far = dragon.mouth().with_y(dragon.place.y)
                    + dragon.heading.as_dvec3() * BREATH_NODES;
                ctx.world.send_particle("blast", dragon.mouth(), far, 1.3, 0.5);
                let reached = dragon.mouth().lerp(far, f64::from(beat - 50) / 9.0);
                self.hit_players(ctx, dragon, (reached, 1.8), 6.0, 5.0);
            }
        }
        let leaves = dragon.ticks > PERCH_TICKS || dragon.memory[HARM] >= PERCH_HARM_MAX;
        leaves.then(|| {
            self.hit_players(ctx, dragon, (dragon.place, 6.0), 0.0, 12.0);
            Stage::Circling
        })
    }

    /// Hits the players in a ball, and says whether there were any.
    fn hit_players(
        &self,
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
            self.hit(ctx, id, Hit { damage, from: dragon.place, force, cause, by: None });
        }
        !players.is_empty()
    }

    fn die(&self, world: &mut World, dragon: &Dragon) -> Option<()> {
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
        if dragon.ticks < DYING_TICKS || !world.is_all_active(arena()) {
            return None;
        }
        world.entities_mut().remove(dragon.id);
        world.burst_particles("mote", dragon.place, 5.0, 150);
        self.end_fight(world)
    }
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
        // It cannot turn tightly enough to fly there, so it hovers down.
        dragon.steer(world, floor_of(MIDDLE), 0.0);
        world.entities_mut().update(dragon.id, |it| {
            it.body.velocity = (way * 20.0).clamp_length_max(6.0).as_vec3()
        });
    }
    (way.length() < 0.2).then_some(Stage::Perched)
}

pub(crate) fn wound(world: &mut World, id: EntityId, damage: i32) -> Option<()> {
    let dragon = Dragon::of(world, id).filter(|it| damage > 0 && it.stage != Stage::Dying)?;
    let left = health(world).saturating_sub(damage.unsigned_abs());
    world.storage.set(HEALTH, left);
    world.entities_mut().update(id, |it| {
        (it.memory[HARM], it.body.velocity) = (it.memory[HARM] + damage, Vec3::ZERO)
    });
    world.send(
        Audience::Near { point: dragon.place, range: FIGHT_NODES, except: None },
        Event::EntityHurt(id),
    );
    roar(world, if left == 0 { "dragon_death" } else { "dragon_hurt" }, dragon.place);
    (left == 0).then(|| dragon.begin(world, Stage::Dying))
}

/// A crystal at `place` has burst.
pub(super) fn lose_crystal(world: &mut World, place: DVec3) -> Option<()> {
    let dragon = Dragon::of(world, all_of(world, KIND).next()?.0)?;
    let distance = place.distance(dragon.place);
    let was_nearest =
        dragon.nearest_crystal(world).is_none_or(|it| it.distance(dragon.place) > distance);
    (dragon.stage == Stage::Circling && distance <= HEAL_NODES && was_nearest)
        .then(|| wound(world, dragon.id, BACKLASH))?
}
