//! The far tiles that the renderer holds, and their draw calls.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3, Vec3Swizzles};
use loam_mesh::{FarMesh, FarSurface};
use loam_voxel::{Face, FarPos};
use offset_allocator::Allocation;
use rustc_hash::FxHashMap;

use super::arena::Arena;
use crate::{FrameStats, Gpu, camera::View, gpu::buffer::GrowingBuffer};

/// An eye that is further than this below all far land is in a realm of its own, as Lua games have them.
const EYE_BELOW_LAND_MAX: i32 = 256;
/// A block that is drawn reaches so many nodes beyond the range, at most.
const BLOCK_DIAGONAL: f32 = 28.0;

pub(crate) struct FarTiles {
    tiles: FxHashMap<FarPos, GpuTile>,
    /// Rises whenever a tile is set.
    revision: u64,
    instances: GrowingBuffer,
    /// This frame's quads, each with its tile's instance: of the tiles that near land cuts into, and of the rest.
    draws: [Vec<(Range<u32>, u32)>; 2],
}

struct GpuTile {
    allocation: Allocation,
    groups: [Range<u32>; 6],
    heights: [i32; 2],
    floor: i32,
    surface: FarSurface,
}

/// `FarTile` in `far.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FarInstance {
    origin: IVec3,
    step: f32,
}

impl FarTiles {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let instances = GrowingBuffer::new(gpu, "far tiles", wgpu::BufferUsages::VERTEX);
        Self { tiles: FxHashMap::default(), revision: 0, instances, draws: Default::default() }
    }

    pub(crate) fn set(&mut self, gpu: &Gpu, arena: &mut Arena, pos: FarPos, mesh: &FarMesh) {
        self.remove(arena, pos);
        self.revision += 1;
        if !mesh.quads().is_empty()
            && let Some(allocation) = arena.add(gpu, mesh.quads())
        {
            self.tiles.insert(
                pos,
                GpuTile {
                    allocation,
                    groups: mesh.groups(),
                    heights: mesh.heights,
                    floor: mesh.floor,
                    surface: mesh.surface.clone(),
                },
            );
        }
    }

    pub(crate) fn remove(&mut self, arena: &mut Arena, pos: FarPos) {
        if let Some(tile) = self.tiles.remove(&pos) {
            arena.remove(tile.allocation);
        }
    }

    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    pub(crate) fn surface(&self, pos: FarPos) -> Option<&FarSurface> {
        self.tiles.get(&pos).map(|it| &it.surface)
    }

    pub(crate) fn quads_held(&self) -> u64 {
        self.tiles.values().map(|it| u64::from(it.groups[5].end)).sum()
    }

    /// Whether an eye at that height is in the same realm as the land.
    pub(crate) fn is_in_sight_of(&self, y: f64) -> bool {
        self.tiles.values().any(|it| y > f64::from(it.heights[0] - EYE_BELOW_LAND_MAX))
    }

    /// Lists the quads that can face the eye.
    pub(crate) fn gather(
        &mut self,
        gpu: &Gpu,
        shown: &[FarPos],
        view: &View,
        [near_range, fog_end]: [f32; 2],
    ) {
        self.draws.iter_mut().for_each(Vec::clear);
        let mut instances = Vec::new();
        for (pos, tile) in shown.iter().filter_map(|pos| Some((pos, self.tiles.get(pos)?))) {
            let origin = pos.origin().extend(0).xzy() - view.eye_node.0;
            let corner = origin.as_vec3() - 0.5 - view.eye_offset;
            let low = corner + Vec3::Y * tile.floor as f32;
            let high = corner + IVec3::new(pos.edge(), tile.heights[1], pos.edge()).as_vec3();
            let distance = Vec3::ZERO.clamp(low, high).length();
            if distance > fog_end || !view.sees_box(low, high) {
                continue;
            }
            // Through the cut, the eye sees the backs of quads.
            let is_cut = distance < near_range + BLOCK_DIAGONAL;
            let may_show = |face: Face| {
                is_cut
                    || if face.is_positive() {
                        low[face.axis()] < 0.0
                    } else {
                        high[face.axis()] > 0.0
                    }
            };
            let (draws, instance) = (&mut self.draws[usize::from(!is_cut)], instances.len() as u32);
            for group in
                Face::ALL.into_iter().filter(|&it| may_show(it)).map(|it| &tile.groups[it as usize])
            {
                let quads =
                    tile.allocation.offset + group.start..tile.allocation.offset + group.end;
                match draws.last_mut() {
                    Some((last, of)) if *of == instance && last.end == quads.start => {
                        last.end = quads.end
                    }
                    _ => draws.push((quads, instance)),
                }
            }
            instances.push(FarInstance { origin, step: pos.step() as f32 });
        }
        self.instances.write(gpu, &instances);
    }

    /// `pipelines` are for the tiles that near land cuts into, and for the rest.
    pub(crate) fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        pipelines: &[wgpu::RenderPipeline; 2],
        stats: &mut FrameStats,
    ) {
        for (draws, pipeline) in
            self.draws.iter().zip(pipelines).filter(|(draws, _)| !draws.is_empty())
        {
            pass.set_pipeline(pipeline);
            pass.set_vertex_buffer(0, self.instances.buffer.slice(..));
            for (quads, instance) in draws {
                pass.draw_indexed(
                    0..quads.len() as u32 * 6,
                    quads.start as i32 * 4,
                    *instance..instance + 1,
                );
                stats.draw_calls += 1;
                stats.quads += quads.len() as u64;
            }
        }
    }
}
