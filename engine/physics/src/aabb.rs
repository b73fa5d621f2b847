//! Boxes in world space.

use glam::DVec3;
use loam_voxel::{NodeBox, NodePos, Region};

/// The unit of which all lengths are whole multiples. Sums of lengths are then exact in `f64`
/// anywhere in the world, so collision needs no tolerance, and works the same 30,000,000 nodes out
/// as at the origin.
const GRAIN: f64 = 1.0 / (1 << 20) as f64;

pub(crate) fn snap(value: DVec3) -> DVec3 {
    // Adding 1.5 * 2^52 grains pushes the finer bits out; `round` would be a call into libm.
    const SHIFT: f64 = 1.5 * (1_u64 << 52) as f64 * GRAIN;
    (value + SHIFT) - SHIFT
}

/// An axis-aligned box. Boxes that only touch do not overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub min: DVec3,
    pub max: DVec3,
}

impl Aabb {
    /// The box of something `width` wide and `height` tall that stands at `feet`.
    pub fn standing(feet: DVec3, width: f32, height: f32) -> Self {
        let (feet, half) = (snap(feet), f64::from(width) / 2.0);
        let reach = snap(DVec3::new(half, height.into(), half));
        Self { min: feet - reach.with_y(0.0), max: feet + reach }
    }

    pub fn of_node(pos: NodePos, part: NodeBox) -> Self {
        let corner = |offset: glam::Vec3| pos.centre() + snap(offset.as_dvec3());
        Self { min: corner(part.min), max: corner(part.max) }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.min.cmplt(other.max).all() && self.max.cmpgt(other.min).all()
    }

    pub fn distance_to(&self, point: DVec3) -> f64 {
        point.distance(point.max(self.min).min(self.max))
    }

    #[must_use]
    pub fn moved(&self, by: DVec3) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    /// Everything that the box passes through as it moves `by`.
    pub(crate) fn swept(&self, by: DVec3) -> Self {
        Self { min: self.min + by.min(DVec3::ZERO), max: self.max + by.max(DVec3::ZERO) }
    }

    /// The nodes that the box overlaps.
    pub fn nodes(&self) -> Region {
        Region::between(NodePos::containing(self.min), NodePos::containing(self.max - GRAIN))
    }
}
