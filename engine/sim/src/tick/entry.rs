//! Keeps players out of the claims and regions that are closed to them.

use glam::DVec3;
use loam_protocol::{EntityId, Text};
use loam_voxel::NodePos;

use crate::{map::DimensionId, players::Player, protection::Flag, world::World};

/// One who has come further than this in a tick was put there, and has no step to take back.
const STEP_NODES_MAX: f64 = 16.0;

/// Runs after the players have moved.
pub(super) fn run(world: &mut World) {
    if !world.claims.protects_any() {
        return;
    }
    let here = world.dimension_id();
    let has_moved = |player: &Player| {
        player.admitted_at.is_none_or(|(dimension, at)| {
            dimension != here || waist(at) != waist(player.body.position)
        })
    };
    let moved = world.players().filter(|(_, it)| it.is_present() && has_moved(it));
    for (id, position) in Vec::from_iter(moved.map(|(id, it)| (id, it.body.position))) {
        match refusal(world, id, position) {
            Some(reason) => turn_back(world, id, position, reason),
            None => world
                .player_mut(id)
                .into_iter()
                .for_each(|it| it.admitted_at = Some((here, position))),
        }
    }
}

fn turn_back(world: &mut World, id: EntityId, position: DVec3, reason: Text) {
    world.hint(id, reason);
    let last = world.player(id).and_then(|it| it.admitted_at).filter(|&(dimension, at)| {
        dimension == world.dimension_id()
            && at.distance(position) <= STEP_NODES_MAX
            && refusal(world, id, at).is_none()
    });
    let (dimension, to) = last.unwrap_or((DimensionId::OVERWORLD, world.spawn.position));
    world.within(dimension, |world| {
        // If even the spawn point is closed to them, there is nowhere to put them.
        refusal(world, id, to).is_none().then(|| world.teleport(id, to, None))
    });
}

fn refusal(world: &World, id: EntityId, feet: DVec3) -> Option<Text> {
    world.barrier_for(world.player(id), waist(feet), Flag::Entry).map(|it| it.refusal())
}

fn waist(feet: DVec3) -> NodePos {
    NodePos::containing(feet + DVec3::Y * 0.5)
}
