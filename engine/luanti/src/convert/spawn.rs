//! Picks the spawn point. Luanti does not store one, but puts new players near the origin.

use anyhow::Result;
use glam::{DVec3, IVec3};
use loam_physics::Look;
use loam_sim::SpawnPoint;
use loam_store::Store;
use loam_voxel::{BlockPos, ContentId, Map, NameTable, NodePos, Region};

use crate::convert::land::MapSummary;

/// Parts of the names of natural ground, which no roof, tree or sea has.
const GROUND: [&str; 3] = ["dirt", ":sand", "snow"];
const REACH_NODES: i32 = 47;
const TOP: i32 = 127;

/// `None` leaves it to the generator.
pub(crate) fn choose(store: &Store, map: &MapSummary, is_void: bool) -> Result<Option<SpawnPoint>> {
    match on_ground(store, &map.names)? {
        None if is_void => {
            on_anything(store, &map.names, map.nearest_built.unwrap_or_default()).map(Some)
        }
        found => Ok(found),
    }
}

/// The open ground that is nearest to the origin.
fn on_ground(store: &Store, names: &NameTable) -> Result<Option<SpawnPoint>> {
    nearest_top(store, NodePos::default(), |id| GROUND.iter().any(|it| names.name(id).contains(it)))
}

/// A spawn point on whatever stands in or near the block. This is for a void, where the generator
/// has no ground to offer.
fn on_anything(store: &Store, names: &NameTable, block: BlockPos) -> Result<SpawnPoint> {
    let is_firm = |id| !["_source", "_flowing"].iter().any(|it| names.name(id).ends_with(it));
    let middle = NodePos(
        IVec3::ZERO
            .clamp(block.region().min().0, block.region().max().0)
            .with_y(block.origin().0.y),
    );
    let above = SpawnPoint { position: middle.offset(0, TOP, 0).centre(), look: Look::default() };
    Ok(nearest_top(store, middle, is_firm)?.unwrap_or(above))
}

/// A spawn point on the nearest of the topmost nodes around and above `foot` that `suits`.
fn nearest_top(
    store: &Store,
    foot: NodePos,
    suits: impl Fn(ContentId) -> bool,
) -> Result<Option<SpawnPoint>> {
    let corner = |side: i32, y| foot.offset(side * REACH_NODES, y, side * REACH_NODES);
    let mut map = Map::default();
    for pos in Region::between(corner(-1, 0), corner(1, TOP)).blocks() {
        if let Some(stored) = store.read_block(pos)? {
            map.insert(pos, stored.block);
        }
    }
    let is_open = |pos| [ContentId::AIR, ContentId::IGNORE].contains(&map.content(pos));
    let tops = Region::between(corner(-1, 0), corner(1, 0))
        .nodes()
        .filter_map(|foot| (0..TOP).rev().map(|y| foot.offset(0, y, 0)).find(|&it| !is_open(it)));
    let is_ground = |&pos: &NodePos| {
        suits(map.content(pos)) && map.content(pos.offset(0, 2, 0)) == ContentId::AIR
    };
    let nearest =
        tops.filter(is_ground).min_by_key(|pos| (pos.0 - foot.0).with_y(0).length_squared());
    Ok(nearest
        .map(|pos| SpawnPoint { position: pos.centre() + DVec3::Y * 0.5, look: Look::default() }))
}
