//! Time and memory, as the system counts them.

use std::time::Instant;

use anyhow::{Context, Result, ensure};

pub(crate) use self::clocks::thread_cpu_s;
use self::clocks::{process_cpu_s, ticks_per_s};

pub(crate) const MIB: f64 = (1 << 20) as f64;

pub(crate) fn check_system() -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "loam-stress measures through /proc, and so needs Linux");
    Ok(())
}

/// Measures this process from the moment that it is made.
pub(crate) struct Stopwatch {
    cpu_s: f64,
    wall: Instant,
}

impl Stopwatch {
    pub(crate) fn start() -> Self {
        Self { cpu_s: process_cpu_s(), wall: Instant::now() }
    }

    /// Seconds of CPU time, and of wall time.
    pub(crate) fn read(&self) -> (f64, f64) {
        (process_cpu_s() - self.cpu_s, self.wall.elapsed().as_secs_f64())
    }
}

/// A running process, by its id.
#[derive(Clone, Copy)]
pub(crate) struct Process(pub(crate) u32);

impl Process {
    pub(crate) fn this() -> Self {
        Self(std::process::id())
    }

    pub(crate) fn rss_bytes(self) -> Result<f64> {
        self.status_bytes("VmRSS:")
    }

    pub(crate) fn peak_rss_bytes(self) -> Result<f64> {
        self.status_bytes("VmHWM:")
    }

    pub(crate) fn cpu_s(self) -> Result<f64> {
        let stat = self.read("stat")?;
        // The program's name may hold spaces. User and system time are the 12th and 13th after it.
        let after_name = stat.rsplit(')').next().unwrap_or_default();
        let ticks: f64 = after_name
            .split_whitespace()
            .skip(11)
            .take(2)
            .map(str::parse::<f64>)
            .sum::<Result<_, _>>()?;
        Ok(ticks / ticks_per_s())
    }

    pub(crate) fn threads(self) -> Result<f64> {
        self.status("Threads:")
    }

    fn status_bytes(self, key: &str) -> Result<f64> {
        Ok(self.status(key)? * 1024.0)
    }

    fn status(self, key: &str) -> Result<f64> {
        let status = self.read("status")?;
        let number =
            status.lines().find_map(|line| line.strip_prefix(key)?.split_whitespace().next());
        Ok(number.with_context(|| format!("the process has no {key}"))?.parse()?)
    }

    fn read(self, file: &str) -> Result<String> {
        let path = format!("/proc/{}/{file}", self.0);
        std::fs::read_to_string(&path).context(path)
    }
}

#[cfg(target_os = "linux")]
mod clocks {
    use rustix::time::{ClockId, clock_gettime};

    pub(super) fn process_cpu_s() -> f64 {
        seconds(ClockId::ProcessCPUTime)
    }

    pub(crate) fn thread_cpu_s() -> f64 {
        seconds(ClockId::ThreadCPUTime)
    }

    /// The unit of the times in `/proc`.
    pub(super) fn ticks_per_s() -> f64 {
        rustix::param::clock_ticks_per_second() as f64
    }

    fn seconds(clock: ClockId) -> f64 {
        let time = clock_gettime(clock);
        time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
    }
}

/// Only so that the workspace builds: [`check_system`] refuses to run.
#[cfg(not(target_os = "linux"))]
mod clocks {
    pub(super) fn process_cpu_s() -> f64 {
        f64::NAN
    }

    pub(crate) fn thread_cpu_s() -> f64 {
        f64::NAN
    }

    pub(super) fn ticks_per_s() -> f64 {
        f64::NAN
    }
}

/// The least value that `share` of all do not exceed, as the server's `stats` reckons it.
pub(crate) fn percentile(share: f64, values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable_by(f64::total_cmp);
    loam_host::percentile_of_sorted(share, &values)
}
