//! Starting a server, and leaving it alone.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{server::ServerProcess, usage::MIB};

/// Shorter than an empty room takes to be suspended, so that it is still ticking.
const IDLE_TIME: Duration = Duration::from_secs(15);
const FURTHER_ROOMS: u8 = 10;
const OPEN_TIME: Duration = Duration::from_secs(8);
/// An empty room is suspended after 20 s, and its workers end 5 s later.
const SUSPENSION_TIME: Duration = Duration::from_secs(28);
const SETTLING_TIME: Duration = Duration::from_secs(2);

pub(crate) fn run() -> Result<Value> {
    let dir = TempDir::new()?;
    let start = || {
        let began = Instant::now();
        ServerProcess::start(dir.path(), &[])
            .map(|server| (server, began.elapsed().as_secs_f64() * 1e3))
    };
    let (fresh, new_world_listening_ms) = start()?;
    fresh.stop()?;
    let (server, listening_ms) = start()?;
    let (process, cpu_s_to_start) = (server.process(), server.process().cpu_s()?);
    std::thread::sleep(SETTLING_TIME);
    let cpu_s_before = process.cpu_s()?;
    std::thread::sleep(IDLE_TIME);
    let idle_cpu_s = process.cpu_s()? - cpu_s_before;
    Ok(json!({
        "workload": "startup",
        "new_world_listening_ms": new_world_listening_ms,
        "listening_ms": listening_ms,
        "cpu_ms_to_first_step": cpu_s_to_start * 1e3,
        "idle_rss_mib": process.rss_bytes()? / MIB,
        "idle_threads": process.threads()?,
        "idle_cpu_percent": idle_cpu_s / IDLE_TIME.as_secs_f64() * 100.0,
    }))
}

/// What each room beyond the first costs, while it is open and once it is suspended.
pub(crate) fn rooms() -> Result<Value> {
    let dir = TempDir::new()?;
    let mut server =
        ServerProcess::start(dir.path(), &[format!("rooms.max={}", FURTHER_ROOMS + 1)])?;
    let process = server.process();
    let usage_after = |time| {
        std::thread::sleep(time);
        anyhow::Ok([process.rss_bytes()? / MIB, process.threads()?])
    };
    let alone = usage_after(SUSPENSION_TIME)?;
    for room in 0..FURTHER_ROOMS {
        server.ask(&format!("room create room{room}"), "arrived")?;
    }
    let each = |now: [f64; 2]| [0, 1].map(|at| (now[at] - alone[at]) / f64::from(FURTHER_ROOMS));
    let [open, suspended] = [each(usage_after(OPEN_TIME)?), each(usage_after(SUSPENSION_TIME)?)];
    Ok(json!({
        "workload": "rooms",
        "suspended_server_mib": alone[0],
        "open_room_mib": open[0],
        "open_room_threads": open[1],
        "suspended_room_mib": suspended[0],
        "suspended_room_threads": suspended[1],
    }))
}
