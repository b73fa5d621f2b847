//! The 16-byte record that the vertex shader expands into four corners.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};
use loam_voxel::Face;

use crate::MaterialId;

/// One quad of a block. `quad.wgsl` reads the same layout, lowest bits first:
///
/// | Word | Bits |
/// |---|---|
/// | 0 | x 4, y 4, z 4, form 4, width - 1 4, height - 1 4, detail 8 |
/// | 1 | material 16, extra 16 |
/// | 2, 3 | for each corner: sky 6, lamp 6, shade 4 |
///
/// The position is the top left node as seen from outside, and corners run clockwise from there.
/// Light is in quarter levels. The form decides the rest:
///
/// | Form | Detail | Extra | Shade |
/// |---|---|---|---|
/// | 0 to 5, a cube's [`Face`] | texture turns 2, other diagonal 1 | | occluders |
/// | 6 a shape's quad, 7 a plant's, 14 a halo | index, high bits | index, low bits | occluders |
/// | 15 a shape's quad at an angle | the same | the same | occluders |
/// | 8 to 13, a liquid's face | neighbours that are land | corner heights - 1, in 16ths | depth |
///
/// A shape's quad has no size. Those 8 bits are its `facedir`, and `PLANT_IN_PLACE`; or its angle in 240ths.
/// A halo's width is 1 around a shape's quad. Around a cube it is 2, and 1 more for each lamp that touches that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Quad(pub(crate) [u32; 4]);

pub(crate) const FORM_SHAPE: u32 = 6;
pub(crate) const FORM_PLANT: u32 = 7;
pub(crate) const FORM_LIQUID: u32 = 8;
pub(crate) const FORM_HALO: u32 = 14;
pub(crate) const FORM_ANGLED: u32 = 15;
/// Keeps a plant from being shifted and scaled at random.
pub(crate) const PLANT_IN_PLACE: u8 = 1 << 7;

/// The light and shade of one corner.
pub(crate) type Corner = u16;

/// The directions in which a face's picture runs, seen from outside: right, then down.
pub(crate) const fn face_axes(face: Face) -> (IVec3, IVec3) {
    match face {
        Face::Up => (IVec3::X, IVec3::NEG_Z),
        Face::Down => (IVec3::X, IVec3::Z),
        Face::East => (IVec3::Z, IVec3::NEG_Y),
        Face::West => (IVec3::NEG_Z, IVec3::NEG_Y),
        Face::North => (IVec3::NEG_X, IVec3::NEG_Y),
        Face::South => (IVec3::X, IVec3::NEG_Y),
    }
}

impl Quad {
    pub(crate) fn has_lamp_light(&self) -> bool {
        (self.0[2] | self.0[3]) & (63 << 6 | 63 << 22) != 0
    }

    /// A quad of one node that has no position yet, so that equal faces compare equal.
    #[inline]
    pub(crate) fn new(
        form: u32,
        material: MaterialId,
        detail: u8,
        extra: u16,
        corners: [Corner; 4],
    ) -> Self {
        let pair = |first: usize| u32::from(corners[first]) | u32::from(corners[first + 1]) << 16;
        Self([
            form << 12 | u32::from(detail) << 24,
            u32::from(material.0) | u32::from(extra) << 16,
            pair(0),
            pair(2),
        ])
    }

    #[inline]
    pub(crate) fn placed(mut self, at: IVec3, width: usize, height: usize) -> Self {
        let size = (width - 1) << 16 | (height - 1) << 20;
        self.0[0] |= (at.x | at.y << 4 | at.z << 8) as u32 | size as u32;
        self
    }

    #[inline]
    pub(crate) fn turned(mut self, turn: u8) -> Self {
        self.0[0] |= u32::from(turn) << 16;
        self
    }

    pub(crate) fn corners(self) -> [Corner; 4] {
        let [.., low, high] = self.0;
        [low as u16, (low >> 16) as u16, high as u16, (high >> 16) as u16]
    }

    pub(crate) fn form(self) -> u32 {
        self.0[0] >> 12 & 15
    }

    pub(crate) fn node(self) -> IVec3 {
        IVec3::from([0, 4, 8].map(|shift| (self.0[0] >> shift & 15) as i32))
    }

    pub(crate) fn size(self) -> [i32; 2] {
        [16, 20].map(|shift| (self.0[0] >> shift & 15) as i32 + 1)
    }

    /// The point of the quad that is nearest to `point`, both relative to the centre of the block's
    /// first node. For a shape's quad it is the centre of its node.
    pub fn nearest_to(self, point: Vec3) -> Vec3 {
        let node = self.node().as_vec3();
        let Some(&face) = Face::ALL.get(self.form() as usize & 7) else { return node };
        let ((right, down), [width, height]) = (face_axes(face), self.size());
        let first = node + (face.normal() - right - down).as_vec3() / 2.0;
        let last = first + (right * width + down * height).as_vec3();
        point.clamp(first.min(last), first.max(last))
    }
}
