//! The field on a map that someone has built, and the command that marks its bases.

use glam::{DVec3, IVec3};
use loam_protocol::Text;
use loam_sim::{
    Ctx, World,
    commands::{Call, Handler, Outcome, Progress, Tree, WORLD},
};
use loam_voxel::{Face, NodePos, Region};

use super::{
    field::{Base, Field},
    teams::Team,
};
use crate::util::{FieldsExt, WorldExt};

/// The flags are at least so many nodes apart, along x or z.
const FLAGS_APART_MIN: i32 = 16;
/// All marks fit a box of this size, which bounds what a match loads.
const SPAN_MAX: IVec3 = IVec3::new(160, 48, 160);
/// The field reaches this far beyond the marks.
const MARGIN: IVec3 = IVec3::new(18, 20, 18);
/// An unmarked flag is this far from the spawn point, and an unmarked keep from its flag.
const FLAG_NODES: i32 = 28;
const KEEP_NODES: i32 = 11;
/// How far to each side dry ground is looked for.
const SETTLE_NODES: i32 = 6;
const PARTS: [&str; 2] = ["flag", "keep"];

pub(crate) fn add_commands(tree: &mut Tree<Handler>) {
    tree.add(WORLD, "base", list);
    tree.add(WORLD, "base clear", clear);
    tree.add(WORLD, "base <team:red|blue> <part:flag|keep> [at:position]", mark);
}

fn key(team: &str, part: &str) -> String {
    format!("base_{team}_{part}")
}

fn marked(world: &World, team: Team, part: &str) -> Option<NodePos> {
    world.storage.pos(&key(team.name(), part))
}

fn marks(world: &World) -> impl Iterator<Item = (Team, &'static str, NodePos)> {
    let all = Team::BOTH.into_iter().flat_map(|team| PARTS.map(|part| (team, part)));
    all.filter_map(|(team, part)| Some((team, part, marked(world, team, part)?)))
}

fn list(ctx: &mut Ctx, _: &Call) -> Outcome {
    let lines = marks(ctx.world).map(|(team, part, pos)| format!("{} {part} {pos}", team.name()));
    Ok(Progress::Done(match lines.collect::<Vec<_>>().join("; ") {
        all if all.is_empty() => Text::key("base-none"),
        all => Text::plain(all),
    }))
}

fn clear(ctx: &mut Ctx, call: &Call) -> Outcome {
    for (team, part, _) in marks(ctx.world).collect::<Vec<_>>() {
        ctx.world.storage.remove(&key(team.name(), part));
    }
    list(ctx, call)
}

fn mark(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (team, part) = (call.get::<String>("team")?, call.get::<String>("part")?);
    let pos = call.optional("at").unwrap_or(NodePos::containing(call.origin + DVec3::Y * 0.6));
    for (other_team, other_part, other) in marks(ctx.world) {
        let apart = (pos.0 - other.0).abs();
        let is_rival = other_team.name() != team;
        if (is_rival || other_part != part) && apart.cmpgt(SPAN_MAX).any() {
            return Err(Text::key("base-too-far")
                .with("across", SPAN_MAX.x)
                .with("up", SPAN_MAX.y));
        }
        if is_rival && apart.x.max(apart.z) < FLAGS_APART_MIN {
            return Err(Text::key("base-too-near").with("nodes", FLAGS_APART_MIN));
        }
    }
    ctx.world.storage.set(&key(&team, &part), pos);
    list(ctx, call)
}

/// From the marks alone, before any land is loaded.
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
