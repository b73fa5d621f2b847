//! Where sites are: at most one of a kind in each square of a grid, in the middle of a chunk column.

use glam::{DVec3, IVec2, Vec3Swizzles};
use loam_sim::World;
use loam_voxel::{CHUNK_EDGE, ChunkPos, NodePos};

use crate::{
    content::{Ground, Site},
    dimensions::gates,
    util::{FieldsExt, OVERWORLD},
};

pub(super) const FIRST_SPAWN: &str = "first_spawn";
/// A search looks at so many rings of squares.
const SEARCH_RINGS: i32 = 6;
/// The most that the ground may rise within a site's middle block, and the least depth of a seabed.
const SLOPE_MAX: i32 = 5;
const SEA_DEPTH_MIN: i32 = 11;

/// The spawn can be moved, and sites must stay where they are.
pub(super) fn first_spawn(world: &World) -> NodePos {
    world.storage.pos(FIRST_SPAWN).unwrap_or(NodePos::containing(world.spawn.position))
}

/// The chunk column that is considered in a square.
fn column_of(world: &World, site: &Site, square: IVec2) -> Option<ChunkPos> {
    let generator = world.generator().filter(|_| world.dimension_id() == site.dimension.id())?;
    let (chance, edge) =
        (generator.chance_at(&site.name, square.extend(0)), u64::from(site.spacing));
    let column =
        square * edge as i32 + IVec2::new((chance % edge) as i32, (chance / edge % edge) as i32);
    Some(ChunkPos::new(column.x, 0, column.y))
}

fn square_of(site: &Site, chunk: ChunkPos) -> IVec2 {
    chunk.0.xz().div_euclid(IVec2::splat(site.spacing.into()))
}

/// The ground in the middle of the chunk's column, if that has a site of the kind `all[index]`.
pub(super) fn ground_in(
    world: &World,
    all: &[Site],
    index: usize,
    chunk: ChunkPos,
) -> Option<NodePos> {
    let (site, column) = (&all[index], ChunkPos(chunk.0.with_y(0)));
    let generator = world
        .generator()
        .filter(|it| it.has_structures() && world.dimension_id() == site.dimension.id())?;
    let middle = column.origin().0.xz() + CHUNK_EDGE / 2;
    let has_gate = || world.dimension_id() == OVERWORLD && gates::has_gate(generator, column);
    if site.ground == Ground::Gate {
        return has_gate().then(|| gates::gate_at(world, middle))?;
    }
    let is_picked = |it: &Site| {
        it.ground != Ground::Gate && column_of(world, it, square_of(it, column)) == Some(column)
    };
    // The column of the spawn, a gate, a village or another site stays theirs.
    let is_taken = || {
        column.0.xz() == first_spawn(world).chunk().0.xz() && site.dimension.id() == OVERWORLD
            || has_gate()
            || generator.may_have_clearing(column)
            || all[..index].iter().any(is_picked)
    };
    if !is_picked(site) || is_taken() {
        return None;
    }
    let ((low, high), sea) = (generator.ground_range(middle.x, middle.y), generator.sea_level());
    let y = match site.ground {
        Ground::Land => (low > sea + 1 && high - low <= SLOPE_MAX).then_some(low.midpoint(high))?,
        Ground::Seabed => (high <= sea - SEA_DEPTH_MIN).then_some(high)?,
        Ground::SeaLevel | Ground::Gate => sea,
    };
    Some(NodePos::new(middle.x, y, middle.y))
}

/// The ground of each site of that kind around `point`, the nearest first.
pub(super) fn around<'a>(
    world: &'a World,
    all: &'a [Site],
    index: usize,
    point: DVec3,
) -> impl Iterator<Item = NodePos> + 'a {
    let (site, here) = (&all[index], NodePos::containing(point).chunk());
    let span = -SEARCH_RINGS..=SEARCH_RINGS;
    let squares = span.clone().flat_map(|z| span.clone().map(move |x| IVec2::new(x, z)));
    let mut columns =
        Vec::from_iter(squares.filter_map(|it| column_of(world, site, square_of(site, here) + it)));
    columns.sort_by_key(|it| (it.0 - here.0).xz().length_squared());
    columns.into_iter().filter_map(move |column| ground_in(world, all, index, column))
}
