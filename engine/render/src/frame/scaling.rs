//! Drawing the world with fewer pixels than the target has, and enlarging it.

use wgpu::util::{TextureBlitter, TextureBlitterBuilder};

use crate::{Gpu, Target, gpu::device::TextureLevels};

pub(crate) struct ScaledTarget {
    pub(crate) target: Target,
    blitter: TextureBlitter,
}

impl ScaledTarget {
    /// Keeps `old` if that has the right size. `None` at a scale of 1.
    pub(crate) fn renew(old: Option<Self>, gpu: &Gpu, full: &Target, scale: f32) -> Option<Self> {
        let size = full.size().map(|edge| ((edge as f32 * scale).round() as u32).clamp(1, edge));
        if size == full.size() {
            return None;
        }
        old.filter(|it| it.target.size() == size).or_else(|| {
            let usage =
                wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
            let texture =
                gpu.texture("scaled", [size[0], size[1], 1], gpu.format, usage, TextureLevels::ONE);
            let blitter = TextureBlitterBuilder::new(&gpu.device, gpu.format)
                .sample_type(wgpu::FilterMode::Linear)
                .build();
            Some(Self { target: Target::of(gpu, texture), blitter })
        })
    }

    pub(crate) fn enlarge(&self, gpu: &Gpu, full: &Target) {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.blitter.copy(&gpu.device, &mut encoder, &self.target.view, &full.view);
        gpu.queue.submit([encoder.finish()]);
    }
}
