//! The log, written by a thread of its own, so that a terminal or pipe that stalls holds up no tick.

use std::{
    io::{self, IsTerminal, Write},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{self, Receiver, SyncSender},
    },
    time::{Duration, Instant},
};

use anyhow::Result;
use loam_host::{LogFormat, LogLevel, LogSettings};
use tracing::{Level, level_filters::LevelFilter};
use tracing_subscriber::prelude::*;

use crate::{editor::Screen, http::Events};

/// Further lines are dropped, and counted.
const QUEUED_LINES_MAX: usize = 8192;
/// How long the last lines may hold up the exit.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(2);

/// Dropping it waits for what has been logged to be written.
pub(crate) struct Log(Queue);

#[derive(Clone)]
struct Queue {
    entries: SyncSender<LogMessage>,
    dropped: Arc<AtomicU64>,
}

enum LogMessage {
    Line(Vec<u8>),
    Flush(SyncSender<()>),
}

impl Log {
    pub(crate) fn start(
        settings: &LogSettings,
        screen: Option<Screen>,
        events: Option<Events>,
    ) -> Result<Self> {
        let (entries, taken) = mpsc::sync_channel(QUEUED_LINES_MAX);
        let (queue, is_terminal) =
            (Queue { entries, dropped: Arc::default() }, io::stderr().is_terminal());
        let (writer, dropped) = (queue.clone(), Arc::clone(&queue.dropped));
        crate::threads::spawn("log", move || {
            write_all(&taken, screen.filter(|_| is_terminal), &dropped)
        })?;
        let level = match settings.level {
            LogLevel::Error => Level::ERROR,
            LogLevel::Warn => Level::WARN,
            LogLevel::Info => Level::INFO,
            LogLevel::Debug => Level::DEBUG,
        };
        let log =
            tracing_subscriber::fmt::layer().with_writer(move || writer.clone()).with_target(false);
        let log = match settings.format {
            LogFormat::Text => log.with_ansi(is_terminal).boxed(),
            LogFormat::Json => log.json().flatten_event(true).with_span_list(false).boxed(),
        };
        let events = events.map(|it| it.with_filter(LevelFilter::INFO));
        tracing_subscriber::registry()
            .with(log.with_filter(LevelFilter::from(level)))
            .with(events)
            .init();
        // Otherwise a crash would be the one thing that is not in the log's form.
        let usual = std::panic::take_hook();
        let is_json = settings.format == LogFormat::Json;
        std::panic::set_hook(Box::new(move |panic| {
            if is_json { tracing::error!("{panic}") } else { usual(panic) }
        }));
        Ok(Self(queue))
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        let (done, is_done) = mpsc::sync_channel(1);
        let deadline = Instant::now() + FLUSH_TIMEOUT;
        while self.0.entries.try_send(LogMessage::Flush(done.clone())).is_err()
            && Instant::now() < deadline
        {
            std::thread::sleep(Duration::from_millis(10));
        }
        _ = is_done.recv_timeout(deadline.saturating_duration_since(Instant::now()));
    }
}

/// Each event is written in one call.
impl Write for Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.entries.try_send(LogMessage::Line(line.to_vec())).is_err() {
            self.dropped.fetch_add(1, Relaxed);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_all(entries: &Receiver<LogMessage>, screen: Option<Screen>, dropped: &AtomicU64) {
    while let Ok(first) = entries.recv() {
        for entry in [first].into_iter().chain(entries.try_iter()) {
            match (entry, &screen) {
                (LogMessage::Line(line), Some(screen)) => {
                    screen.print(String::from_utf8_lossy(&line).into())
                }
                (LogMessage::Line(line), None) => _ = io::stderr().write_all(&line),
                (LogMessage::Flush(done), _) => _ = done.send(()),
            }
        }
        if let lines @ 1.. = dropped.swap(0, Relaxed) {
            tracing::warn!(lines, "the log was not read quickly enough, and has lost lines");
        }
    }
}
