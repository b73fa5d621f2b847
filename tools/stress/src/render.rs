//! A real client, drawing off screen, that flies a fixed path over a new world.

use std::{
    net::Ipv4Addr,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use glam::Vec2;
use loam_client::{Client, ClientState, Intent, MediaPolicy, Options, Play};
use loam_host::{Guests, Server, Settings, WorldSpec};
use loam_jobs::Pool;
use loam_net::{Dialer, QuicListener, ServerKey, Trust};
use loam_protocol::{TO_CLIENT_BYTES_MAX, TO_SERVER_BYTES_MAX, Translator, VIEW_RANGES};
use loam_render::{FrameStats, Gpu, PlayRenderer, Preset, Target, ViewOptions};
use loam_store::Seed;
use loam_survival::Survival;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::usage::{MIB, Stopwatch, thread_cpu_s};

/// Frames come no faster, as on a display.
const FRAME_MIN: Duration = Duration::from_micros(16_667);
const WAIT_MAX: Duration = Duration::from_secs(300);
const HEIGHT: f64 = 90.0;
/// The path is an arc that starts northwards and bends left by so many radians a second.
const TURN_PER_S: f32 = 0.04;
const PITCH: f32 = -0.3;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How long to fly, at 11 nodes a second
    #[arg(long, value_name = "S", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=3600))]
    seconds: u32,
    #[arg(long, value_name = "NODES", default_value_t = 160, value_parser = clap::value_parser!(u16).range(i64::from(*VIEW_RANGES.start())..=i64::from(*VIEW_RANGES.end())))]
    view_range: u16,
    /// The picture's height in pixels; its shape is 16:9
    #[arg(long, value_name = "PIXELS", default_value_t = 450, value_parser = clap::value_parser!(u32).range(36..=4320))]
    height: u32,
    /// low, medium or high [default: as the game would choose]
    #[arg(long, value_name = "NAME", value_parser = |name: &str| serde_json::from_value::<Preset>(name.into()))]
    preset: Option<Preset>,
    /// Save the last frame as a PNG file
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
}

struct Pilot {
    client: Client,
    renderer: Option<PlayRenderer>,
    started: Instant,
    stepped_at: Duration,
}

impl Pilot {
    /// Everything that a frame does before drawing.
    fn step(&mut self, intent: &Intent) -> Result<()> {
        let now = self.started.elapsed();
        let seconds = (now - std::mem::replace(&mut self.stepped_at, now)).as_secs_f32();
        self.client.step(&|| self.started.elapsed(), intent);
        if let ClientState::Ended(disconnect) = self.client.state() {
            bail!("{}", Translator::new("en").translate(&disconnect.reason));
        }
        if let Some((renderer, play)) = self.renderer.as_mut().zip(self.client.play_mut()) {
            play.take_notices().for_each(drop);
            renderer.update(play, ViewOptions::default(), seconds);
        }
        Ok(())
    }

    fn wait_for_next_frame(&self) {
        std::thread::sleep((self.stepped_at + FRAME_MIN).saturating_sub(self.started.elapsed()));
    }

    /// Steps without drawing until `holds`.
    fn until(&mut self, holds: impl Fn(&Play) -> bool) -> Result<&mut Play> {
        let deadline = self.started.elapsed() + WAIT_MAX;
        while !self.client.play().is_some_and(&holds) {
            ensure!(self.started.elapsed() < deadline, "the view did not load");
            self.wait_for_next_frame();
            self.step(&Intent::default())?;
        }
        self.client.play_mut().context("the client has left the world")
    }
}

struct Frame {
    cpu_ms: f64,
    wall_ms: f64,
    stats: FrameStats,
}

pub(crate) fn run(args: &Args) -> Result<Value> {
    loam_jobs::allow_huge_pages(false);
    let gpu = Gpu::headless()?;
    let dir = TempDir::new()?;
    let key = ServerKey::generate()?;
    let preset = args.preset.unwrap_or_else(|| Preset::for_gpu(&gpu));
    let listener = QuicListener::bind((Ipv4Addr::LOCALHOST, 0).into(), &key, TO_SERVER_BYTES_MAX)?;
    let dialer = Dialer::new(TO_CLIENT_BYTES_MAX)?;
    let stopwatch = Stopwatch::start();
    let link = dialer.connect(&listener.address().into(), &Trust::Key(key.fingerprint()));
    let world = WorldSpec {
        seed: Some(Seed(42)),
        mode: Some("creative".to_owned()),
        ..WorldSpec::new(dir.path().join("world"))
    };
    let mut settings = Settings { view_range_max: args.view_range, ..Settings::default() };
    (settings.accounts.guests, settings.backup.every_minutes) = (Guests::Loopback, 0);
    let server = Server::start(Arc::new(Survival), world, settings, Box::new(listener));
    let mesh_pool = Some(Arc::new(Pool::for_computing("mesh", Pool::default_threads())));
    let options = Options {
        media: MediaPolicy::Fetch,
        mesh_pool,
        ..Options::headless("pilot".parse()?, args.view_range)
    };
    let mut pilot = Pilot {
        client: Client::new(link, options),
        renderer: None,
        started: Instant::now(),
        stepped_at: Duration::ZERO,
    };

    pilot.renderer = Some(PlayRenderer::new(&gpu, pilot.until(|_| true)?, preset.into()));
    let spawn = pilot.until(Play::is_view_complete)?.body().position;
    let (first_view_cpu_s, first_view_wall_s) = stopwatch.read();
    pilot.until(|play| play.body().mobility.may_fly)?.toggle_flying();
    server.console().submit(format!("tp pilot {} {HEIGHT} {}", spawn.x, spawn.z));
    pilot.until(|play| play.body().position.y > HEIGHT - 8.0 && play.is_view_complete())?;

    let target = Target::offscreen(&gpu, [args.height * 16 / 9, args.height]);
    let frames = fly(&mut pilot, &gpu, &target, Duration::from_secs(args.seconds.into()))?;
    let flown = pilot.until(|_| true)?.body().position.with_y(0.0).distance(spawn.with_y(0.0));
    if let Some(path) = &args.picture {
        target.read(&gpu)?.save(path).with_context(|| path.display().to_string())?;
    }
    server.stop()?;

    let percentile = |share: f64, figure: fn(&Frame) -> f64| {
        let mut values: Vec<_> = frames.iter().map(figure).collect();
        values.sort_unstable_by(f64::total_cmp);
        values.get(((values.len() as f64 * share).ceil() as usize).saturating_sub(1)).copied()
    };
    Ok(json!({
        "workload": "render",
        "adapter": gpu.describe(),
        "preset": preset,
        "view_range": args.view_range,
        "first_view_cpu_s": first_view_cpu_s,
        "first_view_wall_s": first_view_wall_s,
        "frames": frames.len(),
        "nodes_from_start": flown,
        "main_cpu_ms_p50": percentile(0.5, |frame| frame.cpu_ms),
        "main_cpu_ms_p95": percentile(0.95, |frame| frame.cpu_ms),
        "main_cpu_ms_p99": percentile(0.99, |frame| frame.cpu_ms),
        "frame_ms_p50": percentile(0.5, |frame| frame.wall_ms),
        "frame_ms_p95": percentile(0.95, |frame| frame.wall_ms),
        "frame_ms_p99": percentile(0.99, |frame| frame.wall_ms),
        "draw_calls_max": frames.iter().map(|frame| frame.stats.draw_calls).max(),
        "quads_p50": percentile(0.5, |frame| frame.stats.quads as f64),
        "blocks_drawn_p50": percentile(0.5, |frame| frame.stats.blocks_drawn.into()),
        "gpu_memory_mib": percentile(1.0, |frame| frame.stats.gpu_bytes as f64 / MIB),
    }))
}

fn fly(pilot: &mut Pilot, gpu: &Gpu, target: &Target, time: Duration) -> Result<Vec<Frame>> {
    let mut frames = Vec::new();
    // The first frame also compiles the shaders, and is not counted.
    let mut took_off: Option<Instant> = None;
    while took_off.is_none_or(|at| at.elapsed() < time) {
        pilot.wait_for_next_frame();
        let (began, cpu_before) = (Instant::now(), thread_cpu_s());
        let seconds = took_off.map_or(0.0, |at| at.elapsed().as_secs_f32());
        pilot.until(|_| true)?.set_angles(seconds * TURN_PER_S, PITCH);
        pilot.step(&Intent { walk: Vec2::Y, ..Intent::default() })?;
        let (renderer, play) = pilot
            .renderer
            .as_mut()
            .zip(pilot.client.play())
            .context("the client has left the world")?;
        let stats = renderer.draw(target, play);
        let cpu_ms = (thread_cpu_s() - cpu_before) * 1e3;
        gpu.finish()?;
        ensure!(stats.quads > 0, "nothing was drawn");
        frames.extend(took_off.map(|_| Frame {
            cpu_ms,
            wall_ms: began.elapsed().as_secs_f64() * 1e3,
            stats,
        }));
        took_off.get_or_insert_with(Instant::now);
    }
    Ok(frames)
}
