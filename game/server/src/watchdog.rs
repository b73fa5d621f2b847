//! Reporting a tick that does not end.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use anyhow::Result;
use loam_host::{Monitor, Stall};

const CHECK_PERIOD: Duration = Duration::from_millis(500);
const REMINDER_PERIOD: Duration = Duration::from_secs(60);

pub(crate) fn start(monitor: Monitor) -> Result<()> {
    let mut reported = BTreeMap::new();
    let watch = move || {
        loop {
            let stalls = monitor.stalls();
            if stalls.is_empty() {
                crate::systemd::announce_alive();
            }
            report(&stalls, &mut reported);
            std::thread::sleep(CHECK_PERIOD);
        }
    };
    crate::threads::spawn("watchdog", watch).map(drop)
}

/// `reported` has the time at which each place that is stuck was last logged.
fn report(stalls: &[Stall], reported: &mut BTreeMap<String, Instant>) {
    for (place, _) in reported.extract_if(.., |place, _| stalls.iter().all(|it| it.place != *place))
    {
        tracing::warn!(place, "{place} is no longer stuck");
    }
    for stall @ Stall { place, phase, .. } in stalls {
        if reported.get(place).is_none_or(|at| at.elapsed() > REMINDER_PERIOD) {
            tracing::error!(place, phase, "{stall}");
            reported.insert(place.clone(), Instant::now());
        }
    }
}
