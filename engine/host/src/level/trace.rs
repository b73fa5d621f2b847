//! `profile`: every part of every tick as a trace, and what took the time.
//!
//! The file is in the Trace Event format, which Perfetto and `chrome://tracing` open.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    path::Path,
    time::{Duration, Instant, SystemTime},
};

use loam_protocol::Text;
use loam_sim::{Cost, Profile, commands::Call};
use serde_json::{Value, json};

use super::{Level, runner::Flow};

/// Ten minutes' worth. Past this the trace ends, though blocks and entities are still counted.
const TRACED_TICKS_MAX: usize = 12_000;
/// Of phases, blocks and kinds, so many are named in the answer, and so many in the file.
const ANSWERED_MAX: usize = 5;
const WRITTEN_MAX: usize = 100;

pub(super) struct Trace {
    ticks: Vec<TracedTick>,
    /// All that have been profiled, traced or not.
    tick_count: u32,
}

struct TracedTick {
    began: Duration,
    /// Each with the time at which it ended.
    phases: Vec<(&'static str, Duration)>,
    counters: [(&'static str, usize); 4],
}

/// Each line is a name and its milliseconds a tick, the costliest first.
struct Ranking(&'static str, Vec<(String, f64)>);

pub(super) fn start(level: &mut Level, _: &Call) -> Result<Flow, Text> {
    if level.trace.is_some() {
        return Err(Text::key("profile-running"));
    }
    let start = Instant::now();
    level.sim.start_profile(Box::new(move || start.elapsed()));
    level.trace = Some(Trace { ticks: Vec::new(), tick_count: 0 });
    Flow::reply(Text::key("profile-started"))
}

pub(super) fn stop(level: &mut Level, call: &Call) -> Result<Flow, Text> {
    let path = match call.optional::<String>("file") {
        Some(_) if call.caller.player.is_some() => return Err(Text::key("profile-no-file")),
        Some(path) => crate::files::typed_path(&path)?,
        None => {
            let name = format!(
                "{}-room{}.json",
                humantime::format_rfc3339_millis(SystemTime::now()),
                level.post.room.0
            );
            level.data.join("profiles").join(name.replace(':', ""))
        }
    };
    let failure = |path: &Path, cause| {
        Text::key("profile-failed").with("file", path.display()).with("cause", cause)
    };
    level.trace.as_ref().ok_or_else(|| Text::key("profile-not-running"))?;
    // Before it is stopped, so that a mistyped path does not cost the profile.
    let file = crate::files::create_new(&path).map_err(|cause| failure(&path, cause))?;
    let (trace, profile) = level
        .trace
        .take()
        .zip(level.sim.stop_profile())
        .ok_or_else(|| Text::key("profile-not-running"))?;
    let rankings = trace.rankings(&profile);
    let done = Text::key("profile-saved")
        .with_count("count", trace.tick_count)
        .with("file", path.display());
    let lines: Vec<_> = [done].into_iter().chain(rankings.iter().map(Ranking::answer)).collect();
    let name = level.name.clone();
    let mut written = level.land.saver.run_aside(move || trace.write(&name, &rankings, file));
    Ok(Flow::Wait(Box::new(move |_| {
        Some(written.take()?.map(|()| lines.clone()).map_err(|cause| vec![failure(&path, cause)]))
    })))
}

impl Level {
    pub(super) fn trace_tick(&mut self) {
        let Some(trace) = &mut self.trace else { return };
        trace.tick_count = trace.tick_count.saturating_add(1);
        if trace.ticks.len() < TRACED_TICKS_MAX {
            let counters = [
                ("players", self.sessions.len()),
                ("entities", self.sim.world.dimensions().map(|it| it.entity_count()).sum()),
                ("blocks loaded", self.sim.world.dimensions().map(|it| it.map().len()).sum()),
                ("unsaved bytes", self.land.unsaved_bytes()),
            ];
            trace.ticks.push(TracedTick {
                began: self.now,
                phases: self.laps.this_tick.clone(),
                counters,
            });
        }
    }
}

impl TracedTick {
    /// Each phase's name, start and length.
    fn spans(&self) -> impl Iterator<Item = (&'static str, Duration, Duration)> {
        let starts = [self.began].into_iter().chain(self.phases.iter().map(|&(_, ended)| ended));
        self.phases
            .iter()
            .zip(starts)
            .map(|(&(name, ended), began)| (name, began, ended.saturating_sub(began)))
    }
}

impl Trace {
    fn rankings(&self, profile: &Profile) -> [Ranking; 3] {
        let mut phases = BTreeMap::<_, f64>::new();
        for (name, _, took) in self.ticks.iter().flat_map(TracedTick::spans) {
            *phases.entry(name.to_owned()).or_default() +=
                took.as_secs_f64() * 1e3 / self.ticks.len() as f64;
        }
        let mut phases = Vec::from_iter(phases);
        phases.sort_by(|a, b| b.1.total_cmp(&a.1));
        let ms = |cost: Cost| cost.time.as_secs_f64() * 1e3 / f64::from(self.tick_count.max(1));
        let blocks =
            profile.blocks().into_iter().map(|(pos, cost)| (pos.region().to_string(), ms(cost)));
        let kinds =
            profile.entity_kinds().into_iter().map(|(kind, cost)| (kind.to_owned(), ms(cost)));
        [
            Ranking("phases", phases),
            Ranking("blocks", blocks.take(WRITTEN_MAX).collect()),
            Ranking("entities", kinds.take(WRITTEN_MAX).collect()),
        ]
    }

    fn write(&self, world: &str, rankings: &[Ranking], file: std::fs::File) -> io::Result<()> {
        let mut out = io::BufWriter::new(file);
        let micros = |time: Duration| time.as_secs_f64() * 1e6;
        let span = |name: &str, began, took| json!({ "ph": "X", "pid": 1, "tid": 1, "name": name, "ts": micros(began), "dur": micros(took) });
        let costliest: Value = rankings.iter().map(|it| (it.0, json!(it.1))).collect();
        let title =
            json!({ "ph": "M", "pid": 1, "name": "process_name", "args": { "name": world } });
        write!(out, r#"{{"costliestMsPerTick":{costliest},"traceEvents":[{title}"#)?;
        for tick in &self.ticks {
            let took = tick
                .phases
                .last()
                .map_or(Duration::ZERO, |&(_, ended)| ended.saturating_sub(tick.began));
            let phases = tick.spans().map(|(name, began, took)| span(name, began, took));
            let counters = tick.counters.map(|(name, count)| json!({ "ph": "C", "pid": 1, "name": name, "ts": micros(tick.began), "args": { "count": count } }));
            for event in [span("tick", tick.began, took)].into_iter().chain(phases).chain(counters)
            {
                write!(out, ",\n{event}")?;
            }
        }
        writeln!(out, "]}}")?;
        out.flush()
    }
}

impl Ranking {
    fn answer(&self) -> Text {
        let named = self.1.iter().take(ANSWERED_MAX).map(|(name, ms)| format!("{name} {ms:.3} ms"));
        let named = Some(Vec::from_iter(named).join("; ")).filter(|it| !it.is_empty());
        Text::key(format!("profile-{}", self.0)).with("costs", named.as_deref().unwrap_or("-"))
    }
}
