//! A real client that draws off screen, with a server of its own in this process.
//!
//! Both go by one clock that takes steps of 1/60 s, so a frame has the same work however slowly it is drawn.

use std::{
    net::Ipv4Addr,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use loam_client::{Client, ClientState, Intent, MediaPolicy, Options, Play};
use loam_host::{Guests, Host, Settings, WorldSpec};
use loam_jobs::Pool;
use loam_net::{Dialer, QuicListener, ServerKey, Trust};
use loam_protocol::{TO_CLIENT_BYTES_MAX, TO_SERVER_BYTES_MAX, Translator};
use loam_render::{FrameStats, Gpu, PlayRenderer, Preset, Target, ViewOptions};
use loam_store::Seed;
use loam_survival::Survival;
use tempfile::TempDir;

/// Frames come no faster, as on a display.
const FRAME_MIN: Duration = Duration::from_micros(16_667);
const FRAMES_PER_TICK: u32 = 3;
const WAIT_MAX: Duration = Duration::from_secs(300);

pub(crate) struct Pilot {
    pub(crate) client: Client,
    pub(crate) renderer: Option<PlayRenderer>,
    pub(crate) host: Host,
    _dialer: Dialer,
    _dir: TempDir,
    frame: u32,
    frame_began: Instant,
}

impl Pilot {
    /// Starts a server with a new creative world, and joins it.
    pub(crate) fn join(gpu: &Gpu, preset: Preset, view_range: u16) -> Result<Self> {
        let (dir, key) = (TempDir::new()?, ServerKey::generate()?);
        let listener =
            QuicListener::bind((Ipv4Addr::LOCALHOST, 0).into(), &key, TO_SERVER_BYTES_MAX)?;
        let dialer = Dialer::new(TO_CLIENT_BYTES_MAX)?;
        let link = dialer.connect(&listener.address().into(), &Trust::Key(key.fingerprint()));
        let world = WorldSpec {
            seed: Some(Seed(42)),
            mode: Some("creative".to_owned()),
            ..WorldSpec::new(dir.path().join("world"))
        };
        let mut settings = Settings { view_range_max: view_range, ..Settings::default() };
        (settings.accounts.guests, settings.backup.every_minutes) = (Guests::Loopback, 0);
        let host = Host::open(Arc::new(Survival), &world, settings, Box::new(listener))?;
        let mesh_pool = Some(Arc::new(Pool::for_computing("mesh", Pool::default_threads())));
        let options = Options {
            media: MediaPolicy::Fetch,
            mesh_pool,
            ..Options::headless("pilot".parse()?, view_range)
        };
        let mut pilot = Self {
            client: Client::new(link, options),
            renderer: None,
            host,
            _dialer: dialer,
            _dir: dir,
            frame: 0,
            frame_began: Instant::now(),
        };
        pilot.renderer = Some(PlayRenderer::new(gpu, pilot.until(|_| true)?, preset.into()));
        Ok(pilot)
    }

    pub(crate) fn draw(&mut self, target: &Target) -> Result<FrameStats> {
        let (renderer, play) = self
            .renderer
            .as_mut()
            .zip(self.client.play())
            .context("the client has left the world")?;
        Ok(renderer.draw(target, play))
    }

    /// Everything that a frame does before drawing.
    pub(crate) fn step(&mut self, intent: &Intent) -> Result<()> {
        // The clock runs within the frame, since the client budgets its work by it.
        let (now, began) = (self.now(), Instant::now());
        self.client.step(&|| now + began.elapsed().min(FRAME_MIN / 2), intent);
        if let ClientState::Ended(disconnect) = self.client.state() {
            bail!("{}", Translator::new("en").translate(&disconnect.reason));
        }
        if let Some((renderer, play)) = self.renderer.as_mut().zip(self.client.play_mut()) {
            play.take_notices().for_each(drop);
            renderer.update(play, ViewOptions::default(), FRAME_MIN.as_secs_f32());
        }
        Ok(())
    }

    pub(crate) fn now(&self) -> Duration {
        FRAME_MIN * self.frame
    }

    /// Moves the clock on, and ticks the server if that is due.
    pub(crate) fn wait_for_next_frame(&mut self) {
        std::thread::sleep(FRAME_MIN.saturating_sub(self.frame_began.elapsed()));
        (self.frame, self.frame_began) = (self.frame + 1, Instant::now());
        if self.frame.is_multiple_of(FRAMES_PER_TICK) {
            let now = self.now();
            self.host.tick(&|| now);
        }
    }

    /// Steps without drawing until `holds`.
    pub(crate) fn until(&mut self, holds: impl Fn(&Play) -> bool) -> Result<&mut Play> {
        let deadline = self.now() + WAIT_MAX;
        while !self.client.play().is_some_and(&holds) {
            ensure!(self.now() < deadline, "the view did not load");
            self.wait_for_next_frame();
            self.step(&Intent::default())?;
        }
        self.client.play_mut().context("the client has left the world")
    }
}
