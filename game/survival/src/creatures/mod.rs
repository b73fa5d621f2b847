//! Animals and monsters: what each kind is, and what all have in common.

mod animals;
mod flying;
pub(crate) mod house;
mod monsters;
mod mounts;
pub(crate) mod raiders;
mod spawning;
pub(crate) mod villagers;

use glam::{DVec3, Vec2};
use loam_physics::Flight;
use loam_protocol::{EntityId, Event, Figure, Sound};
use loam_sim::{Audience, Ctx, DimensionId, Entity, World};
use loam_voxel::NodePos;

pub(crate) use self::{
    animals::feed,
    monsters::damage_factor,
    mounts::handle as tame_or_saddle,
    spawning::{can_stand, spawn_near_players},
};
use crate::{
    dimensions::{END, OVERWORLD, UNDERWORLD},
    dragon,
    game::Rules,
    items::drops,
    util::{WorldExt, full_name, short_name},
    vehicles,
};

/// Ticks from one thought to the next.
const THINK_PERIOD: u8 = 5;
const BRUTE: &str = "brute";
// Places in a creature's memory. Times are ages, in ticks.
const HEALTH: usize = 0;
const AFRAID_UNTIL: usize = 1;
const IN_LOVE_UNTIL: usize = 2;
/// Until then it neither breeds nor strikes.
const RESTING_UNTIL: usize = 3;
const YOUNG_UNTIL: usize = 4;
/// Thoughts that it has spent swelling.
const SWELLING: usize = 5;
/// Treats that a steed has taken.
const TRUST: usize = 6;

pub(crate) struct Species {
    pub(crate) name: &'static str,
    size: [f32; 2],
    health: i32,
    /// In nodes a second, when in earnest.
    speed: f32,
    nature: Nature,
    /// It spawns on nodes whose names begin so, or on any if there are none.
    grounds: &'static [&'static str],
    home: DimensionId,
    /// One of the people, who come with a village or a raid.
    is_person: bool,
    held: Option<&'static str>,
    /// Of a blow, on normal difficulty.
    damage: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Nature {
    /// With what it follows and breeds for.
    Animal(&'static str),
    Brawler,
    Archer,
    Leaper,
    Burster,
    /// Flies, and spits fire.
    Spitter,
    /// Closes in by vanishing.
    Blinker,
    /// Flies, and harms nobody.
    Drifter,
    Villager,
}

const fn kind(
    name: &'static str,
    size: [f32; 2],
    health: i32,
    speed: f32,
    nature: Nature,
    grounds: &'static [&'static str],
) -> Species {
    Species {
        name,
        size,
        health,
        speed,
        nature,
        grounds,
        home: OVERWORLD,
        is_person: false,
        held: None,
        damage: 3.0,
    }
}

const fn person(
    name: &'static str,
    health: i32,
    speed: f32,
    nature: Nature,
    held: Option<&'static str>,
) -> Species {
    Species { is_person: true, held, ..kind(name, [0.5, 1.8], health, speed, nature, &[]) }
}

pub(crate) const SPECIES: [Species; 17] = [
    kind("woolback", [0.9, 1.2], 8, 3.4, Nature::Animal("wheat"), &["grass_block", "snow"]),
    kind(
        "tusker",
        [0.9, 0.9],
        10,
        3.8,
        Nature::Animal("carrot"),
        &["grass_block", "forest_floor", "mud"],
    ),
    kind("longhorn", [0.9, 1.4], 10, 3.2, Nature::Animal("wheat"), &["grass_block"]),
    kind(
        "puffhen",
        [0.5, 0.7],
        4,
        3.2,
        Nature::Animal("wheat_seeds"),
        &["grass_block", "forest_floor", "sand"],
    ),
    kind(
        "mossling",
        [0.6, 1.8],
        20,
        2.9,
        Nature::Brawler,
        &["grass_block", "forest_floor", "dirt", "mud", "stone", "mossy"],
    ),
    Species { held: Some("bow"), ..kind("rattler", [0.6, 1.8], 16, 2.8, Nature::Archer, &[]) },
    Species { damage: 2.0, ..kind("skitter", [1.0, 0.6], 12, 4.4, Nature::Leaper, &[]) },
    kind(
        "puffcap",
        [0.7, 1.3],
        14,
        2.7,
        Nature::Burster,
        &["grass_block", "forest_floor", "mud", "stone", "slate"],
    ),
    kind(mounts::NAME, [1.0, 1.9], 22, 5.0, Nature::Animal("apple"), &["grass_block"]),
    Species {
        home: UNDERWORLD,
        damage: 5.0,
        ..kind("cinderling", [0.9, 1.5], 26, 3.3, Nature::Brawler, &[])
    },
    Species { home: UNDERWORLD, ..kind("wisp", [0.7, 1.0], 12, 3.6, Nature::Spitter, &[]) },
    Species {
        home: END,
        damage: 5.0,
        ..kind("shade", [0.6, 2.6], 24, 3.4, Nature::Blinker, &["dusk_turf"])
    },
    Species { home: END, ..kind("drifter", [1.0, 1.3], 10, 2.4, Nature::Drifter, &[]) },
    person(villagers::NAME, 20, 3.8, Nature::Villager, None),
    Species { damage: 4.0, ..person("marauder", 20, 3.4, Nature::Brawler, Some("iron_axe")) },
    person("sharpshooter", 16, 3.0, Nature::Archer, Some("bow")),
    Species {
        damage: 8.0,
        size: [0.9, 2.3],
        ..person(BRUTE, 56, 2.6, Nature::Brawler, Some("stone_axe"))
    },
];

pub(crate) fn species(kind: &str) -> Option<&'static Species> {
    SPECIES.iter().find(|species| species.name == short_name(kind))
}

pub(crate) fn is_monster(entity: &Entity) -> bool {
    species(&entity.kind).is_some_and(Species::is_monster)
}

pub(crate) fn is_peaceful(entity: &Entity) -> bool {
    species(&entity.kind).is_some_and(|it| !it.is_monster())
}

pub(crate) fn health(entity: &Entity) -> u64 {
    entity.memory[HEALTH].max(0) as u64
}

pub(crate) fn fits_a_vehicle(entity: &Entity) -> bool {
    species(&entity.kind).is_some_and(|it| !it.flies() && !it.is_person && it.name != mounts::NAME)
        && !entity.is_passenger
}

impl Species {
    fn is_monster(&self) -> bool {
        !matches!(self.nature, Nature::Animal(_) | Nature::Drifter | Nature::Villager)
    }

    fn flies(&self) -> bool {
        matches!(self.nature, Nature::Spitter | Nature::Drifter)
    }

    pub(crate) fn make(&self, place: DVec3) -> Entity {
        let model = full_name(if self.is_person { villagers::MODEL } else { self.name });
        let figure = Figure::Model { model, texture: format!("{}.png", self.name) };
        let mut entity = Entity {
            think_period: THINK_PERIOD,
            ..Entity::new(full_name(self.name), figure, place)
        };
        // Narrower than a node, or it would not fit the paths that are found for it.
        entity.body.width = self.size[0].min(0.8);
        entity.body.height = self.size[1];
        entity.body.friction = 24.0;
        entity.restyle().size = Some(self.size);
        entity.restyle().held = self.held.map(full_name);
        if self.name == BRUTE {
            // It stoops through doors.
            entity.restyle().scale = 1.3;
            entity.body.width = 0.5;
            entity.body.height = 1.9;
        }
        entity.memory[HEALTH] = self.health;
        entity.body.flight = if self.flies() { Flight::AmongNodes } else { Flight::None };
        entity
    }
}

/// A creature, as it was when it began a thought.
#[derive(Clone, Copy)]
struct Creature {
    id: EntityId,
    species: &'static Species,
    place: DVec3,
    age: i32,
    memory: [i32; 8],
    is_walking: bool,
    on_ground: bool,
}

impl Creature {
    fn of(world: &World, id: EntityId) -> Option<Self> {
        let entity = world.entities().get(id)?;
        let place = entity.body.position;
        let on_ground = entity.body.on_ground;
        let age = entity.age.min(i32::MAX as u32 / 2) as i32;
        Some(Self {
            id,
            species: species(&entity.kind)?,
            place,
            age,
            memory: entity.memory,
            is_walking: !entity.path.is_empty(),
            on_ground,
        })
    }

    fn is(&self, until: usize) -> bool {
        self.memory[until] > self.age
    }

    /// Holds for one thought in each second.
    fn is_new_second(&self) -> bool {
        self.age / i32::from(THINK_PERIOD) % 4 == 0
    }

    fn remember(&self, world: &mut World, place: usize, value: i32) {
        world.entities_mut().update(self.id, |entity| entity.memory[place] = value);
    }

    /// Gives up its path, faces `point`, and walks straight at it; a negative speed backs away.
    fn face(&self, world: &mut World, point: DVec3, speed: f32) {
        let way = (point - self.place).as_vec3().with_y(0.0);
        world.entities_mut().update(self.id, |entity| {
            entity.path.clear();
            entity.look = loam_physics::Look::towards(way);
            entity.body.drive = Vec2::new(way.x, way.z).normalize_or_zero() * speed;
        });
    }

    fn walk_to(&self, world: &mut World, point: DVec3, speed: f32) {
        world.entities_mut().update(self.id, |entity| entity.body.drive = Vec2::ZERO);
        world.walk_to(self.id, NodePos::containing(point + DVec3::Y * 0.4), speed);
    }

    fn roam(&self, world: &mut World, nodes: f64, speed: f32) {
        let way = DVec3::new(world.rng.f64() - 0.5, 0.0, world.rng.f64() - 0.5) * 2.0 * nodes;
        self.walk_to(world, self.place + way, speed);
    }

    fn wander(&self, world: &mut World) {
        if self.species.flies() {
            return flying::hover(world, *self, None);
        }
        // A new walk also frees one that has got stuck.
        if world.one_in(if self.is_walking { 40 } else { 24 }) {
            self.roam(world, 7.0, self.species.speed * 0.4);
        } else if !self.is_walking
            && world.entities().get(self.id).is_some_and(|it| it.body.drive != Vec2::ZERO)
        {
            world.entities_mut().update(self.id, |entity| entity.body.drive = Vec2::ZERO);
        }
    }

    fn voice(&self, world: &mut World, mood: &str) {
        let sound = Sound::new(
            format!("{}_{mood}", self.species.name),
            loam_protocol::SoundPlace::At(self.place),
        );
        world.play_sound(
            None,
            Sound { pitch: if self.is(YOUNG_UNTIL) { 1.4 } else { 1.0 }, ..sound },
        );
    }
}

impl Rules {
    pub(crate) fn think(&self, ctx: &mut Ctx, id: EntityId) -> Option<()> {
        let creature = Creature::of(ctx.world, id)?;
        if creature.is_new_second() {
            let harm = ctx
                .world
                .terrain()
                .harm_in(&ctx.world.entities().get(id)?.body.aabb())
                .filter(|_| creature.species.home != UNDERWORLD)
                .map_or(0, |def| def.damage_per_s);
            self.wound(ctx, id, harm.into());
            ctx.world.entities().get(id)?;
            if ctx.world.one_in(14) {
                creature.voice(ctx.world, "idle");
            }
        }
        match creature.species.nature {
            // With a saddle on, it waits where it was left.
            Nature::Animal(_)
                if ctx.world.entities().get(id)?.ride.is_some() && !creature.is(AFRAID_UNTIL) =>
            {
                creature
                    .is_walking
                    .then(|| creature.face(ctx.world, creature.place + DVec3::Z, 0.0))
            }
            Nature::Animal(food) => animals::think(ctx.world, creature, food),
            Nature::Villager => villagers::think(ctx, creature),
            Nature::Drifter => {
                creature.wander(ctx.world);
                Some(())
            }
            _ => self.think_as_monster(ctx, creature),
        }
    }

    /// Does nothing to an entity that cannot be hurt.
    pub(crate) fn wound(&self, ctx: &mut Ctx, id: EntityId, damage: i32) -> Option<()> {
        match short_name(&ctx.world.entities().get(id).filter(|_| damage > 0)?.kind) {
            dragon::KIND => dragon::wound(ctx.world, id, damage),
            dragon::CRYSTAL => self.burst_crystal(ctx, id),
            vehicles::BOAT | vehicles::CART => vehicles::break_up(ctx.world, id),
            _ => self.wound_creature(ctx, id, damage),
        }
    }

    fn wound_creature(&self, ctx: &mut Ctx, id: EntityId, damage: i32) -> Option<()> {
        let (creature, world) = (Creature::of(ctx.world, id)?, &mut *ctx.world);
        creature.voice(world, "hurt");
        if damage < creature.memory[HEALTH] {
            creature.remember(world, HEALTH, creature.memory[HEALTH] - damage);
            creature.remember(world, AFRAID_UNTIL, creature.age + 80);
            world.send(
                Audience::Near { point: creature.place, range: Sound::RANGE, except: None },
                Event::EntityHurt(id),
            );
            return Some(());
        }
        let saddle = world
            .entities_mut()
            .remove(id)?
            .ride
            .map(|_| loam_items::Stack::new(full_name("saddle"), 1));
        drops::scatter(world, creature.place + DVec3::Y * 0.3, saddle);
        world.burst_particles("smoke", creature.place + DVec3::Y * 0.5, 0.4, 10);
        let stacks = self
            .roll(world, &full_name(creature.species.name))
            .filter(|_| !creature.is(YOUNG_UNTIL))?;
        drops::scatter(world, creature.place + DVec3::Y * 0.3, stacks);
        Some(())
    }
}
