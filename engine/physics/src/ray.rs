//! Ray casts, such as for finding what a player is looking at.

use glam::{DVec3, Vec3};
use loam_voxel::{Face, NodeBox, NodeFlags, NodePos, Region};

use crate::{Aabb, Terrain};

/// Where a ray meets a node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub pos: NodePos,
    pub face: Face,
    pub point: DVec3,
    pub distance: f64,
}

impl Terrain<'_> {
    /// The first pointable node within `reach`. `direction` must have length 1.
    pub fn aim(&self, origin: DVec3, direction: Vec3, reach: f64) -> Option<Hit> {
        self.cast(origin, direction.as_dvec3(), reach, NodeFlags::POINTABLE)
    }

    /// The first solid node within `reach`, as for keeping a camera out of walls.
    pub fn first_solid(&self, origin: DVec3, direction: Vec3, reach: f64) -> Option<Hit> {
        self.cast(origin, direction.as_dvec3(), reach, NodeFlags::SOLID)
    }

    /// The first pointable node or liquid within `reach`, as for filling a bucket.
    pub fn first_wet_or_pointable(
        &self,
        origin: DVec3,
        direction: Vec3,
        reach: f64,
    ) -> Option<Hit> {
        self.cast(origin, direction.as_dvec3(), reach, NodeFlags::POINTABLE | NodeFlags::LIQUID)
    }

    fn cast(&self, origin: DVec3, direction: DVec3, reach: f64, wanted: NodeFlags) -> Option<Hit> {
        let is_wanted = |pos| self.nodes.flags(self.map.content(pos)).intersects(wanted);
        let looks_around = wanted.contains(NodeFlags::POINTABLE) && self.nodes.has_selections();
        let (mut pos, mut nearest) = (NodePos::containing(origin), None::<Hit>);
        loop {
            let mut test = |pos| {
                self.selection_boxes(pos, |part| {
                    let entry = Aabb::of_node(pos, part).entry(origin, direction);
                    if let Some((distance, face)) = entry.filter(|&(it, _)| {
                        it <= nearest.map_or(reach, |hit| hit.distance.next_down())
                    }) {
                        nearest =
                            Some(Hit { pos, face, point: origin + direction * distance, distance });
                    }
                })
            };
            if is_wanted(pos) {
                test(pos);
            }
            if looks_around {
                // A door's box reaches into the node above.
                let around = Region::between(pos.offset(-1, -1, -1), pos.offset(1, 1, 1)).nodes();
                around
                    .filter(|&it| is_wanted(it) && self.def_at(it).selection.is_some())
                    .for_each(test);
            }
            let (_, exits) = Aabb::of_node(pos, NodeBox::FULL).slabs(origin, direction);
            let axis = exits.min_position();
            let is_found =
                nearest.is_some_and(|hit| !looks_around || hit.distance <= exits[axis].abs());
            if is_found || !(0.0..=reach).contains(&exits[axis].abs()) {
                return nearest;
            }
            pos = pos.neighbour(Face::on_axis(axis, direction[axis] > 0.0));
        }
    }
}

impl Aabb {
    /// The distance along the ray to the box; 0 from inside it, and `None` for a miss.
    pub fn distance_along(&self, origin: DVec3, direction: DVec3) -> Option<f64> {
        let inside = (self.distance_to(origin) == 0.0).then_some(0.0);
        inside.or_else(|| Some(self.entry(origin, direction)?.0))
    }

    /// The distance at which the ray enters the box, and the face through which it does. `None`
    /// from inside.
    fn entry(&self, origin: DVec3, direction: DVec3) -> Option<(f64, Face)> {
        let (entries, exits) = self.slabs(origin, direction);
        let axis = entries.max_position();
        (0.0..=exits.min_element())
            .contains(&entries[axis])
            .then(|| (entries[axis], Face::on_axis(axis, direction[axis] < 0.0)))
    }

    /// For each axis, the distances at which the ray enters and leaves the box's extent.
    fn slabs(&self, origin: DVec3, direction: DVec3) -> (DVec3, DVec3) {
        let (mut entries, mut exits) = (DVec3::NEG_INFINITY, DVec3::INFINITY);
        for axis in 0..3 {
            let (low, high) = (self.min[axis] - origin[axis], self.max[axis] - origin[axis]);
            if direction[axis] != 0.0 {
                let (a, b) = (low / direction[axis], high / direction[axis]);
                (entries[axis], exits[axis]) = (a.min(b), a.max(b));
            } else if low > 0.0 || high < 0.0 {
                entries[axis] = f64::INFINITY;
            }
        }
        (entries, exits)
    }
}
