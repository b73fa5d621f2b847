//! What a copy, an undo or a rollback needs of the rules: what is whole stays as it was written, and
//! what is not is completed or taken away.

use loam_sim::{Ctx, World};
use loam_voxel::{Face, Node, NodeDef, NodePos};

use super::Rules;
use crate::{
    circuits::Part,
    dimensions,
    nodes::{beds, doors, falling, fire, growth},
    util::WorldExt,
};

/// What a name ends in that tells only a state.
const STATE_ENDINGS: [&str; 11] = [
    "_on", "_lit", "_open", "_wet", "_out", "_closing", "_curve", "_slope", "_weak", "_fair",
    "_strong",
];

impl Rules {
    /// `old` is what was at `pos`.
    pub(crate) fn mend(&self, ctx: &mut Ctx, pos: NodePos, old: Node) {
        let node = ctx.world.node(pos);
        match ctx.world.name_of(old) {
            _ if old == node => {}
            "door" | "door_top" | "bed" | "bed_head" => {
                let partner = other_half(ctx.world, pos, old).flatten();
                partner.inspect(|&it| remove_if_single(ctx, it));
            }
            "portal" if old.content != node.content => dimensions::forget_portal(ctx.world, pos),
            name if name.ends_with("log") && !ctx.world.is_in(pos, "log") => {
                growth::loosen_leaves(ctx.world, pos)
            }
            _ => {}
        }
        match ctx.world.name_at(pos) {
            "door" => doors::add_top(ctx, pos, node),
            "bed" => beds::add_head(ctx, pos, node),
            "fire" => fire::kindle(ctx.world, pos),
            _ if ctx.world.is_in(pos, "lava") => fire::harden(ctx, pos),
            _ if ctx.world.is_in(pos, "falling") => falling::check_soon(ctx.world, pos),
            _ => {}
        }
        remove_if_single(ctx, pos);
        self.circuits(ctx.world).on_rewritten(ctx, pos, old);
    }
}

/// `None` for a node that is no half. Inside, `None` if it has no other.
fn other_half(world: &World, pos: NodePos, half: Node) -> Option<Option<NodePos>> {
    match world.name_of(half) {
        "door" | "door_top" => Some(doors::other_half(world, pos, half)),
        "bed" | "bed_head" => Some(beds::other_half(world, pos, half)),
        _ => None,
    }
}

fn remove_if_single(ctx: &mut Ctx, pos: NodePos) {
    let is_known =
        Face::ALL.iter().all(|&face| ctx.world.node(pos.neighbour(face)) != Node::IGNORE);
    if is_known && other_half(ctx.world, pos, ctx.world.node(pos)) == Some(None) {
        ctx.set_node(pos, Node::AIR);
    }
}

pub(crate) fn is_state_of(world: &World, now: Node, then: Node) -> bool {
    if now.content == then.content {
        return true;
    }
    let [def, old_def] = [now, then].map(|it| world.registry.nodes.def(it.content));
    let [name, old_name] = [now, then].map(|it| family(world.name_of(it)));
    let is_empty = |def: &NodeDef, name| {
        def.replaceable || matches!(Part::of(name), Part::PistonHead | Part::Moving)
    };
    let goes_by_itself =
        ["falling", "leaves"].iter().any(|&group| old_def.groups.contains_key(group));
    name == old_name
        || is_empty(def, name) && (is_empty(old_def, old_name) || goes_by_itself)
        || old_def.groups.contains_key("lava")
            && matches!(name, "obsidian" | "cobblestone" | "stone")
}

fn family(name: &str) -> &str {
    let name =
        STATE_ENDINGS.iter().fold(name, |name, ending| name.strip_suffix(ending).unwrap_or(name));
    match name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '_') {
        "grass_block" | "farmland" => "dirt",
        "subtractor" => "comparator",
        name => name,
    }
}
