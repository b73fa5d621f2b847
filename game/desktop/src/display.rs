//! The window, its surface and the pointer.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use loam_render::{Gpu, GpuError, WindowFrame, WindowSurface};
use loam_ui::Settings;
use winit::{
    dpi::{LogicalSize, PhysicalPosition, PhysicalSize, Size},
    event_loop::ActiveEventLoop,
    window::{CursorGrabMode, Fullscreen, Icon, Window, WindowAttributes},
};

const TITLE: &str = "Loam";
const DEFAULT_SIZE: LogicalSize<u32> = LogicalSize::new(1280, 720);

pub(crate) struct Display {
    surface: WindowSurface,
    pub(crate) gpu: Gpu,
    pub(crate) adapter: String,
    pub(crate) window: Arc<Window>,
    pub(crate) has_focus: bool,
    pub(crate) is_occluded: bool,
    is_fullscreen: bool,
    holds_pointer: bool,
}

/// What the desktop shows of the window, and finds its launcher by.
fn identity() -> WindowAttributes {
    let picture =
        image::load_from_memory(include_bytes!("../loam.png")).ok().map(|icon| icon.into_rgba8());
    let icon =
        picture.and_then(|icon| Icon::from_rgba(icon.to_vec(), icon.width(), icon.height()).ok());
    let attributes = Window::default_attributes().with_title(TITLE).with_window_icon(icon);
    // Wayland reads the same name.
    #[cfg(target_os = "linux")]
    let attributes =
        winit::platform::x11::WindowAttributesExtX11::with_name(attributes, "loam", "loam");
    attributes
}

impl Display {
    /// Without a `size`, the window is no larger than the screen.
    pub(crate) fn open(event_loop: &ActiveEventLoop, size: Option<[u32; 2]>) -> Result<Self> {
        let screen =
            event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let fitting =
            screen.filter(|screen| screen.size().width > 0).map_or(DEFAULT_SIZE, |screen| {
                let room: LogicalSize<u32> = screen.size().to_logical(screen.scale_factor());
                LogicalSize::new(
                    DEFAULT_SIZE.width.min(room.width),
                    DEFAULT_SIZE.height.min(room.height),
                )
            });
        let size = size.map_or(Size::from(fitting), |size| PhysicalSize::<u32>::from(size).into());
        let attributes = identity().with_inner_size(size);
        let window =
            Arc::new(event_loop.create_window(attributes).context("a window cannot be opened")?);
        // The error's message has the cause in it already.
        let (gpu, surface) =
            WindowSurface::open(Arc::clone(&window)).map_err(|error| anyhow!("{error}"))?;
        let (adapter, has_focus) = (gpu.describe(), window.has_focus());
        tracing::info!("drawing with {adapter}");
        Ok(Self {
            surface,
            gpu,
            adapter,
            window,
            has_focus,
            is_occluded: false,
            is_fullscreen: false,
            holds_pointer: false,
        })
    }

    pub(crate) fn size(&self) -> [u32; 2] {
        self.window.inner_size().into()
    }

    pub(crate) fn apply(&mut self, settings: &Settings) {
        self.surface.set_vsync(settings.frame_cap == 0);
        if std::mem::replace(&mut self.is_fullscreen, settings.fullscreen) != settings.fullscreen {
            self.window.set_fullscreen(settings.fullscreen.then_some(Fullscreen::Borderless(None)));
        }
    }

    pub(crate) fn holds_pointer(&self) -> bool {
        self.holds_pointer
    }

    /// A window without the focus never holds the pointer. A refusal is tried again next time.
    pub(crate) fn hold_pointer(&mut self, is_wanted: bool) {
        let (window, is_wanted) = (&self.window, is_wanted && self.has_focus);
        if is_wanted == self.holds_pointer {
            return;
        }
        // Each system has only one of the two ways.
        let grab = |mode| window.set_cursor_grab(mode).is_ok();
        self.holds_pointer =
            is_wanted && (grab(CursorGrabMode::Locked) || grab(CursorGrabMode::Confined));
        if !is_wanted {
            if self.has_focus {
                let [width, height] = self.size();
                _ = window.set_cursor_position(PhysicalPosition::new(width / 2, height / 2));
            }
            grab(CursorGrabMode::None);
        }
        window.set_cursor_visible(!self.holds_pointer);
    }

    /// `None` while there is nothing to draw to.
    pub(crate) fn next_frame(&mut self) -> Result<Option<WindowFrame>, GpuError> {
        // X11 does not report a minimised window as occluded. Asking waits for its server.
        let is_minimised = !self.has_focus && self.window.is_minimized() == Some(true);
        if self.is_occluded || is_minimised {
            Ok(None)
        } else {
            self.surface.next_frame(self.size())
        }
    }
}
