//! Claiming land, sharing it, and giving it up.

use loam_commands::{ANYONE, MODERATE, Tree};
use loam_protocol::{PlayerName, Privileges, Text};
use loam_voxel::{BLOCK_EDGE, NodePos, Region};

use crate::{
    commands::replies::done,
    map::DimensionId,
    protection::{Estate, Plot, Protection},
    seam::{Call, Ctx, Handler, Outcome},
};

/// Further claims are refused.
const WORLD_PLOTS_MAX: usize = 1 << 20;
const FRIENDS_MAX: usize = 64;
/// Nobody can claim so near the spawn point, where newcomers must be able to begin.
const SPAWN_FREE_NODES: u32 = BLOCK_EDGE as u32;
/// A list names the first so many plots.
const LISTED_PLOTS_MAX: usize = 16;

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(Privileges::PLAY, "claim [radius:0..8]", claim);
    tree.add(Privileges::PLAY, "claim remove [radius:0..8]", remove);
    tree.add(Privileges::PLAY, "claim share <player:word>", |ctx, call| share(ctx, call, true));
    tree.add(Privileges::PLAY, "claim unshare <player:word>", |ctx, call| share(ctx, call, false));
    tree.add(ANYONE, "claim info [pos:position]", info);
    tree.add(ANYONE, "claim list", |ctx, call| list(ctx, &own_estate(ctx, call)?));
    tree.add(Privileges::PLAY, "claim clear", |ctx, call| {
        let estate = own_estate(ctx, call)?;
        release(ctx, estate, |_, _| true)
    });
    tree.add(MODERATE, "claim list <player:word>", |ctx, call| {
        list(ctx, &ctx.world.claims.estate(&call.player_name()?))
    });
    tree.add(MODERATE, "claim revoke <player:word> [pos:position]", |ctx, call| {
        let (estate, only) = (ctx.world.claims.estate(&call.player_name()?), call.optional("pos"));
        release(ctx, estate, |dimension, land| {
            only.is_none_or(|pos| dimension == call.dimension && land.contains(pos))
        })
    });
}

fn own_estate(ctx: &Ctx, call: &Call) -> Result<Estate, Text> {
    let player = call.caller.player.and_then(|id| ctx.world.player(id));
    let player = player.filter(|it| it.role().is_saved() && !it.abilities.only_watches);
    Ok(ctx.world.claims.estate(&player.ok_or_else(|| Text::key("claim-needs-player"))?.name))
}

/// The caller's plot, and so many more each way.
fn plots_around(call: &Call) -> Vec<Plot> {
    let radius = i32::from(call.optional::<u8>("radius").unwrap_or(0));
    let (Plot(dimension, [x, z]), way) =
        (Plot::of(call.dimension, NodePos::containing(call.origin)), -radius..=radius);
    way.clone()
        .flat_map(|dx| way.clone().map(move |dz| Plot(dimension, [x + dx, z + dz])))
        .collect()
}

/// Claims all of the square or none of it, so that nobody takes a gap for granted.
fn claim(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (mut estate, plots) = (own_estate(ctx, call)?, plots_around(call));
    if plots.iter().any(|plot| ctx.world.claims.is_common(*plot)) {
        return Err(Text::key("claim-common"));
    }
    let world = &mut *ctx.world;
    let (max, held) = (world.claims.plots_max, estate.plots.len());
    if max == 0 {
        return Err(Text::key("claim-off"));
    }
    let spawn = NodePos::containing(world.spawn.position).0;
    for &plot in plots.iter().filter(|plot| !estate.plots.contains(plot)) {
        let mut others =
            world.claims.areas_in(plot).map(|(owner, _)| owner).filter(|&it| *it != estate.owner);
        if let Some(owner) = world.claims.owner_of(plot).or_else(|| others.next()) {
            return Err(Text::key("claim-taken")
                .with("owner", owner)
                .with("area", span(plot, plot)));
        }
        let nearest = NodePos(spawn.clamp(plot.region().min().0, plot.region().max().0));
        let free = world.claims.spawn_radius.max(SPAWN_FREE_NODES);
        if world.access().nodes_from_spawn(nearest) <= free {
            return Err(Text::key("claim-near-spawn").with("nodes", free));
        }
    }
    estate.plots.extend(&plots);
    let count = estate.plots.len();
    if count > held.max(max as usize) {
        return Err(Text::key("claim-too-many").with("count", count).with("max", max));
    }
    if world.claims.plot_count() + count - held > WORLD_PLOTS_MAX {
        return Err(Text::key("claim-world-full"));
    }
    world.claims.put(estate);
    let area = span(plots[0], plots[plots.len() - 1]);
    done(Text::key("claim-done").with("area", area).with("count", count).with("max", max))
}

fn remove(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (estate, plots) = (own_estate(ctx, call)?, plots_around(call));
    let here = NodePos::containing(call.origin);
    // An imported area goes only if the player stands in it.
    release(ctx, estate, |dimension, land| {
        dimension == call.dimension
            && (land.contains(here) || plots.iter().any(|it| it.region() == land))
    })
}

fn release(
    ctx: &mut Ctx,
    mut estate: Estate,
    goes: impl Fn(DimensionId, Region) -> bool,
) -> Outcome {
    let count = estate.plots.extract_if(.., |&plot| goes(plot.0, plot.region())).count()
        + estate.areas.extract_if(.., |it| goes(DimensionId::OVERWORLD, it.region)).count();
    if count == 0 {
        return Err(Text::key("claim-none").with("owner", estate.owner));
    }
    ctx.world.claims.put(estate);
    done(Text::key("claim-released").with_count("count", count))
}

fn share(ctx: &mut Ctx, call: &Call, is_shared: bool) -> Outcome {
    let (mut estate, friend) = (own_estate(ctx, call)?, call.player_name()?);
    estate.friends.retain(|it| *it != friend);
    estate.friends.extend((is_shared && friend != estate.owner).then_some(friend));
    if estate.friends.len() > FRIENDS_MAX {
        return Err(Text::key("claim-too-many-friends").with("max", FRIENDS_MAX));
    }
    let reply = with_friends(Text::key("claim-shared"), &estate.friends);
    ctx.world.claims.put(estate);
    done(reply)
}

fn info(ctx: &mut Ctx, call: &Call) -> Outcome {
    let pos = call.optional("pos").unwrap_or_else(|| NodePos::containing(call.origin));
    let reply = match ctx.world.access().protection(pos) {
        None => Text::key("claim-info-free"),
        Some(Protection::Claim(owner)) => Text::key("claim-info").with("owner", owner),
        Some(other) => other.refusal(),
    };
    let plot = Plot::of(call.dimension, pos);
    let area = ctx.world.claims.areas_in(plot).find(|(_, it)| it.region.contains(pos));
    let area = area.filter(|_| ctx.world.claims.owner_of(plot).is_none());
    done(reply.with("area", area.map_or_else(|| span(plot, plot), |(_, it)| it.region.to_string())))
}

fn list(ctx: &Ctx, estate: &Estate) -> Outcome {
    let plots = estate.plots.iter().map(|&plot| ctx.world.in_dimension(plot.0, span(plot, plot)));
    let shown =
        plots.chain(estate.areas.iter().map(|it| it.region.to_string())).take(LISTED_PLOTS_MAX);
    let count = estate.plots.len() + estate.areas.len();
    let more = (count > LISTED_PLOTS_MAX).then(|| "…".to_owned());
    let reply = Text::key("claim-list")
        .with("owner", &estate.owner)
        .with_count("plots", count)
        .with("areas", Vec::from_iter(shown.chain(more)).join("; "));
    done(with_friends(reply, &estate.friends))
}

fn with_friends(text: Text, friends: &[PlayerName]) -> Text {
    let names: Vec<_> = friends.iter().map(PlayerName::as_str).collect();
    text.with_count("count", names.len()).with("names", names.join(", "))
}

fn span(first: Plot, last: Plot) -> String {
    let (min, max) = (first.region().min().0, last.region().max().0);
    format!("x {}..{}, z {}..{}", min.x, max.x, min.z, max.z)
}
