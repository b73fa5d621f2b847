//! A player who comes back at the world's spawn point is kept out of whatever has been dug or built there.

use loam_protocol::EntityId;
use loam_sim::World;
use loam_voxel::{Face, NodePos, Region};

use crate::util::{feet_of, floor_of};

/// How far another place is looked for, across and up or down.
const SEARCH_NODES: [i32; 2] = [8, 12];
/// A place is no pit if a walk from it gets so many nodes away, or to a door or a ladder.
const OPEN_NODES: i32 = 6;
/// So many places are tried for that.
const TRIES_MAX: usize = 60;

pub(super) fn move_to_open_ground(world: &mut World, id: EntityId) {
    let spawn = feet_of(world.spawn.position);
    let under =
        [0, -1].map(|down| spawn.offset(0, down, 0)).into_iter().find(|&it| can_stand(world, it));
    if under.is_some_and(|it| leads_out(world, it)) {
        return;
    }
    let [across, up] = SEARCH_NODES;
    let near =
        Region::between(spawn.offset(-across, -up, -across), spawn.offset(across, up, across));
    let mut places = Vec::from_iter(near.nodes().filter(|&it| can_stand(world, it)));
    // Rather beside the hole than in it.
    places.sort_by_key(|it| (it.0 - spawn.0).length_squared() + 30 * (spawn.0.y - it.0.y).max(0));
    if let Some(feet) = places.into_iter().take(TRIES_MAX).find(|&it| leads_out(world, it)) {
        world.teleport(id, floor_of(feet), None);
    }
}

fn can_stand(world: &World, feet: NodePos) -> bool {
    let (terrain, own) = (world.terrain(), world.terrain().def_at(feet));
    terrain.def_at(feet.neighbour(Face::Down)).solid
        && terrain.has_room(feet, 2)
        && own.damage_per_s == 0
        && own.liquid.is_none()
        && world.is_within_border(feet)
}

fn leads_out(world: &World, start: NodePos) -> bool {
    let (mut seen, mut open) = (rustc_hash::FxHashSet::from_iter([start]), vec![start]);
    while let Some(from) = open.pop().filter(|_| seen.len() < 200) {
        for ahead in Face::SIDES.map(|side| from.neighbour(side)) {
            let def = world.terrain().def_at(ahead);
            if def.usable || def.climbable || (ahead.0 - start.0).abs().max_element() > OPEN_NODES {
                return true;
            }
            let steps = [1, 0, -1, -2].map(|up| ahead.offset(0, up, 0));
            open.extend(
                steps.into_iter().find(|&it| can_stand(world, it)).filter(|&it| seen.insert(it)),
            );
        }
    }
    false
}
