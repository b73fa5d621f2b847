//! Commands that reach beyond the world's rules: the tick, saving, and who is here.

use loam_protocol::{Arg, Follow, Text};
use loam_sim::{
    Sim,
    commands::{ANYONE, Call, MODERATE, SERVER, Tree, WORLD},
};

use super::{
    Level, functions, history, rollback,
    runner::{Flow, Handler, Run},
    structures, trace,
};

/// `tick query` covers this many ticks.
const QUERY_TICKS: usize = 100;

pub(super) fn tree(sim: &Sim) -> Tree<Handler> {
    let mut tree = functions::tree();
    tree.append(sim.commands().map(Handler::World));
    let mut add = |needs, pattern, run| tree.add(needs, pattern, Handler::Level(run));
    add(ANYONE, "help [command:word]", |level, call| {
        help(&level.runner.tree, call).map(|lines| Flow::Done(Ok(lines)))
    });
    add(ANYONE, "players", players);
    add(WORLD, "seed", seed);
    // These two are run as they come, by `Level::submit`. They are here for help and completion, and to be refused.
    add(ANYONE, "cancel", |_, _| Err(Text::key("function-barred").with("word", "cancel")));
    add(WORLD, "cancel all", |_, _| Err(Text::key("function-barred").with("word", "cancel")));
    add(ANYONE, "follow <player:player>", follow);
    add(ANYONE, "follow <whom:next|previous|nobody>", follow);
    add(SERVER, "tick query", query_tick);
    add(SERVER, "tick phases", list_phases);
    add(SERVER, "tick freeze", |level, _| set_frozen(level, true));
    add(SERVER, "tick unfreeze", |level, _| set_frozen(level, false));
    add(SERVER, "tick step [ticks:1..1000000]", step);
    add(SERVER, "tick sprint <ticks:1..100000000>", sprint);
    add(SERVER, "tick rate <rate:1..10000.0>", set_rate);
    add(SERVER, "stats", stats);
    add(SERVER, "stats ticks", list_ticks);
    add(SERVER, "stats reset", reset_stats);
    add(SERVER, "save", save);
    add(MODERATE, "history [page:1..100]", history::of_node);
    add(MODERATE, "history <pos:position> [page:1..100]", history::of_node);
    add(MODERATE, "history player <player:word> [page:1..100]", history::of_player);
    add(MODERATE, "history near <radius:1..256> [page:1..100]", history::of_area);
    add(MODERATE, "history area <from:position> <to:position> [page:1..100]", history::of_area);
    add(WORLD, "rollback player <player:word> <time:word>", rollback::of_player);
    add(WORLD, "rollback near <radius:1..256> <time:word> [player:word]", rollback::of_area);
    add(
        WORLD,
        "rollback area <from:position> <to:position> <time:word> [player:word]",
        rollback::of_area,
    );
    add(WORLD, "rollback undo [number:1..4000000000]", rollback::of_rollback);
    add(WORLD, "rollback confirm", rollback::confirm);
    add(WORLD, "structure save <name:word>", structures::save);
    add(WORLD, "structure save <name:word> <from:position> <to:position>", structures::save);
    add(
        WORLD,
        "structure place <name:word> <at:position> [turn:0|90|180|270] [air:air|noair]",
        structures::place,
    );
    add(WORLD, "structure list", structures::list);
    add(WORLD, "structure delete <name:word>", structures::delete);
    add(SERVER, "profile start", trace::start);
    add(SERVER, "profile stop [file:text]", trace::stop);
    tree.append(crate::lobby::commands().map(|_| Handler::Lobby));
    tree
}

pub(crate) fn help<H>(tree: &Tree<H>, call: &Call) -> Result<Vec<Text>, Text> {
    let names = tree.names(call.caller.privileges);
    let Some(word) = call.optional::<String>("command") else {
        return Ok(vec![Text::key("help-list").with("names", Vec::from_iter(names).join(", "))]);
    };
    let name = word.trim_start_matches('/').to_lowercase();
    if !names.contains(name.as_str()) {
        return Err(Text::key("command-unknown").with("word", word));
    }
    let about = Text::key("help-about")
        .with("name", &name)
        .with_arg("about", Arg::Key(format!("help-{name}")));
    let usages = tree.usages(&name).map(|usage| Text::plain(format!("  {usage}")));
    Ok([about].into_iter().chain(usages).collect())
}

fn players(level: &mut Level, _: &Call) -> Run {
    let names: Vec<_> =
        level.sim.world.all_players().map(|(_, player)| player.name.as_str()).collect();
    Flow::reply(
        Text::key("players-list").with_count("count", names.len()).with("names", names.join(", ")),
    )
}

fn seed(level: &mut Level, _: &Call) -> Run {
    Flow::reply(Text::key("seed-is").with("seed", level.saver().store().config().seed))
}

fn follow(level: &mut Level, call: &Call) -> Run {
    let named = call.optional("player").and_then(|id| level.sim.world.player(id));
    let whom = match call.optional::<String>("whom").as_deref() {
        Some("next") => Follow::Next,
        Some("previous") => Follow::Previous,
        _ => named.map_or(Follow::Nobody, |player| Follow::Player(player.name.clone())),
    };
    let followed = call.caller.player.and_then(|id| level.sim.world.follow(id, &whom));
    followed.ok_or_else(|| Text::key("follow-not-observer"))?;
    Flow::reply(Text::key("command-done"))
}

fn query_tick(level: &mut Level, _: &Call) -> Run {
    let times = level.pacer.tick_times(QUERY_TICKS);
    let state =
        Arg::Key(if level.pacer.is_frozen { "tick-frozen" } else { "tick-running" }.to_owned());
    let figures = [
        ("mean", times.tick_ms_mean),
        ("p50", times.tick_ms_p50),
        ("p95", times.tick_ms_p95),
        ("p99", times.tick_ms_p99),
    ];
    let reply = Text::key("tick-query").with("rate", level.pacer.rate).with_arg("state", state);
    Flow::reply(
        figures.into_iter().fold(reply, |reply, (name, ms)| reply.with(name, format!("{ms:.2}"))),
    )
}

fn list_phases(level: &mut Level, _: &Call) -> Run {
    let phases: Vec<_> =
        level.laps.recent_means().iter().map(|(name, ms)| format!("{name} {ms:.3} ms")).collect();
    Flow::reply(Text::plain(phases.join(", ")))
}

fn set_frozen(level: &mut Level, is_frozen: bool) -> Run {
    level.pacer.is_frozen = is_frozen;
    Flow::reply(Text::key(if is_frozen { "tick-freeze-done" } else { "tick-unfreeze-done" }))
}

fn step(level: &mut Level, call: &Call) -> Run {
    if !level.pacer.is_frozen {
        return Err(Text::key("tick-not-frozen"));
    }
    let ticks: u32 = call.optional("ticks").unwrap_or(1);
    level.pacer.steps_left = ticks;
    let reply = move || Ok(vec![Text::key("tick-step-done").with_count("count", ticks)]);
    Ok(Flow::Wait(Box::new(move |level| (level.pacer.steps_left == 0).then(reply))))
}

fn sprint(level: &mut Level, call: &Call) -> Run {
    let (ticks, started): (u32, _) = (call.get("ticks")?, level.now);
    level.pacer.sprint_left = ticks;
    Ok(Flow::Wait(Box::new(move |level| {
        let ms =
            level.pacer.times.back().map_or(0.0, |&(last, took)| {
                (last + took).saturating_sub(started).as_secs_f64() * 1e3
            });
        let reply = || {
            Text::key("tick-sprint-done").with_count("count", ticks).with("ms", format!("{ms:.0}"))
        };
        (level.pacer.sprint_left == 0)
            .then(|| Ok(vec![reply().with("each", format!("{:.3}", ms / f64::from(ticks)))]))
    })))
}

fn set_rate(level: &mut Level, call: &Call) -> Run {
    level.pacer.rate = call.get("rate")?;
    Flow::reply(Text::key("tick-rate-done").with("rate", level.pacer.rate))
}

fn stats(level: &mut Level, _: &Call) -> Run {
    Flow::reply(Text::plain(serde_json::json!(level.stats()).to_string()))
}

fn list_ticks(level: &mut Level, _: &Call) -> Run {
    let ms: Vec<_> =
        level.pacer.times.iter().map(|(_, took)| took.as_micros() as f64 / 1e3).collect();
    Flow::reply(Text::plain(serde_json::json!(ms).to_string()))
}

fn reset_stats(level: &mut Level, _: &Call) -> Run {
    level.pacer.times.clear();
    level.laps.forget();
    Flow::reply(Text::key("command-done"))
}

fn save(level: &mut Level, _: &Call) -> Run {
    let store = level.saver().store();
    if store.is_throwaway() && store.config().backend != loam_store::Backend::Memory {
        return Flow::reply(Text::key("save-throwaway"));
    }
    let number = level.land.saver.request();
    Ok(Flow::Wait(Box::new(move |level| {
        let outcome = level.saver().outcome(number)?;
        Some(
            outcome
                .map(|()| vec![Text::key("save-done")])
                .map_err(|cause| vec![Text::key("save-failed").with("cause", cause)]),
        )
    })))
}
