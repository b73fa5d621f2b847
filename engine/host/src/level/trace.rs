//! Every phase of every tick as a trace, and what took the time.
//!
//! The file is in the Trace Event format, which Perfetto and `chrome://tracing` open.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    time::{Duration, Instant},
};

use loam_jobs::Span;
use loam_protocol::Text;
use loam_sim::{Cost, Profile, Sim};
use serde_json::{Value, json};

use super::laps::Laps;
use crate::land::Land;

/// Ten minutes' worth. Past this the trace ends, though blocks and entities are still counted.
const TRACED_TICKS_MAX: usize = 12_000;
/// Past this many, jobs are left out of the lanes.
const TRACED_JOBS_MAX: usize = 1 << 20;
/// Of phases, blocks, kinds and functions, so many are named in the answer, and so many in the file.
const ANSWERED_MAX: usize = 5;
const WRITTEN_MAX: usize = 100;
/// The lanes of the threads that run jobs follow this one.
const TICK_LANE: usize = 1;

/// `Some` while a trace is being taken.
#[derive(Default)]
pub(crate) struct Tracer(Option<Trace>);

#[derive(Default)]
struct Trace {
    ticks: Vec<TracedTick>,
    /// All ticks that have been profiled, traced or not.
    tick_count: u32,
    /// The jobs of forked loops, each with when it began by the room's clock.
    jobs: Vec<(Duration, Span)>,
}

struct TracedTick {
    began: Duration,
    /// Each phase, with the time at which it ended.
    phases: Vec<(&'static str, Duration)>,
    counters: [(&'static str, usize); 4],
}

/// Each line is a name and its milliseconds a tick, the costliest first.
struct Ranking(&'static str, Vec<(String, f64)>);

/// A trace that has ended, with its costliest phases, blocks, kinds of entity and functions.
pub(crate) struct TraceReport {
    trace: Trace,
    rankings: [Ranking; 4],
}

impl TraceReport {
    pub(crate) fn tick_count(&self) -> u32 {
        self.trace.tick_count
    }

    pub(crate) fn summary(&self) -> impl Iterator<Item = Text> {
        self.rankings.iter().map(Ranking::answer)
    }

    pub(crate) fn write(&self, world: &str, file: std::fs::File) -> io::Result<()> {
        self.trace.write(world, &self.rankings, file)
    }
}

impl Tracer {
    pub(crate) fn is_on(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn start(&mut self, sim: &mut Sim) {
        let start = Instant::now();
        sim.start_profile(Box::new(move || start.elapsed()));
        sim.fork().set_recorded(true);
        self.0 = Some(Trace::default());
    }

    /// `None` if no trace was running.
    pub(crate) fn stop(&mut self, sim: &mut Sim) -> Option<TraceReport> {
        sim.fork().set_recorded(false);
        let (trace, profile) = self.0.take().zip(sim.stop_profile())?;
        Some(TraceReport { rankings: trace.rankings(&profile), trace })
    }

    pub(super) fn note_tick(
        &mut self,
        sim: &Sim,
        land: &Land,
        laps: &Laps,
        players: usize,
        now: Duration,
    ) {
        let Some(trace) = &mut self.0 else { return };
        trace.tick_count = trace.tick_count.saturating_add(1);
        let (spans, instant) = (sim.fork().take_spans(), Instant::now());
        if trace.ticks.len() < TRACED_TICKS_MAX {
            let spans = spans.into_iter().take(TRACED_JOBS_MAX - trace.jobs.len());
            trace
                .jobs
                .extend(spans.map(|span| (now.saturating_sub(instant - span.began_at), span)));
            let counters = [
                ("players", players),
                ("entities", sim.world.dimensions().map(|it| it.entities().len()).sum()),
                ("blocks loaded", sim.world.dimensions().map(|it| it.map().len()).sum()),
                ("unsaved bytes", land.unsaved_bytes()),
            ];
            trace.ticks.push(TracedTick {
                began: laps.began_at(),
                phases: laps.this_tick().to_vec(),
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
    fn rankings(&self, profile: &Profile) -> [Ranking; 4] {
        let mut phases = BTreeMap::<_, f64>::new();
        for (name, _, took) in self.ticks.iter().flat_map(TracedTick::spans) {
            *phases.entry(name.to_owned()).or_default() +=
                took.as_secs_f64() * 1e3 / self.ticks.len() as f64;
        }
        let per_tick =
            |time: Duration| time.as_secs_f64() * 1e3 / f64::from(self.tick_count.max(1));
        let ms = |cost: Cost| per_tick(cost.time);
        let blocks =
            profile.blocks().into_iter().map(|(pos, cost)| (pos.region().to_string(), ms(cost)));
        let kinds =
            profile.entity_kinds().into_iter().map(|(kind, cost)| (kind.to_owned(), ms(cost)));

        let mut functions = costliest_first(
            profile.functions().map(|(name, time)| (name.to_owned(), per_tick(time))),
        );
        functions.truncate(WRITTEN_MAX);
        [
            Ranking("phases", costliest_first(phases)),
            Ranking("blocks", blocks.take(WRITTEN_MAX).collect()),
            Ranking("entities", kinds.take(WRITTEN_MAX).collect()),
            Ranking("functions", functions),
        ]
    }

    fn write(&self, world: &str, rankings: &[Ranking], file: std::fs::File) -> io::Result<()> {
        let mut out = io::BufWriter::new(file);
        let micros = |time: Duration| time.as_secs_f64() * 1e6;
        let span_in = |lane: usize, name: &str, began, took| json!({ "ph": "X", "pid": 1, "tid": lane, "name": name, "ts": micros(began), "dur": micros(took) });
        let span = |name, began, took| span_in(TICK_LANE, name, began, took);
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
        let lanes = self.jobs.iter().map(|(_, job)| job.lane + 1).max().unwrap_or(0);
        let workers = (0..lanes).map(|lane| {
            if lane == 0 { "room's jobs".to_owned() } else { format!("helper {lane}") }
        });
        for (lane, name) in (TICK_LANE..).zip(["tick".to_owned()].into_iter().chain(workers)) {
            let title = json!({ "ph": "M", "pid": 1, "tid": lane, "name": "thread_name", "args": { "name": name } });
            write!(out, ",\n{title}")?;
        }
        for &(began, job) in &self.jobs {
            write!(
                out,
                ",\n{}",
                span_in(TICK_LANE + 1 + job.lane, job.name, began, job.wall_time)
            )?;
        }
        writeln!(out, "]}}")?;
        out.flush()
    }
}

fn costliest_first(costs: impl IntoIterator<Item = (String, f64)>) -> Vec<(String, f64)> {
    let mut costs = Vec::from_iter(costs);
    costs.sort_by(|a, b| b.1.total_cmp(&a.1));
    costs
}

impl Ranking {
    fn answer(&self) -> Text {
        let named = self.1.iter().take(ANSWERED_MAX).map(|(name, ms)| format!("{name} {ms:.3} ms"));
        let named = Some(Vec::from_iter(named).join("; ")).filter(|it| !it.is_empty());
        Text::key(format!("profile-{}", self.0)).with("costs", named.as_deref().unwrap_or("-"))
    }
}
