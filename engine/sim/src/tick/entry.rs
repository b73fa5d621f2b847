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
        // Whoever was inside before it closed may walk out.
        let was_inside = |reason: &Text| {
            last_step(world, id, position)
                .is_some_and(|at| refusal(world, id, at).as_ref() == Some(reason))
        };
        match refusal(world, id, position).filter(|it| !was_inside(it)) {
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
    if let Some(last) = last_step(world, id, position) {
        world.teleport(id, last, None);
        return;
    }
    world.within(DimensionId::OVERWORLD, |world| {
        // If even the spawn point is closed to them, there is nowhere to put them.
        let spawn = world.spawn.position;
        refusal(world, id, spawn).is_none().then(|| world.teleport(id, spawn, None))
    });
}

/// Where the player was last let be, if they have come from there on foot.
fn last_step(world: &World, id: EntityId, position: DVec3) -> Option<DVec3> {
    let (dimension, at) = world.player(id)?.admitted_at?;
    (dimension == world.dimension_id() && at.distance(position) <= STEP_NODES_MAX).then_some(at)
}

fn refusal(world: &World, id: EntityId, feet: DVec3) -> Option<Text> {
    world.barrier_for(world.player(id), waist(feet), Flag::Entry).map(|it| it.refusal())
}

fn waist(feet: DVec3) -> NodePos {
    NodePos::containing(feet + DVec3::Y * 0.5)
}
