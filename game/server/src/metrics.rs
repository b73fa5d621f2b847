//! The server's metrics, in Prometheus's text format.

use std::{fmt, time::SystemTime};

use loam_host::{Metrics, Monitor, NetworkMetrics, RoomMetrics, Stats, TICK_BUCKETS_S};
use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, NoLabelSet, text},
    metrics::MetricType,
    registry::Registry,
};

pub(crate) struct Exporter(Registry);

struct ServerCollector {
    monitor: Monitor,
    started_at: SystemTime,
}

struct Page<'a>(DescriptorEncoder<'a>);

type Labels<'a> = Vec<(&'static str, &'a str)>;
/// A metric's name and help, and how it is read from a `T`.
type Reading<T> = (&'static str, &'static str, fn(&T) -> f64);

const OF_SERVER: [Reading<Metrics>; 11] = [
    ("loam_players", "Players who are logged in.", |it| it.players as f64),
    ("loam_accounts", "Registered names.", |it| it.accounts as f64),
    ("loam_logins_total", "Logins that succeeded.", |it| it.logins as f64),
    ("loam_received_messages_total", "Messages from players.", |it| {
        it.traffic.received_messages as f64
    }),
    ("loam_received_bytes_total", "Their size, without QUIC's own.", |it| {
        it.traffic.received_bytes as f64
    }),
    ("loam_sent_messages_total", "Messages to players.", |it| it.traffic.sent_messages as f64),
    ("loam_sent_bytes_total", "Their size, without QUIC's own.", |it| it.traffic.sent_bytes as f64),
    ("loam_send_backlog_bytes", "What waits to go out to players.", |it| it.backlog_bytes as f64),
    ("loam_room_failures_total", "Rooms that crashed or could not open.", |it| {
        it.room_failures as f64
    }),
    ("loam_backup_failing", "1 if the last backup to backup.dir failed.", |it| {
        it.is_backup_failing.into()
    }),
    ("loam_backup_timestamp_seconds", "When the newest there was made, or 0.", |it| {
        it.last_backup_at.map_or(0.0, since_1970)
    }),
];

const OF_NETWORK: [Reading<NetworkMetrics>; 9] = [
    ("loam_cluster_servers", "Servers that are alive.", |it| it.servers as f64),
    ("loam_cluster_players", "Players on all of them.", |it| it.players as f64),
    ("loam_cluster_rooms", "Rooms that are to be open.", |it| it.rooms as f64),
    ("loam_cluster_stuck_rooms", "Rooms that no server can open.", |it| it.stuck_rooms as f64),
    ("loam_cluster_in_touch", "1 while etcd answers this server.", |it| it.is_in_touch.into()),
    ("loam_cluster_draining", "1 while this server is being drained.", |it| it.is_draining.into()),
    ("loam_cluster_transactions_total", "This server's writes to etcd.", |it| {
        it.written.transactions as f64
    }),
    ("loam_cluster_objects_total", "This server's writes to the store.", |it| {
        it.written.objects as f64
    }),
    ("loam_cluster_object_bytes_total", "Their size.", |it| it.written.object_bytes as f64),
];

const OF_ROOM: [Reading<RoomMetrics>; 4] = [
    ("loam_room_behind", "1 if the network's store lacks the world's last changes.", |it| {
        it.is_behind.into()
    }),
    ("loam_room_frozen", "1 while the world waits for etcd or the store.", |it| {
        it.is_frozen.into()
    }),
    ("loam_room_suspended", "1 while an idle room does not tick.", |it| it.is_suspended.into()),
    ("loam_save_failing", "1 if the last save point failed.", |it| it.is_saving_failing.into()),
];

const OF_WORLD: [Reading<Stats>; 9] = [
    ("loam_room_players", "Players and observers in the world.", |it| it.players as f64),
    ("loam_overload_step", "How much is given up for the tick, from 0 to 3.", |it| {
        it.overload as u8 as f64
    }),
    ("loam_entities", "Loaded entities.", |it| it.entities as f64),
    ("loam_blocks_loaded", "Blocks in memory.", |it| it.blocks_loaded as f64),
    ("loam_block_memory_bytes", "The memory of loaded blocks.", |it| it.block_memory_bytes as f64),
    ("loam_unsaved_bytes", "Land that waits to be saved.", |it| it.unsaved_bytes as f64),
    ("loam_blocks_read_total", "Blocks read from disk.", |it| it.blocks_read as f64),
    ("loam_chunks_generated_total", "Chunks generated.", |it| it.chunks_generated as f64),
    ("loam_save_points_total", "Save points written.", |it| it.save_points as f64),
];

impl Exporter {
    pub(crate) fn new(monitor: Monitor) -> Self {
        let mut registry = Registry::default();
        registry.register_collector(Box::new(ServerCollector {
            monitor,
            started_at: SystemTime::now(),
        }));
        Self(registry)
    }

    pub(crate) fn text(&self) -> String {
        let mut page = String::new();
        text::encode_registry(&mut page, &self.0).expect("a string takes whatever is written");
        page
    }
}

impl Collector for ServerCollector {
    fn encode(&self, encoder: DescriptorEncoder) -> fmt::Result {
        let mut page = Page(encoder);
        let version = vec![("version", env!("CARGO_PKG_VERSION"))];
        page.family("loam_build_info", "Always 1.", [(version, 1.0)])?;
        page.single(
            "loam_healthy",
            "1 if /health says ok.",
            self.monitor.problems().is_empty().into(),
        )?;
        page.single(
            "loam_stuck_ticks",
            "Ticks that are stuck now.",
            self.monitor.stalls().len() as f64,
        )?;
        page.single("process_start_time_seconds", "Since 1970.", since_1970(self.started_at))?;
        #[cfg(target_os = "linux")]
        page.process()?;
        self.monitor
            .metrics()
            .map_or(Ok(()), |it| page.server(&it).and_then(|()| page.rooms(&it.rooms)))
    }
}

impl Page<'_> {
    fn server(&mut self, metrics: &Metrics) -> fmt::Result {
        OF_SERVER
            .iter()
            .try_for_each(|(name, help, read)| self.single(name, help, read(metrics)))?;
        if let Some(network) = &metrics.network {
            OF_NETWORK
                .iter()
                .try_for_each(|(name, help, read)| self.single(name, help, read(network)))?;
        }
        let disconnections = metrics
            .disconnections
            .iter()
            .map(|(it, &count)| (vec![("reason", &**it)], count as f64));
        self.family(
            "loam_disconnections_total",
            "Connections ended or refused, by reason.",
            disconnections,
        )?;
        let queues =
            metrics.queues.iter().map(|&(it, length)| (vec![("queue", it)], length as f64));
        self.family("loam_lobby_queue_length", "What waits in the lobby.", queues)
    }

    fn rooms(&mut self, rooms: &[RoomMetrics]) -> fmt::Result {
        let rooms = || rooms.iter().map(|room| (("room", &*room.label), room));
        let worlds = || rooms().filter_map(|(label, room)| Some((label, room.stats.as_ref()?)));
        for (name, help, read) in OF_ROOM {
            self.family(name, help, rooms().map(|(room, it)| (vec![room], read(it))))?;
        }
        for (name, help, read) in OF_WORLD {
            self.family(name, help, worlds().map(|(room, it)| (vec![room], read(it))))?;
        }
        let saves = worlds().flat_map(|(room, it)| {
            it.saves_by_reason
                .iter()
                .map(move |(why, &count)| (vec![room, ("reason", &**why)], count as f64))
        });
        self.family(
            "loam_blocks_saved_total",
            "Blocks written; one may have several reasons.",
            saves,
        )?;
        let queues = rooms().flat_map(|(room, it)| {
            it.queues
                .iter()
                .map(move |&(name, length)| (vec![room, ("queue", name)], length as f64))
        });
        self.family("loam_room_queue_length", "Work that waits or is under way.", queues)?;
        let phases = rooms().flat_map(|(room, it)| {
            it.ticks
                .by_phase
                .iter()
                .map(move |(&name, took)| (vec![room, ("phase", name)], took.as_secs_f64()))
        });
        self.family(
            "loam_tick_phase_seconds_total",
            "Time spent in each part of the tick.",
            phases,
        )?;

        let help = "How long ticks take.";
        let mut ticks =
            self.0.encode_descriptor("loam_tick_seconds", help, None, MetricType::Histogram)?;
        rooms().try_for_each(|(room, RoomMetrics { ticks: totals, .. })| {
            let buckets = Vec::from_iter(TICK_BUCKETS_S.into_iter().zip(totals.buckets));
            let sum = totals.by_phase.values().sum::<std::time::Duration>().as_secs_f64();
            let count = totals.buckets.iter().sum();
            ticks.encode_family(&[room])?.encode_histogram::<NoLabelSet>(sum, count, &buckets, None)
        })
    }

    #[cfg(target_os = "linux")]
    fn process(&mut self) -> fmt::Result {
        use rustix::time::{ClockId, clock_gettime};

        let cpu = clock_gettime(ClockId::ProcessCPUTime);
        let cpu_s = cpu.tv_sec as f64 + cpu.tv_nsec as f64 / 1e9;
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let field = |name| {
            let line = status.lines().find_map(|line| line.strip_prefix(name))?;
            line.trim_end_matches("kB").trim().parse::<f64>().ok()
        };
        let files = std::fs::read_dir("/proc/self/fd").ok().map(|files| files.count() as f64);
        let readings = [
            ("process_cpu_seconds_total", "Processor time.", Some(cpu_s)),
            (
                "process_resident_memory_bytes",
                "Memory in use.",
                field("VmRSS:").map(|kib| kib * 1024.0),
            ),
            ("process_threads", "Threads.", field("Threads:")),
            ("process_open_fds", "Open files.", files),
        ];
        readings
            .into_iter()
            .try_for_each(|(name, help, it)| it.map_or(Ok(()), |it| self.single(name, help, it)))
    }

    fn single(&mut self, name: &str, help: &str, value: f64) -> fmt::Result {
        self.0.encode_descriptor(name, help, None, kind(name))?.encode_gauge(&value)
    }

    fn family<'a>(
        &mut self,
        name: &str,
        help: &str,
        samples: impl IntoIterator<Item = (Labels<'a>, f64)>,
    ) -> fmt::Result {
        let mut family = self.0.encode_descriptor(name, help, None, kind(name))?;
        samples
            .into_iter()
            .try_for_each(|(labels, it)| family.encode_family(&labels)?.encode_gauge(&it))
    }
}

/// A counter is declared under its whole name, and its samples are written as a gauge's are.
/// OpenMetrics would declare it without `_total`, which tools for the older format misread.
fn kind(name: &str) -> MetricType {
    if name.ends_with("_total") { MetricType::Counter } else { MetricType::Gauge }
}

fn since_1970(time: SystemTime) -> f64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}

impl fmt::Debug for ServerCollector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ServerCollector").finish_non_exhaustive()
    }
}
