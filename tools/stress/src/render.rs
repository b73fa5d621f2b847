//! A real client, drawing off screen, that flies a fixed path over a new world.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use glam::Vec2;
use loam_client::{Intent, Play};
use loam_protocol::VIEW_RANGES;
use loam_render::{FrameStats, Gpu, Preset, Target};
use loam_voxel::FAR_RANGE_MAX;
use serde_json::{Value, json};

use crate::{
    pilot::Pilot,
    usage::{MIB, Stopwatch, percentile, thread_cpu_s},
};

/// Over the spawn.
const HEIGHT: f64 = 70.0;
/// The path is an arc that starts northwards and bends left by so many radians a second.
const TURN_PER_S: f32 = 0.04;
const PITCH: f32 = -0.3;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How long to fly, at 11 nodes a second and in steps of 1/60 s
    #[arg(long, value_name = "S", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=3600))]
    seconds: u32,
    #[arg(long, value_name = "NODES", default_value_t = 160, value_parser = clap::value_parser!(u16).range(i64::from(*VIEW_RANGES.start())..=i64::from(*VIEW_RANGES.end())))]
    view_range: u16,
    /// How far to see far land; 0 turns it off [default: the preset's]
    #[arg(long, value_name = "NODES", value_parser = clap::value_parser!(u16).range(0..=i64::from(FAR_RANGE_MAX)))]
    far_range: Option<u16>,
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

struct Frame {
    cpu_ms: f64,
    wall_ms: f64,
    stats: FrameStats,
}

pub(crate) fn run(args: &Args) -> Result<Value> {
    loam_jobs::allow_huge_pages(false);
    let gpu = Gpu::headless()?;
    let preset = args.preset.unwrap_or_else(|| Preset::for_gpu(&gpu));
    let stopwatch = Stopwatch::start();
    let mut pilot = Pilot::join(&gpu, preset, args.view_range)?;
    let spawn = pilot.until(Play::is_view_complete)?.body().position;
    let (first_view_cpu_s, first_view_wall_s) = stopwatch.read();
    pilot.until(|play| play.body().mobility.may_fly)?.toggle_flying();
    pilot.host.submit(&format!("tp pilot {} {} {}", spawn.x, spawn.y + HEIGHT, spawn.z));
    pilot
        .until(|play| play.body().position.y > spawn.y + HEIGHT - 8.0 && play.is_view_complete())?;
    let far_range = args.far_range.unwrap_or(preset.far_range());
    pilot.client.set_far_land(far_range, preset.far_detail());
    pilot.step(&Intent::default())?;
    pilot.until(Play::is_far_land_complete)?;

    let target = Target::offscreen(&gpu, [args.height * 16 / 9, args.height]);
    let frames = fly(&mut pilot, &gpu, &target, Duration::from_secs(args.seconds.into()))?;
    let flown = pilot.until(|_| true)?.body().position.with_y(0.0).distance(spawn.with_y(0.0));
    if let Some(path) = &args.picture {
        target.read(&gpu)?.save(path).with_context(|| path.display().to_string())?;
    }
    pilot.host.close()?;

    let of_frames = |share, figure: fn(&Frame) -> f64| percentile(share, frames.iter().map(figure));
    let gpu_ms = |pass: fn([u32; 2]) -> u32| {
        let times = frames.iter().filter_map(|it| it.stats.gpu_microseconds);
        percentile(0.5, times.map(|it| f64::from(pass(it)) / 1e3))
    };
    Ok(json!({
        "workload": "render",
        "adapter": gpu.describe(),
        "preset": preset,
        "view_range": args.view_range,
        "far_range": far_range,
        "first_view_cpu_s": first_view_cpu_s,
        "first_view_wall_s": first_view_wall_s,
        "frames": frames.len(),
        "nodes_from_start": flown,
        "main_cpu_ms_p50": of_frames(0.5, |frame| frame.cpu_ms),
        "main_cpu_ms_p95": of_frames(0.95, |frame| frame.cpu_ms),
        "main_cpu_ms_p99": of_frames(0.99, |frame| frame.cpu_ms),
        "frame_ms_p50": of_frames(0.5, |frame| frame.wall_ms),
        "frame_ms_p95": of_frames(0.95, |frame| frame.wall_ms),
        "frame_ms_p99": of_frames(0.99, |frame| frame.wall_ms),
        "gpu_main_ms_p50": gpu_ms(|[main, _]| main),
        "gpu_shadows_ms_p50": gpu_ms(|[_, shadows]| shadows),
        "draw_calls_max": frames.iter().map(|frame| frame.stats.draw_calls).max(),
        "quads_p50": of_frames(0.5, |frame| frame.stats.quads as f64),
        "blocks_drawn_p50": of_frames(0.5, |frame| frame.stats.blocks_drawn.into()),
        "gpu_memory_mib": of_frames(1.0, |frame| frame.stats.gpu_bytes as f64 / MIB),
    }))
}

fn fly(pilot: &mut Pilot, gpu: &Gpu, target: &Target, time: Duration) -> Result<Vec<Frame>> {
    let mut frames = Vec::new();
    // The first frame also compiles the shaders, and is not counted.
    let mut took_off: Option<Duration> = None;
    while took_off.is_none_or(|at| pilot.now() - at < time) {
        pilot.wait_for_next_frame();
        let (began, cpu_before) = (Instant::now(), thread_cpu_s());
        let seconds = took_off.map_or(0.0, |at| (pilot.now() - at).as_secs_f32());
        pilot.until(|_| true)?.set_angles(seconds * TURN_PER_S, PITCH);
        pilot.step(&Intent { walk: Vec2::Y, ..Intent::default() })?;
        let stats = pilot.draw(target)?;
        let cpu_ms = (thread_cpu_s() - cpu_before) * 1e3;
        gpu.finish()?;
        ensure!(stats.quads > 0, "nothing was drawn");
        frames.extend(took_off.map(|_| Frame {
            cpu_ms,
            wall_ms: began.elapsed().as_secs_f64() * 1e3,
            stats,
        }));
        took_off.get_or_insert(pilot.now());
    }
    Ok(frames)
}
