//! Opening a graphics device.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{Arc, OnceLock},
};

/// Why nothing can be drawn, in words for a player.
#[derive(Debug, thiserror::Error)]
pub enum GpuError {
    #[error(
        "no graphics adapter was found. Install or update your graphics driver; on Debian and \
         Ubuntu, the package mesa-vulkan-drivers also works without a graphics card ({0})"
    )]
    NoAdapter(#[from] wgpu::RequestAdapterError),
    #[error("the graphics adapter {0} is too old: Vulkan, Metal or DirectX 12 is needed")]
    TooOld(String),
    #[error("the graphics adapter would not start: {0}")]
    Device(#[from] wgpu::RequestDeviceError),
    #[error(
        "no graphics driver can draw to the window. Install or update yours; on Debian and \
         Ubuntu, the package mesa-vulkan-drivers also works without a graphics card ({0})"
    )]
    Surface(#[from] wgpu::CreateSurfaceError),
    #[error("the graphics adapter cannot show ordinary 8-bit colour in this window")]
    NoFormat,
    #[error("the graphics driver failed: {0}")]
    Failed(String),
    #[error("the graphics adapter has run out of memory")]
    OutOfMemory,
    #[error("the picture could not be read back: {0}")]
    ReadBack(String),
}

/// A device and the colour format of everything that is drawn with it. Clones share the device.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Never an sRGB format: shaders write display values.
    pub format: wgpu::TextureFormat,
    pub(crate) adapter: wgpu::Adapter,
    failure: Arc<Failure>,
}

#[derive(Debug, Default)]
struct Failure {
    /// The first error's cause, which is `None` for a lack of memory.
    error: OnceLock<Option<String>>,
    /// Why the device was lost.
    loss: OnceLock<String>,
}

impl Gpu {
    /// Opens a device for drawing into an offscreen [`Target`](crate::Target). Needs no display.
    pub fn headless() -> Result<Self, GpuError> {
        Self::headless_within(|limits| limits)
    }

    /// Like [`headless`](Self::headless), but with less than the adapter offers, to try what a
    /// weaker one would do.
    pub fn headless_within(lower: fn(wgpu::Limits) -> wgpu::Limits) -> Result<Self, GpuError> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        Self::open(&instance(descriptor), None, lower)
    }

    pub(crate) fn open(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
        lower: fn(wgpu::Limits) -> wgpu::Limits,
    ) -> Result<Self, GpuError> {
        let adapter =
            pollster::block_on(
                instance.request_adapter(&wgpu::RequestAdapterOptions {
                    power_preference: wgpu::PowerPreference::from_env()
                        .unwrap_or(wgpu::PowerPreference::HighPerformance),
                    compatible_surface: surface,
                    ..Default::default()
                }),
            )?;
        let needed = wgpu::DownlevelFlags::VERTEX_STORAGE | wgpu::DownlevelFlags::BASE_VERTEX;
        if !adapter.get_downlevel_capabilities().flags.contains(needed) {
            return Err(GpuError::TooOld(adapter.get_info().name));
        }
        let (device, queue) =
            pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
                required_features: adapter.features()
                    & (wgpu::Features::INDIRECT_FIRST_INSTANCE | wgpu::Features::TIMESTAMP_QUERY),
                required_limits: lower(adapter.limits()),
                ..Default::default()
            }))?;

        // Without these handlers, wgpu panics on an error or a lost device.
        let failure = Arc::new(Failure::default());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            let is_memory = matches!(error, wgpu::Error::OutOfMemory { .. });
            on_error.error.get_or_init(|| (!is_memory).then(|| error.to_string()));
        }));
        device.set_device_lost_callback(move |_, why| {
            on_loss.loss.get_or_init(|| why);
        });
        Ok(Self { device, queue, format: wgpu::TextureFormat::Rgba8Unorm, adapter, failure })
    }

    /// Whether the processor does the drawing.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// The adapter and its backend, for logs and the debug screen.
    pub fn describe(&self) -> String {
        let info = self.adapter.get_info();
        format!("{} ({})", info.name, info.backend)
    }

    /// Returns why the device has failed: a lack of memory, or else its loss, or else its first error.
    pub fn check(&self) -> Result<(), GpuError> {
        let Failure { error, loss } = &*self.failure;
        // What is made on a lost device is invalid, and wgpu complains of that before it tells of the loss.
        if error.get().is_some() && loss.get().is_none() {
            self.poll_for_loss();
        }
        match (error.get(), loss.get()) {
            (None, None) => Ok(()),
            (Some(None), _) => Err(GpuError::OutOfMemory),
            (_, Some(why)) => Err(GpuError::Failed(format!("the device was lost ({why})"))),
            (Some(Some(cause)), None) => Err(GpuError::Failed(cause.clone())),
        }
    }

    /// A loss may be reported only at the next poll, which can itself panic then.
    fn poll_for_loss(&self) {
        _ = catch_unwind(AssertUnwindSafe(|| self.device.poll(wgpu::PollType::Poll)));
    }

    /// Runs work that uses the device. In places, wgpu and egui panic once that has failed, and such a
    /// panic becomes the error.
    pub fn guard<R>(&self, work: impl FnOnce() -> R) -> Result<R, GpuError> {
        self.check()?;
        catch_unwind(AssertUnwindSafe(work)).or_else(|panic| {
            self.poll_for_loss();
            self.check()?;
            resume_unwind(panic)
        })
    }

    pub(crate) fn backend(&self) -> wgpu::Backend {
        self.adapter.get_info().backend
    }

    /// Blocks until everything submitted has been drawn.
    pub fn finish(&self) -> Result<(), GpuError> {
        let waited = self.device.poll(wgpu::PollType::wait_indefinitely());
        waited.map_err(|error| GpuError::Failed(error.to_string()))?;
        self.check()
    }

    /// Elsewhere than on Vulkan, wgpu loops over the draws: to make each by itself, or for DirectX to check it.
    pub(crate) fn has_multi_draw(&self) -> bool {
        let flags = self.adapter.get_downlevel_capabilities().flags;
        self.backend() == wgpu::Backend::Vulkan
            && flags.contains(wgpu::DownlevelFlags::INDIRECT_EXECUTION)
            && self.device.features().contains(wgpu::Features::INDIRECT_FIRST_INSTANCE)
    }

    pub(crate) fn texture(
        &self,
        label: &str,
        [width, height, layers]: [u32; 3],
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
        TextureLevels { mips, samples }: TextureLevels,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
            mip_level_count: mips,
            sample_count: samples,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }

    /// An RGBA texture that shaders read.
    pub(crate) fn rgba_texture(&self, label: &str, size: [u32; 3], mips: u32) -> wgpu::Texture {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        let levels = TextureLevels { mips, samples: 1 };
        self.texture(label, size, wgpu::TextureFormat::Rgba8Unorm, usage, levels)
    }

    pub(crate) fn write_pixels(
        &self,
        texture: &wgpu::Texture,
        mip_level: u32,
        [x, y]: [u32; 2],
        [width, height, layers]: [u32; 3],
        rgba: &[u8],
    ) {
        let origin = wgpu::Origin3d { x, y, z: 0 };
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() },
            rgba,
            wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(width * 4),
                rows_per_image: Some(height),
            },
            wgpu::Extent3d { width, height, depth_or_array_layers: layers },
        );
    }
}

#[derive(Clone, Copy)]
pub(crate) struct TextureLevels {
    pub(crate) mips: u32,
    pub(crate) samples: u32,
}

impl TextureLevels {
    pub(crate) const ONE: Self = Self { mips: 1, samples: 1 };
}

pub(crate) fn instance(mut descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    // Checking each indirect draw costs time on every frame.
    descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
    wgpu::Instance::new(descriptor)
}

pub(crate) fn texture_bytes(texture: &wgpu::Texture) -> u64 {
    let pixels = u64::from(texture.width()) * u64::from(texture.height());
    let copies = u64::from(texture.depth_or_array_layers() * texture.sample_count());
    let with_mips: u64 = (0..texture.mip_level_count()).map(|mip| pixels >> (2 * mip)).sum();
    with_mips * copies * u64::from(texture.format().block_copy_size(None).unwrap_or(4))
}
