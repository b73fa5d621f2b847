//! Monsters hunt players, each in its own way.

use std::rc::Rc;

use glam::{DVec3, Vec3};
use loam_physics::GRAVITY;
use loam_protocol::{EntityId, Text};
use loam_sim::{Ctx, Difficulty, Weather, World};
use loam_voxel::{Light, NodePos};

use super::{
    POST, colossus,
    creature::{Creature, CreatureState},
    flying, raiders,
    species::Bestiary,
    swimming,
};
use crate::{
    combat::{
        explosions::Explosions,
        hits::{Combat, Hit, damage_factor},
        projectiles,
    },
    content::CreatureBehaviour,
    nodes::kinds::NodeKinds,
    players::mode::Mode,
    util::{FieldsExt, WorldExt},
};

const HUNT_NODES: f64 = 20.0;
const STRIKE_NODES: f64 = 1.8;
/// A hunter backs out of its prey's face within the first distance, and halts within the second.
const CLOSE_NODES: [f64; 2] = [0.9, 1.6];
/// An archer keeps between these distances.
const ARCHER_NODES: [f64; 2] = [5.0, 13.0];
const ARROW_SPEED: f32 = 30.0;
const LEAP_NODES: std::ops::Range<f64> = 2.0..5.5;
/// An exploder begins to swell within the first distance, and gives up beyond the second.
const BURST_NODES: [f64; 2] = [2.6, 5.5];
const SWELLING_MAX: i32 = 6;
const BURST_POWER: f32 = 2.6;

struct Prey {
    id: EntityId,
    place: DVec3,
    distance: f64,
    is_seen: bool,
}

pub(super) struct Monsters {
    nodes: Rc<NodeKinds>,
    combat: Rc<Combat>,
    explosions: Rc<Explosions>,
}

impl Monsters {
    pub(super) fn new(
        nodes: Rc<NodeKinds>,
        combat: Rc<Combat>,
        explosions: Rc<Explosions>,
    ) -> Self {
        Self { nodes, combat, explosions }
    }

    pub(super) fn think(&self, bestiary: &Bestiary, ctx: &mut Ctx, creature: Creature) {
        let (world, species) = (&mut *ctx.world, creature.species);
        if let Some(bell) = world.entities().get(creature.id).and_then(raiders::target_of) {
            return self.think_as_raider(ctx, creature, bell);
        }
        // One that keeps a post is not replaced, so it stays through peace and sunshine.
        let post = world.entities().get(creature.id).and_then(|it| it.fields.pos(POST));
        let is_peace = world.difficulty() == Difficulty::Peaceful;
        let is_named =
            world.entities().get(creature.id).is_some_and(|it| it.appearance.name_tag.is_some());
        if post.is_none() && (is_peace && !is_named || super::is_forgotten(world, creature)) {
            world.entities_mut().remove(creature.id);
            return;
        }
        let shuns_sun = post.is_none() && !species.person && !species.swims();
        if creature.is_new_second() && shuns_sun && is_in_sunshine(world, creature.place) {
            world.burst_particles("smoke", creature.place + DVec3::Y, 0.25, 3);
            return self.combat.wound(ctx, creature.id, 2);
        }
        let prey = nearest_prey(world, creature).filter(|prey| {
            !is_peace
                && (!species.swims() || swimming::is_in_water(world, prey.place + DVec3::Y * 0.6))
        });
        if species.behaviour == CreatureBehaviour::Colossus {
            return colossus::think(bestiary, &self.combat, ctx, creature, prey.map(|it| it.place));
        }
        if species.behaviour == CreatureBehaviour::Exploder
            && self.swell(ctx, creature, prey.as_ref())
        {
            return;
        }
        let Some(prey) = prey else {
            return match post {
                _ if species.flies() => flying::hover(ctx.world, creature, None),
                _ if species.swims() => swimming::swim(ctx.world, creature, None),
                Some(post) => creature.keep_near(ctx.world, post.centre()),
                None => creature.wander(ctx.world),
            };
        };
        match species.behaviour {
            CreatureBehaviour::Archer => shoot(ctx.world, creature, &prey),
            CreatureBehaviour::Exploder => chase(ctx.world, creature, &prey),
            CreatureBehaviour::Spitter => {
                flying::spit(ctx.world, creature, prey.place, prey.is_seen)
            }
            CreatureBehaviour::Teleporter if prey.distance > 6.0 && ctx.world.one_in(10) => {
                flying::teleport(ctx.world, creature, prey.place);
            }
            _ => self.close_in(ctx, creature, &prey),
        }
    }

    /// A player who is in sight comes before the villagers.
    fn think_as_raider(&self, ctx: &mut Ctx, creature: Creature, bell: NodePos) {
        if !raiders::is_raided(ctx.world, bell) {
            ctx.world.burst_particles("smoke", creature.place + DVec3::Y, 0.4, 10);
            ctx.world.entities_mut().remove(creature.id);
            return;
        }
        let player = nearest_prey(ctx.world, creature)
            .filter(|prey| prey.is_seen && !raiders::has_strayed(creature, bell));
        let prey = player.or_else(|| {
            let (id, place) = raiders::nearest_villager(ctx.world, creature, bell)?;
            let is_seen = ctx.world.has_line(eye(creature), place + DVec3::Y * 1.4);
            Some(Prey { id, place, distance: place.distance(creature.place), is_seen })
        });
        let Some(prey) = prey else { return };
        if raiders::leave_house(&self.nodes, ctx, creature, prey.place)
            || raiders::besiege(&self.nodes, ctx, creature, prey.id)
        {
            return;
        }
        match creature.species.behaviour {
            CreatureBehaviour::Archer => shoot(ctx.world, creature, &prey),
            _ => self.close_in(ctx, creature, &prey),
        }
    }

    fn close_in(&self, ctx: &mut Ctx, creature: Creature, prey: &Prey) {
        let world = &mut *ctx.world;
        let leaps = creature.species.behaviour == CreatureBehaviour::Leaper;
        match creature.species.behaviour {
            CreatureBehaviour::Swooper => flying::swoop(world, creature, prey.place),
            CreatureBehaviour::Lurker => {
                let way = (prey.place + DVec3::Y * 0.5 - creature.middle()).as_vec3();
                swimming::swim(
                    world,
                    creature,
                    Some(if creature.is_resting() { -way } else { way }),
                );
            }
            _ => chase(world, creature, prey),
        }
        if creature.is_resting() || !prey.is_seen {
            return;
        }
        if prey.distance < STRIKE_NODES {
            creature.update(world, |state| state.resting_until = creature.age + 20);
            world.swing(creature.id);
            let cause = Text::key("death-creature").with_item("killer", &creature.species.name);
            let damage = creature.species.damage * damage_factor(world);
            let force = if leaps { 3.0 } else { 7.0 };
            self.combat.bite(
                ctx,
                (creature.id, &creature.species.name),
                prey.id,
                Hit { damage, from: creature.place, force, cause, by: None },
            );
        } else if leaps
            && creature.on_ground
            && LEAP_NODES.contains(&prey.distance)
            && world.one_in(2)
        {
            let leap = (prey.place - creature.place).with_y(0.0).normalize_or_zero().as_vec3()
                * 9.0
                + Vec3::Y * 7.0;
            world.entities_mut().update(creature.id, |entity| entity.body.velocity = leap);
        }
    }

    /// Returns whether the exploder is busy with that, and does nothing else.
    fn swell(&self, ctx: &mut Ctx, creature: Creature, prey: Option<&Prey>) -> bool {
        let before = creature.state.swelling;
        let near = prey
            .filter(|prey| prey.is_seen && prey.distance < BURST_NODES[usize::from(before > 0)]);
        let swelling = if near.is_some() { before + 1 } else { (before - 1).max(0) };
        if swelling > SWELLING_MAX {
            ctx.world.entities_mut().remove(creature.id);
            let power = BURST_POWER * damage_factor(ctx.world).sqrt();
            let breaks = ctx.world.is_rule_on("creatures_break_nodes");
            self.explosions.explode(ctx, creature.place + DVec3::Y * 0.6, power, breaks);
        } else if swelling != before {
            ctx.world.entities_mut().update(creature.id, |entity| {
                entity.state.get_mut::<CreatureState>().swelling = swelling;
                entity.restyle().scale = creature.species.scale * (1.0 + swelling as f32 * 0.07);
            });
            if let Some(prey) = near {
                creature.face(ctx.world, prey.place, 0.0);
            }
            if before == 0 {
                ctx.world.sound_at("fuse", creature.place);
            }
        }
        swelling > 0
    }
}

fn is_in_sunshine(world: &mut World, place: DVec3) -> bool {
    let sees_sky = |world: &mut World| {
        world
            .light(NodePos::containing(place + DVec3::Y * 0.6))
            .is_some_and(|it| it.sky() >= Light::SUN_LEVEL - 3)
    };
    world.daylight() > 0.9 && world.weather() == Weather::Clear && sees_sky(world)
}

fn nearest_prey(world: &World, creature: Creature) -> Option<Prey> {
    let near = world
        .players_near(creature.place, HUNT_NODES)
        .map(|(id, player)| (player.body.position.distance(creature.place), id, player));
    let fair = near.filter(|(distance, _, player)| {
        *distance < HUNT_NODES && player.is_present() && Mode::of(player) == Mode::Survival
    });
    let (distance, id, player) = fair.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let is_seen = world.has_line(eye(creature), player.body.eye());
    // Through rock it senses only those who are close.
    (is_seen || distance < HUNT_NODES / 2.0).then_some(Prey {
        id,
        place: player.body.position,
        distance,
        is_seen,
    })
}

fn eye(creature: Creature) -> DVec3 {
    creature.place + DVec3::Y * f64::from(creature.species.size[1]) * 0.85
}

fn chase(world: &mut World, creature: Creature, prey: &Prey) {
    if prey.is_seen && prey.distance < 3.0 {
        let pace = match prey.distance {
            distance if distance < CLOSE_NODES[0] => -0.4,
            distance if distance < CLOSE_NODES[1] => 0.0,
            _ => 1.0,
        };
        creature.face(world, prey.place, creature.species.speed * pace);
    } else if creature.is_new_second() {
        creature.walk_to(world, prey.place, creature.species.speed);
    }
}

fn shoot(world: &mut World, creature: Creature, prey: &Prey) {
    if !prey.is_seen || prey.distance > ARCHER_NODES[1] {
        return chase(world, creature, prey);
    }
    creature.face(
        world,
        prey.place,
        if prey.distance < ARCHER_NODES[0] { -creature.species.speed * 0.7 } else { 0.0 },
    );
    if !creature.is_resting() {
        creature.update(world, |state| state.resting_until = creature.age + 50);
        world.swing(creature.id);
        let way = (prey.place + DVec3::Y * 1.1 - eye(creature)).as_vec3();
        let seconds = (way.length() / ARROW_SPEED).max(0.05);
        let error = (Vec3::new(world.rng.f32(), world.rng.f32(), world.rng.f32()) - 0.5) * 3.5;
        let velocity = way / seconds + Vec3::Y * GRAVITY * seconds / 2.0 + error;
        let damage = creature.species.damage * damage_factor(world);
        projectiles::shoot_arrow(world, Some(creature.id), eye(creature), velocity, damage);
    }
}
