//! A window's surface, kept usable through resizing, minimising and loss.

use std::{
    fmt::Debug,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use wgpu::{
    CurrentSurfaceTexture, TextureFormat,
    rwh::{HasDisplayHandle, HasWindowHandle},
};

use super::device;
use crate::{Gpu, GpuError, Target};

type MakeSurface = dyn Fn() -> Result<wgpu::Surface<'static>, wgpu::CreateSurfaceError>;

pub struct WindowSurface {
    gpu: Gpu,
    make_surface: Box<MakeSurface>,
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    configured: bool,
}

/// A picture on its way to the window. Draw into its target, then present it.
pub struct WindowFrame {
    pub target: Target,
    texture: wgpu::SurfaceTexture,
    queue: wgpu::Queue,
}

impl WindowSurface {
    /// Opens the adapter that can draw to `window`, with vertical sync on.
    pub fn open<W>(window: Arc<W>) -> Result<(Gpu, Self), GpuError>
    where
        W: HasWindowHandle + HasDisplayHandle + Debug + Send + Sync + 'static,
    {
        let display = Box::new(window.clone());
        let instance =
            device::instance(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(window.clone())?;
        let mut gpu = Gpu::open(&instance, Some(&surface), |limits| limits)?;

        let offered = surface.get_capabilities(&gpu.adapter).formats;
        let is_plain = |format: &TextureFormat| {
            let format = format.remove_srgb_suffix();
            matches!(format, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm)
        };
        let format = offered.into_iter().filter(is_plain).min_by_key(TextureFormat::is_srgb);
        let format = format.ok_or(GpuError::NoFormat)?;
        gpu.format = format.remove_srgb_suffix();
        let config = wgpu::SurfaceConfiguration {
            format,
            view_formats: if format.is_srgb() { vec![gpu.format] } else { Vec::new() },
            present_mode: wgpu::PresentMode::Fifo,
            desired_maximum_frame_latency: 1,
            ..surface.get_default_config(&gpu.adapter, 1, 1).ok_or(GpuError::NoFormat)?
        };
        let make_surface = Box::new(move || instance.create_surface(window.clone()));
        let surface = Some(surface);
        Ok((gpu.clone(), Self { gpu, make_surface, surface, config, configured: false }))
    }

    pub fn set_vsync(&mut self, vsync: bool) {
        // `AutoVsync` prefers a mode that tears when a frame is late.
        let mode = if vsync { wgpu::PresentMode::Fifo } else { wgpu::PresentMode::AutoNoVsync };
        self.configured &= mode == self.config.present_mode;
        self.config.present_mode = mode;
    }

    /// Takes the window's present size in pixels. `None` means that there is nothing to draw to
    /// just now, as in a minimised window: skip the frame.
    pub fn next_frame(&mut self, size: [u32; 2]) -> Result<Option<WindowFrame>, GpuError> {
        self.gpu.check()?;
        let edge_max = self.gpu.device.limits().max_texture_dimension_2d;
        let [width, height] = size.map(|edge| edge.min(edge_max));
        if width == 0 || height == 0 {
            return Ok(None);
        }
        self.configured &= (width, height) == (self.config.width, self.config.height);
        (self.config.width, self.config.height) = (width, height);
        let surface = match &mut self.surface {
            Some(surface) => surface,
            none => none.insert((self.make_surface)()?),
        };

        // A window can change again while it is being configured, which is not an error of the device.
        let scope = self.gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        if !std::mem::replace(&mut self.configured, true) {
            surface.configure(&self.gpu.device, &self.config);
        }
        if pollster::block_on(scope.pop()).is_some() {
            (self.surface, self.configured) = (None, false);
            return Ok(None);
        }
        let texture = match surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) => texture,
            CurrentSurfaceTexture::Suboptimal(texture) => {
                self.configured = false;
                texture
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => return Ok(None),
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Validation => {
                self.configured = false;
                return Ok(None);
            }
            CurrentSurfaceTexture::Lost => {
                (self.surface, self.configured) = (None, false);
                return Ok(None);
            }
        };
        let target = Target::of(&self.gpu, texture.texture.clone());
        Ok(Some(WindowFrame { target, texture, queue: self.gpu.queue.clone() }))
    }
}

impl Drop for WindowSurface {
    fn drop(&mut self) {
        // wgpu never takes back a frame whose device was lost, and on Vulkan then panics over it. The
        // swap chain is destroyed all the same.
        if self.gpu.check().is_err() {
            _ = catch_unwind(AssertUnwindSafe(|| self.surface = None));
        }
    }
}

impl WindowFrame {
    pub fn present(self) {
        self.queue.present(self.texture);
    }
}
