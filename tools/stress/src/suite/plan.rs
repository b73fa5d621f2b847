//! Which runs make up the whole suite, and what is asked of each.

pub(super) struct Run {
    pub(super) name: &'static str,
    /// The arguments for this program. The first word is also the peer's workload.
    pub(super) args: &'static str,
    pub(super) has_peer: bool,
    pub(super) metrics: &'static [Metric],
}

pub(super) struct Metric {
    pub(super) key: &'static str,
    pub(super) label: &'static str,
    pub(super) is_more_better: bool,
    pub(super) goal: Goal,
}

#[derive(Clone, Copy)]
pub(super) enum Goal {
    None,
    /// At least this if more is better, and else at most.
    Bound(f64),
    TimesPeer(f64),
}

/// How one metric grows from run to run.
pub(super) struct Curve {
    pub(super) title: &'static str,
    pub(super) across: &'static str,
    pub(super) key: &'static str,
    /// Each run with its place across.
    pub(super) points: &'static [(&'static str, f64)],
}

const fn more(key: &'static str, label: &'static str, goal: Goal) -> Metric {
    Metric { key, label, is_more_better: true, goal }
}

const fn less(key: &'static str, label: &'static str, goal: Goal) -> Metric {
    Metric { key, label, is_more_better: false, goal }
}

const fn alone(name: &'static str, args: &'static str, metrics: &'static [Metric]) -> Run {
    Run { name, args, has_peer: false, metrics }
}

const fn with_peer(name: &'static str, metrics: &'static [Metric]) -> Run {
    Run { name, args: name, has_peer: true, metrics }
}

const TICK_P99: Metric = less("tick_ms_p99", "tick p99, ms", Goal::Bound(50.0));
const TICK_RATE: Metric = more("ticks_per_s", "ticks a second", Goal::Bound(19.8));
const OVERLOAD: Metric = less("overload_max", "highest overload step", Goal::Bound(0.0));
const CPU: Metric = less("server_cpu", "server's CPU, cores", Goal::None);
const MEMORY: Metric = less("server_rss_mib", "server's memory, MiB", Goal::Bound(2048.0));
const BLOCKS: Metric =
    more("blocks_per_bot_min", "blocks for the bot that got fewest", Goal::Bound(200.0));
const WALKED: Metric = more("nodes_walked_per_bot", "nodes walked by a bot", Goal::Bound(100.0));
const EDITS: Metric =
    more("edits_acked_per_bot", "edits acknowledged for a bot", Goal::Bound(20.0));
const WAITED: Metric = less("waited_s_max", "longest that a bot waited in all, s", Goal::None);
const TRAFFIC: Metric =
    less("other_bytes_per_bot_s", "bytes a second to a bot, land aside", Goal::Bound(10_000.0));
const CORRECTIONS: Metric =
    less("corrections_per_bot_s", "corrections of a bot's movement, a second", Goal::None);
const GROWTH: &[Metric] = &[
    less("tick_ms_p99", "tick p99, ms", Goal::None),
    more("ticks_per_s", "ticks a second", Goal::None),
    CPU,
];
const FULL_ROOM: &[Metric] =
    &[TICK_P99, TICK_RATE, OVERLOAD, CPU, MEMORY, BLOCKS, WALKED, EDITS, TRAFFIC];
const LOADING: Metric = more("blocks_per_cpu_s", "blocks a CPU second", Goal::None);

pub(super) const RUNS: &[Run] = &[
    with_peer(
        "mapgen",
        &[
            more(
                "with_save_blocks_per_cpu_s",
                "blocks lit and saved, a CPU second",
                Goal::TimesPeer(25.0),
            ),
            less("file_bytes", "bytes on disk", Goal::TimesPeer(1.0)),
        ],
    ),
    with_peer(
        "load",
        &[
            more("blocks_per_cpu_s", "blocks a CPU second", Goal::TimesPeer(8.0)),
            less("rss_bytes_per_block", "bytes of memory for a block", Goal::TimesPeer(5.0)),
        ],
    ),
    with_peer("light", &[less("cpu_us_per_edit", "µs for an edit", Goal::TimesPeer(10.0))]),
    with_peer(
        "entities",
        &[less("cpu_ms_per_step", "ms for a step of 5,000", Goal::TimesPeer(22.0))],
    ),
    with_peer(
        "liquid",
        &[
            more("updates_per_cpu_s", "updates a CPU second", Goal::TimesPeer(5.0)),
            less("cpu_ms_to_settle", "ms to settle", Goal::None),
        ],
    ),
    with_peer(
        "startup",
        &[
            less("listening_ms", "ms until it listens", Goal::None),
            less("idle_cpu_percent", "idle CPU, % of a core", Goal::Bound(0.99)),
            less("idle_rss_mib", "idle memory, MiB", Goal::Bound(40.0)),
        ],
    ),
    alone(
        "rooms",
        "rooms",
        &[
            less("open_room_mib", "MiB for a further room", Goal::Bound(8.0)),
            less("open_room_threads", "threads for a further room", Goal::Bound(2.0)),
            less("suspended_room_mib", "MiB for a suspended room", Goal::None),
        ],
    ),
    alone("spikes", "spikes", &[less("tick_ms_max", "worst tick, ms", Goal::Bound(50.0))]),
    alone(
        "scaling",
        "scaling --bots 500,1000 --layout spread",
        &[
            less("serial_share", "share of the tick on one thread", Goal::Bound(0.25)),
            more("projected_players", "players projected for 16 cores", Goal::None),
        ],
    ),
    alone(
        "mesh",
        "mesh",
        &[less("cpu_us_per_surface_block", "µs for a surface block", Goal::Bound(60.0))],
    ),
    alone(
        "circuits",
        "circuits",
        &[TICK_P99, more("share_of_full_speed", "share of full speed", Goal::Bound(1.0))],
    ),
    alone(
        "first-view",
        "render --seconds 2",
        &[less("first_view_cpu_s", "CPU seconds to a whole view of 160", Goal::Bound(3.0))],
    ),
    alone(
        "flight",
        "render --view-range 256",
        &[less("main_cpu_ms_p99", "main thread p99 at view 256, ms", Goal::Bound(4.0))],
    ),
    alone(
        "far",
        "far",
        &[
            less("cpu_s", "CPU seconds to far land of 4,096", Goal::None),
            less("wire_bytes", "its bytes on the wire", Goal::Bound(1.5e6)),
        ],
    ),
    alone(
        "mapgen-all-threads",
        "mapgen --threads 0",
        &[more("blocks_per_wall_s", "blocks a second", Goal::None)],
    ),
    alone("mapgen-x10", "mapgen --scale 10", &[LOADING]),
    alone("load-x10", "load --scale 10", &[LOADING]),
    alone("spread-50", "bots --bots 50", &[TICK_P99, TICK_RATE, CPU, TRAFFIC]),
    alone("spread-500", "bots --bots 500", FULL_ROOM),
    alone("spread-1000", "bots --bots 1000", FULL_ROOM),
    alone("spread-1500", "bots --bots 1500", FULL_ROOM),
    alone("rooms-20", "bots --bots 500 --rooms 20", GROWTH),
    alone(
        "crowd-200",
        "bots --bots 200 --layout crowd",
        &[TICK_P99, TICK_RATE, CPU, MEMORY, BLOCKS, WALKED, EDITS],
    ),
    alone(
        "crowd-500",
        "bots --bots 500 --layout crowd",
        &[TICK_P99, TICK_RATE, OVERLOAD, CPU, Metric { goal: Goal::Bound(25_000.0), ..TRAFFIC }],
    ),
    alone("explore-50", "bots --bots 50 --layout explore", &[TICK_P99, TICK_RATE, CPU, WAITED]),
    alone(
        "bad-link-50",
        "bots --bots 50 --latency 150 --loss 5 --stalled 1",
        &[TICK_P99, WALKED, EDITS, WAITED, CORRECTIONS],
    ),
];

const CROWDS: &[(&str, f64)] =
    &[("spread-50", 50.0), ("spread-500", 500.0), ("spread-1000", 1000.0), ("spread-1500", 1500.0)];

pub(super) const CURVES: &[Curve] = &[
    Curve { title: "Median tick, ms", across: "bots", key: "tick_ms_p50", points: CROWDS },
    Curve { title: "Server's CPU, cores", across: "bots", key: "server_cpu", points: CROWDS },
    Curve { title: "Server's memory, MiB", across: "bots", key: "server_rss_mib", points: CROWDS },
    Curve {
        title: "Server's CPU for 500 bots, cores",
        across: "rooms",
        key: "server_cpu",
        points: &[("spread-500", 1.0), ("rooms-20", 20.0)],
    },
    Curve {
        title: "Blocks made a CPU second",
        across: "times the usual land",
        key: "blocks_per_cpu_s",
        points: &[("mapgen", 1.0), ("mapgen-x10", 10.0)],
    },
    Curve {
        title: "Blocks loaded a CPU second",
        across: "times the usual land",
        key: "blocks_per_cpu_s",
        points: &[("load", 1.0), ("load-x10", 10.0)],
    },
    Curve {
        title: "Blocks made a second",
        across: "threads",
        key: "blocks_per_wall_s",
        points: &[("mapgen", 1.0), ("mapgen-all-threads", THREADS)],
    },
];

/// In place of a point's own place across: the number of this machine's processors.
pub(super) const THREADS: f64 = 0.0;
