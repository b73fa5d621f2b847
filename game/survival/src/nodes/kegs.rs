//! Lighting a powder keg turns it into an entity with a fuse. `combat/explosions.rs` sets it off.

use glam::Vec3;
use loam_protocol::{EntityId, PlayerName, Text};
use loam_sim::{Cause, Ctx, Entity, EntityState, TypedState};
use loam_voxel::NodePos;
use serde::{Deserialize, Serialize};

use super::{
    kinds::NodeKinds,
    loose::{loose_node, loosen},
};
use crate::{
    content::Behaviour,
    util::{FieldsExt, WorldExt, short_name},
};

pub(crate) const KIND: &str = "lit_keg";
pub(crate) const FUSE_TICKS: i32 = 80;
/// So many burn at once in a dimension, which is more than can go off during one fuse.
const LIT_MAX: usize = 1024;
/// The field of a lit keg that names the player who lit it. The audit log blames them for its blast.
const LIGHTER: &str = "lit_by";

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct KegState {
    /// The age at which it goes off.
    fuse_ticks: i32,
}

impl TypedState for KegState {
    fn from_memory([_, fuse_ticks, ..]: [i32; 8]) -> Self {
        Self { fuse_ticks }
    }
}

/// Returns `false` if there is no keg, or a claim shields it. While too many burn, it catches later.
pub(crate) fn light(nodes: &NodeKinds, ctx: &mut Ctx, pos: NodePos, fuse_ticks: i32) -> bool {
    if !nodes.is(ctx.world, pos, Behaviour::Keg) || !ctx.world.may_harm(pos) {
        return false;
    }
    let mut keg = loose_node(KIND, pos, ctx.world.node(pos));
    keg.state = EntityState::new(KegState { fuse_ticks });
    keg.body.velocity = Vec3::Y * 4.0;
    if let Cause::Player(name) = ctx.world.cause() {
        keg.fields.set(LIGHTER, name);
    }
    if loosen(ctx, pos, keg, LIT_MAX) {
        ctx.world.sound_at("fuse", pos.centre());
    } else if let Cause::Player(name) = ctx.world.cause().clone()
        && let Some(metadata) = ctx.world.metadata_mut(pos)
    {
        metadata.fields.set(LIGHTER, name);
    }
    true
}

/// For a keg that had to wait.
pub(crate) fn light_late(nodes: &NodeKinds, ctx: &mut Ctx, pos: NodePos) {
    let lighter = ctx.world.metadata(pos).and_then(|it| it.fields.text(LIGHTER)?.parse().ok());
    let cause = lighter.map_or(Cause::Rule, Cause::Player);
    ctx.because_of(cause, |ctx| light(nodes, ctx, pos, FUSE_TICKS));
}

pub(crate) fn light_by_hand(nodes: &NodeKinds, ctx: &mut Ctx, player: EntityId, pos: NodePos) {
    if matches!(short_name(ctx.world.held_name(player)), "fire_striker" | "torch") {
        light(nodes, ctx, pos, FUSE_TICKS);
    } else {
        ctx.world.hint(player, Text::key("keg-needs-fire"));
    }
}

pub(crate) fn is_due(keg: &Entity) -> bool {
    i64::from(keg.age) >= keg.state.get::<KegState>().fuse_ticks.into()
}

pub(crate) fn lit_by(keg: &Entity) -> Option<PlayerName> {
    keg.fields.text(LIGHTER)?.parse().ok()
}
