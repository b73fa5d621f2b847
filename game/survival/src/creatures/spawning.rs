//! Creatures appear out of a player's way: animals on their own kind of land by day, monsters in the dark.

use glam::{DVec3, Vec2};
use loam_protocol::EntityId;
use loam_sim::{Difficulty, Weather, World};
use loam_voxel::{Face, Light, NodeFlags, NodePos};

use super::species::{self, Bestiary};
use crate::{
    content::{Habitat, Species},
    util::{WorldExt, floor_of},
};

/// A creature never appears nearer to any player than the start of this range, in nodes.
const DISTANCES: std::ops::Range<f32> = 22.0..42.0;
const HEIGHTS: i32 = 16;
/// No more appear while this many are within the census's range of the player.
const CENSUS_NODES: f64 = 64.0;
const ANIMALS_MAX: usize = 7;
const MONSTERS_MAX: [usize; 4] = [0, 4, 7, 11];
/// No more appear while the world has this many entities loaded.
const ENTITIES_MAX: usize = 8000;
/// Monsters need no lamp light at all, and at most this much from the sky.
const DARK_SKY_MAX: f32 = 4.0;
/// In the other dimensions, where much glows, it takes more lamp light to keep them away.
const GLOOM_LAMP_MAX: u8 = 8;

/// One try for each player in each second.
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
    let Some(feet) = pick_ground(world, centre) else { return };
    let candidates = Vec::from_iter(bestiary.spawning_in(world.dimension_id()));
    let Some(kind) = world.rng.choice(candidates) else { return };
    let is_unseen = |world: &World| {
        world
            .players_near(feet.centre(), DISTANCES.start.into())
            .all(|(_, player)| player.abilities.only_watches)
    };
    if !suits(world, kind, feet) || !is_unseen(world) {
        return;
    }
    let near = world.entities().near(centre, CENSUS_NODES).filter_map(|(_, entity)| {
        // A monster that stands still in inactive land must not keep others away.
        let is_active = world.is_active(NodePos::containing(entity.body.position));
        bestiary
            .get(&entity.kind)
            .filter(|other| is_counted(other) && (is_active || !other.is_monster()))
    });
    let count = near.filter(|other| other.is_monster() == kind.is_monster()).count();
    let (count_max, herd_max) = if kind.is_monster() {
        (MONSTERS_MAX[world.difficulty() as usize], 1)
    } else {
        (ANIMALS_MAX, 3)
    };
    let herd = [(0, 0), (2, 0), (0, 2)].map(|(x, z)| feet.offset(x, 0, z));
    for feet in herd.into_iter().take(count_max.saturating_sub(count).min(herd_max)) {
        if can_stand(world, feet)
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

/// A random place to stand, at the right distance from `centre`.
fn pick_ground(world: &mut World, centre: DVec3) -> Option<NodePos> {
    let way = Vec2::from_angle(world.rng.f32() * std::f32::consts::TAU)
        * (DISTANCES.start + world.rng.f32() * (DISTANCES.end - DISTANCES.start));
    let column = NodePos::containing(centre + DVec3::new(way.x.into(), 0.0, way.y.into()));
    let top = column.offset(0, world.rng.i32(0..=HEIGHTS), 0);
    (0..2 * HEIGHTS).map(|down| top.offset(0, -down, 0)).find(|&feet| can_stand(world, feet))
}

pub(crate) fn can_stand(world: &World, feet: NodePos) -> bool {
    let flags = |pos| world.registry.nodes.flags(world.node(pos).content);
    flags(feet.neighbour(Face::Down)).contains(NodeFlags::OPAQUE_CUBE)
        && world.terrain().has_room(feet, 2)
        && !flags(feet).contains(NodeFlags::LIQUID)
        && world.is_active(feet)
        && world.is_within_border(feet)
}

fn suits(world: &mut World, kind: &Species, feet: NodePos) -> bool {
    let nodes = &world.registry.nodes;
    let ground = nodes.acting(world.node(feet.neighbour(Face::Down)).content);
    let is_home = kind.spawns_on(&nodes.def(ground).name);
    let daylight = world.daylight() * if world.weather() == Weather::Thunder { 0.5 } else { 1.0 };
    let light = world.light(feet).unwrap_or(Light::SUN);
    let sky = f32::from(light.sky()) * daylight;
    if kind.dimension != Habitat::Overworld {
        let is_allowed = !kind.is_monster() || world.difficulty() != Difficulty::Peaceful;
        return is_home && is_allowed && light.lamp() <= GLOOM_LAMP_MAX;
    }
    let is_dark =
        light.lamp() == 0 && sky <= DARK_SKY_MAX && world.difficulty() != Difficulty::Peaceful;
    is_home && if kind.is_monster() { is_dark } else { sky >= 10.0 }
}
