//! Commands that reach beyond the world: players' connections, the tick, saving and stopping.

use loam_protocol::{Arg, Text};
use loam_sim::{
    Audience, Sim,
    commands::{
        Access::{self, Everyone, Operators},
        Call, Tree,
    },
};

use super::{
    Room,
    runner::{Flow, Handler},
};

/// `tick query` covers this many ticks.
const QUERY_TICKS: usize = 100;

type Run = Result<Flow, Text>;

pub(super) fn tree(sim: &Sim) -> Tree<Handler> {
    let mut tree = sim.commands().map(Handler::World);
    let mut add = |access, pattern, run| tree.add(access, pattern, Handler::Room(run));
    add(Everyone, "help [command:word]", help);
    add(Everyone, "players", players);
    add(Everyone, "seed", seed);
    add(Operators, "say <text:text>", say);
    add(Operators, "kick <player:player> [reason:text]", kick);
    add(Operators, "op <player:player>", |room, call| set_access(room, call, Operators));
    add(Operators, "deop <player:player>", |room, call| set_access(room, call, Everyone));
    add(Operators, "tick query", query_tick);
    add(Operators, "tick phases", list_phases);
    add(Operators, "tick freeze", |room, _| set_frozen(room, true));
    add(Operators, "tick unfreeze", |room, _| set_frozen(room, false));
    add(Operators, "tick step [ticks:1..1000000]", step);
    add(Operators, "tick sprint <ticks:1..100000000>", sprint);
    add(Operators, "tick rate <rate:1..10000.0>", set_rate);
    add(Operators, "stats", stats);
    add(Operators, "stats reset", reset_stats);
    add(Operators, "save", save);
    add(Operators, "stop", stop);
    tree
}

fn help(room: &mut Room, call: &Call) -> Run {
    let (tree, names) = (&room.runner.tree, room.runner.tree.names(call.caller.access));
    let Some(word) = call.optional::<String>("command") else {
        return Flow::reply(Text::key("help-list").with("names", Vec::from_iter(names).join(", ")));
    };
    let name = word.trim_start_matches('/').to_lowercase();
    if !names.contains(name.as_str()) {
        return Err(Text::key("command-unknown").with("word", word));
    }
    let about = Text::key("help-about")
        .with("name", &name)
        .with_arg("about", Arg::Key(format!("help-{name}")));
    let usages = tree.usages(&name).map(|usage| Text::plain(format!("  {usage}")));
    Ok(Flow::Done(Ok([about].into_iter().chain(usages).collect())))
}

fn players(room: &mut Room, _: &Call) -> Run {
    let names: Vec<_> = room.sim.world.players().map(|(_, player)| player.name.as_str()).collect();
    Flow::reply(
        Text::key("players-list").with_count("count", names.len()).with("names", names.join(", ")),
    )
}

fn seed(room: &mut Room, _: &Call) -> Run {
    Flow::reply(Text::key("seed-is").with("seed", room.saver().store().config().seed))
}

fn say(room: &mut Room, call: &Call) -> Run {
    let speaker = call.caller.player.and_then(|id| room.sim.world.player(id));
    // No player can have this name, since it holds brackets.
    let speaker = speaker.map_or("[server]".to_owned(), |player| player.name.to_string());
    room.say(&speaker, &call.get::<String>("text")?);
    Flow::reply(Text::key("command-done"))
}

fn kick(room: &mut Room, call: &Call) -> Run {
    // A reason for closing must fit one packet.
    let reason =
        call.optional::<String>("reason").map(|reason| loam_protocol::clean_line(&reason, 200));
    let reason = reason.map_or(Text::key("end-kicked"), |reason| {
        Text::key("end-kicked-for").with("reason", reason)
    });
    room.remove(call.get("player")?, &reason);
    Flow::reply(Text::key("command-done"))
}

fn set_access(room: &mut Room, call: &Call, access: Access) -> Run {
    let id = call.get("player")?;
    room.sessions.entry(id).and_modify(|session| session.access = access);
    let name = room.sim.world.player(id).map(|player| player.name.to_string()).unwrap_or_default();
    let news =
        Text::key(if access == Operators { "op-done" } else { "deop-done" }).with("player", name);
    if call.caller.player != Some(id) {
        room.sim.world.tell(Audience::Player(id), news.clone());
    }
    Flow::reply(news)
}

fn query_tick(room: &mut Room, _: &Call) -> Run {
    let times = room.pacer.tick_times(QUERY_TICKS);
    let state =
        Arg::Key(if room.pacer.is_frozen { "tick-frozen" } else { "tick-running" }.to_owned());
    let figures = [
        ("mean", times.tick_ms_mean),
        ("p50", times.tick_ms_p50),
        ("p95", times.tick_ms_p95),
        ("p99", times.tick_ms_p99),
    ];
    let reply = Text::key("tick-query").with("rate", room.pacer.rate).with_arg("state", state);
    Flow::reply(
        figures.into_iter().fold(reply, |reply, (name, ms)| reply.with(name, format!("{ms:.2}"))),
    )
}

fn list_phases(room: &mut Room, _: &Call) -> Run {
    let phases: Vec<_> =
        room.laps.means().iter().map(|(name, ms)| format!("{name} {ms:.3} ms")).collect();
    Flow::reply(Text::plain(phases.join(", ")))
}

fn set_frozen(room: &mut Room, is_frozen: bool) -> Run {
    room.pacer.is_frozen = is_frozen;
    Flow::reply(Text::key(if is_frozen { "tick-freeze-done" } else { "tick-unfreeze-done" }))
}

fn step(room: &mut Room, call: &Call) -> Run {
    if !room.pacer.is_frozen {
        return Err(Text::key("tick-not-frozen"));
    }
    let ticks: u32 = call.optional("ticks").unwrap_or(1);
    room.pacer.steps_left = ticks;
    let reply = move || Ok(Text::key("tick-step-done").with_count("count", ticks));
    Ok(Flow::Wait(Box::new(move |room| (room.pacer.steps_left == 0).then(reply))))
}

fn sprint(room: &mut Room, call: &Call) -> Run {
    let (ticks, started): (u32, _) = (call.get("ticks")?, room.now);
    room.pacer.sprint_left = ticks;
    Ok(Flow::Wait(Box::new(move |room| {
        let ms =
            room.pacer.times.back().map_or(0.0, |&(last, took)| {
                (last + took).saturating_sub(started).as_secs_f64() * 1e3
            });
        let reply = || {
            Text::key("tick-sprint-done").with_count("count", ticks).with("ms", format!("{ms:.0}"))
        };
        (room.pacer.sprint_left == 0)
            .then(|| Ok(reply().with("each", format!("{:.3}", ms / f64::from(ticks)))))
    })))
}

fn set_rate(room: &mut Room, call: &Call) -> Run {
    room.pacer.rate = call.get("rate")?;
    Flow::reply(Text::key("tick-rate-done").with("rate", room.pacer.rate))
}

fn stats(room: &mut Room, _: &Call) -> Run {
    Flow::reply(Text::plain(serde_json::json!(room.stats()).to_string()))
}

fn reset_stats(room: &mut Room, _: &Call) -> Run {
    room.pacer.times.clear();
    room.laps = Default::default();
    Flow::reply(Text::key("command-done"))
}

fn save(room: &mut Room, _: &Call) -> Run {
    let number = room.land.saver.request();
    Ok(Flow::Wait(Box::new(move |room| {
        let outcome = room.saver().outcome(number)?;
        Some(
            outcome
                .map(|()| Text::key("save-done"))
                .map_err(|cause| Text::key("save-failed").with("cause", cause)),
        )
    })))
}

fn stop(room: &mut Room, _: &Call) -> Run {
    room.is_stopping = true;
    Flow::reply(Text::key("stop-done"))
}
