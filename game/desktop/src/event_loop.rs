//! Starting up, handing the window's events to the app, pacing its frames, and shutting down.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Instant,
};

use anyhow::{Context, Result, anyhow};
use glam::DVec2;
use loam_sim::GameFactory;
use winit::{
    application::ApplicationHandler,
    event::{DeviceEvent, DeviceId, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    window::WindowId,
};

use crate::{
    app::{App, Input, Startup},
    display::Display,
    flags::Flags,
};

const NO_DISPLAY: &str = "no display was found, so a window cannot be opened. Run Loam from a desktop \
    (on Linux, DISPLAY or WAYLAND_DISPLAY must name one), or run loam-server, which needs none";

pub(crate) fn run(flags: Flags, games: Arc<dyn GameFactory>) -> Result<()> {
    let startup = Startup::new(&flags, &*games)?;
    let is_interrupted = Arc::new(AtomicBool::new(false));
    let interrupt = Arc::clone(&is_interrupted);
    ctrlc::set_handler(move || interrupt.store(true, Ordering::Relaxed))
        .context("signals cannot be handled")?;

    // The cause names a line of winit's source, which helps no player.
    let event_loop = EventLoop::new().map_err(|cause| {
        let cause = cause.to_string();
        anyhow!("{NO_DISPLAY} ({})", cause.split_once(": ").map_or(&*cause, |(_, rest)| rest))
    })?;
    let mut runner = Runner {
        flags,
        games,
        startup: Some(startup),
        app: None,
        is_interrupted,
        next_frame: Instant::now(),
        outcome: Ok(()),
    };
    let ran = event_loop.run_app(&mut runner).context("the connection to the display was lost");
    runner.finish();
    runner.outcome.and(ran)
}

struct Runner {
    flags: Flags,
    games: Arc<dyn GameFactory>,
    /// `Some` until the app takes it.
    startup: Option<Startup>,
    app: Option<App>,
    is_interrupted: Arc<AtomicBool>,
    next_frame: Instant,
    outcome: Result<()>,
}

impl Runner {
    fn fail(&mut self, event_loop: &ActiveEventLoop, error: anyhow::Error) {
        self.outcome = Err(error);
        event_loop.exit();
    }

    fn finish(&mut self) {
        if let Some(Err(error)) = self.app.take().map(App::finish) {
            match self.outcome {
                Ok(()) => self.outcome = Err(error),
                Err(_) => tracing::warn!("{error:#}"),
            }
        }
    }
}

impl ApplicationHandler for Runner {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(startup) = self.startup.take() else { return };
        match Display::open(event_loop, self.flags.size)
            .and_then(|display| App::new(display, &self.flags, startup, Arc::clone(&self.games)))
        {
            Ok(app) => self.app = Some(app),
            Err(error) => self.fail(event_loop, error),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.app) {
            (WindowEvent::CloseRequested | WindowEvent::Destroyed, _) => event_loop.exit(),
            (WindowEvent::RedrawRequested, _) | (_, None) => {}
            (event, Some(app)) => app.queue(Input::Window(event)),
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (DeviceEvent::MouseMotion { delta }, Some(app)) = (event, &mut self.app) {
            app.queue(Input::Motion(DVec2::from(delta).as_vec2()));
        }
    }

    /// Frames run from here, and not on redraw requests, which a hidden window does not get.
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(app) = self.app.as_mut().filter(|_| !event_loop.exiting()) else { return };
        let now = Instant::now();
        if self.is_interrupted.load(Ordering::Relaxed) {
            return event_loop.exit();
        }
        if now >= self.next_frame {
            match app.frame() {
                Ok(Some(period)) => self.next_frame = (self.next_frame + period).max(now),
                Ok(None) => event_loop.exit(),
                Err(error) => self.fail(event_loop, error),
            }
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(self.next_frame));
    }

    /// The surface and the clipboard must go while the display is still there.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.finish();
    }
}
