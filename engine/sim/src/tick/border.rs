//! The border phase: the border moves, holds bodies in, and harms those whom it leaves behind.

use glam::{DVec2, DVec3, Vec3Swizzles};
use loam_physics::Walls;
use loam_protocol::{EntityId, Event, Text};
use loam_voxel::{Node, NodePos};

use super::Pace;
use crate::{
    TICKS_PER_SECOND,
    dimension::BorderSync,
    seam::{Ctx, Damage, DamageKind},
    state::Audience,
    world::{World, WorldParts},
};

/// Damage is dealt twice a second.
const DAMAGE_TICKS: u32 = TICKS_PER_SECOND / 2;
/// Whoever would spawn outside is put so many nodes inside, where there is that much room.
const LANDING_INSET: f64 = 8.0;

pub(super) fn advance(ctx: &mut Ctx) {
    ctx.world.dimension_mut().border.advance();
    let border = ctx.world.dimension().border;
    let is_due = ctx.world.game_time().is_multiple_of(DAMAGE_TICKS.into());
    let Some(walls) = border.walls().filter(|_| is_due) else { return };
    let owed = std::mem::take(&mut ctx.world.dimension_mut().border_sync.damage_owed);
    let present = ctx.world.players().filter(|(_, player)| player.is_present());
    let depths = present.map(|(id, player)| (id, -walls.clearance(player.body.position)));
    for (id, depth) in Vec::from_iter(depths.filter(|&(_, depth)| depth > 0.0)) {
        let seconds = f64::from(DAMAGE_TICKS) / f64::from(TICKS_PER_SECOND);
        let due = (depth - border.margin).max(0.0) * border.damage * seconds
            + owed.get(&id).unwrap_or(&0.0);
        ctx.world.dimension_mut().border_sync.damage_owed.insert(id, due.fract());
        ctx.world.hint(id, Text::key("border-beyond").with_count("count", depth.ceil() as i64));
        let message = Text::key("death-border");
        ctx.inflict(id, Damage { amount: due as u16, kind: DamageKind::Border, message });
    }
}

/// Hands the border as it is now to bodies and clients. This also runs in a frozen world.
pub(super) fn publish(world: &mut World, pace: Pace) {
    let WorldParts { dimension, players, .. } = world.parts();
    let rate = if pace.is_frozen { 0.0 } else { f64::from(pace.ticks_per_second) };
    let mut sight = dimension.border.sight();
    if let Some(sight) = &mut sight {
        sight.walls.stride *= rate / f64::from(TICKS_PER_SECOND);
    }
    for (_, player) in players.iter_mut().filter(|(_, it)| it.dimension == dimension.id()) {
        let walls = sight.map(|it| it.walls).filter(|_| !player.body.mobility.is_ghost);
        BorderSync::correct_copy(&mut player.body.walls, walls);
    }
    if dimension.border_sync.update(sight) {
        world.send(Audience::Here, Event::Border(sight));
    }
    let mut landing = std::mem::take(&mut world.dimension_mut().border_sync.landing);
    landing.retain(|&id| seek_ground(world, id) == Some(false));
    world.dimension_mut().border_sync.landing = landing;
}

/// Tells a player who has just joined or respawned of the border, and brings them inside it.
pub(crate) fn admit(world: &mut World, id: EntityId) {
    let (sent, walls) = (world.dimension().border_sync.sent(), world.dimension().border.walls());
    if sent.is_some() {
        world.send(Audience::Player(id), Event::Border(sent));
    }
    let (Some(walls), Some(player)) = (walls, world.player_mut(id)) else { return };
    if player.body.mobility.is_ghost {
        return;
    }
    player.body.walls =
        Some(sent.map_or(walls, |sent| Walls { stride: sent.walls.stride, ..walls }));
    let position = player.body.position;
    if walls.clearance(position) >= 0.0 {
        return;
    }
    let reach = DVec2::splat((walls.radius - LANDING_INSET).max(0.0));
    let across = position.xz().clamp(walls.centre - reach, walls.centre + reach);
    let column = NodePos::containing(DVec3::new(across.x, position.y, across.y)).0;
    let ground = world.generator().map(|it| it.ground_range(column.x, column.z));
    let feet = NodePos(column.with_y(ground.map_or(column.y, |(_, top)| top + 1)));
    world.dimension_mut().border_sync.landing.push(id);
    world.teleport(id, floor_of(feet), None);
}

/// Moves a player up or down to where they can stand or swim, as far as the land is loaded.
/// Returns whether they have got there, or `None` if they have left.
fn seek_ground(world: &mut World, id: EntityId) -> Option<bool> {
    let (start, terrain) = (world.position_of(id)?, world.terrain());
    let is_missing = |pos: NodePos| !terrain.map.contains(pos.block());
    let is_open = |pos| {
        let def = terrain.def_at(pos);
        !def.solid && def.liquid.is_none() && terrain.map.node(pos) != Node::IGNORE
    };
    let mut feet = NodePos::containing(start + DVec3::Y * 0.5);
    let blocker = |feet: NodePos| [feet, feet.offset(0, 1, 0)].into_iter().find(|&it| !is_open(it));
    while let Some(pos) = blocker(feet).filter(|&pos| !is_missing(pos)) {
        feet = pos.offset(0, 1, 0);
    }
    let has_room = blocker(feet).is_none();
    while has_room && is_open(feet.offset(0, -1, 0)) {
        feet = feet.offset(0, -1, 0);
    }
    let has_landed = has_room && !is_missing(feet.offset(0, -1, 0));
    if floor_of(feet) != start {
        world.teleport(id, floor_of(feet), None)?;
    }
    Some(has_landed)
}

fn floor_of(feet: NodePos) -> DVec3 {
    feet.centre() - DVec3::Y * 0.5
}
