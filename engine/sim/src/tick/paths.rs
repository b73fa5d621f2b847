//! Finds the paths that entities are waiting for.

use crate::world::{World, WorldParts, path_for};

/// So many paths are found in a tick, and one more for every so many players.
const PATHS_PER_TICK: usize = 24;
const PLAYERS_PER_PATH: usize = 8;
const PATHS_PER_JOB: usize = 8;

pub(super) fn run(world: &mut World) {
    let WorldParts { dimension, players, fork, .. } = world.parts();
    let count = PATHS_PER_TICK + players.len() / PLAYERS_PER_PATH;
    let waiting = std::iter::from_fn(|| dimension.paths.pop());
    let waiting =
        waiting.filter_map(|(id, request)| Some((id, dimension.entities.get(id)?.body, request)));
    let (mut searches, terrain) = (Vec::from_iter(waiting.take(count)), dimension.nodes.terrain());
    let found =
        fork.filter_map("paths", &mut searches, PATHS_PER_JOB, |&mut (id, body, request)| {
            Some((id, path_for(&terrain, &body, request.goal).0, request.speed))
        });
    for (id, path, speed) in found {
        dimension.entities.update(id, |entity| (entity.path, entity.pace) = (path, speed));
    }
}
