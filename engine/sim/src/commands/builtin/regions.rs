//! Making regions, and setting their people and flags.

use loam_commands::{ANYONE, MODERATE, Tree, WORLD};
use loam_protocol::{Limit, PlayerName, Privileges, Text};
use loam_voxel::{BLOCK_EDGE, NodePos, Region};

use super::claims::{FLAG, check_free, flags_set_by};
use crate::{
    commands::replies::done,
    players::Player,
    protection::{Plot, ProtectedRegion, SPAWN, Visitor, Zone, column},
    seam::{Call, Ctx, Handler, Outcome},
    world::World,
};

const WORLD_REGIONS_MAX: usize = 100_000;
/// For a player who may make regions, and whose roles set no limit.
const OWN_REGIONS_MAX: u32 = 8;
/// Owners, members and roles of one region, together.
const PEOPLE_MAX: usize = 256;
const NAMES_PER_PAGE: usize = 40;

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    for shape in ["<radius:1..30000>", "<from:position> <to:position>", ""] {
        tree.add(MODERATE, format!("region add <name:label> {shape}").trim_end(), add);
        tree.add(MODERATE, format!("region move <name:label> {shape}").trim_end(), reshape);
    }
    tree.add(Privileges::PLAY, "region remove <name:label>", |ctx, call| {
        let name = owned(ctx.world, call)?.name;
        ctx.world.claims.regions.remove(&mut ctx.world.rows, &name);
        done(Text::key("region-removed").with("region", name))
    });
    for kind in ["owner", "member"] {
        let pattern = format!("region {kind} <name:label> <change:add|remove> <player:word>");
        tree.add(Privileges::PLAY, &pattern, move |ctx, call| {
            let player = call.stored_name(ctx.world)?;
            edit(ctx, call, |it| {
                change(if kind == "owner" { &mut it.owners } else { &mut it.members }, player, call)
            })
        });
    }
    tree.add(
        Privileges::PLAY,
        "region role <name:label> <change:add|remove> <role:label>",
        |ctx, call| {
            let role = call.get::<String>("role")?.to_lowercase();
            // A world from another server may list a role that this one lacks.
            if !owned(ctx.world, call)?.roles.contains(&role) {
                ctx.world.claims.check_role(&role)?;
            }
            edit(ctx, call, |it| change(&mut it.roles, role, call))
        },
    );
    tree.add(Privileges::PLAY, &format!("region flag <name:label> {FLAG}"), |ctx, call| {
        edit(ctx, call, |it| it.flags = flags_set_by(call, it.flags))
    });
    tree.add(MODERATE, "region priority <name:label> <priority:-1000..1000>", |ctx, call| {
        let priority = call.get("priority")?;
        edit(ctx, call, |it| it.priority = priority)
    });
    tree.add(MODERATE, "region spawn <radius:0..4096>", |ctx, call| {
        let radius: u16 = call.get("radius")?;
        ctx.world.put_region(ctx.world.claims.regions.spawn().clone().with_radius(radius));
        done(Text::key("region-spawn-set").with_count("nodes", radius))
    });
    tree.add(ANYONE, "region info [name:label]", info);
    tree.add(ANYONE, "region list [page:1..100000]", list);
}

/// The caller, unless they may do as they like with every region.
fn commoner<'a>(world: &'a World, call: &Call) -> Option<&'a Player> {
    let is_staff = call.caller.privileges.intersects(MODERATE | WORLD);
    world.player(call.caller.player.filter(|_| !is_staff)?)
}

/// Where a region lies is known only to its people, and to those who come there.
fn is_known_to(player: Option<&Player>, region: &ProtectedRegion) -> bool {
    player.is_none_or(|it| {
        region.owners.is_empty()
            || Zone::Region(region).has_member(Visitor { name: &it.name, rights: Some(&it.rights) })
    })
}

fn named<'a>(world: &'a World, call: &Call) -> Result<&'a ProtectedRegion, Text> {
    let name = call.get::<String>("name")?.to_lowercase();
    let found = world.claims.regions.get(&name).filter(|it| is_known_to(commoner(world, call), it));
    found.ok_or_else(|| Text::key("region-unknown").with("region", name))
}

/// A copy of the region, if the caller may change it.
fn owned(world: &World, call: &Call) -> Result<ProtectedRegion, Text> {
    let region = named(world, call)?;
    if commoner(world, call).is_some_and(|it| !region.owners.contains(&it.name)) {
        return Err(Text::key("region-not-yours").with("region", &region.name));
    }
    Ok(region.clone())
}

fn edit(ctx: &mut Ctx, call: &Call, change: impl FnOnce(&mut ProtectedRegion)) -> Outcome {
    let mut region = owned(ctx.world, call)?;
    let first_owner = region.owners.first().cloned();
    change(&mut region);
    if region.owners.len() + region.members.len() + region.roles.len() > PEOPLE_MAX {
        return Err(Text::key("region-too-many-people").with("max", PEOPLE_MAX));
    }
    // It counts against the limits of its first owner.
    if region.owners.first() != first_owner.as_ref() && commoner(ctx.world, call).is_some() {
        return Err(Text::key("region-needs-owner"));
    }
    put(ctx.world, region)
}

fn change<T: PartialEq>(list: &mut Vec<T>, entry: T, call: &Call) {
    if call.optional::<String>("change").as_deref() != Some("add") {
        list.retain(|it| *it != entry);
    } else if !list.contains(&entry) {
        list.push(entry);
    }
}

fn put(world: &mut World, region: ProtectedRegion) -> Outcome {
    let reply = describe(world, &region);
    world.put_region(region);
    done(reply)
}

fn add(ctx: &mut Ctx, call: &Call) -> Outcome {
    let world = &mut *ctx.world;
    let name: String = call.get("name")?;
    let mut region = ProtectedRegion::new(&name, call.dimension, area_of(world, call)?);
    if world.claims.regions.get(&region.name).is_some() {
        return Err(Text::key("region-exists").with("region", region.name));
    }
    if world.claims.regions.len() >= WORLD_REGIONS_MAX {
        return Err(Text::key("region-world-full"));
    }
    region.owners.extend(commoner(world, call).map(|it| it.name.clone()));
    check_allowance(world, call, &region)?;
    put(world, region)
}

fn reshape(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (area, dimension) = (area_of(ctx.world, call)?, call.dimension);
    let region = ProtectedRegion { area, dimension, ..owned(ctx.world, call)? };
    if region.name == SPAWN {
        return Err(Text::key("region-spawn-fixed"));
    }
    check_allowance(ctx.world, call, &region)?;
    put(ctx.world, region)
}

fn area_of(world: &World, call: &Call) -> Result<Region, Text> {
    match call.optional("radius") {
        Some(radius) => Ok(column(Region::at(NodePos::containing(call.origin)).grown(radius))),
        None => world.box_of(call),
    }
}

/// A player's regions cover no more ground than their claims could, and none of anybody else's.
fn check_allowance(world: &World, call: &Call, region: &ProtectedRegion) -> Result<(), Text> {
    let Some(player) = commoner(world, call) else { return Ok(()) };
    let others = world.claims.regions.iter();
    let others =
        others.filter(|it| it.name != region.name && it.owners.first() == Some(&player.name));
    let areas = Vec::from_iter(others.chain([region]).map(|it| it.area));
    let max = player.rights.limit(Limit::Regions, OWN_REGIONS_MAX);
    if areas.len() > max as usize {
        return Err(Text::key("region-too-many").with_count("max", max));
    }
    let ground = |it: &Region| {
        let size = (it.max().0 - it.min().0 + 1).as_i64vec3();
        size.x * size.z
    };
    let plots = player.rights.limit(Limit::Plots, world.claims.plots_max);
    let (ground, ground_max) =
        (areas.iter().map(ground).sum::<i64>(), i64::from(plots) * i64::from(BLOCK_EDGE.pow(2)));
    if ground > ground_max {
        return Err(Text::key("region-too-large")
            .with_count("ground", ground)
            .with_count("max", ground_max));
    }
    check_free(world, &player.name, region.area)
}

fn info(ctx: &mut Ctx, call: &Call) -> Outcome {
    let world = &*ctx.world;
    if call.optional::<String>("name").is_some() {
        return done(describe(world, named(world, call)?));
    }
    let pos = NodePos::containing(call.origin + glam::DVec3::Y * 0.5);
    let mut zones = world.access().top_zones(pos).into_iter();
    match zones.next_back() {
        Some(Zone::Region(region)) => done(describe(world, region)),
        Some(Zone::Claim(estate)) => {
            done(super::claims::describe(estate, Plot::of(call.dimension, pos)))
        }
        None => done(Text::key("region-none-here")),
    }
}

fn list(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (claims, player) = (&ctx.world.claims, commoner(ctx.world, call));
    let spawn = Some(claims.regions.spawn()).filter(|_| claims.spawn_radius > 0);
    let all = spawn.into_iter().chain(claims.regions.iter()).filter(|it| is_known_to(player, it));
    let names = Vec::from_iter(all.map(|it| it.name.as_str()));
    let page = call.optional::<u32>("page").unwrap_or(1) as usize;
    let shown = names.chunks(NAMES_PER_PAGE).nth(page - 1).unwrap_or_default();
    done(
        Text::key("region-list")
            .with_count("count", names.len())
            .with_count("page", page)
            .with_count("pages", names.len().div_ceil(NAMES_PER_PAGE))
            .with("names", shown.join(", ")),
    )
}

fn describe(world: &World, region: &ProtectedRegion) -> Text {
    let or_none = |text: String| if text.is_empty() { "-".to_owned() } else { text };
    let names = |names: &[PlayerName]| Vec::from_iter(names.iter().map(PlayerName::to_string));
    let roles = region.roles.iter().map(|it| format!("[{it}]"));
    let members = Vec::from_iter(names(&region.members).into_iter().chain(roles));
    let area = match region.name == SPAWN {
        true => Region::at(NodePos::containing(world.spawn.position))
            .grown(world.claims.spawn_radius as i32),
        false => region.area,
    };
    let area = match region.name == SPAWN || area == column(area) {
        true => super::claims::span(area),
        false => area.to_string(),
    };
    Text::key("region-is")
        .with("region", &region.name)
        .with("area", world.in_dimension(region.dimension, area))
        .with_count("priority", region.priority)
        .with("owners", or_none(names(&region.owners).join(", ")))
        .with("members", or_none(members.join(", ")))
        .with("flags", or_none(region.flags.describe()))
}
