//! The field on a map that someone has built.

use glam::IVec3;
use loam_sim::World;
use loam_voxel::{Face, NodePos, Region};

use super::{
    field::{Base, Field},
    teams::Team,
};
use crate::{
    game::bases::{self, FLAGS_APART_MIN, PARTS},
    util::WorldExt,
};

/// The field reaches this far beyond the marks.
const MARGIN: IVec3 = IVec3::new(18, 20, 18);
/// An unmarked flag is this far from the spawn point, and an unmarked keep from its flag.
const FLAG_NODES: i32 = 28;
const KEEP_NODES: i32 = 11;
/// How far to each side dry ground is looked for.
const SETTLE_NODES: i32 = 6;

fn marked(world: &World, team: Team, part: &str) -> Option<NodePos> {
    bases::marked(world, team.name(), part)
}

/// The field from the marks alone, before any land is loaded.
pub(super) fn sketch(world: &World) -> Field {
    let spawn = NodePos::containing(world.spawn.position);
    let step = IVec3::X * FLAG_NODES;
    let hint = |team| marked(world, team, "flag").or_else(|| marked(world, team, "keep"));
    let flags = match Team::BOTH.map(hint) {
        [Some(red), Some(blue)] => [red.0, blue.0],
        [Some(red), None] => [red.0, red.0 + 2 * step],
        [None, Some(blue)] => [blue.0 - 2 * step, blue.0],
        [None, None] => [spawn.0 - step, spawn.0 + step],
    };
    let mut field = Field {
        bounds: Region::at(spawn),
        bases: flags.map(|flag| Base { flag: NodePos(flag), keep: NodePos(flag) }),
        crossings: Vec::new(),
    };
    for team in Team::BOTH {
        let forward = field.forward(team);
        let behind = NodePos(flags[team] - forward * KEEP_NODES);
        field.bases[team].keep = marked(world, team, "keep").unwrap_or(behind);
        if marked(world, team, "flag").is_none() && marked(world, team, "keep").is_some() {
            field.bases[team].flag.0 += forward * (FLAGS_APART_MIN / 3);
        }
    }
    let places = || field.bases.iter().flat_map(|base| [base.flag.0, base.keep.0]);
    let low = places().fold(flags[0], IVec3::min);
    let high = places().fold(flags[0], IVec3::max);
    let bounds = Region::between(NodePos(low - MARGIN), NodePos(high + MARGIN));
    field.bounds = bounds.intersection(Region::WORLD).unwrap_or(bounds);
    field
}

/// Puts whatever was not marked on the ground, once that is loaded.
pub(super) fn settle(world: &World, mut field: Field) -> Field {
    let bounds = field.bounds;
    for team in Team::BOTH {
        let Base { flag, keep } = &mut field.bases[team];
        for (part, pos) in PARTS.into_iter().zip([flag, keep]) {
            if marked(world, team, part).is_none() {
                *pos = ground_near(world, bounds, *pos).unwrap_or(*pos);
            }
        }
    }
    let across = field.forward(Team::Red).cross(IVec3::Y) * (MARGIN.x / 2);
    let lanes = [-1, 0, 1].map(|lane| NodePos(field.middle().0 + across * lane));
    field.crossings = lanes.into_iter().filter_map(|it| ground_near(world, bounds, it)).collect();
    field
}

/// The nearest open, dry ground; failing that, the water's surface.
fn ground_near(world: &World, bounds: Region, near: NodePos) -> Option<NodePos> {
    let terrain = world.terrain();
    let surface = |column: NodePos| {
        let heights = (bounds.min().0.y + 1..bounds.max().0.y - 1).rev();
        heights.map(|y| NodePos(column.0.with_y(y))).find(|&feet| {
            let floor = feet.neighbour(Face::Down);
            let is_tree = world.is_in(floor, "leaves") || world.is_in(floor, "log");
            let def = terrain.def_at(floor);
            (def.solid && !is_tree || world.is_in(floor, "water")) && terrain.has_room(feet, 2)
        })
    };
    let from = near.offset(-SETTLE_NODES, 0, -SETTLE_NODES);
    let to = near.offset(SETTLE_NODES, 0, SETTLE_NODES);
    Region::between(from, to).nodes().filter_map(surface).min_by_key(|&feet| {
        (world.is_in(feet.neighbour(Face::Down), "water"), feet.0.distance_squared(near.0))
    })
}
