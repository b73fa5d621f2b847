//! What a frame is drawn into, and reading it back.

use image::RgbaImage;

use super::device::TextureLevels;
use crate::{Gpu, GpuError};

/// A colour texture in the [`Gpu`]'s format. The interface draws into `view` after the world.
#[derive(Debug)]
pub struct Target {
    pub view: wgpu::TextureView,
    texture: wgpu::Texture,
}

impl Target {
    /// The size is brought within what the device allows.
    pub fn offscreen(gpu: &Gpu, size: [u32; 2]) -> Self {
        let edge_max = gpu.device.limits().max_texture_dimension_2d;
        let [width, height] = size.map(|edge| edge.clamp(1, edge_max));
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        Self::of(
            gpu,
            gpu.texture("offscreen", [width, height, 1], gpu.format, usage, TextureLevels::ONE),
        )
    }

    pub(crate) fn of(gpu: &Gpu, texture: wgpu::Texture) -> Self {
        let plain = wgpu::TextureViewDescriptor { format: Some(gpu.format), ..Default::default() };
        Self { view: texture.create_view(&plain), texture }
    }

    pub fn size(&self) -> [u32; 2] {
        [self.texture.width(), self.texture.height()]
    }

    /// Waits for the picture. Only an offscreen target can be read.
    pub fn read(&self, gpu: &Gpu) -> Result<RgbaImage, GpuError> {
        if !self.texture.usage().contains(wgpu::TextureUsages::COPY_SRC) {
            return Err(GpuError::ReadBack("it was drawn straight into a window".to_owned()));
        }
        let [width, height] = self.size();
        let row_bytes = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("read-back"),
            size: u64::from(row_bytes) * u64::from(height),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            self.texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            self.texture.size(),
        );
        gpu.queue.submit([encoder.finish()]);
        // A failure shows when the range is asked for.
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        gpu.finish()?;
        let bytes =
            buffer.get_mapped_range(..).map_err(|error| GpuError::ReadBack(error.to_string()))?;
        let [red, blue] =
            if gpu.format == wgpu::TextureFormat::Bgra8Unorm { [2, 0] } else { [0, 2] };
        Ok(RgbaImage::from_fn(width, height, |x, y| {
            let pixel = &bytes[y as usize * row_bytes as usize + x as usize * 4..];
            [pixel[red], pixel[1], pixel[blue], 255].into()
        }))
    }
}
