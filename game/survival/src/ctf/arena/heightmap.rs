//! The island's shape. It uses no trigonometry, which would differ from one platform to the next.

use fastrand::Rng;
use glam::{FloatExt, Vec2, Vec3Swizzles};
use loam_voxel::NodePos;

use crate::ctf::field::{APRON_RADIUS, Base};

pub(super) const SEA_LEVEL: i32 = 8;
pub(super) const SEA_FLOOR: i32 = 3;
/// The coast is about a box with round corners.
const HALF_SIZE: Vec2 = Vec2::new(59.0, 26.5);
const CORNER_RADIUS: f32 = 15.0;
const PLAIN_HEIGHT: f32 = 11.8;
/// The ground is level this far around a flag, so that there is room for a fort.
const FORT_RADIUS: f32 = 7.0;
pub(super) const GORGE_RADIUS: f32 = 4.5;

/// What lies between the halves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Middle {
    River,
    Gorge,
    /// With an islet.
    Lake,
    /// With a tunnel.
    Hill,
}

impl Middle {
    pub(super) const ALL: [Self; 4] = [Self::River, Self::Gorge, Self::Lake, Self::Hill];
}

pub(super) struct Heightmap {
    pub(super) middle: Middle,
    /// The red one.
    pub(super) base: Base,
    salt: u64,
    /// How far hills rise and hollows sink, in nodes.
    roughness: f32,
}

impl Heightmap {
    pub(super) fn new(middle: Middle, rng: &mut Rng) -> Self {
        let side = if rng.bool() { 1 } else { -1 };
        let base = Base {
            flag: NodePos::new(-rng.i32(35..=38), rng.i32(13..=14), side * rng.i32(5..=10)),
            keep: NodePos::new(-48, 12, -side * rng.i32(9..=11)),
        };
        Self { middle, base, salt: rng.u64(..), roughness: 2.5 + 2.0 * rng.f32() }
    }

    /// The topmost ground of the column.
    pub(super) fn ground(&self, column: NodePos) -> NodePos {
        // Both halves are worked out from the red one, so that not even rounding differs.
        let flat = column.0.xz();
        let point = if (flat.x, flat.y) > (0, 0) { -flat } else { flat }.as_vec2();
        let hills = self.noise(point, 20.0, 0) + 0.15 * self.noise(point, 8.0, 1);
        let land = (PLAIN_HEIGHT + hills * self.roughness).max(SEA_LEVEL as f32 + 1.2);
        let mut height = self.shape_middle(point, land).min(self.coast(point));
        let sites = [(self.base.flag, FORT_RADIUS), (self.base.keep, APRON_RADIUS as f32 + 0.5)];
        for (site, radius) in sites {
            let way = (point - site.0.xz().as_vec2()).abs();
            let beyond = way.max_element().lerp(way.length(), 0.3) - radius;
            height = (site.0.y as f32 - 0.5).lerp(height, ease(beyond / 7.0));
        }
        NodePos(column.0.with_y((height as i32).max(SEA_FLOOR)))
    }

    /// The x at which a river or a gorge passes `z`.
    pub(super) fn course(&self, z: f32) -> f32 {
        let bend = |z| self.lattice_noise(Vec2::new(0.5, z / 15.0 + 0.4), 2);
        (bend(z) - bend(-z)) * 4.0
    }

    /// Smooth, from about -1 to 1, and the same in both halves.
    pub(super) fn noise(&self, point: Vec2, wavelength: f32, layer: u64) -> f32 {
        let one = |point: Vec2| self.lattice_noise(point / wavelength + 0.37, layer);
        (one(point) + one(-point)) * 0.7
    }

    fn shape_middle(&self, point: Vec2, land: f32) -> f32 {
        let rough = self.noise(point, 5.0, 3);
        let from_course = (point.x - self.course(point.y)).abs();
        let from_centre = (point * Vec2::new(0.85, 1.0)).length() + rough;
        match self.middle {
            Middle::River => land.min(5.5 + (from_course + rough * 0.7 - 2.0).max(0.0) * 0.8),
            Middle::Gorge if from_course + rough < GORGE_RADIUS => 5.0,
            Middle::Gorge => {
                (17.0 + (land - PLAIN_HEIGHT) * 0.3).lerp(land, ease((from_course - 7.0) / 22.0))
            }
            Middle::Lake => {
                let islet = (SEA_LEVEL as f32 + 2.5).min(15.5 - point.length() * 1.2);
                land.min(5.0 + (from_centre - 10.0).max(0.0) * 0.9).max(islet)
            }
            Middle::Hill => 19.5.lerp(land, ease((from_centre - 5.5) / 13.0)),
        }
    }

    /// The most that the land may rise here: a shelf, a beach, and then a bank.
    fn coast(&self, point: Vec2) -> f32 {
        let corner = point.abs() - HALF_SIZE + CORNER_RADIUS;
        let outside = corner.max(Vec2::ZERO).length() + corner.max_element().min(0.0);
        let inland = CORNER_RADIUS - outside + self.noise(point, 11.0, 4) * 3.0;
        let rise = if inland < 0.0 { inland * 0.7 } else { inland * (0.2 + inland * 0.075) };
        SEA_LEVEL as f32 + 0.2 + rise
    }

    fn lattice_noise(&self, point: Vec2, layer: u64) -> f32 {
        let (cell, within) = (point.floor().as_ivec2(), point - point.floor());
        let corner = |x: i32, z: i32| {
            let key = u64::from((cell.x + x).cast_unsigned()) << 32
                | u64::from((cell.y + z).cast_unsigned());
            let mixed =
                (key ^ self.salt).wrapping_add(layer << 24).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            Rng::with_seed(mixed).f32() * 2.0 - 1.0
        };
        let row = |z| corner(0, z).lerp(corner(1, z), ease(within.x));
        row(0).lerp(row(1), ease(within.y))
    }
}

fn ease(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
