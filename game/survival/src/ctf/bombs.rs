//! The sapper's bomb: it is thrown, lies a moment, and breaks walls and whoever stands by.

use glam::DVec3;
use loam_protocol::{EntityId, Figure, Text};
use loam_sim::{Ctx, Entity, EntityState, TypedState, World};
use loam_voxel::{Node, NodeDef, NodePos};
use serde::{Deserialize, Serialize};

use crate::{
    combat::{explosions, hits::Combat},
    items::drops,
    util::{WorldExt, full_name},
};

pub(super) const KIND: &str = "bomb";
/// In nodes a second.
pub(super) const THROW_SPEED: f32 = 22.0;
const FUSE_TICKS: u32 = 28;
const POWER: f32 = 2.6;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct BombState {
    thrower: EntityId,
}

impl TypedState for BombState {}

pub(super) fn throw(world: &mut World, id: EntityId) {
    let Some(player) = world.player(id) else { return };
    let hand = player.body.eye() - DVec3::Y * 0.2;
    let mut bomb = Entity::new(full_name(KIND), Figure::Item(full_name(KIND)), hand);
    bomb.body.width = 0.25;
    bomb.body.height = 0.25;
    bomb.body.friction = 90.0;
    bomb.body.velocity = player.look.direction() * THROW_SPEED;
    bomb.think_period = 1;
    bomb.state = EntityState::new(BombState { thrower: id });
    if world.entities_mut().spawn(bomb).is_err() {
        return;
    }
    world.sound_at("fuse", hand);
    drops::use_up_held(world, id);
}

/// Masonry gives way as easily as earth, since that is what a bomb is for.
fn resistance(def: &NodeDef) -> f32 {
    match explosions::resistance(def) {
        endless if endless.is_infinite() => endless,
        usual => usual.min(0.5),
    }
}

/// `may_break` says whether the thrower may change the node at a place.
pub(super) fn burn(
    combat: &Combat,
    ctx: &mut Ctx,
    id: EntityId,
    may_break: impl Fn(&World, EntityId, NodePos) -> bool,
) {
    let Some(bomb) = ctx.world.entities().get(id) else { return };
    let (centre, age) = (bomb.body.position + DVec3::Y * 0.4, bomb.age);
    let thrower = bomb.state.get::<BombState>().thrower;
    if age < FUSE_TICKS {
        if age.is_multiple_of(3) {
            ctx.world.burst_particles("spark", centre, 0.05, 2);
        }
        return;
    }
    ctx.world.entities_mut().remove(id);
    // Without its thrower, a bomb could not tell the teams apart.
    let Some(player) = ctx.world.player(thrower) else { return };
    let cause = Text::key("death-bomb").with("killer", &player.name);
    explosions::shock_wave(combat, ctx, centre, POWER, Some(thrower), &cause);
    for pos in ctx.world.blasted_nodes(centre, POWER, resistance) {
        if may_break(ctx.world, thrower, pos) {
            ctx.set_node(pos, Node::AIR);
        }
    }
}
