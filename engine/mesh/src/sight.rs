//! Which faces of a block see each other, so that the renderer can skip caves that the camera
//! cannot see into.

use loam_voxel::{Face, Faces};

use crate::padded::Mask;

/// For each face of a block, the faces that open space connects it to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sight([u8; 6]);

impl Sight {
    pub const OPEN: Self = Self([Faces::ALL.bits(); 6]);
    pub const BLOCKED: Self = Self([0; 6]);

    /// Where a line of sight that comes in through any of `entries` may leave.
    #[inline]
    pub fn exits(self, entries: Faces) -> Faces {
        let through = |face: usize| if entries.bits() >> face & 1 != 0 { self.0[face] } else { 0 };
        Faces::from_bits((0..6).fold(0, |exits, face| exits | through(face)))
    }

    /// Floods each open space a row at a time. `pending` is scratch.
    pub(crate) fn through(opaque: &Mask, pending: &mut Vec<(u8, u16)>) -> Self {
        let mut open: [u16; 256] = std::array::from_fn(|row| !opaque.row(row / 16, row % 16));
        if open == [u16::MAX; 256] {
            return Self::OPEN;
        }
        let mut sight = Self::BLOCKED;
        for start in 0..256 {
            while open[start] != 0 {
                let lowest = open[start] & open[start].wrapping_neg();
                let touched = flood(&mut open, start as u8, lowest, pending);
                touched.iter().for_each(|face| sight.0[face as usize] |= touched.bits());
            }
        }
        sight
    }
}

/// Removes one connected space from `open`, and tells which faces it touches.
fn flood(open: &mut [u16; 256], row: u8, seeds: u16, pending: &mut Vec<(u8, u16)>) -> Faces {
    let claim = |open: &mut [u16; 256], row: u8, seeds: u16, pending: &mut Vec<(u8, u16)>| {
        let space = &mut open[usize::from(row)];
        if seeds & *space != 0 {
            let runs = spread(seeds & *space, *space);
            *space &= !runs;
            pending.push((row, runs));
        }
    };
    let (mut touched, mut columns) = (Faces::NONE, 0);
    claim(open, row, seeds, pending);
    while let Some((row, runs)) = pending.pop() {
        columns |= runs;
        for (face, at_edge, next) in [
            (Face::Up, row >= 240, row.wrapping_add(16)),
            (Face::Down, row < 16, row.wrapping_sub(16)),
            (Face::North, row % 16 == 15, row.wrapping_add(1)),
            (Face::South, row.is_multiple_of(16), row.wrapping_sub(1)),
        ] {
            if at_edge {
                touched = touched.with(face);
            } else {
                claim(open, next, runs, pending);
            }
        }
    }
    let sides = [(Face::West, columns & 1), (Face::East, columns >> 15)];
    sides.into_iter().filter(|&(_, bit)| bit != 0).fold(touched, |all, (face, _)| all.with(face))
}

/// The runs of set bits in `space` that hold a seed.
#[inline]
fn spread(mut seeds: u16, space: u16) -> u16 {
    let (mut upwards, mut downwards) = (space, space);
    for step in [1, 2, 4, 8] {
        seeds |= (seeds << step & upwards) | (seeds >> step & downwards);
        upwards &= upwards << step;
        downwards &= downwards >> step;
    }
    seeds
}
