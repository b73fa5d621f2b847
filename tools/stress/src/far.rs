//! A new world's whole horizon: made, sent, meshed and uploaded, while the player stands still.

use anyhow::{Result, ensure};
use loam_client::{Intent, Play};
use loam_render::{Gpu, Preset, Target};
use loam_voxel::FAR_RANGE_MAX;
use serde_json::{Value, json};

use crate::{
    pilot::Pilot,
    usage::{MIB, Stopwatch},
};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(long, value_name = "NODES", default_value_t = 4096, value_parser = clap::value_parser!(u16).range(64..=i64::from(FAR_RANGE_MAX)))]
    range: u16,
}

pub(crate) fn run(args: &Args) -> Result<Value> {
    let (gpu, preset) = (Gpu::headless()?, Preset::Medium);
    let (mut pilot, target) = (Pilot::join(&gpu, preset, 32)?, Target::offscreen(&gpu, [64, 36]));
    pilot.until(Play::is_view_complete)?;
    let before = pilot.draw(&target)?;
    gpu.finish()?;

    let (stopwatch, bytes_before) = (Stopwatch::start(), pilot.client.traffic().received_bytes());
    pilot.client.set_far_land(args.range, preset.far_detail());
    pilot.step(&Intent::default())?;
    pilot.until(|play| play.far_reach() >= args.range.into())?;
    let (_, coarse_s) = stopwatch.read();
    let tiles = pilot.until(Play::is_far_land_complete)?.far_tiles().len();
    let (cpu_s, wall_s) = stopwatch.read();
    let wire_bytes = pilot.client.traffic().received_bytes() - bytes_before;
    let after = pilot.draw(&target)?;
    ensure!(after.far_quads_held > 0, "there was no far land");
    pilot.host.close()?;
    Ok(json!({
        "workload": "far",
        "range": args.range,
        "cpu_s": cpu_s,
        "wall_s": wall_s,
        "coarse_horizon_s": coarse_s,
        "wire_bytes": wire_bytes,
        "tiles_shown": tiles,
        "quads": after.far_quads_held,
        "gpu_memory_mib": (after.gpu_bytes - before.gpu_bytes) as f64 / MIB,
    }))
}
