//! The 24 ways to turn a cube, numbered as Luanti's `facedir`.

use glam::Vec3;

use crate::Face;

/// A node's rotation. Zero is none: the node's back faces +z and its top +y.
///
/// The low two bits are quarter turns about the top, from north towards east. The rest says where
/// the top points: up, north, south, east, west or down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rotation(u8);

impl Rotation {
    pub const NONE: Self = Self(0);

    /// Reads a `facedir`, ignoring the upper three bits of `param2`, which are left for colour.
    pub const fn from_facedir(param2: u8) -> Self {
        Self((param2 & 31) % 24)
    }

    /// The rotation that points the node's top at `top` and its back at `back`, or `None` if those
    /// are not at right angles.
    pub fn with_top_and_back(top: Face, back: Face) -> Option<Self> {
        Self::all().find(|turn| turn.face(Face::Up) == top && turn.face(Face::North) == back)
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..24).map(Self)
    }

    pub const fn facedir(self) -> u8 {
        self.0
    }

    /// Rotates a point about the node's centre.
    pub fn point(self, point: Vec3) -> Vec3 {
        let Vec3 { x, y, z } = point;
        let (x, z) = [(x, z), (z, -x), (-x, -z), (-z, x)][usize::from(self.0 & 3)];
        Vec3::from(match self.0 / 4 {
            0 => (x, y, z),
            1 => (x, -z, y),
            2 => (x, z, -y),
            3 => (y, -x, z),
            4 => (-y, x, z),
            _ => (-x, -y, z),
        })
    }

    /// The side that the node's own `face` points to after the rotation.
    pub fn face(self, face: Face) -> Face {
        let turned = self.point(face.normal().as_vec3());
        let axis = turned.abs().max_position();
        Face::on_axis(axis, turned[axis] > 0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backs_point_where_luanti_points_them() {
        use Face::{Down as D, East as E, North as N, South as S, Up as U, West as W};
        let backs = [N, E, S, W, D, E, U, W, U, E, D, W, N, D, S, U, N, U, S, D, N, W, S, E];
        for (turn, back) in Rotation::all().zip(backs) {
            let top = [U, N, S, E, W, D][usize::from(turn.facedir() / 4)];
            assert_eq!(Rotation::with_top_and_back(top, back), Some(turn));
        }
    }
}
