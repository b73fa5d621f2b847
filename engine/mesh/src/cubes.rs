//! The faces of nodes that fill their cube: opaque ones, leaves and glass.

use glam::IVec3;
use loam_voxel::Face;

use crate::{
    Group, Quad,
    greedy::{UnitFace, merge},
    mesher::{Context, Output},
    padded::{Mask, index, stride},
    shade::{face_corners, prefers_other_diagonal},
    table::kind,
};

impl Context<'_> {
    pub(crate) fn opaque_cubes(&self, out: &mut Output) {
        for face in Face::ALL {
            let visible = self.opaque.without(&self.hiding.beside(face));
            self.cube_faces(&visible, face, Group::Opaque(face), out);
        }
    }

    /// Meshes leaves. Inside a crown, only faces that look into its outermost layer are kept: holes
    /// in two layers seldom line up.
    pub(crate) fn leaves(&self, out: &mut Output) {
        let Some(leaves) = self.padded.mask(kind::LEAVES) else { return };
        let cover = leaves.or(&self.hiding);
        let buried = Face::ALL.iter().fold(leaves.clone(), |all, &to| all.and(&cover.beside(to)));
        let outermost = leaves.without(&buried);
        for face in Face::ALL {
            let outer = leaves.without(&cover.beside(face));
            self.cube_faces(&outer, face, Group::Leaves(face), out);
            let inner = leaves.and(&outermost.beside(face));
            self.cube_faces(&inner, face, Group::InnerLeaves(face), out);
        }
    }

    /// A see-through cube shows no face towards its own kind.
    pub(crate) fn clear_cube(&self, at: IVec3, group: Group, out: &mut Output) {
        let here = index(at);
        for face in Face::ALL {
            let front = here + stride(face.normal());
            let same = self.padded.content(front) == self.padded.content(here);
            if !same && !self.padded.is(front, kind::HIDES) {
                out.push(group, self.cube_face(at, face).quad.placed(at, 1, 1));
            }
        }
    }

    /// Each direction gets its own copy of the code, in which every stride is a constant.
    fn cube_faces(&self, visible: &Mask, face: Face, group: Group, out: &mut Output) {
        let towards = [
            Self::towards::<0>,
            Self::towards::<1>,
            Self::towards::<2>,
            Self::towards::<3>,
            Self::towards::<4>,
            Self::towards::<5>,
        ];
        towards[face as usize](self, visible, group, out);
    }

    fn towards<const FACE: usize>(&self, visible: &Mask, group: Group, out: &mut Output) {
        merge(
            visible,
            Face::ALL[FACE],
            |at| self.cube_face(at, Face::ALL[FACE]),
            |quad| out.push(group, quad),
        );
    }

    #[inline(always)]
    fn cube_face(&self, at: IVec3, face: Face) -> UnitFace {
        let here = index(at);
        let look = self.table.look(self.padded.content(here));
        let (material, turns) = if look.varies {
            let node = self.around.node(at);
            let rotation = self.nodes.def(node.content).rotation(node.param2);
            let (own, turns) = self.table.turned_face(rotation, face);
            (look.material(own as u8, node.param2), turns)
        } else {
            (look.materials[face as usize], 0)
        };
        let corners = face_corners(self.padded, here + stride(face.normal()), face);
        let detail = turns | u8::from(prefers_other_diagonal(corners)) << 2;
        // Corners that sway would pull away from the edge of a larger neighbour.
        UnitFace {
            quad: Quad::new(face as u32, material, detail, 0, corners),
            may_merge: !look.waves,
        }
    }
}
