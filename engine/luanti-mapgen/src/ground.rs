//! What all terrains share.

use glam::IVec3;
use loam_voxel::{ContentId, Region};
use serde::Deserialize;

use crate::{Volume, volume::size_of_region};

/// No river bed lies further below the water's surface.
pub(crate) const RIVER_DEPTH_MAX: i32 = 16;
/// Newcomers begin no higher above the water.
pub(crate) const SPAWN_HEIGHT_MAX: i32 = 16;
/// In valleys and carpathian they begin so far above the stone, which leaves room for dust.
pub(crate) const SPAWN_CLEARANCE: i32 = 3;

/// The nodes that terrain is made of.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Ground {
    pub(crate) stone: ContentId,
    pub(crate) water: ContentId,
    pub(crate) river_water: ContentId,
    pub(crate) water_level: i32,
}

impl Ground {
    pub(crate) fn void_at(self, y: i32) -> ContentId {
        if y <= self.water_level { self.water } else { ContentId::AIR }
    }
}

/// Visits each row along x, with its y and where it begins in an array over the ground and in one over the box.
pub(crate) fn for_each_row(
    region: Region,
    volume: &mut Volume,
    mut visit: impl FnMut(i32, usize, usize, &mut [ContentId]),
) {
    let (min, size) = (region.min().0, size_of_region(region));
    for z in 0..size.z {
        for y in 0..size.y {
            let row = volume.row_mut(min + IVec3::new(0, y, z), size.x);
            visit(min.y + y, (z * size.x) as usize, ((z * size.y + y) * size.x) as usize, row);
        }
    }
}

/// The top of a column is not looked for further from y = 0.
pub(crate) const HEIGHT_MAX: i32 = 4096;

/// The top of one column of the bare terrain.
pub(crate) struct ColumnTop {
    /// The y of its highest stone, and of a river's highest water.
    pub(crate) top: i32,
    pub(crate) river_level: i32,
    pub(crate) climate: crate::Climate,
    /// If that stone does not reach down to the ground.
    pub(crate) gap: Option<Gap>,
}

/// The space under an overhang or a floating rock.
#[derive(Clone, Copy)]
pub(crate) struct Gap {
    /// The y of the ground's highest stone, and of the lowest of what hangs over it.
    pub(crate) floor: i32,
    pub(crate) ceiling: i32,
}

/// The last y before `holds` turns false, taking it to be true at `low` and false at `high`.
pub(crate) fn last_where(mut low: i32, mut high: i32, holds: impl Fn(i32) -> bool) -> i32 {
    while high.saturating_sub(low) > 1 {
        let middle = low.midpoint(high);
        (low, high) = if holds(middle) { (middle, high) } else { (low, middle) };
    }
    low
}
