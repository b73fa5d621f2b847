//! `tick` and `stats`: pacing the tick, and measuring it.

use loam_commands::{SERVER, Tree};
use loam_protocol::{Arg, Text};
use loam_sim::commands::Call;

use crate::{
    level::Level,
    room_commands::{
        continuation::{CommandResult, Continuation},
        handler::Handler,
    },
};

/// `tick query` covers this many ticks.
const QUERY_TICKS: usize = 100;

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(SERVER, "tick query", query_tick);
    tree.add(SERVER, "tick phases", list_phases);
    tree.add(SERVER, "tick freeze", |level, _| set_frozen(level, true));
    tree.add(SERVER, "tick unfreeze", |level, _| set_frozen(level, false));
    tree.add(SERVER, "tick step [ticks:1..1000000]", step);
    tree.add(SERVER, "tick sprint <ticks:1..100000000>", sprint);
    tree.add(SERVER, "tick rate <rate:1..10000.0>", set_rate);
    tree.add(SERVER, "stats", stats);
    tree.add(SERVER, "stats ticks", list_ticks);
    tree.add(SERVER, "stats reset", reset_stats);
}

fn query_tick(level: &mut Level, _: &Call) -> CommandResult {
    let times = level.pacer.tick_times(QUERY_TICKS);
    let state =
        Arg::Key(if level.pacer.is_frozen() { "tick-frozen" } else { "tick-running" }.to_owned());
    let timings = [
        ("mean", times.tick_ms_mean),
        ("p50", times.tick_ms_p50),
        ("p95", times.tick_ms_p95),
        ("p99", times.tick_ms_p99),
    ];
    let reply = Text::key("tick-query").with("rate", level.pacer.rate()).with_arg("state", state);
    Continuation::reply(
        timings.into_iter().fold(reply, |reply, (name, ms)| reply.with(name, format!("{ms:.2}"))),
    )
}

fn list_phases(level: &mut Level, _: &Call) -> CommandResult {
    let phases: Vec<_> =
        level.laps.recent_means().iter().map(|(name, ms)| format!("{name} {ms:.3} ms")).collect();
    Continuation::reply(Text::plain(phases.join(", ")))
}

fn set_frozen(level: &mut Level, is_frozen: bool) -> CommandResult {
    level.pacer.set_frozen(is_frozen);
    Continuation::reply(Text::key(if is_frozen {
        "tick-freeze-done"
    } else {
        "tick-unfreeze-done"
    }))
}

fn step(level: &mut Level, call: &Call) -> CommandResult {
    if !level.pacer.is_frozen() {
        return Err(Text::key("tick-not-frozen"));
    }
    let ticks: u32 = call.optional("ticks").unwrap_or(1);
    level.pacer.step(ticks);
    Ok(Continuation::when(
        |level| !level.pacer.is_stepping(),
        move |_| Continuation::reply(Text::key("tick-step-done").with_count("count", ticks)),
    ))
}

fn sprint(level: &mut Level, call: &Call) -> CommandResult {
    let (ticks, started): (u32, _) = (call.get("ticks")?, level.now());
    level.pacer.sprint(ticks);
    let report = move |level: &mut Level| {
        let ended = level.pacer.last_tick_ended_at().unwrap_or_default();
        let ms = ended.saturating_sub(started).as_secs_f64() * 1e3;
        let reply =
            Text::key("tick-sprint-done").with_count("count", ticks).with("ms", format!("{ms:.0}"));
        Continuation::reply(reply.with("each", format!("{:.3}", ms / f64::from(ticks))))
    };
    Ok(Continuation::when(|level| !level.pacer.is_sprinting(), report))
}

fn set_rate(level: &mut Level, call: &Call) -> CommandResult {
    level.pacer.set_rate(call.get("rate")?);
    Continuation::reply(Text::key("tick-rate-done").with("rate", level.pacer.rate()))
}

fn stats(level: &mut Level, _: &Call) -> CommandResult {
    Continuation::reply(Text::plain(serde_json::json!(level.stats()).to_string()))
}

fn list_ticks(level: &mut Level, _: &Call) -> CommandResult {
    let ms: Vec<_> =
        level.pacer.tick_durations().map(|took| took.as_micros() as f64 / 1e3).collect();
    Continuation::reply(Text::plain(serde_json::json!(ms).to_string()))
}

fn reset_stats(level: &mut Level, _: &Call) -> CommandResult {
    level.pacer.reset_times();
    level.laps.reset();
    Continuation::reply(Text::key("command-done"))
}
