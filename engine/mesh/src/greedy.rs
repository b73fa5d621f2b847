//! Merges equal faces of one direction into rectangles, a row of bits at a time.

use glam::IVec3;
use loam_voxel::Face;

use crate::{Quad, padded::Mask, quad::face_axes};

/// What one node shows in one direction.
pub(crate) struct UnitFace {
    pub(crate) quad: Quad,
    pub(crate) may_merge: bool,
}

/// Emits quads that cover `face` of each node in `visible`.
///
/// Faces merge only along an axis on which their corners are equal, so merging changes no pixel.
#[inline(always)]
pub(crate) fn merge(
    visible: &Mask,
    face: Face,
    mut unit_at: impl FnMut(IVec3) -> UnitFace,
    mut emit: impl FnMut(Quad),
) {
    let (right, down) = face_axes(face);
    let out = face.normal().abs();
    let first = (right + down).min(IVec3::ZERO) * -15;
    let (mut planes, mut slices) = ([[0_u16; 16]; 16], 0_u16);
    visible.for_each(|at| {
        let along = |axis| (at - first).dot(axis) as usize & 15;
        planes[along(out)][along(down)] |= 1 << along(right);
        slices |= 1 << along(out);
    });
    if slices == 0 {
        return;
    }

    let mut units = [[Quad::default(); 16]; 16];
    for (slice, rows) in planes.iter_mut().enumerate().filter(|(slice, _)| slices >> slice & 1 != 0)
    {
        let node = |row: usize, column: usize| {
            first + out * slice as i32 + down * row as i32 + right * column as i32
        };
        // Bit n says that face n equals the one to its left, or the one above it.
        let (mut like_left, mut like_above) = ([0_u16; 16], [0_u16; 16]);
        for row in 0..16 {
            let mut bits = rows[row];
            while bits != 0 {
                let column = bits.trailing_zeros() as usize & 15;
                bits &= bits - 1;
                let UnitFace { quad, may_merge } = unit_at(node(row, column));
                let [a, b, c, d] = quad.corners();
                let left = units[row][column.wrapping_sub(1) & 15];
                let above = units[row.wrapping_sub(1) & 15][column];
                let across = may_merge & (a == b) & (c == d) & (quad == left);
                let along = may_merge & (a == d) & (b == c) & (quad == above);
                like_left[row] |= u16::from(across) << column;
                like_above[row] |= u16::from(along) << column;
                units[row][column] = quad;
            }
        }
        for row in 0..16 {
            while rows[row] != 0 {
                let column = rows[row].trailing_zeros() as usize & 15;
                let followers = u32::from(rows[row] & like_left[row]) >> (column + 1);
                let width = 1 + followers.trailing_ones() as usize;
                let run = (((1_u32 << width) - 1) << column) as u16;
                rows[row] &= !run;
                let mut end = row + 1;
                while end < 16 && rows[end] & like_above[end] & run == run {
                    rows[end] &= !run;
                    end += 1;
                }
                emit(units[row][column].placed(node(row, column), width, end - row));
            }
        }
    }
}
