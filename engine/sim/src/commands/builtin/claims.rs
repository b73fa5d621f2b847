//! Claiming land, sharing it, and giving it up.

use loam_commands::{ANYONE, MODERATE, Tree};
use loam_protocol::{Limit, PlayerName, Privileges, Text};
use loam_voxel::{BLOCK_EDGE, NodePos, Region};

use crate::{
    commands::replies::done,
    protection::{Barrier, Estate, Flag, Flags, Plot, ProtectedRegion, Zone},
    seam::{Call, Ctx, Handler, Outcome},
    world::World,
};

/// Further claims are refused.
const WORLD_PLOTS_MAX: usize = 1 << 20;
const FRIENDS_MAX: usize = 64;
/// Nobody can claim so near the spawn point, where newcomers must be able to begin.
const SPAWN_FREE_NODES: u32 = BLOCK_EDGE as u32;
/// A list names the first so many plots.
const LISTED_PLOTS_MAX: usize = 16;

/// The part of a pattern that [`flags_set_by`] reads.
pub(super) const FLAG: &str =
    "<flag:build|use|chests|entry|pvp|creatures|fire> <state:on|off|default>";

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(Privileges::PLAY, "claim [radius:0..8]", |ctx, call| {
        let estate = own_estate(ctx, call)?;
        claim(ctx.world, call, estate)
    });
    tree.add(Privileges::PLAY, &format!("claim flag {FLAG}"), |ctx, call| {
        let mut estate = own_estate(ctx, call)?;
        estate.flags = flags_set_by(call, estate.flags);
        let reply = Text::key("claim-flags").with("flags", flag_words(estate.flags));
        ctx.world.claims.put(estate);
        done(reply)
    });
    tree.add(Privileges::PLAY, "claim remove [radius:0..8]", remove);
    tree.add(Privileges::PLAY, "claim share <player:word>", |ctx, call| share(ctx, call, true));
    tree.add(Privileges::PLAY, "claim unshare <player:word>", |ctx, call| share(ctx, call, false));
    tree.add(ANYONE, "claim info [pos:position]", info);
    tree.add(ANYONE, "claim list", |ctx, call| list(ctx, &own_estate(ctx, call)?));
    tree.add(Privileges::PLAY, "claim clear", |ctx, call| {
        let estate = own_estate(ctx, call)?;
        release(ctx, estate, |_| true)
    });
    tree.add(MODERATE, "claim for <player:word> [radius:0..8]", |ctx, call| {
        let estate = ctx.world.claims.estate(&call.stored_name(ctx.world)?);
        claim(ctx.world, call, estate)
    });
    tree.add(MODERATE, "claim list <player:word>", |ctx, call| {
        list(ctx, &ctx.world.claims.estate(&call.stored_name(ctx.world)?))
    });
    tree.add(MODERATE, "claim revoke <player:word> [pos:position]", |ctx, call| {
        let (estate, only) =
            (ctx.world.claims.estate(&call.stored_name(ctx.world)?), call.optional("pos"));
        release(ctx, estate, |plot| only.is_none_or(|pos| plot == Plot::of(call.dimension, pos)))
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
fn claim(world: &mut World, call: &Call, mut estate: Estate) -> Outcome {
    let (plots, held) = (plots_around(call), estate.plots.len());
    let owner = world.player_named(&estate.owner).map(|(_, it)| it);
    let usual = world.claims.plots_max;
    let max = owner.map_or(usual, |it| it.rights.limit(Limit::Plots, usual));
    for plot in plots.iter().filter(|plot| !estate.plots.contains(plot)) {
        if max == 0 && !world.claims.is_common(plot.0, plot.region()) {
            return Err(Text::key("claim-off"));
        }
        check_free(world, &estate.owner, plot.region())?;
    }
    estate.plots.extend(&plots);
    let count = estate.plots.len();
    if count > held.max(max as usize) {
        return Err(Text::key("claim-too-many").with("count", count).with("max", max));
    }
    if world.claims.plot_count() + count - held > WORLD_PLOTS_MAX {
        return Err(Text::key("claim-world-full"));
    }
    let is_own = call
        .caller
        .player
        .and_then(|id| world.player(id))
        .is_some_and(|it| it.name == estate.owner);
    let area =
        span(Region::between(plots[0].region().min(), plots[plots.len() - 1].region().max()));
    let reply = Text::key(if is_own { "claim-done" } else { "claim-done-for" })
        .with("area", area)
        .with("count", count)
        .with("max", max)
        .with("owner", &estate.owner);
    world.claims.put(estate);
    done(reply)
}

/// Fails if any of the area is somebody else's, or must stay open.
pub(super) fn check_free(world: &World, owner: &PlayerName, area: Region) -> Result<(), Text> {
    let (here, claims) = (world.dimension_id(), &world.claims);
    if claims.is_common(here, area) {
        return Err(Text::key("claim-common"));
    }
    for plot in Plot::touching(here, area) {
        if let Some(other) = claims.estate_at(plot).filter(|it| it.owner != *owner) {
            return Err(Text::key("claim-taken")
                .with("owner", &other.owner)
                .with("area", span(plot.region())));
        }
    }
    // Land that is open to all can be claimed, unless the claim would count for nothing under it.
    let is_in_the_way = |it: &&ProtectedRegion| {
        !it.owners.contains(owner) && (it.priority >= 0 || !it.flags.is_open(Flag::Build))
    };
    if let Some(region) = claims.regions_in(here, area).find(is_in_the_way) {
        return Err(Barrier::Zone(Zone::Region(region)).refusal());
    }
    let free = claims.spawn_radius.max(SPAWN_FREE_NODES);
    if world.access().around_spawn(free).and_then(|it| it.intersection(area)).is_some() {
        return Err(Text::key("claim-near-spawn").with("nodes", free));
    }
    Ok(())
}

pub(super) fn flags_set_by(call: &Call, flags: Flags) -> Flags {
    let state = call.optional::<String>("state").filter(|it| it != "default").map(|it| it == "on");
    let flag = call.optional::<String>("flag").and_then(|it| it.parse().ok());
    flag.map_or(flags, |flag| flags.with(flag, state))
}

fn flag_words(flags: Flags) -> String {
    Some(flags.describe()).filter(|it| !it.is_empty()).unwrap_or("-".to_owned())
}

fn remove(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (estate, plots) = (own_estate(ctx, call)?, plots_around(call));
    release(ctx, estate, |plot| plots.contains(&plot))
}

fn release(ctx: &mut Ctx, mut estate: Estate, goes: impl Fn(Plot) -> bool) -> Outcome {
    let count = estate.plots.extract_if(.., |&plot| goes(plot)).count();
    if count == 0 {
        return Err(Text::key("claim-none").with("owner", estate.owner));
    }
    ctx.world.claims.put(estate);
    done(Text::key("claim-released").with_count("count", count))
}

fn share(ctx: &mut Ctx, call: &Call, is_shared: bool) -> Outcome {
    let (mut estate, friend) = (own_estate(ctx, call)?, call.stored_name(ctx.world)?);
    estate.friends.retain(|it| *it != friend);
    estate.friends.extend((is_shared && friend != estate.owner).then_some(friend));
    if estate.friends.len() > FRIENDS_MAX {
        return Err(Text::key("claim-too-many-friends").with("max", FRIENDS_MAX));
    }
    let reply = with_friends(ctx.world, Text::key("claim-shared"), &estate.friends);
    ctx.world.claims.put(estate);
    done(reply)
}

fn info(ctx: &mut Ctx, call: &Call) -> Outcome {
    let pos = call.optional("pos").unwrap_or_else(|| NodePos::containing(call.origin));
    let plot = Plot::of(call.dimension, pos);
    let barrier = ctx.world.access().barrier(pos, Flag::Build, None);
    done(match (barrier, ctx.world.claims.estate_at(plot)) {
        (None | Some(Barrier::Zone(Zone::Claim(_))), Some(estate)) => describe(estate, plot),
        (Some(barrier), _) => barrier.refusal(),
        (None, None) => Text::key("claim-info-free").with("area", span(plot.region())),
    })
}

pub(super) fn describe(estate: &Estate, plot: Plot) -> Text {
    Text::key("claim-info").with("owner", &estate.owner).with("area", span(plot.region()))
}

fn list(ctx: &Ctx, estate: &Estate) -> Outcome {
    let plots = estate.plots.iter().map(|plot| ctx.world.in_dimension(plot.0, span(plot.region())));
    let more = (estate.plots.len() > LISTED_PLOTS_MAX).then(|| "…".to_owned());
    let reply = Text::key("claim-list")
        .with("owner", ctx.world.shown_name(&estate.owner))
        .with_count("plots", estate.plots.len())
        .with("areas", Vec::from_iter(plots.take(LISTED_PLOTS_MAX).chain(more)).join("; "));
    done(with_friends(ctx.world, reply, &estate.friends))
}

fn with_friends(world: &World, text: Text, friends: &[PlayerName]) -> Text {
    let names: Vec<_> = friends.iter().map(|it| world.shown_name(it).as_str()).collect();
    text.with_count("count", names.len()).with("names", names.join(", "))
}

/// The ground that an area covers.
pub(super) fn span(area: Region) -> String {
    let (min, max) = (area.min().0, area.max().0);
    format!("x {}..{}, z {}..{}", min.x, max.x, min.z, max.z)
}
