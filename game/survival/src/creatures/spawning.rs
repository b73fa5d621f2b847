//! Creatures appear out of a player's way: animals on their own kind of land by day, monsters in the dark.

use glam::{DVec3, Vec2};
use loam_protocol::EntityId;
use loam_sim::{Difficulty, Weather, World};
use loam_voxel::{Face, Light, NodeFlags, NodePos};

use super::species::{self, Bestiary};
use crate::{
    content::{CreatureBehaviour, Habitat, Species},
    util::{WorldExt, floor_of},
};

/// A creature never appears nearer to any player than the start of this range, in nodes.
const DISTANCES: std::ops::Range<f32> = 22.0..42.0;
const HEIGHTS: i32 = 16;
/// A lurker needs so many nodes of water under it.
const LURKER_DEPTH: usize = 5;
/// No more appear while this many are within the census's range of the player.
const CENSUS_NODES: f64 = 64.0;
const ANIMALS_MAX: usize = 7;
const FISH_MAX: usize = 6;
const BIRDS_MAX: usize = 2;
const MONSTERS_MAX: [usize; 4] = [0, 4, 7, 11];
/// No more appear while the world has this many entities loaded.
const ENTITIES_MAX: usize = 8000;
/// Monsters need no lamp light at all, and at most this much from the sky.
const DARK_SKY_MAX: f32 = 4.0;
/// In the other dimensions, where much glows, it takes more lamp light to keep them away.
const GLOOM_LAMP_MAX: u8 = 8;

/// The kinds that are counted together.
#[derive(PartialEq)]
enum Census {
    Monsters,
    Lurkers,
    Animals,
    Fish,
    Birds,
}

impl Census {
    fn of(species: &Species) -> Self {
        match species.behaviour {
            CreatureBehaviour::Lurker => Self::Lurkers,
            CreatureBehaviour::Fish => Self::Fish,
            CreatureBehaviour::Bird => Self::Birds,
            _ if species.is_monster() => Self::Monsters,
            _ => Self::Animals,
        }
    }
}

/// One try for each player in two seconds.
pub(crate) fn spawn_near_players(bestiary: &Bestiary, world: &mut World) {
    if world.is_rule_on("spawn_creatures") && world.entities().len() < ENTITIES_MAX {
        for id in world.player_ids() {
            if world.is_turn_of(id) {
                try_near(bestiary, world, id);
            }
        }
    }
}

fn try_near(bestiary: &Bestiary, world: &mut World, player: EntityId) {
    let Some(player) = world.player(player).filter(|player| player.is_present()) else { return };
    let centre = player.body.position;
    let Some((feet, is_wet)) = world.one_in(2).then(|| pick_place(world, centre)).flatten() else {
        return;
    };
    let light = world.light(feet).unwrap_or(Light::SUN);
    // The choice is among those that suit the place, so that no land is safer for having fewer kinds.
    let candidates = bestiary.spawning_in(world.dimension_id());
    let candidates = Vec::from_iter(
        candidates.filter(|it| it.swims() == is_wet && suits(world, it, feet, light)),
    );
    let Some(kind) = world.rng.choice(candidates) else { return };
    if world
        .players_near(feet.centre(), DISTANCES.start.into())
        .any(|(_, it)| !it.abilities.only_watches)
    {
        return;
    }
    let near = world.entities().near(centre, CENSUS_NODES).filter_map(|(_, entity)| {
        // A monster that stands still in inactive land must not keep others away.
        let is_active = world.is_active(NodePos::containing(entity.body.position));
        bestiary
            .get(&entity.kind)
            .filter(|other| is_counted(other) && (is_active || !other.is_monster()))
    });
    let count = near.filter(|&other| Census::of(other) == Census::of(kind)).count();
    let (count_max, herd_max) = match Census::of(kind) {
        Census::Monsters => (MONSTERS_MAX[world.difficulty() as usize], 1),
        Census::Lurkers => (1, 1),
        Census::Animals => (ANIMALS_MAX, 3),
        Census::Fish => (FISH_MAX, 3),
        Census::Birds => (BIRDS_MAX, 2),
    };
    let herd = [(0, 0), (2, 0), (0, 2)].map(|(x, z)| feet.offset(x, 0, z));
    for feet in herd.into_iter().take(count_max.saturating_sub(count).min(herd_max)) {
        let fits = if is_wet { can_swim } else { can_stand };
        if fits(world, feet)
            && world.flag_at(feet, loam_sim::Flag::Creatures) != Some(false)
            && world.entities_mut().spawn(species::make(kind, floor_of(feet))).is_err()
        {
            return;
        }
    }
}

/// Villagers and raiders keep no creature away, unless a pack has them spawn too.
fn is_counted(species: &Species) -> bool {
    species.spawns || !species.person
}

/// A random place at the right distance from `centre`, and whether it is in water.
fn pick_place(world: &mut World, centre: DVec3) -> Option<(NodePos, bool)> {
    let way = Vec2::from_angle(world.rng.f32() * std::f32::consts::TAU)
        * (DISTANCES.start + world.rng.f32() * (DISTANCES.end - DISTANCES.start));
    let column = NodePos::containing(centre + DVec3::new(way.x.into(), 0.0, way.y.into()));
    let top = column.offset(0, world.rng.i32(0..=HEIGHTS), 0);
    let mut column = (0..2 * HEIGHTS).map(|down| top.offset(0, -down, 0));
    column.find_map(|pos| {
        (can_stand(world, pos).then_some((pos, false)))
            .or_else(|| can_swim(world, pos).then_some((pos, true)))
    })
}

fn can_swim(world: &World, pos: NodePos) -> bool {
    let is_water = |pos| {
        world.registry.nodes.flags(world.node(pos).content).contains(NodeFlags::LIQUID)
            && world.is_in(pos, "water")
    };
    is_water(pos)
        && is_water(pos.neighbour(Face::Up))
        && world.is_active(pos)
        && world.is_within_border(pos)
}

pub(crate) fn can_stand(world: &World, feet: NodePos) -> bool {
    let flags = |pos| world.registry.nodes.flags(world.node(pos).content);
    flags(feet.neighbour(Face::Down)).contains(NodeFlags::OPAQUE_CUBE)
        && world.terrain().has_room(feet, 2)
        && !flags(feet).contains(NodeFlags::LIQUID)
        && world.is_active(feet)
        && world.is_within_border(feet)
}

fn suits(world: &World, kind: &Species, feet: NodePos, light: Light) -> bool {
    let nodes = &world.registry.nodes;
    // What swims goes by the bottom of its water.
    let column = (1..=if kind.swims() { 2 * HEIGHTS } else { 1 })
        .map(|down| world.node(feet.offset(0, -down, 0)).content);
    let ground = column.enumerate().find(|&(_, it)| !nodes.flags(it).contains(NodeFlags::LIQUID));
    let is_deep = ground.is_none_or(|(depth, _)| depth >= LURKER_DEPTH);
    let is_home = ground.map_or(kind.spawns_on.is_empty(), |(_, it)| {
        kind.spawns_on(&nodes.def(nodes.acting(it)).name)
    }) && kind.spawns_below.is_none_or(|y| feet.0.y < y)
        && (is_deep || kind.behaviour != CreatureBehaviour::Lurker);
    let daylight = world.daylight() * if world.weather() == Weather::Thunder { 0.5 } else { 1.0 };
    let sky = f32::from(light.sky()) * daylight;
    if kind.dimension != Habitat::Overworld {
        let is_allowed = !kind.is_monster() || world.difficulty() != Difficulty::Peaceful;
        return is_home && is_allowed && light.lamp() <= GLOOM_LAMP_MAX;
    }
    let is_dark =
        light.lamp() == 0 && sky <= DARK_SKY_MAX && world.difficulty() != Difficulty::Peaceful;
    is_home
        && if kind.is_monster() { is_dark } else { sky >= 10.0 || kind.swims() && light.sky() > 0 }
}
