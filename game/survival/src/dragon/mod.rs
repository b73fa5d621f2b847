//! The fight in the end: its arena, the crystals, and the dragon.
//!
//! All of it is in the world: the dragon and the crystals are entities, and the world's storage has
//! how far the fight has got. So it goes on after a restart, even if the dragon itself has been removed.

mod arena;
mod crown;
mod flight;

use glam::DVec3;
use loam_protocol::{EntityId, Text};
use loam_sim::{Ctx, World};

use self::arena::MIDDLE;
pub(crate) use self::{
    arena::{CRYSTAL, KIND, LANDING, bounds, crystal_shown, health_shown},
    flight::{think, wound},
};
use crate::{
    combat::{explosions, hits::Combat},
    util::{END, SECOND},
};

const CRYSTAL_POWER: f32 = 3.0;

/// Keeps the arena active while anybody is there, builds a part of it in each tick, and sees that it has one dragon.
pub(crate) fn tick_fight(world: &mut World) {
    if world.dimension_id() != END
        || !arena::players_in_fight(world).any(|(_, player)| player.is_present())
    {
        return;
    }
    if arena::is_slain(world) {
        return arena::keep_way_home(world);
    }
    world.keep_active(bounds(), 5 * SECOND as u32);
    if !world.is_all_active(bounds()) || arena::build_on(world) {
        return;
    }
    let dragons = Vec::from_iter(arena::all_of(world, KIND).map(|(id, _)| id));
    for &extra in dragons.iter().skip(1) {
        world.entities_mut().remove(extra);
    }
    if dragons.is_empty()
        && world.entities_mut().spawn(flight::make(MIDDLE.offset(0, 36, 30).centre())).is_ok()
    {
        arena::roar(world, "dragon_roar", MIDDLE.centre());
    }
}

pub(crate) fn burst_crystal(combat: &Combat, ctx: &mut Ctx, id: EntityId) {
    let Some(crystal) = ctx.world.entities_mut().remove(id) else { return };
    let place = crystal.body.position + DVec3::Y;
    flight::lose_crystal(ctx.world, place);
    explosions::shock_wave(combat, ctx, place, CRYSTAL_POWER, None, &Text::key("death-blast"));
}
