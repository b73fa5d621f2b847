//! Starting up, handing the window's events to the app, pacing its frames, and shutting down.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use glam::DVec2;
use loam_sim::GameFactory;
use winit::{
    application::ApplicationHandler,
    event::{DeviceEvent, DeviceId, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    window::{Window, WindowId},
};

use crate::{
    app::{App, IDLE_PERIOD, Input, Startup},
    display::Display,
    flags::Flags,
    log::CRASHED,
};

/// How often a frame runs while the compositor calls for none.
const HIDDEN_PERIOD: Duration = Duration::from_millis(50);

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
        last_frame: Instant::now(),
        next_frame: Instant::now(),
        is_prepared: false,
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
    last_frame: Instant,
    next_frame: Instant,
    /// Whether the next frame has waited for the display, and is to run once the events have come in.
    is_prepared: bool,
    outcome: Result<()>,
}

impl Runner {
    fn fail(&mut self, event_loop: &ActiveEventLoop, error: anyhow::Error) {
        self.outcome = Err(error);
        event_loop.exit();
    }

    /// When the next frame is due.
    fn due_at(&self) -> Instant {
        match &self.app {
            Some(app) if app.display.awaits_callback() => {
                self.next_frame.max(self.last_frame + HIDDEN_PERIOD)
            }
            _ => self.next_frame,
        }
    }

    /// Prepares a frame that is due, or runs one that is prepared.
    fn advance(&mut self, event_loop: &ActiveEventLoop) {
        let (now, due_at) = (Instant::now(), self.due_at());
        let Some(app) = self.app.as_mut().filter(|_| !event_loop.exiting()) else { return };
        if self.is_interrupted.load(Ordering::Relaxed) {
            return event_loop.exit();
        }
        if !self.is_prepared {
            self.is_prepared = now >= due_at;
            if self.is_prepared
                && let Err(error) = app.prepare_frame()
            {
                self.fail(event_loop, error);
            }
            return;
        }
        (self.is_prepared, self.last_frame) = (false, now);
        // After a panic too, the world and the settings are saved.
        match catch_unwind(AssertUnwindSafe(|| app.frame()))
            .unwrap_or_else(|_| Err(anyhow!(CRASHED)))
        {
            Ok(Some(period)) => self.next_frame = (self.next_frame + period).max(now),
            Ok(None) => event_loop.exit(),
            Err(error) => self.fail(event_loop, error),
        }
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
            Ok(app) => {
                if cfg!(windows) {
                    keep_requesting_redraws(&app.display.window);
                }
                self.app = Some(app);
            }
            Err(error) => self.fail(event_loop, error),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.app) {
            (WindowEvent::CloseRequested | WindowEvent::Destroyed, _) => event_loop.exit(),
            (_, None) => {}
            (WindowEvent::RedrawRequested, Some(app)) => {
                app.display.note_redraw_request();
                // While a window is dragged or resized, the system's own loop runs in place of winit's.
                if cfg!(not(target_os = "linux")) && Instant::now() > self.next_frame + IDLE_PERIOD
                {
                    self.advance(event_loop);
                    self.advance(event_loop);
                }
            }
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
        self.advance(event_loop);
        event_loop.set_control_flow(if self.is_prepared {
            ControlFlow::Poll
        } else {
            ControlFlow::WaitUntil(self.due_at())
        });
    }

    /// The surface and the clipboard must go while the display is still there.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.finish();
    }
}

/// Redraw requests are all that reaches the game while Windows drags its window.
fn keep_requesting_redraws(window: &Arc<Window>) {
    let window = Arc::downgrade(window);
    thread::spawn(move || {
        while window.upgrade().map(|window| window.request_redraw()).is_some() {
            thread::sleep(IDLE_PERIOD);
        }
    });
}
