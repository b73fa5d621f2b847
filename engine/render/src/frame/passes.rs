//! The order in which a frame is drawn: the shadow map, then everything else in one pass.

use wgpu::{LoadOp, Operations, RenderPass, RenderPipeline, StoreOp, TextureView};

use super::{
    bindings::{FrameBinding, Resources, shadow_map},
    pipelines::{DEPTH_FORMAT, Pipelines, samples},
    uniforms::FrameUniforms,
};
use crate::{
    FrameStats, Gpu, Quality, Target,
    gpu::{
        device::{TextureLevels, texture_bytes},
        timer::{GpuTimer, TimedPass},
    },
    objects::instances::{Layer, Objects},
    terrain::{
        batches::{Batch, Batches},
        far::FarTiles,
    },
};

/// The hand takes the nearest part of the depth range, so that it never sinks into a wall.
const HAND_DEPTH: f32 = 0.9;

/// The GPU state that depends on the [`Quality`].
pub(crate) struct Passes {
    pipelines: Pipelines,
    from_eye: FrameBinding,
    from_sun: FrameBinding,
    shadow_map: TextureView,
    samples: u32,
    attachments: Option<Attachments>,
    timer: Option<GpuTimer>,
}

/// What depends on the target's size as well.
struct Attachments {
    size: [u32; 2],
    depth: TextureView,
    multisampled: Option<TextureView>,
}

/// A frame that is uploaded and ready to record.
pub(crate) struct Frame<'a> {
    pub(crate) uniforms: FrameUniforms,
    pub(crate) resources: &'a Resources,
    pub(crate) quads: &'a wgpu::Buffer,
    pub(crate) near_mask: &'a wgpu::Buffer,
    pub(crate) far: &'a FarTiles,
    pub(crate) batches: &'a Batches,
    pub(crate) objects: &'a Objects,
    pub(crate) boxes: (&'a wgpu::Buffer, u32),
    /// The border's panes, then the selection's.
    pub(crate) panes: [(&'a wgpu::Buffer, u32); 2],
}

impl Passes {
    pub(crate) fn new(
        gpu: &Gpu,
        resources: &Resources,
        atlas: &wgpu::Texture,
        quality: &Quality,
    ) -> Self {
        let map = shadow_map(gpu, quality.shadows);
        Self {
            pipelines: Pipelines::new(gpu, resources, quality),
            from_eye: resources.bind_frame(gpu, quality, atlas, &map),
            from_sun: resources.bind_frame(gpu, quality, atlas, &shadow_map(gpu, false)),
            shadow_map: map.create_view(&Default::default()),
            samples: samples(quality),
            attachments: None,
            timer: GpuTimer::new(gpu),
        }
    }

    pub(crate) fn bind_atlas(
        &mut self,
        gpu: &Gpu,
        resources: &Resources,
        atlas: &wgpu::Texture,
        quality: &Quality,
    ) {
        self.from_eye = resources.bind_frame(gpu, quality, atlas, self.shadow_map.texture());
        self.from_sun = resources.bind_frame(gpu, quality, atlas, &shadow_map(gpu, false));
    }

    /// Records and submits the frame. Returns its draw calls and quads.
    pub(crate) fn draw(&mut self, gpu: &Gpu, target: &Target, frame: &Frame<'_>) -> FrameStats {
        let attachments = self.attachments.take().filter(|old| old.size == target.size());
        let attachments =
            attachments.unwrap_or_else(|| Attachments::new(gpu, target.size(), self.samples));
        let quads = frame.resources.bind_quads(gpu, frame.quads, frame.near_mask);
        let bind = |pass: &mut RenderPass<'_>, binding: &FrameBinding, uniforms: FrameUniforms| {
            gpu.queue.write_buffer(&binding.uniforms, 0, bytemuck::bytes_of(&uniforms));
            pass.set_bind_group(0, &binding.group, &[]);
            pass.set_bind_group(1, &quads, &[]);
            pass.set_index_buffer(frame.resources.indices.slice(..), wgpu::IndexFormat::Uint32);
        };
        let timed = |pass| self.timer.as_ref().map(|it| it.writes(pass));
        let mut stats = FrameStats::default();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());

        if let Some(shadows) = &self.pipelines.shadows {
            let pass = &mut begin(
                &mut encoder,
                &[],
                &self.shadow_map,
                StoreOp::Store,
                timed(TimedPass::Shadows),
            );
            bind(pass, &self.from_sun, frame.uniforms.for_shadows());
            frame.batches.draw(pass, Batch::OpaqueShadows, &shadows.opaque, &mut stats);
            frame.batches.draw(pass, Batch::LeafShadows, &shadows.leaves, &mut stats);
            frame.batches.draw(pass, Batch::DetailShadows, &shadows.details, &mut stats);
            frame.objects.draw(pass, Layer::World, &shadows.objects, &mut stats);
        }

        let multisampled = attachments.multisampled.as_ref();
        let colour = wgpu::RenderPassColorAttachment {
            view: multisampled.unwrap_or(&target.view),
            depth_slice: None,
            resolve_target: multisampled.map(|_| &target.view),
            ops: Operations {
                load: LoadOp::Clear(wgpu::Color::BLACK),
                store: if multisampled.is_some() { StoreOp::Discard } else { StoreOp::Store },
            },
        };
        let mut pass = begin(
            &mut encoder,
            &[Some(colour)],
            &attachments.depth,
            StoreOp::Discard,
            timed(TimedPass::Main),
        );
        bind(&mut pass, &self.from_eye, frame.uniforms);
        self.draw_solid(&mut pass, frame, target.size(), &mut stats);
        self.draw_blended(&mut pass, frame, &mut stats);
        drop(pass);

        if let Some(timer) = &mut self.timer {
            timer.end_frame(gpu, &mut encoder, 1 + usize::from(self.pipelines.shadows.is_some()));
            stats.gpu_microseconds = timer.microseconds;
        }
        gpu.queue.submit([encoder.finish()]);
        self.attachments = Some(attachments);
        stats
    }

    pub(crate) fn gpu_bytes(&self) -> u64 {
        let sized =
            self.attachments.iter().flat_map(|old| old.multisampled.iter().chain([&old.depth]));
        sized.chain([&self.shadow_map]).map(|view| texture_bytes(view.texture())).sum()
    }

    /// Draws roughly from near to far, so that hidden pixels are not shaded.
    fn draw_solid(
        &self,
        pass: &mut RenderPass<'_>,
        frame: &Frame<'_>,
        size: [u32; 2],
        stats: &mut FrameStats,
    ) {
        let pipelines = &self.pipelines;
        let [width, height] = size.map(|edge| edge as f32);
        pass.set_viewport(0.0, 0.0, width, height, HAND_DEPTH, 1.0);
        frame.objects.draw(pass, Layer::Hand, &pipelines.objects, stats);
        pass.set_viewport(0.0, 0.0, width, height, 0.0, 1.0);
        frame.batches.draw(pass, Batch::Opaque, &pipelines.opaque, stats);
        frame.objects.draw(pass, Layer::World, &pipelines.objects, stats);
        frame.batches.draw(pass, Batch::Leaves, &pipelines.leaves, stats);
        frame.batches.draw(pass, Batch::Details, &pipelines.details, stats);
        frame.batches.draw(pass, Batch::Plants, &pipelines.plants, stats);
        frame.batches.draw(pass, Batch::Skyline, &pipelines.skyline, stats);
        frame.far.draw(pass, &pipelines.far, stats);
        draw_quads(pass, &pipelines.sky, 1, 1, stats);
    }

    /// Draws from far to near.
    fn draw_blended(&self, pass: &mut RenderPass<'_>, frame: &Frame<'_>, stats: &mut FrameStats) {
        let Self { pipelines, .. } = self;
        let clouds = u32::from(frame.uniforms.cloud_cover > 0.0);
        frame.objects.draw(pass, Layer::Sky, &pipelines.sky_pictures, stats);
        draw_quads(
            pass,
            &pipelines.heavens,
            frame.uniforms.sky_sprites(),
            frame.uniforms.has_heavens().into(),
            stats,
        );
        frame.objects.draw(pass, Layer::Blobs, &pipelines.particles, stats);
        frame.batches.draw(pass, Batch::PastClouds, &pipelines.translucent, stats);
        draw_quads(pass, &pipelines.clouds, 1, clouds, stats);
        frame.batches.draw(pass, Batch::Translucent, &pipelines.translucent, stats);
        let [border, selected] = frame.panes;
        pass.set_vertex_buffer(0, border.0.slice(..));
        draw_quads(pass, &pipelines.border, 1, border.1, stats);
        pass.set_vertex_buffer(0, selected.0.slice(..));
        draw_quads(pass, &pipelines.selected_hidden, 1, selected.1, stats);
        draw_quads(pass, &pipelines.selected, 1, selected.1, stats);
        pass.set_vertex_buffer(0, frame.boxes.0.slice(..));
        draw_quads(pass, &pipelines.outlines, 6, frame.boxes.1, stats);
        frame.objects.draw(pass, Layer::Particles, &pipelines.particles, stats);
        frame.batches.draw(pass, Batch::Halos, &pipelines.halos, stats);
    }
}

impl Attachments {
    fn new(gpu: &Gpu, size: [u32; 2], samples: u32) -> Self {
        let attachment = |label, format| {
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
            let levels = TextureLevels { mips: 1, samples };
            gpu.texture(label, [size[0], size[1], 1], format, usage, levels)
                .create_view(&Default::default())
        };
        let multisampled = (samples > 1).then(|| attachment("samples", gpu.format));
        Self { size, depth: attachment("depth", DEPTH_FORMAT), multisampled }
    }
}

fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color_attachments: &[Option<wgpu::RenderPassColorAttachment<'_>>],
    depth: &TextureView,
    store: StoreOp,
    timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
) -> RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments,
        timestamp_writes,
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(Operations { load: LoadOp::Clear(0.0), store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

/// Quads whose corners the shader makes from their numbers.
fn draw_quads(
    pass: &mut RenderPass<'_>,
    pipeline: &RenderPipeline,
    quads: u32,
    instances: u32,
    stats: &mut FrameStats,
) {
    if instances > 0 {
        pass.set_pipeline(pipeline);
        pass.draw_indexed(0..quads * 6, 0, 0..instances);
        stats.draw_calls += 1;
        stats.quads += u64::from(quads * instances);
    }
}
