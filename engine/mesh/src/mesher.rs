//! One block in, its quads out.

use glam::IVec3;
use loam_voxel::{Block, Face, NodeRegistry, Tint};

use crate::{
    MeshTable, Neighbourhood, Quad, Sight,
    hues::corner_hues,
    padded::{Mask, Padded},
    table::kind,
};

/// The most quads in one block's mesh. Further ones, which only intricate shapes can reach, are
/// left out.
pub const BLOCK_QUADS_MAX: usize = 1 << 16;

/// Quads that are drawn, or skipped, together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Opaque(Face),
    /// The outside of trees' crowns.
    Leaves(Face),
    /// The leaves that show through the holes in the outer ones.
    InnerLeaves(Face),
    Plants,
    /// Whatever else needs no blending: shapes, glass and opaque liquids.
    Details,
    Translucent,
    Halos,
}

impl Group {
    pub const COUNT: usize = 22;

    /// The group's place in the order of a mesh.
    #[inline]
    pub const fn index(self) -> usize {
        match self {
            Self::Opaque(face) => face as usize,
            Self::Leaves(face) => 6 + face as usize,
            Self::InnerLeaves(face) => 12 + face as usize,
            Self::Plants => 18,
            Self::Details => 19,
            Self::Translucent => 20,
            Self::Halos => 21,
        }
    }
}

/// The mesh of one block. The default has no quads and hides nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct BlockMesh {
    quads: Vec<Quad>,
    group_starts: [u32; Group::COUNT + 1],
    /// The colour of lamp light at the 17x17x17 corners of its nodes. Empty if all of it is ordinary.
    pub hues: Vec<u16>,
    pub tint: Tint,
    pub sight: Sight,
}

impl Default for BlockMesh {
    fn default() -> Self {
        let group_starts = [0; Group::COUNT + 1];
        Self {
            quads: Vec::new(),
            group_starts,
            hues: Vec::new(),
            tint: Tint::NEUTRAL,
            sight: Sight::OPEN,
        }
    }
}

impl BlockMesh {
    /// Recognises empty, buried and submerged blocks by their palettes alone. `block` gives the block
    /// at an offset from this one.
    pub fn if_faceless<'a>(
        table: &MeshTable,
        block: impl Fn(IVec3) -> Option<&'a Block>,
    ) -> Option<Self> {
        let all = |offset: IVec3, holds: &dyn Fn(u8) -> bool| {
            let values = block(offset).map_or(&[][..], |block| block.content.values());
            values.iter().all(|&content| holds(table.kind(content)))
        };
        let enclosed = |inside: u8, cover: u8| {
            all(IVec3::ZERO, &|kinds| kinds & inside != 0)
                && Face::ALL.iter().all(|face| all(face.normal(), &|kinds| kinds & cover != 0))
        };
        if all(IVec3::ZERO, &|kinds| kinds & !kind::LIT == 0)
            || enclosed(kind::CLEAR_LIQUID, kind::CLEAR_LIQUID | kind::HIDES)
        {
            return Some(Self::default());
        }
        enclosed(kind::OPAQUE, kind::HIDES)
            .then(|| Self { sight: Sight::BLOCKED, ..Self::default() })
    }

    pub fn quad_count(&self) -> usize {
        self.quads.len()
    }

    pub fn quads(&self) -> &[Quad] {
        &self.quads
    }

    /// Where each [`Group`] starts in [`quads`](Self::quads), and where the last one ends.
    pub fn group_starts(&self) -> [u32; Group::COUNT + 1] {
        self.group_starts
    }

    pub fn group(&self, group: Group) -> &[Quad] {
        let [start, end] = [0, 1].map(|next| self.group_starts[group.index() + next]);
        &self.quads[start as usize..end as usize]
    }
}

/// Meshes blocks, reusing its scratch memory. Keep one for each worker thread.
#[derive(Default)]
pub struct Mesher {
    padded: Box<Padded>,
    output: Output,
    flood: Vec<(u8, u16)>,
}

/// What every stage of meshing reads.
pub(crate) struct Context<'a> {
    pub(crate) table: &'a MeshTable,
    pub(crate) nodes: &'a NodeRegistry,
    pub(crate) around: &'a Neighbourhood,
    pub(crate) padded: &'a Padded,
    pub(crate) opaque: Mask,
    /// Nodes towards which no face is drawn: opaque and unknown ones.
    pub(crate) hiding: Mask,
}

#[derive(Default)]
pub(crate) struct Output {
    groups: [Vec<Quad>; Group::COUNT],
    count: usize,
}

impl Mesher {
    /// Meshes one block. `table` must have been built from `nodes`.
    pub fn mesh(
        &mut self,
        table: &MeshTable,
        nodes: &NodeRegistry,
        around: &Neighbourhood,
    ) -> BlockMesh {
        if let Some(mesh) = BlockMesh::if_faceless(table, |offset| around.block(offset)) {
            return mesh;
        }
        self.padded.gather(table, around);
        let (padded, out) = (&*self.padded, &mut self.output);
        let [opaque, hiding] =
            [kind::OPAQUE, kind::HIDES].map(|kind| padded.mask(kind).unwrap_or(Mask::EMPTY));
        let sight = Sight::through(&opaque, &mut self.flood);
        let context = Context { table, nodes, around, padded, opaque, hiding };
        context.opaque_cubes(out);
        context.leaves(out);
        context.liquids(kind::CLEAR_LIQUID, Group::Translucent, out);
        context.liquids(kind::OPAQUE_LIQUID, Group::Details, out);
        context.details(out);
        let mut mesh =
            out.finish(around.block(IVec3::ZERO).map_or(Tint::NEUTRAL, |block| block.tint), sight);
        if mesh.quads.iter().any(Quad::has_lamp_light) {
            mesh.hues = corner_hues(around, nodes);
        }
        mesh
    }
}

impl Output {
    #[inline]
    pub(crate) fn push(&mut self, group: Group, quad: Quad) {
        if self.count < BLOCK_QUADS_MAX {
            self.groups[group.index()].push(quad);
            self.count += 1;
        }
    }

    fn finish(&mut self, tint: Tint, sight: Sight) -> BlockMesh {
        let mut quads = Vec::with_capacity(std::mem::take(&mut self.count));
        let mut group_starts = [0; Group::COUNT + 1];
        for (group, end) in self.groups.iter_mut().zip(&mut group_starts[1..]) {
            quads.append(group);
            *end = quads.len() as u32;
        }
        BlockMesh { quads, group_starts, hues: Vec::new(), tint, sight }
    }
}
