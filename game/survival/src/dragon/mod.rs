//! The fight in the end: its arena, the crystals, and what the dragon's death opens.
//!
//! All of it is in the world: the dragon and the crystals are entities, and the world's storage has
//! how far the fight has got. So it goes on after a restart, even if the dragon itself has been removed.

mod flight;

use glam::{DVec3, IVec2, Vec2, Vec3Swizzles};
use loam_mapgen::ISLAND_LEVEL;
use loam_physics::Flight;
use loam_protocol::{EntityId, Sound, SoundPlace, Text};
use loam_sim::{Audience, Ctx, Entity, Player, World};
use loam_voxel::{NodePos, Region};

pub(crate) use self::flight::wound;
use crate::{
    dimensions::END,
    game::Rules,
    items::drops,
    players::goals,
    util::{FieldsExt, SECOND, WorldExt, figure_of, floor_of, full_name, short_name},
};

pub(crate) const KIND: &str = "dragon";
pub(crate) const CRYSTAL: &str = "healing_crystal";
/// Where players come in.
pub(crate) const LANDING: NodePos = NodePos::new(0, ISLAND_LEVEL + 1, -40);
const MIDDLE: NodePos = NodePos::new(0, ISLAND_LEVEL + 1, 0);
const HEALTH_MAX: u32 = 200;
const PILLARS: u32 = 10;
const PILLAR_RING_NODES: f32 = 28.0;
/// Players so near the middle are in the fight.
const FIGHT_NODES: f64 = 100.0;
const CRYSTAL_POWER: f32 = 3.0;
// Keys of the world's storage.
const BUILT: &str = "dragon_pillars";
const HEALTH: &str = "dragon_health";
const SLAIN: &str = "dragon_slain";

/// The dragon never leaves it.
pub(crate) fn arena() -> Region {
    Region::between(MIDDLE.offset(-47, -4, -47), MIDDLE.offset(47, 45, 47))
}

fn health(world: &World) -> u32 {
    world.storage.number(HEALTH).unwrap_or(HEALTH_MAX)
}

fn is_slain(world: &World) -> bool {
    world.storage.contains_key(SLAIN)
}

fn players_in_fight(world: &World) -> impl Iterator<Item = (EntityId, &Player)> {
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

/// The middle of the one that is nearest to `place`.
fn nearest_crystal(world: &World, place: DVec3) -> Option<DVec3> {
    let middles = all_of(world, CRYSTAL).map(|(_, it)| it.body.position + DVec3::Y);
    middles.min_by(|a, b| a.distance(place).total_cmp(&b.distance(place)))
}

fn all_of<'a>(world: &'a World, kind: &'a str) -> impl Iterator<Item = (EntityId, &'a Entity)> {
    world
        .entities()
        .near(MIDDLE.centre(), FIGHT_NODES)
        .filter(move |(_, it)| short_name(&it.kind) == kind)
}

/// Keeps the arena alive while anybody is there, builds it a pillar a tick, and sees that it has one dragon.
pub(crate) fn tick_fight(world: &mut World) -> Option<()> {
    if world.dimension_id() != END {
        return None;
    }
    players_in_fight(world).find(|(_, it)| it.is_present())?;
    if is_slain(world) {
        // It comes back if a tool or a command has taken it away.
        let is_loaded = world.is_all_active(Region::at(MIDDLE).grown(3));
        return (is_loaded && world.name_at(MIDDLE.offset(1, -1, 0)) != "end_portal")
            .then(|| open_way_home(world));
    }
    world.keep_active(arena(), 5 * SECOND as u32);
    if !world.is_all_active(arena()) {
        return None;
    }
    let built = world.storage.number(BUILT).unwrap_or(0);
    if built < PILLARS {
        world.storage.set(BUILT, built + 1);
        return raise_pillar(world, built);
    }
    let dragons = Vec::from_iter(all_of(world, KIND).map(|(id, _)| id));
    dragons.iter().skip(1).for_each(|&id| _ = world.entities_mut().remove(id));
    if dragons.is_empty() {
        world.entities_mut().spawn(flight::make(MIDDLE.offset(0, 36, 30).centre())).ok()?;
        roar(world, "dragon_roar", MIDDLE.centre());
    }
    Some(())
}

fn raise_pillar(world: &mut World, number: u32) -> Option<()> {
    let way = Vec2::from_angle(std::f32::consts::TAU * number as f32 / PILLARS as f32);
    let foot = (way * PILLAR_RING_NODES).round().as_ivec2();
    let height = 9 + 2 * (number * 7 % PILLARS) as i32;
    let [obsidian, band] = [world.node_named("obsidian")?, world.node_named("void_bricks")?];
    let top = MIDDLE.offset(foot.x, height, foot.y);
    for pos in Region::between(top.offset(-2, -height - 2, -2), top.offset(2, -1, 2)).nodes() {
        if (pos.0 - top.0).xz().abs() != IVec2::splat(2) {
            world.set_node(pos, if (top.0.y - pos.0.y) % 6 == 2 { band } else { obsidian });
        }
    }
    // High enough to be seen, and shot, from the ground.
    let mut crystal = hovering(CRYSTAL, floor_of(top) + DVec3::Y * 1.5, [1.5, 1.9]);
    crystal.restyle().scale = 1.3;
    world.entities_mut().spawn(crystal).ok().map(drop)
}

fn hovering(kind: &str, position: DVec3, size: [f32; 2]) -> Entity {
    let figure = figure_of(kind);
    let mut entity = Entity::new(full_name(kind), figure, position);
    entity.body.width = size[0];
    entity.body.height = size[1];
    entity.body.flight = Flight::ThroughNodes;
    entity.restyle().size = Some(size);
    entity
}

/// Heard all over the island.
fn roar(world: &mut World, name: &str, from: DVec3) {
    let listeners =
        players_in_fight(world).map(|(id, it)| (id, it.body.position.distance(from) as f32));
    for (id, distance) in Vec::from_iter(listeners) {
        let gain = (1.1 - distance / 110.0).clamp(0.2, 1.0);
        world.play_sound(Some(id), Sound { gain, ..Sound::new(name, SoundPlace::Local) });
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
            world.set_node(pos, node);
        }
    }
}

impl Rules {
    pub(crate) fn burst_crystal(&self, ctx: &mut Ctx, id: EntityId) -> Option<()> {
        let place = ctx.world.entities_mut().remove(id)?.body.position + DVec3::Y;
        flight::lose_crystal(ctx.world, place);
        self.shock(ctx, place, CRYSTAL_POWER, None, &Text::key("death-blast"));
        Some(())
    }

    /// Opens the way home where the dragon fell, and leaves its hoard beside that.
    fn end_fight(&self, world: &mut World) -> Option<()> {
        world.storage.set(SLAIN, world.game_time());
        open_way_home(world);
        let hoard = self.roll(world, &full_name(KIND)).unwrap_or_default();
        drops::scatter(world, MIDDLE.offset(0, 1, -5).centre(), hoard);
        for id in world.player_ids() {
            goals::note_milestone(world, id, KIND);
            world.play_sound(Some(id), Sound::new("victory", SoundPlace::Local));
        }
        world.tell(Audience::Everyone, Text::key("dragon-slain"));
        Some(())
    }
}
