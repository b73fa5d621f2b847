//! Starting a server, and leaving it alone.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{server::ServerProcess, usage::MIB};

/// Shorter than an empty room takes to be suspended, so that it is still ticking.
const IDLE_TIME: Duration = Duration::from_secs(15);
const SETTLING_TIME: Duration = Duration::from_secs(2);

pub(crate) fn run() -> Result<Value> {
    let dir = TempDir::new()?;
    let start = || {
        let began = Instant::now();
        ServerProcess::start(dir.path(), &[])
            .map(|server| (server, began.elapsed().as_secs_f64() * 1e3))
    };
    let (fresh, new_world_listening_ms) = start()?;
    fresh.finish(&["main".to_owned()], None)?;
    let (server, listening_ms) = start()?;
    let (process, cpu_s_to_start) = (server.process(), server.process().cpu_s()?);
    std::thread::sleep(SETTLING_TIME);
    let cpu_s_before = process.cpu_s()?;
    std::thread::sleep(IDLE_TIME);
    Ok(json!({
        "workload": "startup",
        "new_world_listening_ms": new_world_listening_ms,
        "listening_ms": listening_ms,
        "cpu_ms_to_first_step": cpu_s_to_start * 1e3,
        "idle_rss_mib": process.rss_bytes()? / MIB,
        "idle_cpu_percent": (process.cpu_s()? - cpu_s_before) / IDLE_TIME.as_secs_f64() * 100.0,
    }))
}
