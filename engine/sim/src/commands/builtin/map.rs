//! Commands that read and change the map and the time.

use loam_commands::{ANYONE, Tree, WORLD};
use loam_protocol::Text;
use loam_voxel::{BLOCK_EDGE, Node, NodePos, Region};

use crate::{
    commands::replies::done,
    map::DimensionId,
    seam::{Call, Ctx, Handler, LIGHT_REACH, Outcome, Progress},
    state::TICKS_PER_DAY,
};

/// Force-loading more blocks or more areas is refused.
const FORCE_LOADED_BLOCKS_MAX: u64 = 65_536;
const FORCE_LOADED_AREAS_MAX: usize = 1024;
const NAMED_HOURS: [(&str, u32); 6] =
    [("sunrise", 6), ("day", 8), ("noon", 12), ("sunset", 18), ("night", 21), ("midnight", 0)];

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(WORLD, "setnode <pos:position> <name:node> [param2:0..255]", set_node);
    tree.add(WORLD, "getnode <pos:position>", get_node);
    tree.add(WORLD, "forceload add <from:position> <to:position>", force_load);
    tree.add(WORLD, "forceload remove <from:position> <to:position>", release);
    tree.add(WORLD, "forceload clear", release);
    tree.add(WORLD, "forceload list", list_force_loaded);
    tree.add(WORLD, "setspawn [at:point]", set_spawn);
    tree.add(ANYONE, "time", tell_time);
    tree.add(ANYONE, "time query", tell_time);
    tree.add(WORLD, "time set <ticks:0..24000>", set_time);
    tree.add(WORLD, "time set <when:sunrise|day|noon|sunset|night|midnight>", set_time);
}

fn around(region: Region, then: impl FnOnce(&mut Ctx) -> Outcome + 'static) -> Outcome {
    Ok(Progress::Load(region.grown(LIGHT_REACH), Box::new(then)))
}

fn node_of(call: &Call) -> Result<Node, Text> {
    Ok(Node { content: call.get("name")?, param2: call.optional("param2").unwrap_or(0) })
}

fn region_of(call: &Call) -> Result<Region, Text> {
    Ok(Region::between(call.get("from")?, call.get("to")?))
}

fn set_node(_: &mut Ctx, call: &Call) -> Outcome {
    let (pos, node): (NodePos, _) = (call.get("pos")?, node_of(call)?);
    around(Region::at(pos), move |ctx| {
        ctx.set_node(pos, node).ok_or_else(|| Text::key("setnode-damaged").with("pos", pos))?;
        let name = &ctx.world.registry.nodes.def(node.content).name;
        done(Text::key("setnode-done").with("pos", pos).with("name", name))
    })
}

fn get_node(_: &mut Ctx, call: &Call) -> Outcome {
    let pos = call.get("pos")?;
    around(Region::at(pos), move |ctx| {
        let (node, light) = (ctx.world.node(pos), ctx.world.light(pos).unwrap_or_default());
        let name = &ctx.world.registry.nodes.def(node.content).name;
        done(Text::plain(format!(
            "{name} param2={} sky={} lamp={}",
            node.param2,
            light.sky(),
            light.lamp()
        )))
    })
}

fn force_load(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (region, areas) = (region_of(call)?, ctx.world.dimension_mut().activity.force_loaded_mut());
    if !areas.contains(&region) {
        let blocks = areas
            .iter()
            .fold(region.block_count(), |sum, area| sum.saturating_add(area.block_count()));
        if blocks > FORCE_LOADED_BLOCKS_MAX || areas.len() >= FORCE_LOADED_AREAS_MAX {
            let refusal = Text::key("forceload-too-large").with("blocks", FORCE_LOADED_BLOCKS_MAX);
            return Err(refusal.with("areas", FORCE_LOADED_AREAS_MAX));
        }
        areas.push(region);
    }
    let reply = Text::key("forceload-added").with_count("count", region.block_count());
    // A block is active only once its neighbours are there.
    Ok(Progress::Load(region.grown(BLOCK_EDGE), Box::new(|_| done(reply))))
}

/// Releases the areas that touch the given one, or all.
fn release(ctx: &mut Ctx, call: &Call) -> Outcome {
    let region = region_of(call).unwrap_or(Region::WORLD);
    let count = ctx
        .world
        .dimension_mut()
        .activity
        .force_loaded_mut()
        .extract_if(.., |area| area.intersection(region).is_some())
        .count();
    done(Text::key("forceload-removed").with_count("count", count))
}

fn set_spawn(ctx: &mut Ctx, call: &Call) -> Outcome {
    if ctx.world.dimension_id() != DimensionId::OVERWORLD {
        return Err(Text::key("setspawn-elsewhere"));
    }
    ctx.world.spawn.position = call.optional("at").unwrap_or(call.origin);
    done(Text::key("setspawn-done").with("place", NodePos::containing(ctx.world.spawn.position)))
}

fn list_force_loaded(ctx: &mut Ctx, _: &Call) -> Outcome {
    let areas: Vec<_> = ctx.world.force_loaded().iter().map(Region::to_string).collect();
    done(
        Text::key("forceload-list")
            .with_count("count", areas.len())
            .with("areas", areas.join("; ")),
    )
}

fn tell_time(ctx: &mut Ctx, _: &Call) -> Outcome {
    let ticks = ctx.world.day_time();
    let minutes = ticks * 24 * 60 / TICKS_PER_DAY;
    let clock = format!("{:02}:{:02}", minutes / 60, minutes % 60);
    done(
        Text::key("time-is")
            .with("clock", clock)
            .with("ticks", ticks)
            .with("age", ctx.world.game_time()),
    )
}

fn set_time(ctx: &mut Ctx, call: &Call) -> Outcome {
    let when = call.optional::<String>("when");
    let named = NAMED_HOURS.iter().find(|(name, _)| Some(*name) == when.as_deref());
    ctx.world.set_day_time(
        named.map_or_else(|| call.get("ticks"), |(_, hour)| Ok(hour * TICKS_PER_DAY / 24))?,
    );
    tell_time(ctx, call)
}
