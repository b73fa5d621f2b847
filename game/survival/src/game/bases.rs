//! The `base` command, which marks the flags and keeps on a map that is built for capture the flag.

use glam::{DVec3, IVec3};
use loam_protocol::Text;
use loam_sim::{
    Ctx, World,
    commands::{Call, Handler, Outcome, Progress, Tree, WORLD},
};
use loam_voxel::NodePos;

use crate::util::FieldsExt;

/// The flags are at least so many nodes apart, along x or z.
pub(crate) const FLAGS_APART_MIN: i32 = 16;
/// All marks fit a box of this size, which bounds what a match loads.
const SPAN_MAX: IVec3 = IVec3::new(160, 48, 160);
const TEAMS: [&str; 2] = ["red", "blue"];
pub(crate) const PARTS: [&str; 2] = ["flag", "keep"];

pub(super) fn add_commands(tree: &mut Tree<Handler>) {
    tree.add(WORLD, "base", list);
    tree.add(WORLD, "base clear", clear);
    tree.add(WORLD, "base <team:red|blue> <part:flag|keep> [at:position]", mark);
}

fn key(team: &str, part: &str) -> String {
    format!("base_{team}_{part}")
}

pub(crate) fn marked(world: &World, team: &str, part: &str) -> Option<NodePos> {
    world.storage.pos(&key(team, part))
}

fn marks(world: &World) -> impl Iterator<Item = (&'static str, &'static str, NodePos)> {
    let all = TEAMS.into_iter().flat_map(|team| PARTS.map(|part| (team, part)));
    all.filter_map(|(team, part)| Some((team, part, marked(world, team, part)?)))
}

fn list(ctx: &mut Ctx, _: &Call) -> Outcome {
    let lines = marks(ctx.world).map(|(team, part, pos)| format!("{} {part} {pos}", team));
    Ok(Progress::Done(match lines.collect::<Vec<_>>().join("; ") {
        all if all.is_empty() => Text::key("base-none"),
        all => Text::plain(all),
    }))
}

fn clear(ctx: &mut Ctx, call: &Call) -> Outcome {
    for (team, part, _) in marks(ctx.world).collect::<Vec<_>>() {
        ctx.world.storage.remove(&key(team, part));
    }
    list(ctx, call)
}

fn mark(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (team, part) = (call.get::<String>("team")?, call.get::<String>("part")?);
    let pos = call.optional("at").unwrap_or(NodePos::containing(call.origin + DVec3::Y * 0.6));
    for (other_team, other_part, other) in marks(ctx.world) {
        let apart = (pos.0 - other.0).abs();
        let is_rival = other_team != team;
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
