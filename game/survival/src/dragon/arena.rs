//! The dragon's arena: its pillars and crystals, how far the fight has got, and the way home.

use glam::{DVec3, IVec2, Vec2, Vec3Swizzles};
use loam_mapgen::ISLAND_LEVEL;
use loam_physics::Flight;
use loam_protocol::{EntityId, Sound, SoundPlace, Text};
use loam_sim::{Audience, Entity, Player, World};
use loam_voxel::{NodePos, Region};

use super::crown;
use crate::{
    items::drops::{self, DropTables},
    progress::stats,
    util::{END, FieldsExt, WorldExt, figure_of, floor_of, full_name, short_name},
};

pub(crate) const KIND: &str = "dragon";
pub(crate) const CRYSTAL: &str = "healing_crystal";
/// Where players come in.
pub(crate) const LANDING: NodePos = NodePos::new(0, ISLAND_LEVEL + 1, -40);
pub(super) const MIDDLE: NodePos = NodePos::new(0, ISLAND_LEVEL + 1, 0);
/// Beside the way home.
const HOARD: NodePos = NodePos::new(0, ISLAND_LEVEL + 2, -5);
pub(super) const HEALTH_MAX: u32 = 200;
const PILLARS: u32 = 10;
const PILLAR_RING_NODES: f32 = 28.0;
/// Players so near the middle are in the fight.
pub(super) const FIGHT_NODES: f64 = 100.0;
// Keys of the world's storage.
const BUILT: &str = "dragon_pillars";
pub(super) const HEALTH: &str = "dragon_health";
const SLAIN: &str = "dragon_slain";

/// The dragon never leaves these bounds.
pub(crate) fn bounds() -> Region {
    Region::between(MIDDLE.offset(-47, -4, -47), MIDDLE.offset(47, crown::HEIGHT + 1, 47))
}

pub(super) fn health(world: &World) -> u32 {
    world.storage.number(HEALTH).unwrap_or(HEALTH_MAX)
}

pub(super) fn is_slain(world: &World) -> bool {
    world.storage.contains_key(SLAIN)
}

pub(super) fn players_in_fight(world: &World) -> impl Iterator<Item = (EntityId, &Player)> {
    world.players_near(MIDDLE.centre(), FIGHT_NODES)
}

/// The share of its health that the dragon has left, for a player who is in the fight.
pub(crate) fn health_shown(world: &World, player: &Player) -> Option<f32> {
    let is_near = player.body.position.distance(MIDDLE.centre()) <= FIGHT_NODES;
    (world.dimension_id() == END && is_near && !is_slain(world))
        .then(|| health(world) as f32 / HEALTH_MAX as f32)
}

/// Just over the crystal that is nearest to a player who is in the fight.
pub(crate) fn crystal_shown(world: &World, player: &Player) -> Option<NodePos> {
    health_shown(world, player)?;
    let nearest = nearest_crystal(world, player.body.position + DVec3::Y)?;
    Some(NodePos::containing(nearest + DVec3::Y * 3.0))
}

/// The middle of the crystal that is nearest to `place`.
pub(super) fn nearest_crystal(world: &World, place: DVec3) -> Option<DVec3> {
    let middles = all_of(world, CRYSTAL).map(|(_, it)| it.body.position + DVec3::Y);
    middles.min_by(|a, b| a.distance(place).total_cmp(&b.distance(place)))
}

pub(super) fn all_of<'a>(
    world: &'a World,
    kind: &'a str,
) -> impl Iterator<Item = (EntityId, &'a Entity)> {
    world
        .entities()
        .near(MIDDLE.centre(), FIGHT_NODES)
        .filter(move |(_, it)| short_name(&it.kind) == kind)
}

pub(super) fn hovering(kind: &str, position: DVec3, size: [f32; 2]) -> Entity {
    let figure = figure_of(kind);
    let mut entity = Entity::new(full_name(kind), figure, position);
    entity.body.width = size[0];
    entity.body.height = size[1];
    entity.body.flight = Flight::ThroughNodes;
    entity.restyle().size = Some(size);
    entity
}

/// Plays a sound that is heard all over the island.
pub(super) fn roar(world: &mut World, name: &str, from: DVec3) {
    let listeners =
        players_in_fight(world).map(|(id, it)| (id, it.body.position.distance(from) as f32));
    for (id, distance) in Vec::from_iter(listeners) {
        let gain = (1.1 - distance / 110.0).clamp(0.2, 1.0);
        world.play_sound(Some(id), Sound { gain, ..Sound::new(name, SoundPlace::Local) });
    }
}

/// Builds the next pillar, or the next part of the crown. Returns `false` if all of them stand.
pub(super) fn build_on(world: &mut World) -> bool {
    let built = world.storage.number(BUILT).unwrap_or(0);
    match built.checked_sub(PILLARS) {
        None => raise_pillar(world, built),
        Some(part) if part < crown::PARTS => crown::build(world, part),
        Some(_) => return false,
    }
    world.storage.set(BUILT, built + 1);
    true
}

fn raise_pillar(world: &mut World, number: u32) {
    let way = Vec2::from_angle(std::f32::consts::TAU * number as f32 / PILLARS as f32);
    let foot = (way * PILLAR_RING_NODES).round().as_ivec2();
    let height = 9 + 2 * (number * 7 % PILLARS) as i32;
    let [Some(obsidian), Some(band)] =
        ["obsidian", "void_bricks"].map(|name| world.node_named(name))
    else {
        return;
    };
    let top = MIDDLE.offset(foot.x, height, foot.y);
    for pos in Region::between(top.offset(-2, -height - 2, -2), top.offset(2, -1, 2)).nodes() {
        if (pos.0 - top.0).xz().abs() != IVec2::splat(2) {
            world.set_node(pos, if (top.0.y - pos.0.y) % 6 == 2 { band } else { obsidian });
        }
    }
    // High enough to be seen, and shot, from the ground.
    let mut crystal = hovering(CRYSTAL, floor_of(top) + DVec3::Y * 1.5, [1.5, 1.9]);
    crystal.restyle().scale = 1.3;
    _ = world.entities_mut().spawn(crystal);
}

/// Opens the way home where the dragon fell, and leaves its hoard beside that.
pub(super) fn end_fight(tables: &DropTables, world: &mut World) {
    world.storage.set(SLAIN, world.game_time());
    open_way_home(world);
    let hoard = tables.roll(world, &full_name(KIND)).unwrap_or_default();
    drops::scatter(world, HOARD.centre(), hoard);
    for id in world.player_ids() {
        stats::note_milestone(world, id, KIND);
        world.play_sound(Some(id), Sound::new("victory", SoundPlace::Local));
    }
    world.tell(Audience::Everyone, Text::key("dragon-slain"));
}

/// Opens the way home again if a tool or a command has taken it away.
pub(super) fn keep_way_home(world: &mut World) {
    let is_loaded = world.is_all_active(Region::at(MIDDLE).grown(3));
    if is_loaded && world.name_at(MIDDLE.offset(1, -1, 0)) != "end_portal" {
        open_way_home(world);
    }
}

fn open_way_home(world: &mut World) {
    let [rim, pool, lamp] =
        ["gate_stone", "end_portal", "gate_lamp"].map(|name| world.node_named(name));
    for pos in Region::between(MIDDLE.offset(-3, -2, -3), MIDDLE.offset(3, 3, 3)).nodes() {
        let at = pos.0 - MIDDLE.0;
        let squared = at.xz().length_squared();
        let node = match (at.y, squared) {
            (3, 0) => lamp,
            (_, 0) | (-2, ..=12) | (-1, 6..=12) => rim,
            (-1, ..=5) => pool,
            _ => None,
        };
        if let Some(node) = node {
            // No hook runs, so what a player's chest held is spilled here.
            let held =
                Vec::from_iter(world.metadata(pos).into_iter().flat_map(|it| it.stacks()).cloned());
            if world.set_node(pos, node).is_some_and(|old| old.content != node.content) {
                drops::scatter(world, HOARD.centre(), held);
            }
        }
    }
}
