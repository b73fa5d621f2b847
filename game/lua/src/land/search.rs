//! Looking for kinds of node. Land that is not loaded is `ignore`.

use glam::IVec3;
use loam_voxel::{ContentId, Face, Map, NodePos, Region};

use super::{NodeSet, parts, rows};

/// Up to this radius, a search goes straight through the shells. Beyond it, the palettes are asked first.
const SMALL_RADIUS: i32 = 3;

/// The places that hold one of the nodes, block by block.
pub(crate) fn find_in(
    map: &Map,
    region: Region,
    wanted: &NodeSet,
    needs_air_above: bool,
) -> Vec<(NodePos, ContentId)> {
    let (mut found, mut row) = (Vec::new(), [ContentId::IGNORE; 16]);
    for (pos, part) in parts(region) {
        let block = map.block(pos);
        if !block.map_or(wanted.contains(ContentId::IGNORE), |it| wanted.may_be_in(it)) {
            continue;
        }
        for (start, length) in rows(part) {
            let skipped = start.local().index() % row.len();
            match block {
                Some(block) => block.content.read_run(start.local().index() - skipped, &mut row),
                None => row.fill(ContentId::IGNORE),
            }
            let places =
                (0..).zip(&row[skipped..][..length]).filter(|&(_, &id)| wanted.contains(id));
            found.extend(places.map(|(x, &id)| (start.offset(x, 0, 0), id)));
        }
    }
    if needs_air_above {
        found.retain(|&(pos, id)| {
            id != ContentId::AIR && map.content(pos.neighbour(Face::Up)) == ContentId::AIR
        });
    }
    found
}

/// The first of the nodes in ever larger cubes around `centre`.
pub(crate) fn find_near(
    map: &Map,
    centre: NodePos,
    radius: i32,
    wanted: &NodeSet,
    includes_centre: bool,
) -> Option<NodePos> {
    let mut cursor = map.cursor(centre);
    let is_wanted = |&pos: &NodePos| wanted.contains(cursor.content(pos));
    let near = (i32::from(!includes_centre)..=radius.min(SMALL_RADIUS)).flat_map(shell);
    let found = near.map(|offset| NodePos(centre.0.saturating_add(offset))).find(is_wanted);
    // The radius doubles, so that a node that is near costs little however far the search may go.
    let radii = std::iter::successors(Some(SMALL_RADIUS), |&it| {
        (it < radius).then(|| it.saturating_mul(2).min(radius))
    });
    let rank = |pos: &NodePos| {
        ((pos.0 - centre.0).abs().max_element(), (pos.0 - centre.0).abs().element_sum())
    };
    let within = |radius| {
        let places = find_in(map, Region::at(centre).grown(radius), wanted, false)
            .into_iter()
            .map(|(pos, _)| pos);
        places.filter(|&pos| pos != centre).min_by_key(rank)
    };
    found.or_else(|| radii.skip(1).find_map(within))
}

/// The places at that distance. Of those beside the centre, the faces come first, as in Luanti, and then the
/// edges and the corners.
fn shell(radius: i32) -> impl Iterator<Item = IVec3> {
    static SHELLS: std::sync::LazyLock<Vec<Vec<IVec3>>> = std::sync::LazyLock::new(|| {
        let faces = [IVec3::Y, IVec3::Z, IVec3::NEG_X, IVec3::X, IVec3::NEG_Z, IVec3::NEG_Y];
        let shell = |radius| {
            let cube = Region::at(NodePos::default()).grown(radius).nodes().map(|pos| pos.0);
            let mut places = Vec::from_iter(cube.filter(|at| at.abs().max_element() == radius));
            places.sort_by_key(|at| {
                (at.abs().element_sum(), faces.iter().position(|face| face == at), at.y.abs())
            });
            places
        };
        (0..=SMALL_RADIUS).map(shell).collect()
    });
    SHELLS[radius as usize].iter().copied()
}
