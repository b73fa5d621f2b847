//! The sapper's bomb: it is thrown, lies a moment, and breaks walls and whoever stands by.

use glam::DVec3;
use loam_protocol::{EntityId, Figure, Text};
use loam_sim::{Ctx, Entity, World};
use loam_voxel::{Node, NodeDef};

use super::CaptureTheFlag;
use crate::{
    combat::hits,
    items::drops,
    util::{WorldExt, full_name},
};

pub(super) const KIND: &str = "bomb";
/// In nodes a second.
pub(super) const THROW_SPEED: f32 = 22.0;
const FUSE_TICKS: u32 = 28;
const POWER: f32 = 2.6;
/// Where in its memory the thrower is kept.
const THROWER: usize = 0;

pub(super) fn throw(world: &mut World, id: EntityId) -> Option<()> {
    let player = world.player(id)?;
    let hand = player.body.eye() - DVec3::Y * 0.2;
    let mut bomb = Entity::new(full_name(KIND), Figure::Item(full_name(KIND)), hand);
    bomb.body.width = 0.25;
    bomb.body.height = 0.25;
    bomb.body.friction = 90.0;
    bomb.body.velocity = player.look.direction() * THROW_SPEED;
    bomb.think_period = 1;
    bomb.memory[THROWER] = id.0.cast_signed();
    world.entities_mut().spawn(bomb).ok()?;
    world.sound_at("fuse", hand);
    drops::use_up_held(world, id);
    Some(())
}

/// Masonry gives way as easily as earth, since that is what a bomb is for.
fn resistance(def: &NodeDef) -> f32 {
    match hits::resistance(def) {
        endless if endless.is_infinite() => endless,
        usual => usual.min(0.5),
    }
}

impl CaptureTheFlag {
    pub(super) fn burn_bomb(&self, ctx: &mut Ctx, id: EntityId) -> Option<()> {
        let bomb = ctx.world.entities().get(id)?;
        let (centre, age) = (bomb.body.position + DVec3::Y * 0.4, bomb.age);
        let thrower = EntityId(bomb.memory[THROWER].cast_unsigned());
        if age < FUSE_TICKS {
            return age
                .is_multiple_of(3)
                .then(|| ctx.world.burst_particles("spark", centre, 0.05, 2));
        }
        ctx.world.entities_mut().remove(id);
        // Without its thrower it would know neither friend nor foe.
        let player = ctx.world.player(thrower)?;
        let cause = Text::key("death-bomb").with("killer", &player.name);
        self.rules.shock(ctx, centre, POWER, Some(thrower), &cause);
        for pos in ctx.world.blasted_nodes(centre, POWER, resistance) {
            if self.edit_refusal(ctx.world, thrower, pos).is_none() {
                ctx.set_node(pos, Node::AIR);
            }
        }
        Some(())
    }
}
