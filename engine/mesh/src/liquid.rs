//! Liquids: sloped surfaces that know their depth and their shore. The shader takes the direction
//! of flow from the slope.

use glam::IVec3;
use loam_voxel::{Face, Param2Kind};

use crate::{
    Group, Quad,
    greedy::{Unit, merge},
    mesher::{Context, Output},
    padded::{index, stride},
    quad::{Corner, FORM_LIQUID, face_axes},
    shade::{face_corners, flat_corner},
    table::kind,
};

/// Heights are in sixteenths of a node.
const FULL: u16 = 16;
const SOURCE: u16 = 14;
/// Deeper liquid looks no different.
const DEPTH_NODES_MAX: u8 = 8;
/// Towards the corners of a top face, clockwise from the north-west.
const TOP_CORNERS: [(i32, i32); 4] = [(-1, 1), (1, 1), (1, -1), (-1, -1)];
/// The order of the bits that say where land is: the sides, then the corners.
const SHORE: [(i32, i32); 8] =
    [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)];

/// The depths under one level of the padded volume, each found when it is first asked for.
struct Depths {
    y: i32,
    columns: [[Option<u8>; 18]; 18],
}

impl Context<'_> {
    /// `liquid` is the [`kind`] bit of the clear or of the opaque liquids.
    pub(crate) fn liquids(&self, liquid: u8, group: Group, out: &mut Output) {
        let Some(wet) = self.padded.mask(liquid) else { return };
        let cover = wet.or(&self.hiding);
        let mut depths = Depths { y: i32::MIN, columns: [[None; 18]; 18] };
        for face in Face::ALL {
            let mut visible = wet.without(&cover.beside(face));
            if face != Face::Up {
                visible.for_each(|at| out.push(group, self.liquid_side(at, face, liquid)));
                continue;
            }
            // Under a ceiling the surface can still be seen from an open side.
            let ceiling = self.padded.mask(kind::OPAQUE).map(|opaque| opaque.beside(Face::Up));
            if let Some(ceiling) = ceiling {
                let shut =
                    Face::SIDES.iter().fold(wet.clone(), |all, &to| all.and(&cover.beside(to)));
                visible = visible.or(&wet.and(&ceiling).without(&shut));
            }
            let top = |at| self.liquid_top(at, liquid, &mut depths);
            merge(&visible, face, top, |quad| out.push(group, quad));
        }
    }

    fn liquid_top(&self, at: IVec3, liquid: u8, depths: &mut Depths) -> Unit {
        let here = index(at);
        let heights = TOP_CORNERS.map(|(x, z)| self.corner_height(at, x, z, liquid));
        let mut corners = self.liquid_light(here, Face::Up);
        for (corner, (x, z)) in corners.iter_mut().zip(TOP_CORNERS) {
            let columns = [(0, 0), (x, 0), (0, z), (x, z)];
            let own = self.depth(at, liquid, depths);
            let sum: u8 =
                columns
                    .map(|(x, z)| at + IVec3::new(x, 0, z))
                    .map(|at| {
                        if self.is_unknown(index(at)) {
                            own
                        } else {
                            self.depth(at, liquid, depths)
                        }
                    })
                    .iter()
                    .sum();
            *corner |= u16::from((sum / 2).min(15)) << 12;
        }
        let shore = SHORE.iter().enumerate().fold(0, |shore, (bit, &(x, z))| {
            shore
                | u8::from(self.padded.is(here + stride(IVec3::new(x, 0, z)), kind::OPAQUE)) << bit
        });
        let material = self.table.look(self.padded.content(here)).materials[Face::Up as usize];
        Unit {
            quad: Quad::new(FORM_LIQUID, material, shore, pack_heights(heights), corners),
            may_merge: shore == 0 && heights == [heights[0]; 4],
        }
    }

    fn liquid_side(&self, at: IVec3, face: Face, liquid: u8) -> Quad {
        let here = index(at);
        let mut heights = [FULL; 4];
        if face != Face::Down {
            let right = face_axes(face).0;
            for (height, to) in
                heights.iter_mut().zip([face.normal() - right, face.normal() + right])
            {
                *height = self.corner_height(at, to.x, to.z, liquid);
            }
        }
        let material = self.table.look(self.padded.content(here)).materials[face as usize];
        // A sheet of liquid seen from the side counts as two nodes deep.
        let corners = self.liquid_light(here, face).map(|corner| corner | 4 << 12);
        Quad::new(FORM_LIQUID + face as u32, material, 0, pack_heights(heights), corners)
            .placed(at, 1, 1)
    }

    fn liquid_light(&self, here: isize, face: Face) -> [Corner; 4] {
        let front = here + stride(face.normal());
        if self.padded.is(front, kind::LIT) {
            face_corners(self.padded, front, face).map(|corner| corner & 0xfff)
        } else {
            [flat_corner(self.padded, here); 4]
        }
    }

    /// Depends only on the four nodes that share the corner, so neighbours agree on it.
    fn corner_height(&self, at: IVec3, x: i32, z: i32, liquid: u8) -> u16 {
        let (mut sum, mut count, mut by_source) = (0, 0, false);
        for step in [IVec3::ZERO, IVec3::new(x, 0, 0), IVec3::new(0, 0, z), IVec3::new(x, 0, z)] {
            let there = index(at + step);
            if !self.padded.is(there, liquid) {
                // The edge of a flow thins out towards open space.
                count += u16::from(!self.padded.is(there, kind::HIDES));
            } else if self.padded.is(there + stride(IVec3::Y), liquid) {
                return FULL;
            } else if self.table.look(self.padded.content(there)).param2
                == Param2Kind::FlowingLiquid
            {
                let level = u16::from(self.around.node(at + step).param2 & 7);
                sum += 3 * (2 + level * 11 / 7);
                count += 3;
            } else {
                by_source = true;
            }
        }
        if by_source { SOURCE } else { (sum / count.max(1)).max(1) }
    }

    fn depth(&self, at: IVec3, liquid: u8, depths: &mut Depths) -> u8 {
        if depths.y != at.y {
            *depths = Depths { y: at.y, columns: [[None; 18]; 18] };
        }
        *depths.columns[(at.z + 1) as usize][(at.x + 1) as usize].get_or_insert_with(|| {
            let is_wet = |&down: &u8| {
                let at = at - IVec3::Y * i32::from(down);
                let content = match at.y {
                    -1.. => self.padded.content(index(at)),
                    _ => self.around.node(at).content,
                };
                // What is not loaded yet is taken to be more of the same.
                let kinds = self.table.kind(content);
                kinds & liquid != 0 || kinds == kind::HIDES
            };
            (0..DEPTH_NODES_MAX).take_while(is_wet).count() as u8
        })
    }

    fn is_unknown(&self, index: isize) -> bool {
        self.padded.is(index, kind::HIDES) && !self.padded.is(index, kind::OPAQUE)
    }
}

fn pack_heights(heights: [u16; 4]) -> u16 {
    (0..4).fold(0, |packed, n| packed | (heights[n] - 1) << (4 * n))
}
