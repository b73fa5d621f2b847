//! Turns the visible blocks into one list of draws for each terrain pipeline.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};
use loam_mesh::Group;
use loam_voxel::{BLOCK_EDGE, BlockPos, Face};
use wgpu::util::DrawIndexedIndirectArgs;

use super::{
    blocks::{Blocks, FrameTime, GpuMesh},
    cull::{BLOCK_HALF_EDGE, distance_to_block},
};
use crate::{
    FrameStats, Gpu, Quality, camera::View, gpu::buffer::GrowingBuffer, quality::SHADOW_RANGE,
};

/// See-through quads sorted in one frame. Further blocks keep their old order until the next.
const SORTED_QUADS_MAX: usize = 4096;
/// Between a block's opaque quads that face the eye lie those that face away. So many of them cost the GPU less to throw
/// out than a further draw would.
const GAP_QUADS_MAX: u32 = 64;
const BLOCKS_PER_PREFETCH: usize = 32;
/// Nearer blocks appear at once: a wall of fog at arm's length is worse than a pop.
const FADE_FROM_NODES: f32 = 16.0;

#[derive(Clone, Copy)]
pub(crate) enum Batch {
    Opaque,
    /// Opaque faces that are deep in the fog, with clouds behind them.
    Skyline,
    Leaves,
    Plants,
    Details,
    /// See-through quads on the far side of the clouds, and on the eye's.
    PastClouds,
    Translucent,
    Halos,
    OpaqueShadows,
    LeafShadows,
    DetailShadows,
}

const BATCHES: usize = Batch::DetailShadows as usize + 1;

/// `Block` in `quad.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BlockInstance {
    origin: IVec3,
    hidden: f32,
    tint: [[u8; 4]; 4],
    hues: u32,
}

/// What decides how a visible block is drawn.
pub(crate) struct BatchParams<'a> {
    pub(crate) view: &'a View,
    pub(crate) quality: &'a Quality,
    /// The distance from which blocks go into [`Batch::Skyline`].
    pub(crate) skyline_from: f32,
    /// The clouds' height over the eye; negative when the eye is above them.
    pub(crate) cloud_height: f32,
    /// `None` if blocks do not fade in.
    pub(crate) now: Option<FrameTime>,
}

pub(crate) struct Batches {
    lists: [Vec<DrawIndexedIndirectArgs>; BATCHES],
    instances: Vec<BlockInstance>,
    instance_buffer: GrowingBuffer,
    /// One buffer for each list, if the adapter draws from buffers.
    indirect: Option<[GrowingBuffer; BATCHES]>,
}

impl Batches {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self {
            lists: Default::default(),
            instances: Vec::new(),
            instance_buffer: GrowingBuffer::new(gpu, "blocks", wgpu::BufferUsages::VERTEX),
            indirect: None,
        }
    }

    /// Starts a frame with the blocks in view, nearest first.
    pub(crate) fn start(
        &mut self,
        gpu: &Gpu,
        blocks: &mut Blocks,
        visible: &[BlockPos],
        &BatchParams { view, quality, skyline_from, cloud_height, now }: &BatchParams<'_>,
    ) {
        self.lists.iter_mut().for_each(Vec::clear);
        self.instances.clear();
        let mut sorted = 0;
        for (index, pos) in visible.iter().enumerate() {
            // Cache misses that are asked for together overlap.
            if index % BLOCKS_PER_PREFETCH == 0 {
                let next = visible[index..].iter().take(BLOCKS_PER_PREFETCH);
                next.filter_map(|pos| blocks.loaded.get(pos)).for_each(loam_voxel::prefetch);
            }
            let Some(block) = blocks.loaded.get_mut(pos) else { continue };
            let origin = pos.origin().0 - view.eye_node.0;
            let centre = view.block_centre(origin);
            let distance = distance_to_block(centre);
            let fades = now.filter(|_| distance > FADE_FROM_NODES);
            let hidden = fades.map_or(0.0, |now| block.hidden(now));
            let Some(mesh) = &mut block.mesh else { continue };
            if sorted < SORTED_QUADS_MAX {
                sorted += mesh.sort(gpu, &mut blocks.arena, 7.5 - centre);
            }
            self.instances.push(BlockInstance { origin, hidden, tint: mesh.tint, hues: mesh.hues });
            // The nearest plane that holds such faces lies one node inside the block.
            let faces_eye = |face: Face| face.normal().as_vec3().dot(centre) < 7.1;
            let on_skyline = distance > skyline_from && centre.y > 0.0;
            let opaque = if on_skyline { Batch::Skyline } else { Batch::Opaque };
            self.add_faces(opaque, mesh, Group::Opaque, faces_eye);
            if distance < quality.leaf_range && !on_skyline {
                self.add_faces(Batch::Leaves, mesh, Group::Leaves, faces_eye);
                self.add_faces(Batch::Leaves, mesh, Group::InnerLeaves, faces_eye);
            } else {
                self.add_faces(opaque, mesh, Group::Leaves, faces_eye);
            }
            if distance < quality.plant_range {
                self.add(Batch::Plants, mesh.range(Group::Plants));
            }
            self.add(Batch::Details, mesh.range(Group::Details));
            let is_past_clouds = (centre.y - cloud_height) * cloud_height > 0.0;
            let translucent = if is_past_clouds { Batch::PastClouds } else { Batch::Translucent };
            self.add(translucent, mesh.range(Group::Translucent));
            self.add(Batch::Halos, mesh.range(Group::Halos));
        }
        self.lists[Batch::PastClouds as usize].reverse();
        self.lists[Batch::Translucent as usize].reverse();
    }

    /// Adds the blocks that can throw a shadow into the view, whether they are seen or not.
    pub(crate) fn add_shadows(&mut self, blocks: &Blocks, view: &View, light: Vec3) {
        let home = view.eye_node.block().0;
        let radius = SHADOW_RANGE as i32 / BLOCK_EDGE;
        let edge = radius * 2 + 1;
        for n in 0..edge.pow(3) {
            let pos =
                BlockPos(home + IVec3::new(n % edge, n / edge % edge, n / edge / edge) - radius);
            let origin = pos.origin().0 - view.eye_node.0;
            let shadow = |step: u8| view.block_centre(origin) - light * 16.0 * f32::from(step);
            let Some(mesh) = blocks.loaded.get(&pos).and_then(|block| block.mesh.as_ref()) else {
                continue;
            };
            if (0..6).any(|step| view.sees(shadow(step), BLOCK_HALF_EDGE + 8.0)) {
                self.instances.push(BlockInstance {
                    origin,
                    hidden: 0.0,
                    tint: mesh.tint,
                    hues: 0,
                });
                let faces_light = |face: Face| face.normal().as_vec3().dot(light) > 0.0;
                self.add_faces(Batch::OpaqueShadows, mesh, Group::Opaque, faces_light);
                self.add_faces(Batch::LeafShadows, mesh, Group::Leaves, |_| true);
                self.add(Batch::DetailShadows, mesh.range(Group::Details));
            }
        }
    }

    pub(crate) fn upload(&mut self, gpu: &Gpu, multi_draw: bool) {
        self.instance_buffer.write(gpu, &self.instances);
        if !multi_draw {
            self.indirect = None;
            return;
        }
        let buffer = |_| GrowingBuffer::new(gpu, "draws", wgpu::BufferUsages::INDIRECT);
        let buffers = self.indirect.get_or_insert_with(|| std::array::from_fn(buffer));
        for (buffer, list) in buffers.iter_mut().zip(&self.lists) {
            buffer.write(gpu, list);
        }
    }

    pub(crate) fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        batch: Batch,
        pipeline: &wgpu::RenderPipeline,
        stats: &mut FrameStats,
    ) {
        let list = &self.lists[batch as usize];
        if list.is_empty() {
            return;
        }
        pass.set_pipeline(pipeline);
        pass.set_vertex_buffer(0, self.instance_buffer.buffer.slice(..));
        stats.quads += list.iter().map(|draw| u64::from(draw.index_count / 6)).sum::<u64>();
        if let Some(buffers) = &self.indirect {
            pass.multi_draw_indexed_indirect(&buffers[batch as usize].buffer, 0, list.len() as u32);
            stats.draw_calls += 1;
            return;
        }
        for draw in list {
            let instance = draw.first_instance..draw.first_instance + 1;
            pass.draw_indexed(0..draw.index_count, draw.base_vertex, instance);
        }
        stats.draw_calls += list.len() as u32;
    }

    pub(crate) fn gpu_bytes(&self) -> u64 {
        let buffers = self.indirect.iter().flatten().chain([&self.instance_buffer]);
        buffers.map(|buffer| buffer.buffer.size()).sum()
    }

    #[inline]
    fn add_faces(
        &mut self,
        batch: Batch,
        mesh: &GpuMesh,
        group: impl Fn(Face) -> Group,
        wanted: impl Fn(Face) -> bool,
    ) {
        for face in Face::ALL {
            if wanted(face) {
                self.add(batch, mesh.range(group(face)));
            }
        }
    }

    /// Adds quads of the block that was added last. Ranges that touch, or nearly do, become one draw.
    #[inline]
    fn add(&mut self, batch: Batch, quads: Range<u32>) {
        if quads.is_empty() {
            return;
        }
        let list = &mut self.lists[batch as usize];
        let first_instance = self.instances.len() as u32 - 1;
        let index_count = (quads.end - quads.start) * 6;
        let base_vertex = quads.start as i32 * 4;
        let gap_max =
            if matches!(batch, Batch::Opaque | Batch::Skyline) { GAP_QUADS_MAX } else { 0 };
        let end_of =
            |draw: &DrawIndexedIndirectArgs| draw.base_vertex as u32 / 4 + draw.index_count / 6;
        match list.last_mut() {
            Some(last)
                if last.first_instance == first_instance
                    && quads.start - end_of(last) <= gap_max =>
            {
                last.index_count += (quads.end - end_of(last)) * 6;
            }
            _ => list.push(DrawIndexedIndirectArgs {
                index_count,
                instance_count: 1,
                first_index: 0,
                base_vertex,
                first_instance,
            }),
        }
    }
}
