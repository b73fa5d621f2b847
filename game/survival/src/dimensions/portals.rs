//! Portals to the underworld: lighting one, the list of all that are lit, and finding or making an exit.
//!
//! A portal is known by its anchor, the lowest corner of its sheet. Its entry in the world's storage
//! names the portal that it leads to, so that a player comes back out where they went in.

use glam::{IVec3, Vec3Swizzles};
use loam_sim::{Ctx, DimensionId, World};
use loam_voxel::{Face, Node, NodePos, Region};

use crate::{
    content::Behaviour,
    nodes::kinds::NodeKinds,
    util::{FieldsExt, OVERWORLD, UNDERWORLD, WorldExt},
};

/// One node of the underworld is so many of the overworld.
const SCALE: i32 = 8;
/// In the overworld's nodes: an exit so near the place that matches is used, rather than a new one.
const LINK_NODES: i32 = 128;
/// A new exit is built within so many nodes of that place, across and up or down.
const SITE_NODES: i32 = 10;
const WIDTHS: std::ops::RangeInclusive<i32> = 2..=21;
const HEIGHTS: std::ops::RangeInclusive<i32> = 3..=21;
/// A dimension with so many portals lets no more be lit.
const PORTALS_MAX: usize = 2048;

/// Where a portal leads.
#[derive(Clone, Copy)]
pub(crate) enum Exit {
    Known(NodePos),
    Near(NodePos),
}

impl Exit {
    /// What must be loaded before it can be used.
    pub(super) fn area(self) -> Region {
        match self {
            Self::Known(anchor) => Region::at(anchor).grown(4),
            Self::Near(place) => Region::at(place).grown(SITE_NODES + 5),
        }
    }
}

pub(super) fn other_side(dimension: DimensionId) -> Option<DimensionId> {
    match dimension {
        OVERWORLD => Some(UNDERWORLD),
        UNDERWORLD => Some(OVERWORLD),
        _ => None,
    }
}

fn prefix(dimension: DimensionId) -> String {
    format!("portal_{}_", dimension.0)
}

fn key(dimension: DimensionId, anchor: NodePos) -> String {
    format!("{}{anchor}", prefix(dimension))
}

fn anchors(world: &World, dimension: DimensionId) -> impl Iterator<Item = NodePos> {
    let prefix = prefix(dimension);
    let keys = world.storage.range(prefix.clone()..).map(|(key, _)| key);
    keys.map_while(move |key| key.strip_prefix(&prefix)).filter_map(|place| place.parse().ok())
}

/// The direction along a portal's sheet. Unturned, that is x.
fn along(portal: Node) -> Face {
    if portal.param2 & 1 == 0 { Face::East } else { Face::North }
}

/// The last node that `holds`, going from `start` for as far as a portal can reach.
fn last_along(start: NodePos, way: Face, holds: impl Fn(NodePos) -> bool) -> NodePos {
    let line = (1..=*HEIGHTS.end()).map(|step| NodePos(start.0 + way.normal() * step));
    line.take_while(|&pos| holds(pos)).last().unwrap_or(start)
}

pub(super) fn anchor_of(nodes: &NodeKinds, world: &World, pos: NodePos) -> NodePos {
    let is_sheet = |pos| nodes.is(world, pos, Behaviour::Portal);
    last_along(last_along(pos, Face::Down, is_sheet), along(world.node(pos)).opposite(), is_sheet)
}

/// The sheet that would fill a frame of obsidian about `inside`.
fn sheet_around(world: &World, inside: NodePos, way: Face) -> Option<Region> {
    let is_open = |pos| matches!(world.name_at(pos), "air" | "fire");
    let low = last_along(last_along(inside, Face::Down, is_open), way.opposite(), is_open);
    let high = last_along(last_along(low, way, is_open), Face::Up, is_open);
    let (sheet, size) = (Region::between(low, high), high.0 - low.0 + 1);
    let is_framed = |pos: NodePos| {
        let around = [way, way.opposite(), Face::Up, Face::Down].map(|side| pos.neighbour(side));
        around.into_iter().all(|it| sheet.contains(it) || world.name_at(it) == "obsidian")
    };
    (WIDTHS.contains(&size[way.axis()])
        && HEIGHTS.contains(&size.y)
        && sheet.nodes().all(|pos| is_open(pos) && is_framed(pos) && world.may_harm(pos)))
    .then_some(sheet)
}

/// `None` if `inside` is in no frame, or no portal can be lit here.
pub(crate) fn light_portal(world: &mut World, inside: NodePos) -> Option<NodePos> {
    let here = world.dimension_id();
    if other_side(here).is_none() || anchors(world, here).count() >= PORTALS_MAX {
        return None;
    }
    let mut ways = (0..).zip([Face::East, Face::North]);
    let (param2, sheet) =
        ways.find_map(|(turn, way)| Some((turn, sheet_around(world, inside, way)?)))?;
    let node = Node { param2, ..world.node_named("portal")? };
    for pos in sheet.nodes() {
        world.set_node(pos, node);
    }
    world.storage.set(&key(here, sheet.min()), "");
    world.sound_at("portal_open", inside.centre());
    Some(sheet.min())
}

/// A sheet goes out, node by node, once anything in its plane is neither sheet nor frame.
pub(crate) fn check_frame(nodes: &NodeKinds, ctx: &mut Ctx, pos: NodePos) {
    let way = along(ctx.world.node(pos));
    let holds = |side| {
        let next = pos.neighbour(side);
        nodes.is(ctx.world, next, Behaviour::Portal) || ctx.world.name_at(next) == "obsidian"
    };
    if ![way, way.opposite(), Face::Up, Face::Down].into_iter().all(holds) {
        ctx.set_node(pos, Node::AIR);
    }
}

pub(crate) fn forget_portal(world: &mut World, pos: NodePos) {
    world.storage.remove(&key(world.dimension_id(), pos));
}

/// Finds the exit for the portal at `anchor` in `from`. Call it in the dimension that it leads to.
pub(super) fn find_exit(world: &World, from: DimensionId, anchor: NodePos) -> Option<Exit> {
    let here = world.dimension_id();
    let linked = world.storage.pos(&key(from, anchor));
    if let Some(exit) = linked.filter(|&exit| world.storage.contains_key(&key(here, exit))) {
        return Some(Exit::Known(exit));
    }
    let (across, reach) = match here {
        UNDERWORLD => (anchor.0.div_euclid(IVec3::splat(SCALE)), LINK_NODES / SCALE),
        _ => (anchor.0.saturating_mul(IVec3::splat(SCALE)), LINK_NODES),
    };
    let across = world.nearest_within_border(NodePos(across), SITE_NODES + 8).0.xz();
    let distance = |it: &NodePos| (it.0.xz() - across).abs().max_element();
    if let Some(exit) = anchors(world, here).filter(|it| distance(it) <= reach).min_by_key(distance)
    {
        return Some(Exit::Known(exit));
    }
    let generator = world.generator()?;
    let (low, high) = generator.ground_range(across.x, across.y);
    let ground = high.min(low + SITE_NODES / 2).max(generator.sea_level());
    // Well under the underworld's roof, even where its floor rises to meet that.
    let ground = if here == UNDERWORLD { ground.min(28) } else { ground };
    Some(Exit::Near(NodePos::new(across.x, ground + 1, across.y)))
}

/// Builds the exit if need be, and links the two. Its land is loaded. `None` if it cannot be used.
pub(super) fn open_exit(
    nodes: &NodeKinds,
    world: &mut World,
    exit: Exit,
    from: DimensionId,
    entrance: NodePos,
) -> Option<NodePos> {
    let anchor = match exit {
        Exit::Known(anchor) if nodes.is(world, anchor, Behaviour::Portal) => anchor,
        Exit::Known(anchor) => {
            forget_portal(world, anchor);
            return None;
        }
        Exit::Near(place) => build_exit(world, place)?,
    };
    let here = world.dimension_id();
    world.storage.set(&key(from, entrance), anchor);
    world.storage.set(&key(here, anchor), entrance);
    Some(anchor)
}

/// Builds on level ground with room if there is any, or else on a landing of its own.
fn build_exit(world: &mut World, near: NodePos) -> Option<NodePos> {
    let room = |anchor: NodePos| Region::between(anchor.offset(-1, 0, -1), anchor.offset(2, 3, 1));
    let floor =
        |anchor: NodePos| Region::between(anchor.offset(-1, -1, -1), anchor.offset(2, -1, 1));
    let is_free = |pos| {
        let def = world.terrain().def_at(pos);
        def.replaceable && def.liquid.is_none()
    };
    let is_unclaimed = |space: Region| {
        space.grown(1).nodes().all(|pos| world.may_harm(pos) && world.metadata(pos).is_none())
    };
    let suits = |&anchor: &NodePos| {
        is_free(anchor)
            && floor(anchor).nodes().all(|pos| world.terrain().def_at(pos).solid)
            && room(anchor).nodes().all(is_free)
            && is_unclaimed(room(anchor))
    };
    let sites = Region::at(near).grown(SITE_NODES).nodes().filter(suits);
    let level = sites.min_by_key(|site| (site.0 - near.0).length_squared());
    let landing = Region::between(near.offset(-1, 0, -2), near.offset(2, 3, 2));
    match level {
        Some(anchor) => {
            for pos in room(anchor).nodes() {
                world.set_node(pos, Node::AIR);
            }
        }
        None if is_unclaimed(landing) => build_landing(world, landing),
        None => return None,
    }
    let (anchor, obsidian) = (level.unwrap_or(near), world.node_named("obsidian")?);
    let sheet = Region::between(anchor, anchor.offset(1, 2, 0));
    let frame = Region::between(anchor.offset(-1, -1, 0), anchor.offset(2, 3, 0));
    for pos in frame.nodes().filter(|&pos| !sheet.contains(pos)) {
        world.set_node(pos, obsidian);
    }
    light_portal(world, anchor)
}

/// Clears `space`, and gives it a floor with a rim: whoever walks out may be over lava, or high up.
fn build_landing(world: &mut World, space: Region) {
    let Some(basalt) = world.node_named("basalt") else { return };
    for pos in space.grown(1).nodes() {
        if space.contains(pos) {
            world.set_node(pos, Node::AIR);
        } else if pos.0.y <= space.min().0.y {
            world.set_node(pos, basalt);
        }
    }
}
