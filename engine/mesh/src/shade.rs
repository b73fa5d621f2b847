//! Smooth light and corner shading: a corner averages the four nodes in front of it.

use loam_voxel::Face;

use crate::{
    padded::{Padded, stride},
    quad::{Corner, face_axes},
    sample::Sample,
    table::kind,
};

/// The corners of a face that looks into the node at `front`, clockwise from the top left.
#[inline(always)]
pub(crate) fn face_corners(padded: &Padded, front: isize, face: Face) -> [Corner; 4] {
    let (right, down) = face_axes(face);
    let (right, down) = (stride(right), stride(down));
    let at = |step: isize| padded.sample(front + step).0;
    // Whatever the face looks into does not shade it.
    let middle = at(0) & (Sample::OCCLUDER - 1);
    let corner = |across: isize, along: isize| {
        let (a, b) = (at(across), at(along));
        // Light does not squeeze between two walls that meet at an edge.
        let diagonal = if a & b & Sample::WALL != 0 { a } else { at(across + along) };
        Sample::corner(middle + a + b + diagonal)
    };
    [corner(-right, -down), corner(right, -down), corner(right, down), corner(-right, down)]
}

/// A node's own light, without shading. A node that holds no light takes its brightest neighbour's.
pub(crate) fn flat_corner(padded: &Padded, index: isize) -> Corner {
    let light = |index| Sample::corner(padded.sample(index).0 & (Sample::OCCLUDER - 1));
    if padded.is(index, kind::LIT) {
        return light(index);
    }
    let around = Face::ALL.map(|face| light(index + stride(face.normal())));
    let brightest = |field: u16| around.iter().fold(0, |most, corner| most.max(corner & field));
    brightest(63) | brightest(63 << 6)
}

/// The value at (`u`, `v`) of a face, each from 0 to 1.
pub(crate) fn blend(corners: [Corner; 4], u: f32, v: f32) -> Corner {
    let weights = [(1.0 - u) * (1.0 - v), u * (1.0 - v), u * v, (1.0 - u) * v];
    let field = |shift: u16, mask: u16| {
        let sum: f32 = (0..4).map(|n| f32::from(corners[n] >> shift & mask) * weights[n]).sum();
        ((sum + 0.5) as u16).min(mask) << shift
    };
    field(0, 63) | field(6, 63) | field(12, 15)
}

/// Whether the shade stays more even if the quad is split from its top right corner.
#[inline(always)]
pub(crate) fn prefers_other_diagonal([a, b, c, d]: [Corner; 4]) -> bool {
    let brightness = |corner: Corner| {
        i32::from(corner & 63) + i32::from(corner >> 6 & 63) - 10 * i32::from(corner >> 12)
    };
    brightness(a).abs_diff(brightness(c)) > brightness(b).abs_diff(brightness(d))
}
