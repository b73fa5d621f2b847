//! The window, its surface and the pointer.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use loam_render::{Gpu, GpuError, WindowFrame, WindowSurface};
use loam_ui::Settings;
use winit::{
    dpi::{LogicalSize, PhysicalPosition, PhysicalSize, Size},
    event_loop::ActiveEventLoop,
    raw_window_handle::{HasDisplayHandle, RawDisplayHandle},
    window::{CursorGrabMode, Fullscreen, Icon, Window, WindowAttributes},
};

const TITLE: &str = "Loam";
const DEFAULT_SIZE: LogicalSize<u32> = LogicalSize::new(1280, 720);
const USUAL_REFRESH_PERIOD: Duration = Duration::from_micros(16_667);
/// With no frame callback for this long, the window is hidden.
const CALLBACK_TIMEOUT: Duration = Duration::from_millis(250);

pub(crate) struct Display {
    /// Acquired ahead of the frame that draws into it. Declared before `surface`, which must outlast it.
    pub(crate) frame: Option<WindowFrame>,
    /// `None` while the device has failed.
    surface: Option<WindowSurface>,
    pub(crate) gpu: Gpu,
    pub(crate) adapter: String,
    pub(crate) window: Arc<Window>,
    pub(crate) has_focus: bool,
    pub(crate) is_occluded: bool,
    pub(crate) refresh_period: Duration,
    pub(crate) screen_height: u32,
    is_fullscreen: bool,
    has_vsync: bool,
    is_wayland: bool,
    /// Wayland says nothing of a hidden window but stops its frame callbacks, and a driver that
    /// presents would wait for one for ever. So drawing waits for them here.
    awaits_callback_since: Option<Instant>,
    grab: CursorGrabMode,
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
        let screen_height = screen.as_ref().map_or(0, |screen| screen.size().height);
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
        let system = window.display_handle().map(|it| it.as_raw());
        let mut display = Self {
            frame: None,
            surface: Some(surface),
            adapter: gpu.describe(),
            gpu,
            has_focus: window.has_focus(),
            is_occluded: false,
            refresh_period: USUAL_REFRESH_PERIOD,
            screen_height,
            is_fullscreen: false,
            has_vsync: true,
            is_wayland: matches!(system, Ok(RawDisplayHandle::Wayland(_))),
            awaits_callback_since: None,
            grab: CursorGrabMode::None,
            window,
        };
        let adapter = &display.adapter;
        tracing::info!("drawing with {adapter}");
        display.note_screen();
        Ok(display)
    }

    /// Replaces a device that has failed.
    pub(crate) fn reopen(&mut self) -> Result<(), GpuError> {
        // A window can have only one swap chain.
        (self.frame, self.surface) = (None, None);
        let (gpu, surface) = WindowSurface::open(Arc::clone(&self.window))?;
        (self.adapter, self.gpu, self.surface) = (gpu.describe(), gpu, Some(surface));
        tracing::info!("drawing with {}", self.adapter);
        Ok(())
    }

    /// Call when the window may have come onto another screen.
    pub(crate) fn note_screen(&mut self) {
        let rate = self.window.current_monitor().and_then(|it| it.refresh_rate_millihertz());
        let period = rate.and_then(|rate| Duration::from_secs(1000).checked_div(rate));
        self.refresh_period = period.unwrap_or(USUAL_REFRESH_PERIOD);
    }

    pub(crate) fn size(&self) -> [u32; 2] {
        self.window.inner_size().into()
    }

    pub(crate) fn apply(&mut self, settings: &Settings) {
        self.has_vsync = settings.vsync;
        if std::mem::replace(&mut self.is_fullscreen, settings.fullscreen) != settings.fullscreen {
            self.window.set_fullscreen(settings.fullscreen.then_some(Fullscreen::Borderless(None)));
        }
    }

    pub(crate) fn holds_pointer(&self) -> bool {
        self.grab != CursorGrabMode::None
    }

    /// How much of the mouse's motion turns the view.
    pub(crate) fn motion_share(&self) -> f32 {
        motion_share(self.grab, cfg!(target_os = "linux") && !self.is_wayland)
    }

    /// A window without the focus never holds the pointer. A refusal is tried again next time.
    pub(crate) fn hold_pointer(&mut self, is_wanted: bool) {
        let (window, is_wanted) = (&self.window, is_wanted && self.has_focus);
        if is_wanted == self.holds_pointer() {
            return;
        }
        // Windows and macOS lock the pointer where it is, even over another program.
        if self.has_focus {
            let [width, height] = self.size();
            _ = window.set_cursor_position(PhysicalPosition::new(width / 2, height / 2));
        }
        let modes: &[_] = if is_wanted {
            &[CursorGrabMode::Locked, CursorGrabMode::Confined]
        } else {
            &[CursorGrabMode::None]
        };
        let granted = modes.iter().copied().find(|&mode| window.set_cursor_grab(mode).is_ok());
        self.grab = granted.unwrap_or(CursorGrabMode::None);
        window.set_cursor_visible(!self.holds_pointer());
    }

    pub(crate) fn awaits_callback(&self) -> bool {
        self.awaits_callback_since
            .is_some_and(|since| self.has_vsync || since.elapsed() > CALLBACK_TIMEOUT)
    }

    pub(crate) fn note_redraw_request(&mut self) {
        self.awaits_callback_since = None;
    }

    /// Waits for a picture to draw into, unless there is nothing to draw to.
    pub(crate) fn acquire(&mut self) -> Result<(), GpuError> {
        // X11 does not report a minimised window as occluded. Asking waits for its server.
        let is_minimised = !self.has_focus && self.window.is_minimized() == Some(true);
        let is_hidden = self.is_occluded || is_minimised || self.awaits_callback();
        let size = self.size();
        if let Some(surface) = self.surface.as_mut().filter(|_| self.frame.is_none() && !is_hidden)
        {
            surface.set_vsync(self.has_vsync);
            self.frame = self.gpu.guard(|| surface.next_frame(size))??;
        }
        Ok(())
    }

    pub(crate) fn present(&mut self, frame: WindowFrame) {
        if self.is_wayland {
            self.window.pre_present_notify();
            self.window.request_redraw();
            self.awaits_callback_since.get_or_insert_with(Instant::now);
        }
        frame.present();
    }
}

/// Only X11 cannot lock the pointer, and while that is confined, it reports each motion twice.
fn motion_share(grab: CursorGrabMode, is_x11: bool) -> f32 {
    match grab {
        CursorGrabMode::None => 0.0,
        CursorGrabMode::Confined if is_x11 => 0.5,
        CursorGrabMode::Confined | CursorGrabMode::Locked => 1.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_motion_that_x11_reports_twice_turns_as_far_as_one_elsewhere() {
        assert_eq!(
            2.0 * motion_share(CursorGrabMode::Confined, true),
            motion_share(CursorGrabMode::Locked, false)
        );
        assert_eq!(motion_share(CursorGrabMode::Confined, false), 1.0);
    }
}
