//! Liquids: sloped surfaces that know their depth and their shore. The shader takes the direction
//! of flow from the slope.

use glam::IVec3;
use loam_voxel::{ContentId, Face, NodePos, Param2Kind};

use crate::{
    Group, MaterialId, Quad,
    greedy::{UnitFace, merge},
    mesher::{Context, Output},
    padded::{index, stride},
    quad::{Corner, FORM_LIQUID, face_axes},
    shade::{face_corners, flat_corner},
    table::kind,
};

/// Heights are in sixteenths of a node.
const FULL: u16 = 16;
const SOURCE: u16 = 14;
/// The bits of a corner that hold its light.
const UNSHADED: Corner = 0xfff;
/// The greatest depth that is measured. Deeper liquid looks no different.
const DEPTH_NODES_MAX: u8 = 8;
/// The directions to the corners of a top face, clockwise from the north-west.
const TOP_CORNERS: [(i32, i32); 4] = [(-1, 1), (1, 1), (1, -1), (-1, -1)];
/// The order of the bits that say where land is: the sides, then the corners.
const SHORE: [(i32, i32); 8] =
    [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)];

/// A cache for one level of the padded volume. Neighbouring faces share columns and corners, so
/// each is computed when it is first asked for.
struct LevelCache {
    y: i32,
    /// The liquid's depth under each column, in nodes.
    depths: [[Option<u8>; 18]; 18],
    /// The height, and the depth in half nodes, at each corner.
    corners: [[Option<(u8, u8)>; 17]; 17],
}

impl LevelCache {
    fn at(y: i32) -> Self {
        Self { y, depths: [[None; 18]; 18], corners: [[None; 17]; 17] }
    }
}

impl Context<'_> {
    /// Meshes one class of liquids. `liquid` is the [`kind`] bit of the clear or of the opaque
    /// ones.
    pub(crate) fn liquids(&self, liquid: u8, group: Group, out: &mut Output) {
        let Some(wet) = self.padded.mask(liquid) else { return };
        let cover = wet.or(&self.hiding);
        let mut level = LevelCache::at(0);
        for face in Face::ALL {
            let mut visible = wet.without(&cover.beside(face));
            if face != Face::Up {
                visible.for_each(|at| out.push(group, self.liquid_side(at, face, liquid)));
                continue;
            }
            // Under a ceiling the surface can still be seen from an open side.
            let shut = Face::SIDES.iter().fold(wet.clone(), |all, &to| all.and(&cover.beside(to)));
            visible = visible.or(&wet.and(&self.opaque.beside(Face::Up)).without(&shut));
            let top = |at| self.liquid_top(at, liquid, &mut level);
            merge(&visible, Face::Up, top, |quad| out.push(group, quad));
        }
    }

    fn liquid_top(&self, at: IVec3, liquid: u8, level: &mut LevelCache) -> UnitFace {
        if level.y != at.y {
            *level = LevelCache::at(at.y);
        }
        let here = index(at);
        let (mut corners, mut heights, mut shore) = (self.liquid_light(here, Face::Up), [0; 4], 0);
        for (n, (x, z)) in TOP_CORNERS.into_iter().enumerate() {
            let (row, column) = ((at.z + z.max(0)) as usize, (at.x + x.max(0)) as usize);
            let (height, depth) = level.corners[row][column].unwrap_or_else(|| {
                (
                    self.corner_height(at, x, z, liquid) as u8,
                    self.corner_depth(at, x, z, liquid, level),
                )
            });
            level.corners[row][column] = Some((height, depth));
            heights[n] = height.into();
            corners[n] |= u16::from(depth) << 12;
        }
        for (bit, (x, z)) in SHORE.into_iter().enumerate() {
            let beside = here + stride(IVec3::new(x, 0, z));
            shore |= u8::from(self.padded.is(beside, kind::OPAQUE)) << bit;
        }
        let material = self.liquid_material(at, Face::Up);
        UnitFace {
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
        let material = self.liquid_material(at, face);
        // A sheet of liquid seen from the side counts as two nodes deep.
        let corners = self.liquid_light(here, face).map(|corner| corner | 4 << 12);
        Quad::new(FORM_LIQUID + face as u32, material, 0, pack_heights(heights), corners)
            .placed(at, 1, 1)
    }

    #[inline(always)]
    fn liquid_material(&self, at: IVec3, face: Face) -> MaterialId {
        let look = self.table.look(self.padded.content(index(at)));
        look.material(face as u8, if look.varies { self.around.node(at).param2 } else { 0 })
    }

    fn liquid_light(&self, here: isize, face: Face) -> [Corner; 4] {
        let front = here + stride(face.normal());
        if self.padded.is(front, kind::LIT) {
            let [a, b, c, d] = face_corners(self.padded, front, face);
            [a & UNSHADED, b & UNSHADED, c & UNSHADED, d & UNSHADED]
        } else {
            [flat_corner(self.padded, here); 4]
        }
    }

    /// The height of a corner. It depends only on the four nodes that share the corner, so
    /// neighbours agree on it.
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

    /// The depth at a corner: the mean of the loaded columns around it.
    fn corner_depth(&self, at: IVec3, x: i32, z: i32, liquid: u8, level: &mut LevelCache) -> u8 {
        let (mut sum, mut count) = (0, 0);
        for step in [IVec3::ZERO, IVec3::new(x, 0, 0), IVec3::new(0, 0, z), IVec3::new(x, 0, z)] {
            if !self.is_unknown(index(at + step)) {
                sum += self.depth(at + step, liquid, level);
                count += 1;
            }
        }
        (sum * 2 / count.max(1)).min(15)
    }

    fn depth(&self, at: IVec3, liquid: u8, level: &mut LevelCache) -> u8 {
        *level.depths[(at.z + 1) as usize][(at.x + 1) as usize].get_or_insert_with(|| {
            let below = self.around.block(NodePos(at.with_y(-1)).block().0);
            let is_wet = |&down: &u8| {
                let at = at - IVec3::Y * i32::from(down);
                let content = match at.y {
                    -1.. => self.padded.content(index(at)),
                    _ => below
                        .map_or(ContentId::IGNORE, |block| block.content.get(NodePos(at).local())),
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
