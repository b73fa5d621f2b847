//! Meshes whose vertices are worked out anew in each frame.

use std::ops::Range;

use glam::{Affine3A, Vec2, Vec3};

use super::meshes::{IN_ATLAS, Mesh, Vertex};
use crate::{Gpu, gpu::buffer::GrowingBuffer, textures::media::LoadedMesh};

/// Further meshes of a frame are not drawn.
const POSED_VERTICES_MAX: usize = 1 << 20;

pub(crate) struct Posed {
    pub(crate) buffer: GrowingBuffer,
    vertices: Vec<Vertex>,
    /// How many vertices have been skinned, whether or not a quad has them.
    skinned: usize,
}

impl Posed {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self {
            buffer: GrowingBuffer::new(gpu, "posed meshes", wgpu::BufferUsages::VERTEX),
            vertices: Vec::new(),
            skinned: 0,
        }
    }

    pub(crate) fn clear(&mut self) {
        self.vertices.clear();
        self.skinned = 0;
    }

    /// Calls `each` with every texture's number, and the quads that show it.
    pub(crate) fn add(
        &mut self,
        loaded: &LoadedMesh,
        bones: &[Affine3A],
        is_two_sided: bool,
        mut each: impl FnMut(u8, Mesh),
    ) {
        if self.vertices.len().max(self.skinned) >= POSED_VERTICES_MAX {
            return;
        }
        let positions = loaded.mesh.skin(bones);
        self.skinned += positions.len();
        let mut add = |quads: &[loam_media::Quad], order: [usize; 4]| -> Range<u32> {
            let first = self.vertices.len() as u32 / 4;
            for quad in quads {
                let corners @ [a, b, c, d] = order.map(|n| positions[quad.corners[n] as usize]);
                let (normal, uv): (Vec3, _) = ((c - a).cross(d - b), loaded.mesh.uv(quad));
                let middle = uv.iter().sum::<Vec2>() / 4.0;
                // The UVs are inset slightly, so that no edge shows the pixel beyond it.
                let uv = order.map(|n| uv[n].lerp(middle, 0.002).clamp(Vec2::ZERO, Vec2::ONE));
                self.vertices.extend((0..4).map(|n| Vertex {
                    position: corners[n],
                    normal,
                    uv: uv[n],
                    material: IN_ATLAS,
                }));
            }
            first..self.vertices.len() as u32 / 4
        };
        for quads in loaded.mesh.quads.chunk_by(|a, b| a.texture == b.texture) {
            for order in
                [[0, 1, 2, 3], [3, 2, 1, 0]].into_iter().take(1 + usize::from(is_two_sided))
            {
                let range = add(quads, order);
                each(
                    quads[0].texture,
                    Mesh { is_posed: true, first: range.start, quads: range.len() as u32 },
                );
            }
        }
    }

    pub(crate) fn upload(&mut self, gpu: &Gpu) {
        self.buffer.write(gpu, &self.vertices);
    }
}
